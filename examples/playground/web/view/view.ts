// The picture.

import * as THREE from "three";
import type { Scene } from "../protocol.ts";
import { type CastRay, FollowCamera } from "./camera.ts";
import { type Actor, Cast } from "./cast.ts";
import { showCockpit } from "./cockpit.ts";
import { drawRadar, drawTags } from "./overlay.ts";
import { Scenery } from "./scenery.ts";
import { discard } from "./shapes.ts";
import { Sky } from "./sky.ts";
import { THEMES } from "./themes.ts";

/** Finer screens cost much and show little more. */
const MOST_PIXEL_RATIO = 2;
/** The camera backs away from a ship that is larger than this, in metres from its middle. */
const FIGHTER_SPAN = 1.6;

export class View {
  readonly camera = new FollowCamera();
  cast = new Cast();
  private readonly renderer: THREE.WebGLRenderer;
  private set: { root: THREE.Scene; sky: Sky; scenery: Scenery; scene: Scene } | undefined;
  private followed: Actor | undefined;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly overlay: HTMLCanvasElement,
    /** Through the engine's tree, where three.js would try every triangle of a level. */
    private readonly castRayInLevel: CastRay,
  ) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.toneMapping = THREE.NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
  }

  load(scene: Scene): void {
    if (this.set) {
      discard(this.set.root);
      this.set.sky.freeShadows();
    }
    const theme = THEMES[scene.game];
    const [sky, scenery] = [new Sky(theme), new Scenery(scene, theme)];
    this.cast = new Cast();
    const root = new THREE.Scene().add(sky, scenery, this.cast);
    root.fog = new THREE.Fog(theme.sky.horizon, ...theme.fog);
    this.set = { root, sky, scenery, scene };
    this.followed = undefined;
    this.camera.mount(theme.camera);
  }

  /** Moves on by a frame, with the camera after this body. */
  follow(id: number | undefined, seconds: number): void {
    if (!this.set) return;
    const actor = (this.followed = id === undefined ? undefined : this.cast.actors.get(id));
    const scale = actor?.look.model === "ship" ? Math.max(actor.span / FIGHTER_SPAN, 1) : 1;
    // Until a client has joined it has no pose of its own.
    const pose = actor?.figure.pose ?? actor?.figure.truth;
    const { scene, scenery } = this.set;
    const castRay = scene.isImported ? this.castRayInLevel : scenery.castRay.bind(scenery);
    if (pose) this.camera.follow(new THREE.Vector3().copy(pose.position), scale, seconds, castRay);
    this.set.scenery.update(
      this.cast.hits,
      new THREE.Line3(this.camera.position, this.camera.subject),
      seconds,
    );
  }

  render(): void {
    if (!this.set) return;
    const { camera, cast } = this;
    this.fitWindow();
    this.set.sky.follow(camera.position, camera.subject);
    cast.actors.forEach(({ trail }) => trail?.face(camera.position));
    this.renderer.render(this.set.root, camera);
    drawTags(this.overlay, cast, camera);
    const { viewDistance, space } = this.set.scene;
    if (viewDistance !== null) drawRadar(cast, camera, viewDistance);
    showCockpit(this.followed, space, camera);
  }

  private fitWindow(): void {
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const canvas = this.renderer.domElement;
    const [width, height] = [Math.ceil(canvas.clientWidth * ratio), Math.ceil(canvas.clientHeight * ratio)];
    if (canvas.width !== width || canvas.height !== height) this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    // The field of view is measured from top to bottom, so an upright phone would see only a slit.
    this.camera.zoom = Math.min(Math.sqrt(this.camera.aspect), 1);
    this.camera.updateProjectionMatrix();
  }
}
