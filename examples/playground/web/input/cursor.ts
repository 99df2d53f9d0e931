// Works the page's own controls by gamepad. Start takes the pad from the game to them, and back.

import { setDrawerOpen } from "../drawer.ts";
import type { PadState } from "./gamepad.ts";

const DIRECTIONS = ["Up", "Down", "Left", "Right"] as const;
type Direction = (typeof DIRECTIONS)[number];

/** A stick counts as a direction from this push. */
const FIRM_PUSH = 0.5;
// A direction that is held repeats, as a key does.
const FIRST_REPEAT_SECONDS = 0.4;
const REPEAT_SECONDS = 0.08;
/** A slider that has no steps of its own is crossed in this many. */
const SLIDER_STEPS = 50;

export class Cursor {
  /** The control that it is on. With none, the gamepad plays the game. */
  private control: HTMLElement | undefined;
  /** The list whose options it is stepping through, and what was selected there before. */
  private choice: { list: HTMLSelectElement; before: number } | undefined;
  private direction: Direction | undefined;
  private secondsToRepeat = 0;

  get isActive(): boolean {
    return this.control !== undefined;
  }

  update(pad: PadState, seconds: number): void {
    const step = this.takeStep(directionOf(pad), seconds);
    if (pad.pressed.includes("Start") || (this.control && !this.choice && pad.pressed.includes("B")))
      return this.toggle();
    // A control may hide itself, as Replay does.
    if (this.control && !isUsable(this.control)) this.move(1);
    if (!this.control) return;
    if (pad.pressed.includes("A")) this.press(this.control);
    else if (pad.pressed.includes("B")) this.cancelChoice();
    else if (step) this.steer(this.control, step);
  }

  leave(): void {
    this.moveTo(undefined);
  }

  private toggle(): void {
    setDrawerOpen(!this.isActive);
    this.moveTo(this.isActive ? undefined : controls().find(({ ariaPressed }) => ariaPressed === "true"));
  }

  private takeStep(direction: Direction | undefined, seconds: number): Direction | undefined {
    const isNew = direction !== this.direction;
    this.direction = direction;
    this.secondsToRepeat -= seconds;
    if (!isNew && this.secondsToRepeat > 0) return undefined;
    this.secondsToRepeat = isNew ? FIRST_REPEAT_SECONDS : REPEAT_SECONDS;
    return direction;
  }

  private steer(control: HTMLElement, direction: Direction): void {
    const sign = direction === "Down" || direction === "Right" ? 1 : -1;
    const isSideways = direction === "Left" || direction === "Right";
    if (this.choice) {
      const { list } = this.choice;
      if (list.options[list.selectedIndex + sign]) list.selectedIndex += sign;
    } else if (isSideways && control instanceof HTMLInputElement && control.type === "range") {
      const step = control.step === "any" ? Number(control.max) / SLIDER_STEPS : Number(control.step || 1);
      control.valueAsNumber += sign * step;
      announceChange(control);
    } else {
      this.move(sign);
    }
  }

  /** A script cannot work a list's own popup. So one press starts a choice in place, and a second makes it. */
  private press(control: HTMLElement): void {
    if (!(control instanceof HTMLSelectElement)) return control.click();
    const { choice } = this;
    this.choice = choice ? undefined : { list: control, before: control.selectedIndex };
    control.classList.toggle("choosing", !choice);
    if (choice && control.selectedIndex !== choice.before) announceChange(control);
  }

  private cancelChoice(): void {
    if (!this.choice) return;
    const { list, before } = this.choice;
    list.selectedIndex = before;
    list.classList.remove("choosing");
    this.choice = undefined;
  }

  /** Goes to the next usable control or the one before, in the order of the Tab key, and round at the ends. */
  private move(sign: 1 | -1): void {
    const ring = controls().filter((control) => control === this.control || isUsable(control));
    this.moveTo(ring.at((ring.indexOf(this.control!) + sign) % ring.length));
  }

  private moveTo(control: HTMLElement | undefined): void {
    this.cancelChoice();
    this.control?.blur();
    this.control = control;
    control?.focus();
    document.body.classList.toggle("has-cursor", this.isActive);
  }
}

function directionOf({ down, leftStick: { x, y } }: PadState): Direction | undefined {
  if (Math.hypot(x, y) < FIRM_PUSH) return DIRECTIONS.find((direction) => down.includes(direction));
  if (Math.abs(x) > Math.abs(y)) return x > 0 ? "Right" : "Left";
  return y > 0 ? "Down" : "Up";
}

function controls(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>("button, input, select")];
}

function isUsable(control: HTMLElement): boolean {
  return control.matches(":enabled") && control.getClientRects().length > 0;
}

/** A value that a script sets sends no events of its own. */
function announceChange(control: HTMLElement): void {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}
