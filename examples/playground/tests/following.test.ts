import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { GAMES } from "../web/protocol.ts";
import { type Player, site } from "./page.ts";

/** The body that is followed, its name in the list, and the bodies that are in `colour`. */
function followed({ page }: Player, colour: string) {
  return page.locator("#follow").evaluate(
    (list: HTMLSelectElement, colour) => ({
      id: Number(list.value),
      name: list.selectedOptions[0]?.text,
      coloured: [...playground.view.cast.actors].filter(([, it]) => it.colour === colour).map(([id]) => id),
    }),
    colour,
  );
}

test("a recording follows the person through respawns, in the person's colour", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("ships", { roundTrip: 0 }, true);
    const colour = await player.page.evaluate(() => playground.view.cast.own!.colour);
    const lives = [await player.live()];
    for (let seconds = 0; lives.length < 3; seconds++) {
      assert.ok(seconds < 40, "a ship that dives out of the level respawns");
      await player.hold(["KeyC"], 1);
      if ((await player.live()).own === lives.at(-1)!.own) continue;
      await player.run(0.1);
      lives.push(await player.live());
    }
    const { file } = await player.save();

    for (const show of [() => player.click("#watch"), () => player.open(file)]) {
      await show();
      await player.click("#pause");
      for (const { tick, own } of [...lives, lives[0]!]) {
        await player.scrub(tick / 60);
        assert.deepEqual(await followed(player, colour), { id: own, name: "you", coloured: [own] });
      }
    }

    const bot = (await player.replay()).figures.find(({ id }) => id !== lives[0]!.own)!.id;
    await player.page.selectOption("#follow", String(bot));
    await player.scrub("end");
    assert.notEqual((await followed(player, colour)).name, "you", "a choice outlasts the person's respawn");

    writeFileSync("target/saved.bspr", file);
    const report = execFileSync("../../target/debug/arena", ["replay", "target/saved.bspr", "--json"]);
    assert.equal(JSON.parse(report.toString()).digest, lives.at(-1)!.digest);
  }));

test("an older recording, which names no person, opens and calls nobody you", () =>
  site.visit("manual", async (player) => {
    await player.run(0.1);
    const colour = await player.page.evaluate(() => playground.view.cast.own!.colour);
    for (const version of ["v1", "v2"]) {
      for (const game of GAMES.filter((game) => game !== "race")) {
        await player.open(readFileSync(`../../tests/fixtures/${version}/${game}.recording`));
        await player.scrub(0.5);
        assert.equal(await player.page.getAttribute("body", "data-game"), game);
        const { name, coloured } = await followed(player, colour);
        assert.match(name!, /^(ball|skater|ship) \d+$/);
        assert.deepEqual(coloured, []);
      }
    }
  }));
