import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Vector3 } from "three";
import { type Player, recordWithArena, site } from "./page.ts";

/** Runs frames until the followed ship is a wreck, and says what was drawn on the way. */
function runUntilWrecked({ page }: Player, seconds: number) {
  return page.evaluate((frames) => {
    const seen = { models: [] as string[], sparks: 0, wrecked: false };
    for (let frame = 0; frame < frames && !seen.wrecked; frame++) {
      playground.update(1 / 30);
      const { actors, own, sparks } = playground.view.cast;
      for (const { look, model } of actors.values())
        if (model.visible && !seen.models.includes(look.model)) seen.models.push(look.model);
      seen.sparks = Math.max(seen.sparks, sparks.count);
      seen.wrecked = own?.figure.animation?.type === "ship" && own.figure.animation.wrecked;
    }
    return { ...seen, models: seen.models.sort(), sparks: seen.sparks > 0 };
  }, seconds * 30);
}

test("a shot leaves the muzzle at once, long before the server has it", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("ships", { roundTrip: 400 });
    await player.run(1);
    const path = await player.hold(["KeyF"], 2 / 60);
    const [shot, ...others] = await player.drawn("shot");
    assert.deepEqual([shot?.truth, others], [null, []]);
    assert.ok(new Vector3().copy(shot!.pose!.position).distanceTo(path.at(-1)!.drawn) < 4.5);
    await player.run(0.35);
    assert.ok((await player.live()).figures.some(({ id, truth }) => id === shot!.id && truth));
    await player.run(1.5);
    assert.equal((await player.live()).figures.length, 1);
  }));

test("the right mouse button and the Fire button fire for as long as they are held, and a drag does not", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await player.start("ships", { roundTrip: 0 });
    await player.render();
    for (const [over, button, fires] of [
      ["#scene", "left", false],
      ["#scene", "right", true],
      ["#fire", "left", true],
    ] as const) {
      await page.hover(over);
      await page.mouse.down({ button });
      await player.run(0.4);
      assert.equal((await player.drawn("shot")).length > 1, fires, `${button} on ${over}`);
      await page.mouse.up({ button });
      await player.run(1.2);
      assert.deepEqual(await player.drawn("shot"), []);
    }
  }));

test("bots shoot an idle ship to a wreck, which is announced and rebuilt, live and in the replay", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await player.start("ships", { roundTrip: 0 }, true);
    const { own } = await player.live();
    for (const mode of ["live", "replay"]) {
      if (mode === "replay") await player.click("#watch");
      const seen = await runUntilWrecked(player, 60);
      assert.deepEqual(seen, { models: ["debris", "ship", "shot"], sparks: true, wrecked: true }, mode);
      await player.render();
      assert.equal(await page.textContent("#alarm"), "Wrecked. Rebuilt in 3 s");
      await player.run(3.1);
      await player.render();
      assert.equal(await page.textContent("#alarm"), "");
    }
    assert.equal((await player.live()).own, own);
    writeFileSync("target/saved.bspr", (await player.save()).file);
    const report = execFileSync("../../target/debug/arena", ["replay", "target/saved.bspr", "--json"]);
    assert.equal(JSON.parse(report.toString()).digest, (await player.live()).digest);
    const names = await page.locator("#follow option").allTextContents();
    assert.ok(names.length === 4 && names.every((name) => /^(you|ship \d)$/.test(name)), names.join());
  }));

test("a ship that dives never respawns, and the marker leads it back", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await player.start("ships", { roundTrip: 0 });
    await player.render();
    assert.ok(await page.isHidden("#marker"));
    const { own } = await player.live();
    await player.hold(["KeyC"], 4);
    const [last] = (await player.run(5)).slice(-1);
    await player.render();
    assert.ok((await player.live()).own === own && last!.truth.y < -60);
    const metres = Math.round(new Vector3().copy(last!.drawn).length());
    assert.equal(await page.textContent("#marker-text"), `Battle, ${metres} m`);
    const box = (await page.locator("#marker").boundingBox())!;
    assert.ok(box.y < 200 && Math.abs(box.x + box.width / 2 - 480) < 60, "it points up");

    for (let steps = 0; await page.isVisible("#marker"); steps++) {
      assert.ok(steps < 6);
      await player.hold(["Space"], 1.5);
      await player.render();
    }
    await player.hold(["KeyC"], 25);
    await player.render();
    assert.match((await page.textContent("#alarm"))!, /edge of space/);
    assert.equal((await player.live()).own, own);
  }));

test("a recording of winged ships is drawn with every module", () =>
  site.visit("manual", async (player) => {
    const { file, digest } = recordWithArena("--game", "ships", "--modules", "64", "--rtt", "20");
    await player.open(file);
    await player.scrub(0);
    await player.render();
    assert.equal(await player.page.textContent("#modules"), "64 of 64");
    assert.equal((await player.scrub("end")).digest, digest);
  }));

test("the ships of the first release play from their poses, and the page says what it cannot read", () =>
  site.visit("manual", async (player) => {
    await player.open(readFileSync("../../tests/fixtures/v1/ships.recording"));
    const [early, late] = [await player.scrub(0), await player.scrub("end")];
    assert.equal((await player.drawn("ball")).length, 3);
    assert.notDeepEqual(late.figures[0]!.pose, early.figures[0]!.pose);
    assert.match((await player.page.textContent("#recording-state"))!, /cannot read the kind of body 0/);
  }));
