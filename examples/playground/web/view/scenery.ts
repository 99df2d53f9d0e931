// The level.

import * as THREE from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import type { GameName, Hit, Prop, Scene, Shape, Vec3 } from "../protocol.ts";
import { Conveyor } from "./conveyor.ts";
import { CHEVRONS, SPOT, finished, glass, glow, neon, paint } from "./materials.ts";
import { geometryOf, place, solid } from "./shapes.ts";
import { specks } from "./sky.ts";
import type { Theme } from "./themes.ts";

// Half extents, in metres.
const TALL = 2.4;
const WIDE = 8;
const BUMPER_COLOUR = "#ff2e88";
const RUBBER_COLOUR = "#ffd23f";
const FLASH_SECONDS = 0.15;
/** The outer radius of the half-pipe over its inner. */
const FACET_FLARE = 1.4;
const DUST = { count: 2500, reach: 60 };

type Bumper = { centre: THREE.Vector3; reach: number; material: THREE.MeshStandardMaterial; flash: number };

export class Scenery extends THREE.Group {
  /** What the camera cannot see through. */
  private readonly obstacles: THREE.Object3D[] = [];
  private readonly game: GameName;
  private readonly bumpers: Bumper[] = [];
  private readonly conveyors: Conveyor[] = [];
  private readonly ground: THREE.Material;
  private readonly solid: THREE.Material;

  constructor(
    { game, props, terrain, isImported }: Scene,
    private readonly theme: Theme,
  ) {
    super();
    this.game = game;
    [this.ground, this.solid] = [finished(theme.ground), finished(theme.solid)];
    if (isImported) this.ground.side = THREE.DoubleSide;
    for (const prop of props) this.add(place(this.build(prop), prop.pose));
    if (terrain.length > 0) {
      const geometry = new THREE.BufferGeometry();
      geometry.setAttribute("position", new THREE.Float32BufferAttribute(terrain, 3));
      geometry.computeVertexNormals();
      this.add(Object.assign(solid(geometry, this.ground), { castShadow: false }));
    }
    // Where there is no ground, something else must show that the camera moves.
    if (game === "ships" || this.children.length === 0) {
      const scatter = (point: THREE.Vector3) =>
        point
          .random()
          .subScalar(0.5)
          .multiplyScalar(2 * DUST.reach);
      this.add(specks(DUST.count, scatter, 0.16));
    }
    this.updateMatrixWorld();
  }

  /** The distance to the first solid prop on a line. */
  castRay(from: THREE.Vector3, to: THREE.Vector3): number | null {
    const ray = new THREE.Raycaster(from, to.clone().sub(from).normalize(), 0, from.distanceTo(to));
    return ray.intersectObjects(this.obstacles, false)[0]?.distance ?? null;
  }

  /** Runs the conveyors, lights the bumpers that have been hit, and lets the camera see through those in its `sight`. */
  update(hits: Hit[], sight: THREE.Line3, seconds: number): void {
    this.conveyors.forEach((conveyor) => conveyor.run(seconds));
    for (const bumper of this.bumpers) {
      const isHit = hits.some(({ point }) => bumper.centre.distanceTo(point) < bumper.reach);
      bumper.flash = isHit ? 1 : bumper.flash * Math.exp(-seconds / FLASH_SECONDS);
      bumper.material.emissiveIntensity = 0.35 + 3 * bumper.flash;
      const gap = sight
        .closestPointToPoint(bumper.centre, true, new THREE.Vector3())
        .distanceTo(bumper.centre);
      const isInTheWay = gap < bumper.reach + 1 && bumper.centre.distanceTo(sight.start) < sight.distance();
      bumper.material.opacity = THREE.MathUtils.damp(
        bumper.material.opacity,
        isInTheWay ? 0.4 : 1,
        10,
        seconds,
      );
    }
  }

  private build(prop: Prop): THREE.Object3D {
    const half = "Cuboid" in prop.shape ? prop.shape.Cuboid.half_extents : undefined;
    if (prop.role === "bumper") return this.bumper(prop);
    if (prop.role === "conveyor" && half) {
      const conveyor = new Conveyor(half, prop.velocity);
      this.conveyors.push(conveyor);
      return conveyor;
    }
    if (prop.role === "boost" && half) return boostTile(half, prop.gain);
    if (prop.role === "mud" && half) return tile(half, paint("#5a3d26", 0.3));
    if (prop.role === "solid" && half && half.y > TALL && this.theme.glass) {
      return pane(half, prop.bounce < 1 ? this.theme.glass : RUBBER_COLOUR);
    }
    const isFloor = half && half.x > WIDE && half.z > WIDE;
    const mesh = solid(this.dress(prop), isFloor ? this.ground : this.solid);
    this.obstacles.push(mesh);
    return mesh;
  }

