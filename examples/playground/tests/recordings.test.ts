import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { GAMES } from "../web/protocol.ts";
import { FLOOR_OBJ, recordWithArena, site } from "./page.ts";

const SIMULATED = "Simulated again from the recorded inputs.";

test("a saved match opens, and scrubs either way to the bits that were played", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await player.start("skate", { roundTrip: 100 }, true);
    const played = [];
    for (const key of ["KeyW", "KeyA", "KeyS"]) {
      await player.hold([key], 1.2);
      played.push(await player.live());
    }
    const { name, file } = await player.save();
    assert.equal(name, "skate.bspr");
    await player.open(file);

    await player.click("#pause");
    for (const { tick, digest } of [played[2]!, played[0]!, played[1]!]) {
      const frame = await player.scrub((tick - 0.5) / 60);
      assert.deepEqual([frame.tick, frame.digest], [tick, digest]);
    }
    assert.equal(await page.textContent("#recording-state"), SIMULATED);
    await player.render();

    await player.click("#resume");
    await player.run(0.5);
    assert.equal((await player.live()).tick, played[2]!.tick + 30, "the match has waited");
  }));

test("a replay pauses, changes speed, rewinds, stops at its end and follows any body", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    const assertAt = async (seconds: number) => {
      const frame = await player.replay();
      assert.ok(Math.abs(frame.seconds - seconds) < 0.02, `at ${frame.seconds} s, not ${seconds}`);
    };
    await player.start("pinball", { roundTrip: 0 }, true);
    await player.run(2.3);
    await player.click("#watch");
    for (const [speed, after] of [
      ["1", 0.5],
      ["4", 2.5],
      ["-1", 2],
      ["0.5", 2.25],
    ] as const) {
      await page.selectOption("#speed", speed);
      await player.run(0.5);
      await assertAt(after);
    }
    await page.keyboard.press("Space");
    for (const { id, pose } of (await player.replay()).figures) {
      await page.selectOption("#follow", String(id));
      await player.run(1.5);
      const { x, z } = await page.evaluate(() => ({ ...playground.view.camera.subject }));
      assert.ok(Math.hypot(x - pose!.position.x, z - pose!.position.z) < 0.01, `body ${id}`);
    }
    await assertAt(2.25);

    await page.keyboard.press("Space");
    await player.run(2);
    await assertAt(3);
    assert.equal(await page.textContent("#pause"), "Play");
  }));

test("a recording of each game from the arena program plays to the digest that it reported", () =>
  site.visit("manual", async (player) => {
    for (const game of GAMES) {
      const { file, digest } = recordWithArena("--game", game);
      await player.open(file);
      assert.equal(await player.page.getAttribute("body", "data-game"), game);
      for (let second = 0; second < 5; second++) await player.run(1);
      const frame = await player.replay();
      assert.deepEqual([frame.tick, frame.digest, frame.fallback], [240, digest, null]);
    }
  }));

test("damage, a strange level and a file that is no recording are said on the page", () =>
  site.visit("manual", async (player) => {
    const { page } = player;
    const { file } = recordWithArena();
    await player.open(file.subarray(0, Math.floor(0.7 * file.length)));
    const last = await player.scrub("end");
    assert.ok(last.tick > 0 && last.tick < 240);
    assert.match((await page.textContent("#recording-state"))!, /^The file is damaged, .*: \w/);

    writeFileSync("target/floor.obj", FLOOR_OBJ);
    await player.open(recordWithArena("--level", "target/floor.obj").file);
    const [early, late] = [await player.scrub(0.5), await player.scrub(2)];
    assert.equal(late.figures.length, 3);
    assert.notDeepEqual(late.figures[0]!.pose, early.figures[0]!.pose);
    assert.match((await page.textContent("#recording-state"))!, /^Playing the stored poses.*level/);
    assert.match((await page.textContent("#recording-state"))!, /Its level .* is not drawn/);
    await player.render();

    for (const junk of ["", "not a recording at all"]) {
      await player.open(Buffer.from(junk));
      assert.match((await page.textContent("#notice"))!, /^Cannot open \d+\.bspr: \w/);
    }
    assert.equal((await player.scrub(1)).figures.length, 3, "what was open stays open");
  }));

test("what the game cannot read of a recording is named", () =>
  site.visit("manual", async (player) => {
    await player.open(readFileSync("../../tests/fixtures/v2/collector.recording"));
    await player.scrub(0.5);
    assert.match(
      (await player.page.textContent("#recording-state"))!,
      /Not all can be shown: the game cannot read/,
    );
  }));

test("of several files that are dropped, those that are not opened are named, as text", () =>
  site.visit("manual", async ({ page }) => {
    await page.evaluate(
      (bytes) => {
        const dataTransfer = new DataTransfer();
        for (const name of ["first", "<b>second</b>"])
          dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
      },
      [...recordWithArena().file],
    );
    await page.getByText("Not opened: <b>second</b>").waitFor();
    assert.equal(await page.textContent("#recording-name"), "first");
  }));
