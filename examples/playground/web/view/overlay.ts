// Flat marks over the picture: tags on bodies, and a map of who is hidden.

import * as THREE from "three";
import { blank, element, setText } from "../dom.ts";
import type { Vec3 } from "../protocol.ts";
import type { FollowCamera } from "./camera.ts";
import { type Cast, GHOST_COLOUR, HIDING_COLOURS, OWN_COLOUR } from "./cast.ts";

const SENT_COLOUR = "#3ddc97";
/** A ghost is named once it is this many metres from its body. */
const APART = 0.7;
/** How far above or below a body's origin its tag is, in metres. */
const TAG_HEIGHT = {
  ball: 0.65,
  skater: 1,
  walker: 1,
  ship: 1,
  shot: 0.2,
  debris: 1,
  crate: 0.8,
  mover: 0.8,
  barrel: 0.6,
  rock: 0.6,
  plank: 0.3,
};
/** The map reaches this many view distances. */
const RADAR_REACH = 1.7;

export function drawTags(canvas: HTMLCanvasElement, cast: Cast, camera: FollowCamera): void {
  const context = blank(canvas);
  context.font = "600 11px Inter, system-ui, sans-serif";
  context.textAlign = "center";
  const tag = (text: string, colour: string, over: Vec3, height: number) => {
    const upOnScreen = new THREE.Vector3(0, height, 0).applyQuaternion(camera.quaternion);
    const point = upOnScreen.add(over).project(camera);
    if (Math.abs(point.z) > 1) return;
    const x = ((1 + point.x) * canvas.clientWidth) / 2;
    const y = ((1 - point.y) * canvas.clientHeight) / 2 + (height < 0 ? 18 : 0);
    const width = context.measureText(text).width + 12;
    context.fillStyle = "#0c1122d9";
    context.beginPath();
    context.roundRect(x - width / 2, y - 18, width, 18, 9);
    context.fill();
    context.fillStyle = colour;
    context.fillText(text, x, y - 5);
  };
  for (const actor of cast.actors.values()) {
    const { pose, truth, hidden, animation } = actor.figure;
    if (pose && animation?.type === "ship" && animation.wrecked && actor !== cast.own)
      tag("wrecked", HIDING_COLOURS.cover, pose.position, actor.span);
    if (!truth || !actor.ghost.visible) continue;
    const height = TAG_HEIGHT[actor.look.model];
    if (hidden) tag(hidden, HIDING_COLOURS[hidden], truth.position, height);
    if (pose && actor === cast.own && actor.ghost.position.distanceTo(pose.position) > APART) {
      // Each tag is on the side away from the other body.
      const level = ({ position }: THREE.Object3D) => position.clone().project(camera).y;
      const side = level(actor.model) > level(actor.ghost) ? 1 : -1;
      tag("you", OWN_COLOUR, pose.position, side * height);
      tag("server", GHOST_COLOUR, truth.position, -side * height);
    }
  }
}

/** Up on the map is where the camera looks. */
export function drawRadar(cast: Cast, camera: FollowCamera, viewDistance: number): void {
  const canvas = element("radar", HTMLCanvasElement);
  const context = blank(canvas);
  const radius = canvas.clientWidth / 2;
  const scale = radius / (RADAR_REACH * viewDistance);
  const disc = (x: number, y: number, size: number, colour: string) => {
    context.fillStyle = colour;
    context.beginPath();
    context.arc(radius + x, radius + y, size, 0, 2 * Math.PI);
    context.fill();
  };
  disc(0, 0, radius, "#ffffff08");
  disc(0, 0, viewDistance * scale, "#ffffff14");

  const counts = { sent: 0, cover: 0, stealth: 0, range: 0 };
  const ahead = camera.aim.setY(0).normalize();
  const right = ahead.clone().cross(camera.up);
  for (const actor of cast.actors.values()) {
    const { pose, hidden } = actor.figure;
    if (!cast.own || actor === cast.own || !(pose || hidden)) continue;
    counts[hidden ?? "sent"]++;
    const offset = actor.ghost.position.clone().sub(cast.own.ghost.position).multiplyScalar(scale);
    const [x, y] = [offset.dot(right), -offset.dot(ahead)];
    if (Math.hypot(x, y) < radius - 3) disc(x, y, 2.6, hidden ? HIDING_COLOURS[hidden] : SENT_COLOUR);
  }
  disc(0, 0, 3.5, "#ffffff");
  for (const [name, count] of Object.entries(counts)) setText(`count-${name}`, String(count));
}
