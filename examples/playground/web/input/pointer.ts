// The mouse and the fingers, on the picture itself.

import type { Held, Turn } from "./actions.ts";

/** Bits of `MouseEvent.buttons`. */
const [LEFT, RIGHT] = [1, 2];
const RADIANS_PER_PIXEL = 0.004;
/** A finger has far less room than a mouse. */
const FINGER_GAIN = 2;
const ZOOM_PER_PIXEL = 0.001;

export class ScenePointer {
  private turn: Turn = { yaw: 0, pitch: 0, zoom: 0 };
  /** The last event of each pointer that is down. Not every browser gives a finger's `movementX`. */
  private readonly drags = new Map<number, PointerEvent>();

  constructor(canvas: HTMLCanvasElement, held: Held) {
    let isMouse = false;
    canvas.addEventListener("pointerdown", (event) => {
      isMouse = event.pointerType === "mouse";
      if (document.pointerLockElement) return;
      canvas.setPointerCapture(event.pointerId);
      this.drags.set(event.pointerId, event);
    });
    for (const end of ["pointerup", "pointercancel"] as const)
      canvas.addEventListener(end, ({ pointerId }) => this.drags.delete(pointerId));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    // Where the browser refuses the lock, dragging still works.
    canvas.addEventListener("dblclick", () => isMouse && canvas.requestPointerLock()?.catch(() => {}));
    canvas.addEventListener("wheel", (event) => (this.turn.zoom += event.deltaY * ZOOM_PER_PIXEL), {
      passive: true,
    });
    wireTrigger(canvas, held);
  }

  /** How the camera has been turned since the last call. */
  takeTurn(): Turn {
    const turn = this.turn;
    this.turn = { yaw: 0, pitch: 0, zoom: 0 };
    return turn;
  }

  private move(event: PointerEvent): void {
    if (document.pointerLockElement) return this.swing(event.movementX, event.movementY);
    const last = this.drags.get(event.pointerId);
    if (!last) return;
    this.drags.set(event.pointerId, event);
    const other = [...this.drags.values()].find((drag) => drag !== event);
    if (other) {
      this.turn.zoom += Math.log(spread(last, other) / spread(event, other));
    } else {
      const gain = event.pointerType === "touch" ? FINGER_GAIN : 1;
      this.swing(gain * (event.clientX - last.clientX), gain * (event.clientY - last.clientY));
    }
  }

  private swing(right: number, down: number): void {
    this.turn.yaw -= right * RADIANS_PER_PIXEL;
    this.turn.pitch += down * RADIANS_PER_PIXEL;
  }
}

/** How far apart two fingers are, in pixels. It is never zero, so that it can divide. */
function spread(one: PointerEvent, other: PointerEvent): number {
  return Math.max(Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY), 1);
}

/** The left button drags the camera, so it fires only once the camera has the mouse. */
function wireTrigger(canvas: HTMLCanvasElement, held: Held): void {
  // A second button gives no pointer event of its own, and one may fire during a drag.
  const follow = ({ buttons }: MouseEvent) => {
    if (buttons & (document.pointerLockElement ? LEFT | RIGHT : RIGHT)) held.press("mouse", "fire");
    else held.release("mouse");
  };
  canvas.addEventListener("mousedown", follow);
  canvas.addEventListener("mouseup", follow);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}
