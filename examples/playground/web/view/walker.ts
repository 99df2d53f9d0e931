// A figure that fills a walker's capsule, posed from its state.

import type { Animation } from "../protocol.ts";
import { LEG, Mannequin, ease } from "./mannequin.ts";

/** The speed, in m/s, at which its legs swing fully. */
const RUNNING_SPEED = 4;
/** How far it goes in two steps, in metres. */
const STRIDE = 2.6;
/** Its arms stay out while more than this is left of a shove. */
const SHOVE_SHOWN = 0.65;

export class Walker extends Mannequin {
  private readonly posture = { swing: 0, tuck: 0, raise: 0 };
  private strides = 0;

  animate(animation: Animation, seconds: number): void {
    if (animation.type !== "walker") return;
    const { speed, grounded, height, crouch, carrying, shove } = animation;
    this.strides += (speed * seconds) / STRIDE;
    const wanted = {
      swing: grounded ? Math.sin(2 * Math.PI * this.strides) * Math.min(speed / RUNNING_SPEED, 1) : 0,
      tuck: grounded ? 0 : 0.5,
      raise: carrying ? 1 : shove > SHOVE_SHOWN ? 0.5 : 0,
    };
    ease(this.posture, wanted, seconds);

    const { swing, tuck, raise } = this.posture;
    const [bend, stoop] = [Math.max(1.2 * crouch, tuck), 0.6 * crouch];
    this.figure.position.y = -height / 2;
    this.hips.position.y = LEG * Math.cos(1.2 * crouch);
    this.torso.rotation.set(stoop, 0.15 * swing * (1 - raise), 0);
    for (const { side, thigh, shin, arm } of this.limbs) {
      thigh.rotation.x = 0.9 * side * swing - bend;
      shin.rotation.x = 2 * bend + Math.max(side * swing, 0);
      arm.rotation.set(
        -side * swing * (1 - raise) - Math.PI * raise - stoop,
        0,
        side * (0.1 + tuck) * (1 - raise),
      );
    }
  }
}
