// A figure that fills a skater's capsule, posed from the controller's state.

import * as THREE from "three";
import type { Animation } from "../protocol.ts";
import { LEG, Mannequin, ease } from "./mannequin.ts";
import { neon } from "./materials.ts";

/** The speed, in m/s, at which it crouches fully. */
const RACING_SPEED = 9;

export class Skater extends Mannequin {
  private readonly halo: THREE.Object3D;
  private readonly posture = { lean: 0, crouch: 0, swing: 0, spread: 0 };

  constructor(colour: string) {
    super(colour);
    this.halo = new THREE.Mesh(
      new THREE.TorusGeometry(0.22, 0.025).rotateX(Math.PI / 2).translate(0, 1.03, 0),
      neon("#ffd23f"),
    );
    this.halo.visible = false;
    this.torso.add(this.halo);
  }

  animate(animation: Animation, seconds: number): void {
    if (animation.type !== "skater") return;
    const pace = Math.min(animation.speed / RACING_SPEED, 1);
    const wanted = {
      lean: 0.7 * animation.lean,
      crouch: animation.grounded ? 0.15 + 0.5 * pace : 0.9,
      swing: animation.grounded ? Math.sin(2 * Math.PI * animation.stride) * Math.min(3 * pace, 1) : 0,
      spread: animation.grounded ? 0.2 : 1.1,
    };
    ease(this.posture, wanted, seconds);

    const { lean, crouch, swing, spread } = this.posture;
    this.figure.rotation.z = -lean;
    this.hips.position.y = LEG * Math.cos(crouch);
    this.torso.rotation.set(1.1 * crouch, 0.2 * swing, 0);
    this.halo.visible = animation.dazed;
    for (const { side, thigh, shin, arm } of this.limbs) {
      const push = Math.max(side * swing, 0);
      thigh.rotation.set(-crouch * (1 - push) + 0.45 * push, 0, 0.5 * side * push);
      shin.rotation.x = 2 * crouch * (1 - push);
      arm.rotation.set(-0.9 * side * swing - 0.5 * crouch, 0, side * spread);
    }
  }
}