  /** A solid's shape, with what little is changed for looks. */
  private dress({ shape, pose }: Prop): THREE.BufferGeometry {
    if (this.game === "ships") return rock(shape);
    const isFacet = this.game === "skate" && pose.rotation.x !== 0;
    return isFacet ? wedge(geometryOf(shape)) : geometryOf(shape);
  }

  private bumper({ shape, pose }: Prop): THREE.Object3D {
    const material = Object.assign(paint(BUMPER_COLOUR, 0.3), {
      emissive: new THREE.Color(BUMPER_COLOUR),
      transparent: true,
    });
    const mesh = solid(geometryOf(shape), material);
    if (!("Capsule" in shape)) return mesh;
    const { radius, half_height: half } = shape.Capsule;
    for (const height of [-0.5 * half, 0.8 * half]) {
      mesh.add(
        new THREE.Mesh(
          new THREE.TorusGeometry(radius, 0.05, 8, 48).rotateX(Math.PI / 2).translate(0, height, 0),
          neon("#ffe3f1"),
        ),
      );
    }
    const halo = new THREE.PlaneGeometry(2 * radius + 5, 2 * radius + 5)
      .rotateX(-Math.PI / 2)
      .translate(0, 0.02 - half, 0);
    mesh.add(new THREE.Mesh(halo, glow(BUMPER_COLOUR, { alphaMap: SPOT })));
    const centre = new THREE.Vector3().copy(pose.position);
    this.bumpers.push({ centre, reach: Math.hypot(radius, half), material, flash: 0 });
    return mesh;
  }
}

/** The hull of scattered points on a shape, or just inside its corners. */
function rock(shape: Shape): THREE.BufferGeometry {
  const points = geometryOf(shape).getAttribute("position");
  const isBox = "Cuboid" in shape;
  const chip = () =>
    new THREE.Vector3()
      .random()
      .multiplyScalar(isBox ? -0.3 : 0)
      .addScalar(1);
  const corner = (_: unknown, index: number) =>
    new THREE.Vector3()
      .fromBufferAttribute(
        points,
        isBox ? index % points.count : THREE.MathUtils.randInt(0, points.count - 1),
      )
      .multiply(chip());
  return new ConvexGeometry(Array.from({ length: 110 }, corner));
}

/** Widens the back of one of the half-pipe's boxes, which closes the gap to the next. */
function wedge(box: THREE.BufferGeometry): THREE.BufferGeometry {
  const points = box.getAttribute("position");
  for (let index = 0; index < points.count; index++) {
    if (points.getY(index) < 0) points.setZ(index, FACET_FLARE * points.getZ(index));
  }
  return box;
}

/** A wall of glass on a lit rail. */
function pane({ x, y, z }: Vec3, colour: string): THREE.Object3D {
  const sides = new THREE.BoxGeometry(2 * x, 2 * y, 2 * z);
  const [points, uv] = [sides.getAttribute("position"), sides.getAttribute("uv")];
  for (let index = 0; index < uv.count; index++) uv.setY(index, Number(points.getY(index) > 0));
  const rail = new THREE.BoxGeometry(2 * x, 0.16, 2 * z).translate(0, 0.08 - y, 0);
  return new THREE.Group().add(new THREE.Mesh(sides, glass(colour)), new THREE.Mesh(rail, neon(colour)));
}

/** A zone, as a patch on the floor under it. */
function tile({ x, y, z }: Vec3, material: THREE.Material): THREE.Mesh {
  return solid(new THREE.BoxGeometry(2 * x, 0.02, 2 * z).translate(0, 0.01 - y, 0), material);
}

function boostTile(half: Vec3, gain: Vec3): THREE.Object3D {
  const width = Math.SQRT2 * Math.min(half.x, half.z);
  const arrows = new THREE.PlaneGeometry(width, width).rotateX(-Math.PI / 2);
  arrows.rotateY(Math.atan2(-gain.x, -gain.z)).translate(0, 0.04 - half.y, 0);
  const ink = glow("#2b2100", { alphaMap: CHEVRONS, blending: THREE.NormalBlending });
  return tile(half, neon(RUBBER_COLOUR)).add(new THREE.Mesh(arrows, ink));
}
