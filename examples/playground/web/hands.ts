// The keyboard and the mouse.

import type { Controls, Vec3 } from "./protocol.ts";

/** The code under which a mouse button or the Fire button is held, as if it were a key. */
const TRIGGER = "Trigger";
/** Keys go by their place, so WASD is the same shape on every layout. */
const KEYS = {
  forward: ["KeyW", "ArrowUp"],
  back: ["KeyS", "ArrowDown"],
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  up: ["Space"],
  down: ["KeyC"],
  turnLeft: ["KeyQ"],
  turnRight: ["KeyE"],
  brake: ["ShiftLeft", "ShiftRight"],
  fire: ["KeyF", TRIGGER],
};
type Action = keyof typeof KEYS;

/** Bits of `MouseEvent.buttons`. */
const [LEFT, RIGHT] = [1, 2];
const RADIANS_PER_PIXEL = 0.004;
const KEY_TURN_RATE = 2.2;
const ZOOM_PER_PIXEL = 0.001;

/** A change of the camera: radians to the left and downward, and the logarithm of a zoom out. */
export type Turn = { yaw: number; pitch: number; zoom: number };

export class Hands {
  private readonly held = new Set<string>();
  /** Pressed since the last frame, so that a tap between two frames still counts. */
  private readonly tapped = new Set<string>();
  private turn: Turn = { yaw: 0, pitch: 0, zoom: 0 };

  constructor(canvas: HTMLCanvasElement, fireButton: HTMLElement, onKey: (code: string) => void) {
    addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || isForWidget(event)) return;
      if (Object.values(KEYS).flat().includes(event.code)) event.preventDefault();
      this.press(event.code);
      if (!event.repeat) onKey(event.code);
    });
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
    takeKeysBackFromWidgets();
    this.wireTrigger(canvas, fireButton);

    canvas.addEventListener("pointerdown", (event) => {
      if (!document.pointerLockElement) canvas.setPointerCapture(event.pointerId);
    });
    // Where the browser refuses the lock, dragging still works.
    canvas.addEventListener("dblclick", () => canvas.requestPointerLock()?.catch(() => {}));
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons === 0 && !document.pointerLockElement) return;
      this.turn.yaw -= event.movementX * RADIANS_PER_PIXEL;
      this.turn.pitch += event.movementY * RADIANS_PER_PIXEL;
    });
    canvas.addEventListener("wheel", (event) => (this.turn.zoom += event.deltaY * ZOOM_PER_PIXEL), {
      passive: true,
    });
  }

  /** How the camera has been turned in a frame of `seconds`. */
  takeTurn(seconds: number): Turn {
    const turn = this.turn;
    turn.yaw += this.axis("turnLeft", "turnRight") * KEY_TURN_RATE * seconds;
    this.turn = { yaw: 0, pitch: 0, zoom: 0 };
    return turn;
  }

  controls(aim: Vec3): Controls {
    const stick = {
      x: this.axis("left", "right"),
      y: this.axis("up", "down"),
      z: this.axis("forward", "back"),
    };
    return { stick, aim, brake: this.isDown("brake"), fire: this.isDown("fire") };
  }

  endFrame(): void {
    this.tapped.clear();
  }

  /** The left button drags the camera, so it fires only once the camera has the mouse. */
  private wireTrigger(canvas: HTMLCanvasElement, fireButton: HTMLElement): void {
    // A second button gives no pointer event of its own, and one may fire during a drag.
    const follow = ({ buttons }: MouseEvent) => {
      if (buttons & (document.pointerLockElement ? LEFT | RIGHT : RIGHT)) this.press(TRIGGER);
      else this.held.delete(TRIGGER);
    };
    canvas.addEventListener("mousedown", follow);
    canvas.addEventListener("mouseup", follow);
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());

    fireButton.addEventListener("pointerdown", ({ pointerId }) => {
      fireButton.setPointerCapture(pointerId);
      this.press(TRIGGER);
    });
    fireButton.addEventListener("lostpointercapture", () => this.held.delete(TRIGGER));
    // A click that has no detail is from the keyboard.
    fireButton.addEventListener("click", ({ detail }) => detail === 0 && this.tapped.add(TRIGGER));
  }

  private press(code: string): void {
    this.held.add(code);
    this.tapped.add(code);
  }

  private axis(more: Action, less: Action): number {
    return Number(this.isDown(more)) - Number(this.isDown(less));
  }

  private isDown(action: Action): boolean {
    return KEYS[action].some((code) => this.held.has(code) || this.tapped.has(code));
  }
}

/** Once the mouse has worked a widget, it loses the focus. One that is worked by keys keeps it. */
function takeKeysBackFromWidgets(): void {
  let isByMouse = false;
  const dropFocus = () => {
    if (isByMouse && document.activeElement instanceof HTMLElement) document.activeElement.blur();
  };
  addEventListener("pointerdown", () => (isByMouse = true));
  addEventListener("keydown", () => (isByMouse = false));
  addEventListener("change", dropFocus);
  addEventListener("click", ({ target }) => {
    // A list is still open after its click.
    if (!(target instanceof HTMLSelectElement)) setTimeout(dropFocus);
  });
}

/** A widget that has the focus keeps the keys that work it. */
function isForWidget({ target, code }: KeyboardEvent): boolean {
  return target instanceof Element && target.matches("input, select, button") && /^(Arrow|Space)/.test(code);
}
