// The stick and the buttons that are drawn on the page, and held by a finger or the mouse.

import { element } from "../dom.ts";
import { ACTIONS, CENTRED, type Held, type Tilt } from "./actions.ts";

/** The stick is fully pushed at this share of its width from its middle. */
const THROW = 1 / 3;

export class OnScreen {
  tilt: Tilt = CENTRED;
  private readonly stick = element("stick", HTMLElement);

  constructor(held: Held) {
    follow(
      this.stick,
      (event) => this.push(this.tiltAt(event)),
      () => this.push(CENTRED),
    );
    for (const action of ACTIONS) {
      for (const button of document.querySelectorAll<HTMLElement>(`[data-holds=${action}]`)) {
        follow(
          button,
          () => held.press(button.id, action),
          () => held.release(button.id),
        );
        // A click that has no detail is from the keyboard or the gamepad.
        button.addEventListener("click", ({ detail }) => detail === 0 && held.tap(action));
      }
    }
  }

  private tiltAt({ clientX, clientY }: PointerEvent): Tilt {
    const { left, top, width, height } = this.stick.getBoundingClientRect();
    const [x, y] = [clientX - left - width / 2, clientY - top - height / 2];
    const reach = Math.max(Math.hypot(x, y), THROW * width);
    return { x: x / reach, y: y / reach };
  }

  private push(tilt: Tilt): void {
    this.tilt = tilt;
    this.stick.style.setProperty("--x", String(tilt.x));
    this.stick.style.setProperty("--y", String(tilt.y));
  }
}

/** Follows the pointer that goes down on a control, wherever it slides, until it is lifted. */
function follow(control: HTMLElement, onHold: (event: PointerEvent) => void, onRelease: () => void): void {
  let holder: number | undefined;
  control.addEventListener("pointerdown", (event) => {
    holder = event.pointerId;
    onHold(event);
  });
  // These are the window's, because the control may be hidden while it is held.
  addEventListener("pointermove", (event) => event.pointerId === holder && onHold(event));
  for (const end of ["pointerup", "pointercancel"] as const) {
    addEventListener(end, ({ pointerId }) => {
      if (pointerId !== holder) return;
      holder = undefined;
      onRelease();
    });
  }
  // A long press would open it.
  control.addEventListener("contextmenu", (event) => event.preventDefault());
}
