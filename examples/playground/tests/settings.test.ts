import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import type { Vec3 } from "../web/protocol.ts";
import { type Player, site } from "./page.ts";

const distance = (from: Vec3, to: Vec3) => new Vector3().copy(from).distanceTo(to);

function assertWithin(value: number, least: number, most: number): void {
  assert.ok(value >= least && value <= most, `${value} is not from ${least} to ${most}`);
}

/** From a key going down until the body and its ghost have moved a centimetre, in seconds. */
async function delays(player: Player) {
  const path = await player.hold(["KeyW"], 1);
  const delay = (of: "drawn" | "truth") =>
    path.findIndex((frame) => distance(frame[of], path[0]![of]) > 0.01) / 60;
  return { drawn: delay("drawn"), truth: delay("truth") };
}

test("the sliders change the link during a match, as the client measures it", () =>
  site.visit("manual&seed=1", async (player) => {
    const slide = async (id: string, value: number) => {
      await player.page.fill(id, String(value));
      await player.run(6);
      return (await player.live()).net;
    };
    await player.start("pinball", { roundTrip: 0 });
    for (const roundTrip of [600, 100, 300]) {
      const net = await slide("#round-trip", roundTrip);
      assertWithin(net.ping * 1e3, roundTrip - 5, roundTrip + 5);
      assertWithin(net.jitter, 0, 0.003);
    }
    await player.render();
    assert.match((await player.page.textContent("#net-ping"))!, /^(29|30)\d ± \d ms$/);
    assert.equal(await player.page.textContent("#round-trip-value"), "300 ms");

    const lossy = await slide("#loss", 30);
    assertWithin(lossy.loss, 0.15, 0.45);
    // Two even spreads of 60 ms add up to a mean deviation of 40 ms. Overtaken datagrams do not count.
    assertWithin((await slide("#jitter", 60)).jitter, 0.02, 0.06);
  }));

test("with prediction a key acts at once, and without it a round trip later", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("pinball", { roundTrip: 400 });
    const predicted = await delays(player);
    assertWithin(predicted.drawn, 0, 0.1);
    assertWithin(predicted.truth - predicted.drawn, 0.2, 0.3);
    assert.equal(
      (await player.live()).net.corrections,
      0,
      "a lone player on a clean link is never corrected",
    );

    await player.click("#prediction");
    await player.start("pinball", { roundTrip: 400 });
    const reported = await delays(player);
    assertWithin(reported.drawn - predicted.drawn, 0.4, 0.6);
    assert.equal(reported.truth, predicted.truth);
  }));

test("a correction is a jump without smoothing, and a glide with it", () =>
  site.visit("manual&seed=1", async (player) => {
    const longestStride = async () => {
      await player.start("pinball", { roundTrip: 200 });
      await player.click("#shove");
      const path = await player.run(0.4);
      return Math.max(...path.slice(1).map((frame, index) => distance(frame.drawn, path[index]!.drawn)));
    };
    const smoothed = await longestStride();
    await player.page.keyboard.press("KeyO");
    const raw = await longestStride();
    // The client learns over 0.2 s late of a shove that leaves the ball rolling at over 4 m/s.
    assertWithin(raw, 0.8, 2);
    assertWithin(smoothed, 0.05, raw / 3);
  }));

test("ghosts are shown for nobody, for the player or for all", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("pinball", { roundTrip: 100 }, true);
    for (const [choice, count] of Object.entries({
      none: 0,
      own: 1,
      all: (await player.live()).figures.length,
    })) {
      await player.page.selectOption("#ghosts", choice);
      await player.run(0.05);
      const shown = () =>
        [...playground.view.cast.actors.values()].filter((actor) => actor.ghost.visible).length;
      assert.equal(await player.page.evaluate(shown), count);
    }
  }));

test("a game or a seed in the address that cannot be used is named", () =>
  site.visit("manual", async ({ page }) => {
    await page.goto(`${page.url()}&game=chess&seed=1.5`);
    await page.waitForFunction(() => "playground" in globalThis);
    assert.match((await page.textContent("#notice"))!, /game "chess" is ignored.*seed "1.5" is ignored/);
  }));
