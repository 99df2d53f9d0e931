// The follow camera.

import * as THREE from "three";
import type { Turn } from "../input/actions.ts";
import type { Theme } from "./themes.ts";

const { clamp, damp } = THREE.MathUtils;

/** Per second. It trails a little, so that the body's own answer to a key is seen, and so is a correction. */
const FOLLOW_RATE = 9;
/** Per second: how quickly it backs out again once nothing is in the way. */
const RETREAT_RATE = 4;
// In metres.
const CLEARANCE = 0.4;
const LONGEST_GLIDE = 25;
const ZOOMS = [0.4, 6] as const;

/** The distance to the first thing on a line that the camera cannot see through. */
export type CastRay = (from: THREE.Vector3, to: THREE.Vector3) => number | null;

export class FollowCamera extends THREE.PerspectiveCamera {
  /** What it looks at. */
  readonly subject = new THREE.Vector3();
  private rig: Theme["camera"] | undefined;
  private yaw = 0;
  private pitch = 0;
  private pullBack = 1;
  private distance = Infinity;

  constructor() {
    super(55, 1, 0.2, 600);
  }

  /** Which way is ahead for the player. */
  get aim(): THREE.Vector3 {
    return this.direction(this.pitch - (this.rig?.aimAbove ?? 0));
  }

  mount(rig: Theme["camera"]): void {
    if (rig !== this.rig) [this.rig, this.yaw, this.pitch, this.pullBack] = [rig, rig.yaw, rig.pitch, 1];
    this.distance = Infinity;
  }

  turn({ yaw, pitch, zoom }: Turn): void {
    if (!this.rig) return;
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, ...this.rig.pitches);
    this.pullBack = clamp(this.pullBack * Math.exp(zoom), ...ZOOMS);
  }

  /** `scale` moves it further out, for a large body. */
  follow(body: THREE.Vector3, scale: number, seconds: number, castRay: CastRay): void {
    if (!this.rig) return;
    const wanted = body.clone().addScaledVector(this.up, this.rig.lift * scale);
    const isCut = this.distance === Infinity || wanted.distanceTo(this.subject) > LONGEST_GLIDE;
    this.subject.lerp(wanted, isCut ? 1 : 1 - Math.exp(-FOLLOW_RATE * seconds));

    const [back, reach] = [this.direction(this.pitch).negate(), this.rig.distance * scale * this.pullBack];
    const block = castRay(this.subject, this.subject.clone().addScaledVector(back, reach + CLEARANCE));
    const room = block === null ? reach : Math.max(block - CLEARANCE, CLEARANCE);
    this.distance =
      (block !== null && room < this.distance) || isCut
        ? room
        : damp(this.distance, room, RETREAT_RATE, seconds);
    this.position.copy(this.subject).addScaledVector(back, this.distance);
    this.lookAt(this.subject);
  }

  private direction(pitch: number): THREE.Vector3 {
    return new THREE.Vector3().setFromSphericalCoords(1, Math.PI / 2 + pitch, this.yaw);
  }
}
