// A jointed figure that fills a standing person's capsule. It faces +z.

import * as THREE from "three";
import { paint } from "./materials.ts";
import { solid } from "./shapes.ts";

// In metres.
export const HEIGHT = 1.8;
export const LEG = 0.86;
const POSTURE_SECONDS = 0.07;

export class Mannequin extends THREE.Group {
  /** It turns about the soles, so that it leans without leaving the ground. */
  protected readonly figure = new THREE.Group();
  protected readonly hips = new THREE.Group();
  protected readonly torso = new THREE.Group();
  protected readonly limbs: {
    side: number;
    thigh: THREE.Object3D;
    shin: THREE.Object3D;
    arm: THREE.Object3D;
  }[];

  constructor(colour: string) {
    super();
    const [jersey, trousers, white] = [paint(colour, 0.6), paint("#232a45", 0.8), paint("#f3f5fb")];
    const chest = solid(new THREE.CapsuleGeometry(0.19, 0.3).scale(1.2, 1, 0.9).translate(0, 0.3, 0), jersey);
    const helmet = solid(new THREE.SphereGeometry(0.16).translate(0, 0.77, 0.02), white);
    const visor = solid(
      new THREE.SphereGeometry(0.13).scale(1.05, 0.6, 1).translate(0, 0.77, 0.08),
      trousers,
    );
    this.torso.add(chest, helmet, visor);
    this.limbs = [1, -1].map((side) => {
      const [thigh, shin, arm] = [
        limb(0.095, LEG / 2, trousers),
        limb(0.08, LEG / 2 - 0.1, trousers),
        limb(0.065, 0.52, jersey),
      ];
      shin.add(solid(new THREE.BoxGeometry(0.12, 0.12, 0.32).translate(0, 0.06 - LEG / 2, 0.05), white));
      thigh.add(shin.translateY(-LEG / 2));
      this.hips.add(thigh.translateX(0.12 * side));
      this.torso.add(arm.translateX(0.27 * side).translateY(0.52));
      return { side, thigh, shin, arm };
    });
    this.add(this.figure.translateY(-HEIGHT / 2).add(this.hips.translateY(LEG).add(this.torso)));
  }
}

/** Moves each value of a `posture` towards the one that is `wanted`, for a frame. */
export function ease<Key extends string>(
  posture: Record<Key, number>,
  wanted: Record<Key, number>,
  seconds: number,
): void {
  const kept = seconds > 0 ? Math.exp(-seconds / POSTURE_SECONDS) : 0;
  for (const key in posture) posture[key] = wanted[key] + (posture[key] - wanted[key]) * kept;
}

/** It hangs from its origin. */
function limb(radius: number, length: number, material: THREE.Material): THREE.Mesh {
  return solid(new THREE.CapsuleGeometry(radius, length).translate(0, -length / 2, 0), material);
}
