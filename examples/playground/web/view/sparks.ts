// Sparks from impacts.

import * as THREE from "three";
import type { Hit } from "../protocol.ts";
import { glow } from "./materials.ts";

const MOST = 400;
const LIFE_SECONDS = 0.45;
/** In m/s. */
const GENTLEST_HIT = 2.5;
const FASTEST_SPARK = 12;
/** A spark is a streak as long as its travel in this time. */
const STREAK_SECONDS = 0.035;

type Spark = { position: THREE.Vector3; velocity: THREE.Vector3; life: number };

export class Sparks extends THREE.InstancedMesh {
  private sparks: Spark[] = [];

  constructor() {
    super(new THREE.OctahedronGeometry(1), glow("#ffd98a"), MOST);
    this.frustumCulled = false;
  }

  cut(): void {
    this.sparks = [];
  }

  update(hits: Hit[], seconds: number): void {
    for (const { point, speed } of hits.filter((hit) => hit.speed > GENTLEST_HIT)) {
      for (let count = Math.min(4 * speed, 40); count > 0; count--) {
        const velocity = new THREE.Vector3()
          .randomDirection()
          .setLength(2 + Math.random() * Math.min(speed, FASTEST_SPARK));
        this.sparks.push({ position: new THREE.Vector3().copy(point), velocity, life: Math.random() });
      }
    }
    this.sparks = this.sparks.filter((spark) => (spark.life -= seconds / LIFE_SECONDS) > 0).slice(-MOST);
    const streak = new THREE.Object3D();
    this.sparks.forEach(({ position, velocity, life }, index) => {
      streak.position.copy(position.addScaledVector(velocity, seconds));
      streak.lookAt(position.clone().add(velocity));
      streak.scale.set(0.03 * life, 0.03 * life, velocity.length() * STREAK_SECONDS * life);
      streak.updateMatrix();
      this.setMatrixAt(index, streak.matrix);
    });
    this.count = this.sparks.length;
    this.instanceMatrix.needsUpdate = true;
  }
}
