// What a pilot is shown of the followed ship: its damage, its gun sight, and the way back to the battle.

import * as THREE from "three";
import { element, setText } from "../dom.ts";
import type { ShipAnimation, Space } from "../protocol.ts";
import type { Actor } from "./cast.ts";

/** The marker shows from this many metres away from home. */
const LOST = 50;
/** The edge is announced from this many metres inside it. */
const EDGE_WARNING = 100;
/** The sight is on the line of fire, this many metres ahead. */
const SIGHT_RANGE = 20;
/** The marker keeps within this share of the way to the window's sides, clear of the panels. */
const MARKER_REACH = 0.5;

export function showCockpit(ship: Actor | undefined, space: Space | null, camera: THREE.Camera): void {
  const { pose, animation } = ship?.figure ?? {};
  const condition = pose && animation?.type === "ship" ? animation : undefined;
  const distance = pose && space ? new THREE.Vector3().copy(pose.position).distanceTo(space.home) : 0;

  element("cockpit", HTMLElement).hidden = !condition;
  if (condition) showCondition(condition);
  const isAtEdge = space !== null && distance > space.edge - EDGE_WARNING;
  setText("alarm", alarmOf(condition, isAtEdge));

  const sight = element("sight", HTMLElement);
  const ahead = ship?.model.localToWorld(new THREE.Vector3(0, 0, SIGHT_RANGE));
  const spot = ahead && condition && !condition.wrecked ? onScreen(ahead, camera) : undefined;
  sight.hidden = !spot?.isAhead;
  if (spot) pin(sight, spot.point);

  const marker = element("marker", HTMLElement);
  marker.hidden = distance < LOST;
  if (space && !marker.hidden) showMarker(marker, onScreen(space.home, camera), distance);
}

function showCondition({ hull, throttles, wrecked, repairSeconds }: ShipAnimation): void {
  element("hull", HTMLMeterElement).value = hull;
  setText("modules", `${throttles.filter((it) => it !== null).length} of ${throttles.length}`);
  setText("repair", repairSeconds > 0 && !wrecked ? `in ${Math.ceil(repairSeconds)} s` : "–");
}

function alarmOf(condition: ShipAnimation | undefined, isAtEdge: boolean): string {
  if (condition?.wrecked) return `Wrecked. Rebuilt in ${Math.ceil(condition.repairSeconds)} s`;
  return isAtEdge ? "This is the edge of space. Follow the marker back" : "";
}

/** It is a ring on the battle while that is in view, and otherwise an arrow that says which way to turn. */
function showMarker(marker: HTMLElement, { point, isAhead }: Spot, distance: number): void {
  const extent = Math.max(Math.abs(point.x), Math.abs(point.y));
  const isInView = isAhead && extent <= MARKER_REACH;
  // Dead astern, any way round will do.
  const way = extent > 1e-6 ? point.clone().divideScalar(extent) : new THREE.Vector2(1, 0);
  pin(marker, isInView ? point : way.clone().multiplyScalar(MARKER_REACH));
  marker.classList.toggle("in-view", isInView);
  marker.style.setProperty("--turn", `${Math.atan2(way.x * innerWidth, way.y * innerHeight)}rad`);
  setText("marker-text", `Battle, ${Math.round(distance)} m`);
}

/** From -1 to 1 across the window, with y upward. A point behind the camera keeps its side. */
type Spot = { point: THREE.Vector2; isAhead: boolean };

function onScreen(place: THREE.Vector3Like, camera: THREE.Camera): Spot {
  const { x, y, z } = new THREE.Vector3().copy(place).applyMatrix4(camera.matrixWorldInverse);
  const lens = camera.projectionMatrix.elements;
  const point = new THREE.Vector2(x * lens[0], y * lens[5]).divideScalar(Math.max(Math.abs(z), 1e-3));
  return { point, isAhead: z < 0 };
}

function pin(target: HTMLElement, { x, y }: THREE.Vector2): void {
  Object.assign(target.style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
}
