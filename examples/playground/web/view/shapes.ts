// The engine's shapes and poses as three.js objects.

import * as THREE from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import type { Pose, Shape } from "../protocol.ts";

/** `sides` is the number of facets around anything round. */
export function geometryOf(shape: Shape, sides = 32): THREE.BufferGeometry {
  if ("Sphere" in shape) return new THREE.SphereGeometry(shape.Sphere.radius, sides, sides / 2);
  if ("Capsule" in shape) {
    return new THREE.CapsuleGeometry(shape.Capsule.radius, 2 * shape.Capsule.half_height, sides / 4, sides);
  }
  if ("Cylinder" in shape) {
    const { radius, half_height: half } = shape.Cylinder;
    return new THREE.CylinderGeometry(radius, radius, 2 * half, sides);
  }
  if ("Hull" in shape)
    return new ConvexGeometry(shape.Hull.corners.map((it) => new THREE.Vector3().copy(it)));
  const { x, y, z } = shape.Cuboid.half_extents;
  return new THREE.BoxGeometry(2 * x, 2 * y, 2 * z);
}

export function place<T extends THREE.Object3D>(object: T, { position, rotation }: Pose): T {
  object.position.copy(position);
  object.quaternion.set(rotation.x, rotation.y, rotation.z, rotation.w);
  return object;
}

/** A mesh that casts and takes shadows. */
export function solid(geometry: THREE.BufferGeometry, material: THREE.Material): THREE.Mesh {
  return Object.assign(new THREE.Mesh(geometry, material), { castShadow: true, receiveShadow: true });
}

const SHARED = new WeakSet<THREE.BufferGeometry | THREE.Material>();

/** Marks what many short-lived objects use, so that the GPU keeps it from one to the next. */
export function shared<T extends THREE.BufferGeometry | THREE.Material>(resource: T): T {
  SHARED.add(resource);
  return resource;
}

/** Removes an object, and frees what it holds on the GPU but for textures and what is `shared`. */
export function discard(object: THREE.Object3D): void {
  object.removeFromParent();
  object.traverse((part) => {
    const { geometry, material } = part as Partial<THREE.Mesh<THREE.BufferGeometry, THREE.Material>>;
    for (const resource of [geometry, material]) if (resource && !SHARED.has(resource)) resource.dispose();
  });
}
