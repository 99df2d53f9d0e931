// What a player can do, whichever device does it.

export const ACTIONS = [
  "forward",
  "back",
  "left",
  "right",
  "up",
  "down",
  "turnLeft",
  "turnRight",
  "zoomIn",
  "zoomOut",
  "brake",
  "fire",
] as const;
export type Action = (typeof ACTIONS)[number];

/** A stick's push, of a length up to 1: to the right, and towards the player. */
export type Tilt = { x: number; y: number };
export const CENTRED: Tilt = { x: 0, y: 0 };

/** A change of the camera: radians to the left and downward, and the logarithm of a zoom out. */
export type Turn = { yaw: number; pitch: number; zoom: number };

/** The actions that are held. Each is held by a named key or button, so that two may hold the same one. */
export class Held {
  private readonly holders = new Map<string, Action>();
  /** Pressed since the last frame, so that a tap between two frames still counts. */
  private readonly tapped = new Set<Action>();

  press(holder: string, action: Action): void {
    this.holders.set(holder, action);
    this.tap(action);
  }

  tap(action: Action): void {
    this.tapped.add(action);
  }

  release(holder: string): void {
    this.holders.delete(holder);
  }

  releaseAll(): void {
    this.holders.clear();
  }

  has(action: Action): boolean {
    return this.tapped.has(action) || [...this.holders.values()].includes(action);
  }

  axis(more: Action, less: Action): number {
    return Number(this.has(more)) - Number(this.has(less));
  }

  endFrame(): void {
    this.tapped.clear();
  }
}
