// A shot: a bolt of light that trails back from where the body is.

import * as THREE from "three";
import { SPOT, glow } from "./materials.ts";
import { shared } from "./shapes.ts";

const COLOUR = "#7dff9b";
/** In metres. It is about one tick's flight, so the bolts of successive frames join up. */
const LENGTH = 1.6;

const BOLT = shared(
  new THREE.CapsuleGeometry(0.06, LENGTH, 2, 8).rotateX(Math.PI / 2).translate(0, 0, -LENGTH / 2),
);
const LIGHT = shared(glow(COLOUR));
/** What shows of a shot that flies straight away from the camera. */
const GLARE = shared(
  new THREE.SpriteMaterial({
    color: COLOUR,
    alphaMap: SPOT,
    blending: THREE.AdditiveBlending,
    depthWrite: false,
  }),
);

export function shot(): THREE.Object3D {
  const glare = new THREE.Sprite(GLARE);
  glare.scale.setScalar(1.1);
  return new THREE.Group().add(new THREE.Mesh(BOLT, LIGHT), glare);
}
