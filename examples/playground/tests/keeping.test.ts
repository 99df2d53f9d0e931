import assert from "node:assert/strict";
import { test } from "node:test";
import type { Frame } from "../web/protocol.ts";
import { Tape } from "../web/tape.ts";
import { type Player, site } from "./page.ts";

/** Plays for a moment, and gives the last frame. */
async function play(player: Player): Promise<Frame> {
  await player.hold(["KeyW"], 0.7);
  return player.live();
}

async function assertEndsAt(player: Player, { tick, digest }: Frame): Promise<void> {
  const last = await player.scrub("end");
  assert.deepEqual([last.tick, last.digest], [tick, digest]);
  assert.equal(
    await player.page.textContent("#recording-state"),
    "Simulated again from the recorded inputs.",
  );
}

/** Whether the page would have the browser ask before it is closed. */
function objectsToLeaving({ page }: Player): Promise<boolean> {
  return page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
}

test("the tab of the match's game returns from a replay to the waiting match, and never restarts it", () =>
  site.visit("manual&seed=1", async (player) => {
    const played = await play(player);
    await player.click("#watch");
    await player.run(0.2);
    await player.click("#pinball");
    await player.click("#pinball");
    assert.equal(await player.page.getAttribute("body", "data-mode"), "live");
    await player.run(0.5);
    const later = await player.live();
    assert.equal(later.tick, played.tick + 30);
    await player.click("#watch");
    await assertEndsAt(player, later);
  }));

test("Save works in a replay, and gives the recording that is shown", () =>
  site.visit("manual&seed=1", async (player) => {
    const played = await play(player);
    await player.click("#watch");
    const { name, file } = await player.save();
    assert.equal(name, "pinball.bspr");
    await player.click("#skate");
    await player.open(file);
    await assertEndsAt(player, played);
    assert.deepEqual((await player.save()).file, file);
  }));

test("each way to start a new match keeps the recording of the last", () =>
  site.visit("manual&seed=1", async (player) => {
    const played = [];
    for (const control of ["#skate", "#bots", "#restart"]) {
      played.push(await play(player));
      await player.click(control);
    }
    for (const [index, game] of ["pinball", "skate", "skate"].entries()) {
      await player.page.selectOption("#earlier", { index: index + 1 });
      await assertEndsAt(player, played[index]!);
      assert.equal(await objectsToLeaving(player), true);
      assert.equal((await player.save()).name, `${game}.bspr`);
    }
    assert.equal(await objectsToLeaving(player), false);
  }));

test("the browser asks before it leaves play that is not saved", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.run(0.2);
    assert.equal(await objectsToLeaving(player), false);
    await play(player);
    const asked = player.page.waitForEvent("dialog");
    await player.page.evaluate(() => void setTimeout(() => location.reload()));
    assert.equal((await asked).type(), "beforeunload");
    await (await asked).dismiss();
    await player.save();
    assert.equal(await objectsToLeaving(player), false);
  }));

test("a long match is kept from its first tick", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("pinball", { roundTrip: 0 });
    await player.page.evaluate(() => {
      for (let frame = 0; frame < 4 * 190; frame++) playground.update(0.25);
    });
    const played = await player.live();
    await player.click("#watch");
    await player.click("#pause");
    assert.equal((await player.scrub(0)).tick, 0);
    await assertEndsAt(player, played);
  }));

test("a tape that is full says so, and takes nothing after the gap", () => {
  const tape = new Tape("crowd", 1);
  for (const length of [600_000, 600_000, 1]) tape.add(new Uint8Array(length));
  assert.deepEqual([tape.file().length, tape.failure], [600_000, "it has reached 1 MB"]);
});

test("a match can be saved after the engine has failed, and the cause stays on the page", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await player.run(2.5);
    await page.evaluate(() => {
      playground.engine.call = () => {
        throw new Error("out of memory");
      };
      playground.runFrame(1 / 60);
    });
    const { file } = await player.save();
    assert.match((await page.textContent("#fault"))!, /has stopped: out of memory/);
    assert.match((await page.textContent("#notice"))!, /lacks up to a second/);

    await page.evaluate(() => Reflect.deleteProperty(playground.engine, "call"));
    await player.open(file);
    assert.equal((await player.scrub("end")).tick, 120);
    assert.equal(await page.textContent("#fault"), "");
  }));
