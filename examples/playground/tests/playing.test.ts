import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Vector3 } from "three";
import { GAMES, type Vec3 } from "../web/protocol.ts";
import { assertWent, site } from "./page.ts";

const vector = (from: Vec3) => new Vector3().copy(from);
const UP = new Vector3(0, 1, 0);

test("the keys move the player, relative to the camera, in each game", () =>
  site.visit("manual&seed=1", async (player) => {
    for (const game of GAMES) {
      await player.start(game, { roundTrip: 0 });
      const ahead = vector(await player.aim())
        .setY(0)
        .normalize();
      const isSkater = game === "skate" || game === "race";
      const right = ahead.clone().cross(UP);
      const ways = {
        KeyW: ahead,
        KeyS: ahead.clone().negate(),
        KeyD: right,
        KeyA: right.clone().negate(),
        Space: UP,
      };
      for (const [key, way] of Object.entries(ways)) {
        await player.page.keyboard.press("KeyR");
        await player.run(game === "ships" ? 2 : 0.6);
        // A skater may have to turn round first.
        assertWent(await player.hold([key], isSkater && key !== "Space" ? 1 : 0.5), way, `${game} ${key}`);
      }
      await player.render();
    }
  }));

test("the mouse turns the camera, and a ship turns after it on its own thrusters", () =>
  site.visit("manual&seed=1", async (player) => {
    const flames = () =>
      player.page.evaluate(() =>
        playground.view.cast.own!.model.getObjectsByProperty("name", "flame").map((flame) => flame.visible),
      );
    await player.start("ships", { roundTrip: 0 });
    await player.run(2);
    assert.deepEqual(await flames(), Array(11).fill(false));

    const before = vector(await player.aim());
    await player.page.mouse.move(400, 300);
    await player.page.mouse.down();
    await player.page.mouse.move(600, 300);
    await player.page.mouse.up();
    await player.run(0.1);
    const after = vector(await player.aim());
    assert.ok(after.dot(before.clone().cross(UP)) > 0.5, "a drag to the right looks to the right");
    assert.ok((await flames()).includes(true));

    await player.run(3);
    const nose = await player.page.evaluate(() => {
      const { model } = playground.view.cast.own!;
      return { ...model.getWorldDirection(model.position.clone()) };
    });
    assert.ok(after.angleTo(vector(nose)) < 0.02);
  }));

test("the crowd shows whom the server withholds, and why", () =>
  site.visit("manual&seed=2", async (player) => {
    const revealed = () =>
      player.page.evaluate(
        () =>
          [...playground.view.cast.actors.values()].filter(
            (actor) => actor.ghost.visible && !actor.model.visible,
          ).length,
      );
    await player.start("crowd", { roundTrip: 100 }, true);
    await player.render();
    const { figures, own } = await player.live();
    const me = vector(figures.find(({ id }) => id === own)!.truth!.position);
    const hidden = (why: string) => figures.filter((figure) => figure.hidden === why);
    for (const why of ["cover", "stealth", "range"]) {
      assert.ok(hidden(why).length > 0 && hidden(why).every(({ pose }) => pose === null), why);
      assert.equal(await player.page.textContent(`#count-${why}`), String(hidden(why).length));
    }
    // The view reaches 80 m, and the server decided a moment ago.
    assert.ok(hidden("range").every(({ truth }) => me.distanceTo(truth!.position) > 75));

    assert.equal(await revealed(), hidden("cover").length + hidden("stealth").length);
    await player.page.keyboard.press("KeyH");
    await player.run(0.05);
    assert.equal(await revealed(), 0);
  }));

test("in the race every rival is predicted, and so is drawn ahead of the server's ghost", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("race", { roundTrip: 300 }, true);
    await player.hold(["KeyW"], 1.5);
    const { figures, net } = await player.live();
    const skaters = figures.filter(({ animation }) => animation?.type === "skater").slice(0, 12);
    assert.equal(net.predicted, figures.length);
    // The track leads towards +z at first. A body that is only seen would be drawn behind its ghost.
    assert.ok(skaters.length === 12 && skaters.every((it) => it.pose!.position.z > it.truth!.position.z));
  }));

test("the net graph has a bar for every snapshot at ten frames a second", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("pinball", { roundTrip: 100 });
    const bars = await player.page.evaluate(() => {
      for (let frame = 0; frame < 60; frame++) playground.update(0.1);
      const context = document.querySelector<HTMLCanvasElement>("#graph")!.getContext("2d")!;
      const places = new Set<number>();
      context.fillRect = (x) => places.add(x);
      playground.render();
      return places.size;
    });
    assert.ok(Math.abs(bars - 5 * 30) <= 4, `${bars} bars`);
  }));

test("a scripted match of each game ends on the same bits as in a native build", () =>
  site.visit("manual&seed=7", async (player) => {
    const digests = new Set<string>();
    for (const game of GAMES) {
      await player.page.evaluate(() => (playground.engine.transcript = []));
      await player.start(game, { roundTrip: 200, jitter: 20, loss: 5 }, true);
      await player.hold(["KeyW", "KeyQ"], 0.7);
      await player.page.keyboard.press("KeyX");
      await player.hold(["KeyD", "Space", "KeyF"], game === "crowd" ? 0.3 : 2);

      const input = await player.page.evaluate(() => playground.engine.transcript!.join("\n"));
      const replies = execFileSync("target/debug/native", { input, encoding: "utf8", maxBuffer: 2 ** 28 });
      const [native, web] = [JSON.parse(replies.trimEnd().split("\n").at(-1)!).ok, await player.live()];
      assert.ok(web.tick > 100 && web.net.corrections > 0);
      assert.equal(web.digest, native.digest, game);
      assert.deepEqual(web, native, "and so does all that the client draws and counts");
      digests.add(web.digest);
    }
    assert.equal(digests.size, GAMES.length);
  }));

test("left to itself, the page plays and draws by the browser's clock", () =>
  site.visit(
    "game=skate",
    async ({ page }) => {
      await page.waitForFunction(() => (playground.live?.net.predicted ?? 0) > 0);
      assert.equal(await page.getAttribute("#skate", "aria-pressed"), "true");
      assert.match((await page.textContent("#net-ping"))!, /^\d+ ± \d+ ms$/);
    },
    { viewport: { width: 320, height: 240 } },
  ));
