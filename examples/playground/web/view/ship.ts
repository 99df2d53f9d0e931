// A ship: its modules, and a flame for each engine that is as long as its thrust is strong.

import * as THREE from "three";
import type { Animation, Engine, Part } from "../protocol.ts";
import { SPOT, fiery, neon, paint } from "./materials.ts";
import { geometryOf, place, solid } from "./shapes.ts";

const FLAME_COLOUR = "#ff8324";
const FLAME_METRES_PER_NEWTON = 1 / 260;
/** A flame follows its throttle this quickly, which hides the steps between ticks. */
const FLAME_SECONDS = 0.04;
/** A wreck keeps this share of its paint's brightness. */
const CHARRED = 0.25;
const REPAIR_COLOUR = "#9fe8ff";
const FLASH_SECONDS = 0.25;

export class Ship extends THREE.Group {
  private readonly modules: { mesh: THREE.Object3D; flame: Flame | undefined }[];
  private readonly paints: { material: THREE.MeshStandardMaterial; colour: THREE.Color }[];
  private repairSeconds = 0;
  /** From 1 at a repair, down to 0. */
  private flash = 0;

  constructor(parts: Part[], colour: string) {
    super();
    const [hull, tank, pod] = [paint(colour, 0.4), paint("#e8edf7", 0.35), paint("#77819f", 0.4)];
    this.paints = [hull, tank, pod].map((material) => ({ material, colour: material.color.clone() }));
    this.modules = parts.map(({ shape, pose, engine }, index) => {
      const material = engine ? pod : "Cuboid" in shape ? hull : tank;
      const mesh = place(solid(geometryOf(shape, 20), material), pose);
      if (index === 0 && "Cuboid" in shape) mesh.add(canopy(shape.Cuboid.half_extents.y));
      const flame = engine ? new Flame(engine, "Sphere" in shape ? shape.Sphere.radius : 0.1) : undefined;
      this.add(mesh, ...(flame ? [flame] : []));
      return { mesh, flame };
    });
  }

  animate(animation: Animation, seconds: number): void {
    if (animation.type !== "ship") return;
    const isRepaired = this.repairSeconds > 0 && animation.repairSeconds === 0;
    this.repairSeconds = animation.repairSeconds;
    this.flash = isRepaired ? 1 : this.flash * Math.exp(-seconds / FLASH_SECONDS);
    for (const { material, colour } of this.paints) {
      material.color.copy(colour).multiplyScalar(animation.wrecked ? CHARRED : 1);
      material.emissive.set(REPAIR_COLOUR).multiplyScalar(this.flash);
    }
    this.modules.forEach(({ mesh, flame }, index) => {
      const throttle = animation.throttles[index] ?? null;
      mesh.visible = throttle !== null;
      flame?.burn(throttle ?? 0, seconds);
    });
  }
}

function canopy(roof: number): THREE.Mesh {
  return new THREE.Mesh(
    new THREE.SphereGeometry(0.2, 16, 8).scale(1, 0.8, 1.9).translate(0, roof, 0.15),
    neon("#9fe8ff"),
  );
}

/** It lies along its own y, which is against the engine's push. */
class Flame extends THREE.Group {
  private readonly plume: THREE.Object3D;
  /** What shows of a flame that points at the camera. */
  private readonly glare: THREE.Object3D;
  private throttle = 0;

  constructor(
    private readonly engine: Engine,
    private readonly radius: number,
  ) {
    super();
    this.name = "flame";
    this.visible = false;
    this.position.copy(engine.position);
    this.quaternion.setFromUnitVectors(
      this.up,
      new THREE.Vector3().copy(engine.direction).normalize().negate(),
    );
    const teardrop = Array.from({ length: 13 }, (_, index) => {
      const along = (index / 12) ** 1.5;
      return new THREE.Vector2(3 * radius * Math.sqrt(along) * (1 - along), along);
    });
    this.plume = new THREE.Mesh(new THREE.LatheGeometry(teardrop, 16), fiery(FLAME_COLOUR));
    const light = {
      color: FLAME_COLOUR,
      alphaMap: SPOT,
      blending: THREE.AdditiveBlending,
      depthWrite: false,
    };
    this.glare = new THREE.Sprite(new THREE.SpriteMaterial(light));
    this.add(this.plume, this.glare);
  }

  /** A reversed engine fires out of its other end. With no time passing, the flame is set at once. */
  burn(throttle: number, seconds: number): void {
    const kept = seconds > 0 ? Math.exp(-seconds / FLAME_SECONDS) : 0;
    this.throttle = throttle + (this.throttle - throttle) * kept;
    this.visible = Math.abs(this.throttle) > 0.02;
    this.plume.scale.y = this.throttle * this.engine.max_thrust * FLAME_METRES_PER_NEWTON || 1;
    this.glare.position.y = 1.5 * this.radius * Math.sign(this.throttle);
    this.glare.scale.setScalar(7 * this.radius * Math.sqrt(Math.abs(this.throttle)));
  }
}
