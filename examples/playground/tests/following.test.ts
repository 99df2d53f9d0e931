import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { GAMES } from "../web/protocol.ts";
import { type Player, recordWithArena, site } from "./page.ts";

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

/** CRC-32C, which ends each chunk of a recording. */
function checksum(bytes: Uint8Array): number {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0x82f63b78 : 0);
  }
  return ~sum >>> 0;
}

/** Nobody can fall out of the page's own levels. So this is a match on a ramp, whose note is made to name a person. */
function recordWithRespawns(): Buffer {
  writeFileSync("target/ramp.obj", "v -5 -5 -5\nv -5 -5 5\nv 5 5 5\nv 5 5 -5\nf 1 2 3 4\n");
  const { file } = recordWithArena("--level", "target/ramp.obj", "--players", "2", "--seconds", "12");
  const mesh = '"mesh":"ramp.obj"';
  file.write('"person":0'.padEnd(mesh.length), file.indexOf(mesh));
  for (let start = 6; start < file.length;) {
    const end = start + 8 + file.readUInt32LE(start + 4);
    start = file.writeUInt32LE(checksum(file.subarray(start, end)), end);
  }
  return file;
}

test("a recording follows the person through respawns, in the person's colour", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.run(0.1);
    const colour = await player.page.evaluate(() => playground.view.cast.own!.colour);
    const file = recordWithRespawns();
    const { drivers } = await player.page.evaluate(
      (bytes) => playground.engine.open(Uint8Array.from(bytes)).players,
      [...file],
    );
    const bodiesOf = (wanted: number) => drivers.filter(([, it]) => it === wanted).map(([body]) => body);
    await player.open(file);
    await player.click("#pause");

    const lives = new Set<number>();
    for (const seconds of [0.1, 2, 4, 6, 8, 10, 0.1]) {
      const { figures } = await player.scrub(seconds);
      const own = figures.find(({ id }) => bodiesOf(0).includes(id))!.id;
      assert.deepEqual(await followed(player, colour), { id: own, name: "you", coloured: [own] });
      lives.add(own);
    }
    assert.ok(lives.size >= 3, "a ball that rolls off the ramp respawns");

    await player.page.selectOption("#follow", String(bodiesOf(1)[0]));
    await player.scrub("end");
    assert.equal((await followed(player, colour)).id, bodiesOf(1).at(-1), "a choice outlasts respawns");
  }));

test("an older recording, which names no person, opens and calls nobody you", () =>
  site.visit("manual", async (player) => {
    await player.run(0.1);
    const colour = await player.page.evaluate(() => playground.view.cast.own!.colour);
    for (const version of ["v1", "v2"]) {
      for (const game of GAMES.filter((game) => game !== "race" && game !== "party")) {
        await player.open(readFileSync(`../../tests/fixtures/${version}/${game}.recording`));
        await player.scrub(0.5);
        assert.equal(await player.page.getAttribute("body", "data-game"), game);
        const { name, coloured } = await followed(player, colour);
        assert.match(name!, /^(ball|skater|ship) \d+$/);
        assert.deepEqual(coloured, []);
      }
    }
  }));
