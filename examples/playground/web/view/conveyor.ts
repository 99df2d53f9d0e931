// A level box whose top runs along its x or its z.

import * as THREE from "three";
import type { Vec3 } from "../protocol.ts";
import { CHEVRONS, glow, paint } from "./materials.ts";
import { geometryOf, solid } from "./shapes.ts";

export class Conveyor extends THREE.Group {
  private readonly arrows = Object.assign(CHEVRONS.clone(), { wrapT: THREE.RepeatWrapping });
  /** The pattern is as long as the belt is wide. */
  private readonly patternsPerSecond: number;

  constructor(half: Vec3, velocity: Vec3) {
    super();
    const isAlongX = Math.abs(velocity.x) > Math.abs(velocity.z);
    const [width, length] = isAlongX ? [2 * half.z, 2 * half.x] : [2 * half.x, 2 * half.z];
    this.arrows.repeat.y = length / width;
    this.patternsPerSecond = Math.hypot(velocity.x, velocity.z) / width;
    const top = new THREE.PlaneGeometry(width, length).rotateX(-Math.PI / 2);
    top.rotateY(Math.atan2(-velocity.x, -velocity.z)).translate(0, half.y + 0.005, 0);
    const ink = glow("#ffd23f", { alphaMap: this.arrows, blending: THREE.NormalBlending, opacity: 0.6 });
    ink.addEventListener("dispose", () => this.arrows.dispose());
    this.add(
      solid(geometryOf({ Cuboid: { half_extents: half } }), paint("#2b2f3d", 0.9)),
      new THREE.Mesh(top, ink),
    );
  }

  run(seconds: number): void {
    this.arrows.offset.y = (this.arrows.offset.y - this.patternsPerSecond * seconds) % 1;
  }
}
