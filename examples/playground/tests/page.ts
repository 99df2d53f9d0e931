// A server and a headless browser for the tests, and a page whose clock they hold.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { BrowserContextOptions, Page } from "playwright-core";
import { Vector3 } from "three";
import type { Controls, GameName, Look, Vec3 } from "../web/protocol.ts";
import { PATIENCE_MS, downloaded, launch } from "./browser.ts";

export const FLOOR_OBJ = "v -40 0 -40\nv -40 0 40\nv 40 0 40\nv 40 0 -40\nf 1 2 3 4\n";
/** The controls while nothing is held. */
export const IDLE = { stick: { x: 0, y: 0, z: 0 }, brake: false, fire: false };

export const site = await openSite();

/** The working directory must be the playground's. */
async function openSite() {
  const browser = await launch();
  const server = spawn(process.execPath, ["serve.js", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  const close = () => (server.kill(), browser.close());
  const { value: greeting } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  const url = /http:\/\/127\.0\.0\.1:\d+\//.exec(greeting ?? "")?.[0];
  if (!url) {
    await close();
    throw new Error(`the server is not on loopback: ${greeting}`);
  }

  /** Runs `use` on a fresh page, which must log no error and ask for nothing from elsewhere. */
  async function visit(
    query: string,
    use: (player: Player) => Promise<void>,
    options: BrowserContextOptions = {},
  ) {
    const page = await browser.newPage({ viewport: { width: 960, height: 640 }, ...options });
    page.setDefaultTimeout(PATIENCE_MS);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().includes(url!) || faults.push(`fetched ${request.url()}`));
    try {
      await page.goto(`${url}?${query}`);
      await page.waitForFunction(() => document.getElementById("notice")?.textContent !== "Loading…");
      assert.equal(await page.textContent("#notice"), "");
      await use(new Player(page));
    } finally {
      await page.close();
      assert.deepEqual(faults, []);
    }
  }
  return { visit, close };
}

/** A match of four seconds that the `arena` program has played. */
export function recordWithArena(...flags: string[]): { file: Buffer; digest: string } {
  const path = "target/arena.bspr";
  const all = ["--seconds", "4", "--players", "3", "--record", path, "--json", ...flags];
  const { digest } = JSON.parse(execFileSync("../../target/debug/arena", all, { encoding: "utf8" }));
  return { file: readFileSync(path), digest };
}

/** Requires that the server's body has moved, and mostly this way. */
export function assertWent(path: { truth: Vec3 }[], way: Vector3, label: string): void {
  const moved = new Vector3().copy(path.at(-1)!.truth).sub(path[0]!.truth);
  const progress = moved.dot(way) / way.length();
  assert.ok(progress > Math.max(0.15, 0.7 * moved.length()), `${label}: ${moved.toArray()}`);
}

/** Works the page as a person does, but decides when its frames run. */
export class Player {
  private filesOpened = 0;

  constructor(readonly page: Page) {}

  /** Begins a match, and waits for the client to join and the body to come to rest. */
  async start(game: GameName, link: { roundTrip: number; jitter?: number; loss?: number }, bots = false) {
    await this.page.fill("#round-trip", String(link.roundTrip));
    await this.page.fill("#jitter", String(link.jitter ?? 0));
    await this.page.fill("#loss", String(link.loss ?? 0));
    await this.page.setChecked("#bots", bots);
    await this.click(`#${game}`);
    await this.click("#restart");
    await this.run(0.7 + link.roundTrip / 500);
  }

  click(selector: string) {
    return this.page.click(selector);
  }

  /** Runs frames of 1/60 s without drawing them. Gives where the player's model and ghost were in each. */
  run(seconds: number) {
    return this.page.evaluate(
      (frames) => {
        return Array.from({ length: frames }, () => {
          playground.update(1 / 60);
          const own = playground.view.cast.own;
          const at = ({ x, y, z } = { x: NaN, y: NaN, z: NaN }) => ({ x, y, z });
          return { drawn: at(own?.model.position), truth: at(own?.ghost.position) };
        });
      },
      Math.round(seconds * 60),
    );
  }

  async hold(keys: string[], seconds: number) {
    for (const key of keys) await this.page.keyboard.down(key);
    const path = await this.run(seconds);
    for (const key of keys) await this.page.keyboard.up(key);
    return path;
  }

  /** Runs a frame, and gives the controls that the engine was sent for it. */
  async controls(): Promise<Omit<Controls, "aim">> {
    const requests = await this.page.evaluate(() => {
      const transcript: string[] = (playground.engine.transcript = []);
      playground.update(1 / 60);
      playground.engine.transcript = undefined;
      return transcript;
    });
    const { stick, brake, fire } = requests
      .map((it) => JSON.parse(it))
      .find((it) => it.type === "play").controls;
    return { stick, brake, fire };
  }

  save() {
    return downloaded(this.page, () => this.click("#save"));
  }

  pick(name: string, data: Buffer | string): Promise<void> {
    const buffer = Buffer.from(data);
    return this.page.setInputFiles("#file", { name, mimeType: "application/octet-stream", buffer });
  }

  async open(buffer: Buffer): Promise<void> {
    const name = `${++this.filesOpened}.bspr`;
    await this.pick(name, buffer);
    await this.page.getByText(name).waitFor();
  }

  /** Moves the scrubber, and runs a frame. */
  async scrub(to: number | "end") {
    await this.page.locator("#scrubber").evaluate((scrubber: HTMLInputElement, to) => {
      scrubber.value = to === "end" ? scrubber.max : String(to);
      scrubber.dispatchEvent(new Event("input"));
    }, to);
    await this.run(1 / 60);
    return this.replay();
  }

  /** The bodies of this model that are drawn. */
  drawn(model: Look["model"]) {
    return this.page.evaluate(
      (model) =>
        [...playground.view.cast.actors.values()]
          .filter((actor) => actor.look.model === model && actor.model.visible)
          .map(({ figure }) => figure),
      model,
    );
  }

  render() {
    return this.page.evaluate(() => playground.render());
  }

  live() {
    return this.page.evaluate(() => playground.live!);
  }

  replay() {
    return this.page.evaluate(() => playground.replay!);
  }

  cameraDistance(): Promise<number> {
    return this.page.evaluate(() =>
      playground.view.camera.position.distanceTo(playground.view.camera.subject),
    );
  }

  aim(): Promise<Vec3> {
    return this.page.evaluate(() => ({ ...playground.view.camera.aim }));
  }
}
