// What each kind of body looks like.

import * as THREE from "three";
import type { Animation, Look } from "../protocol.ts";
import { neon, paint } from "./materials.ts";
import { geometryOf, place, solid } from "./shapes.ts";
import { Ship } from "./ship.ts";
import { shot } from "./shot.ts";
import { Skater } from "./skater.ts";
import { Walker } from "./walker.ts";

export type Model = THREE.Object3D & { animate?(animation: Animation, seconds: number): void };

export function modelOf(look: Look, colour: string): Model {
  switch (look.model) {
    case "ball":
      return ball(look, colour);
    case "skater":
      return new Skater(colour);
    case "walker":
      return new Walker(colour);
    case "ship":
      return new Ship(look.parts, colour);
    case "shot":
      return shot();
    case "debris":
      return hullOf(look, Object.assign(paint("#9aa0b4", 0.7), { emissive: new THREE.Color("#8a3410") }));
    case "crate":
      return edged(hullOf(look, paint("#c98f4e", 0.8)), "#6b4420");
    case "mover":
      return edged(hullOf(look, paint("#ffd23f")), "#3d3000");
    case "barrel":
      return barrel(look);
    case "rock":
      return edged(hullOf(look, paint("#8b8f9c", 1)), "#4a4d58", 1);
    case "plank":
      return edged(hullOf(look, paint("#d9a866", 0.8)), "#6b4420");
  }
}

/** The shapes that a body collides with. */
export function hullOf({ parts }: Look, material: THREE.Material, mesh = solid): THREE.Group {
  return new THREE.Group().add(
    ...parts.map(({ shape, pose }) => place(mesh(geometryOf(shape), material), pose)),
  );
}

/** Its two hoops show the spin. */
function ball(look: Look, colour: string): THREE.Object3D {
  const model = hullOf(
    look,
    Object.assign(paint(colour, 0.25), { emissive: new THREE.Color(colour).multiplyScalar(0.15) }),
  );
  const shape = look.parts[0]?.shape;
  if (!shape || !("Sphere" in shape)) return model;
  const hoop = () =>
    new THREE.SphereGeometry(1.01 * shape.Sphere.radius, 32, 1, 0, 2 * Math.PI, Math.PI / 2 - 0.09, 0.18);
  const white = neon("#ffffff");
  return model.add(new THREE.Mesh(hoop(), white), new THREE.Mesh(hoop().rotateX(Math.PI / 2), white));
}

/** Its bung shows the spin. */
function barrel(look: Look): THREE.Object3D {
  const model = edged(hullOf(look, paint("#c2452d", 0.6)), "#3a1710");
  const shape = look.parts[0]?.shape;
  if (!shape || !("Cylinder" in shape)) return model;
  const [{ radius, half_height: half }, iron] = [shape.Cylinder, paint("#30323d")];
  const hoop = (y: number) =>
    new THREE.CylinderGeometry(1.02 * radius, 1.02 * radius, 0.16 * half).translate(0, y, 0);
  const bung = new THREE.SphereGeometry(0.15 * radius).translate(0.95 * radius, 0, 0);
  return model.add(...[hoop(0.55 * half), hoop(-0.55 * half), bung].map((it) => solid(it, iron)));
}

/** Draws the edges at which the surface turns by more than so many `degrees`. */
function edged(hull: THREE.Group, colour: string, degrees = 60): THREE.Group {
  for (const part of hull.children) {
    if (!(part instanceof THREE.Mesh)) continue;
    const material = new THREE.LineBasicMaterial({ color: colour });
    part.add(new THREE.LineSegments(new THREE.EdgesGeometry(part.geometry, degrees), material));
  }
  return hull;
}
