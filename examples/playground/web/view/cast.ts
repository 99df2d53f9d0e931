// The bodies: as the viewer sees them, and as ghosts of where the server has them.

import * as THREE from "three";
import type { Figure, Frame, Hiding, Hit, Look } from "../protocol.ts";
import type { Insight } from "../settings.ts";
import { HEIGHT } from "./mannequin.ts";
import { ghostly } from "./materials.ts";
import { type Model, hullOf, modelOf } from "./models.ts";
import { Ropes } from "./ropes.ts";
import { discard, place } from "./shapes.ts";
import { Sparks } from "./sparks.ts";
import { Trail } from "./trail.ts";

export const OWN_COLOUR = "#ff7a29";
export const GHOST_COLOUR = "#9fe8ff";
export const HIDING_COLOURS: Record<Hiding, string> = {
  cover: "#ff9f43",
  stealth: "#d18bff",
  range: "#66708c",
};
const COLOURS = ["#2ee6a6", "#4d8dff", "#c77dff", "#ffe14d", "#ff5470", "#35d6f0", "#a6e84a", "#f2f4ff"];
/** For each model that leaves a trail: the half width of that, and how far below its origin it is. */
const TRAILS: Partial<Record<Look["model"], [number, number]>> = {
  ball: [0.22, 0],
  skater: [0.08, 0.82],
  ship: [0.04, 0],
};

export class Actor extends THREE.Group {
  readonly model: Model;
  readonly ghost: THREE.Group;
  readonly trail: Trail | undefined;
  readonly ropes: Ropes;
  /** How far its parts lie from its origin, in metres. */
  readonly span: number;
  private readonly ghostMaterial: THREE.ShaderMaterial;

  constructor(
    public figure: Figure,
    readonly look: Look,
    readonly colour: string,
  ) {
    super();
    this.span = Math.max(...look.parts.map(({ pose }) => new THREE.Vector3().copy(pose.position).length()));
    this.model = modelOf(look, colour);
    this.ghostMaterial = ghostly(GHOST_COLOUR);
    this.ghost = hullOf(look, this.ghostMaterial, (geometry, material) => new THREE.Mesh(geometry, material));
    const trail = TRAILS[look.model];
    this.trail = trail && new Trail(colour, trail[0]);
    this.ropes = new Ropes(look.ropes);
    this.add(this.model, this.ghost, this.ropes, ...(this.trail ? [this.trail] : []));
  }

  get isPlayer(): boolean {
    return this.look.model in TRAILS || this.look.model === "walker";
  }

  update(figure: Figure, seconds: number, hasGhost: boolean): void {
    const { pose, truth, hidden, animation } = (this.figure = figure);
    this.model.visible = pose !== null;
    if (pose) place(this.model, pose);
    if (animation) this.model.animate?.(animation, seconds);

    this.ghost.visible = hasGhost && truth !== null;
    if (truth) place(this.ghost, truth);
    if (truth?.animation?.type === "ship") {
      const { throttles } = truth.animation;
      this.ghost.children.forEach((part, index) => (part.visible = throttles[index] !== null));
    }
    if (truth?.animation?.type === "walker") this.ghost.scale.y = truth.animation.height / HEIGHT;
    this.ghostMaterial.uniforms.colour!.value.set(hidden ? HIDING_COLOURS[hidden] : GHOST_COLOUR);
    // One that is hidden is usually far off, where a rim alone would not show.
    this.ghostMaterial.uniforms.fill!.value = hidden ? 0.7 : 0.12;
    this.ghostMaterial.depthTest = !hidden;

    if (!this.trail) return;
    this.trail.visible = pose !== null;
    const tip = new THREE.Vector3(0, -TRAILS[this.look.model]![1], 0).applyQuaternion(this.model.quaternion);
    if (pose) this.trail.extend(tip.add(pose.position), seconds);
    else this.trail.cut();
  }
}

export class Cast extends THREE.Group {
  /** The bodies of the last frame. */
  actors = new Map<number, Actor>();
  hits: Hit[] = [];
  own: Actor | undefined;
  readonly sparks = new Sparks();

  constructor() {
    super();
    this.add(this.sparks);
  }

  /** `seconds` is the time that has passed in the match. */
  update({ figures, hits }: Frame, seconds: number, own: number | undefined, insight: Insight): void {
    const departed = this.actors;
    this.actors = new Map();
    for (const figure of figures) {
      const { id, look, pose, hidden } = figure;
      const actor = look ? this.hire(figure, look, id === own) : departed.get(id);
      if (!actor) throw new Error(`body ${id} came without a look`);
      if (!look) departed.delete(id);
      const isHaunted = insight.ghosts === "all" || (insight.ghosts === "own" && id === own);
      actor.update(
        figure,
        seconds,
        pose ? isHaunted : insight.hidden && hidden !== null && hidden !== "range",
      );
      this.actors.set(id, actor);
    }
    departed.forEach(discard);
    for (const { ropes, model } of this.actors.values()) ropes.tie(model, (id) => this.actors.get(id)?.model);
    this.own = own === undefined ? undefined : this.actors.get(own);
    this.hits = hits;
    this.sparks.update(hits, seconds);
  }

  /** Forgets the recent past, after a jump in time. */
  cut(): void {
    this.sparks.cut();
    this.actors.forEach((actor) => actor.trail?.cut());
  }

  /** The bodies that last long enough to be followed. */
  names(): Map<number, string> {
    const lasting = [...this.actors].filter(
      ([, { look }]) => look.model !== "shot" && look.model !== "debris",
    );
    return new Map(
      lasting.map(([id, actor]) => [id, actor === this.own ? "you" : `${actor.look.model} ${id}`]),
    );
  }

  firstPlayer(): number | undefined {
    return [...this.actors].find(([, actor]) => actor.isPlayer)?.[0];
  }

  private hire(figure: Figure, look: Look, isOwn: boolean): Actor {
    const actor = new Actor(
      figure,
      look,
      isOwn ? OWN_COLOUR : COLOURS[(look.team ?? figure.id) % COLOURS.length]!,
    );
    this.add(actor);
    return actor;
  }
}
