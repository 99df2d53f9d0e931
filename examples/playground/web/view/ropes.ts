// The ropes that one body owns.

import * as THREE from "three";
import type { Rope, Vec3 } from "../protocol.ts";
import { paint } from "./materials.ts";
import { shared, solid } from "./shapes.ts";

/** It runs from its origin to 1 m along +z. */
const CORD = shared(new THREE.CylinderGeometry(0.025, 0.025, 1, 8).rotateX(Math.PI / 2).translate(0, 0, 0.5));
const HEMP = shared(paint("#5e4426", 1));
/** Ends that are nearer than this, in metres, are those of a hinge or a weld. */
const SHORTEST = 0.03;

export class Ropes extends THREE.Group {
  constructor(private readonly ropes: Rope[]) {
    super();
    for (const _ of ropes) this.add(solid(CORD, HEMP));
  }

  /** Stretches each between the models as they are drawn, so that it stays on them through a correction. */
  tie(owner: THREE.Object3D, modelOf: (id: number) => THREE.Object3D | undefined): void {
    this.ropes.forEach(({ from, to, partner }, index) => {
      const cord = this.children[index]!;
      const start = pointOn(owner, from);
      const end = partner === null ? new THREE.Vector3().copy(to) : pointOn(modelOf(partner), to);
      cord.visible = start !== undefined && end !== undefined && start.distanceTo(end) > SHORTEST;
      if (!start || !end) return;
      cord.position.copy(start);
      cord.scale.z = start.distanceTo(end);
      cord.lookAt(end);
    });
  }
}

/** Where a point of a model is in the world, if the model is drawn. */
function pointOn(model: THREE.Object3D | undefined, point: Vec3): THREE.Vector3 | undefined {
  return model?.visible ? model.localToWorld(new THREE.Vector3().copy(point)) : undefined;
}
