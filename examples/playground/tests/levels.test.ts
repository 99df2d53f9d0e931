// Level files that the person drops or picks.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { type Player, recordWithArena, site } from "./page.ts";

const FLOOR_HEIGHT = 7;
const BALL_RADIUS = 0.5;
const SQUARE = Buffer.from(Float32Array.of(-1, 0, -1, -1, 0, 1, 1, 0, 1, 1, 0, -1).buffer);

/** A level floor, 60 m wide, which is turned by an angle that makes its coordinates inexact. */
function floorJson(uri?: string, more: object = {}): string {
  const rotation = [0, Math.sin(0.2), 0, Math.cos(0.2)];
  return JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0, scale: [30, 1, 30], rotation, translation: [0, FLOOR_HEIGHT, 0] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, mode: 6 }] }],
    accessors: [{ bufferView: 0, componentType: 5126, type: "VEC3", count: 4 }],
    bufferViews: [{ buffer: 0, byteLength: SQUARE.length }],
    buffers: [{ uri, byteLength: SQUARE.length }],
    ...more,
  });
}

function floorGlb(): Buffer {
  const word = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
  const chunk = (type: string, data: Buffer) => Buffer.concat([word(data.length), Buffer.from(type), data]);
  const json = floorJson();
  const padded = Buffer.from(json.padEnd(4 * Math.ceil(json.length / 4)));
  const body = Buffer.concat([chunk("JSON", padded), chunk("BIN\0", SQUARE)]);
  return Buffer.concat([Buffer.from("glTF"), word(2), word(12 + body.length), body]);
}

/** Drops the files, and waits for the page to name one of them. */
async function drop({ page }: Player, files: Record<string, string | Buffer>, awaited: string) {
  await page.evaluate(
    (files) => {
      const dataTransfer = new DataTransfer();
      for (const { name, bytes } of files) dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    },
    Object.entries(files).map(([name, data]) => ({ name, bytes: [...Buffer.from(data)] })),
  );
  await page.getByText(awaited).first().waitFor();
}

async function assertRestsAt(player: Player, floor: number) {
  const { drawn } = (await player.run(1.5)).at(-1)!;
  assert.ok(Math.abs(drawn.y - floor - BALL_RADIUS) < 0.02, `the ball is at a height of ${drawn.y}`);
}

test("a dropped level is played on and replayed, until the built-in one is asked for", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await player.start("pinball", { roundTrip: 100 });
    await drop(player, { "<b>FLOOR</b>.GLB": floorGlb() }, "<b>FLOOR</b>.GLB");
    await assertRestsAt(player, FLOOR_HEIGHT);
    const path = await player.hold(["KeyW"], 1);
    assert.ok(path.at(-1)!.drawn.x > path[0]!.drawn.x + 1);
    await player.render();

    const { tick, digest } = await player.live();
    await player.click("#watch");
    const last = await player.scrub("end");
    assert.deepEqual([last.tick, last.digest, last.fallback], [tick, digest, null]);

    await player.click("#resume");
    await player.click("#built-in");
    await assertRestsAt(player, 0);
    assert.equal(await page.isVisible("#level"), false);
  }));

test("the page makes the same level of a picked file as the arena program does", () =>
  site.visit("manual&seed=1", async (player) => {
    writeFileSync("target/floor.glb", floorGlb());
    const { file, digest } = recordWithArena("--level", "target/floor.glb");
    await player.page.setInputFiles("#file", "target/floor.glb");
    await player.page.getByText("floor.glb").waitFor();
    await player.open(file);
    const last = await player.scrub("end");
    assert.deepEqual([last.digest, last.fallback], [digest, null]);
  }));

test("a glTF file plays when its buffer comes with it", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("pinball", { roundTrip: 100 });
    const gltf = floorJson("data/my%20floor.bin");
    await drop(
      player,
      { "a.gltf": gltf },
      "cannot read `data/my floor.bin`: open it together with the level",
    );
    await drop(player, { "my floor.bin": SQUARE, "tiles.png": "", "b.gltf": gltf }, "Not opened: tiles.png");
    await assertRestsAt(player, FLOOR_HEIGHT);
  }));

test("a bad level is explained as text, and the match goes on", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("pinball", { roundTrip: 100 });
    const { tick } = await player.live();
    const draco = floorJson("a.bin", { extensionsRequired: ["KHR_draco_mesh_compression"] });
    const strip = { meshes: [{ primitives: [{ attributes: { POSITION: 0 }, mode: 5 }] }] };
    const accessors = [{ componentType: 5126, type: "VEC3", count: 1_000_003 }];
    for (const [name, data, cause] of [
      ["word.obj", "v 0 0 0\nv 1 <i>x</i> 0\n", "line 2: `<i>x</i>` is not a number"],
      ["draco.gltf", draco, "the file needs Draco compression"],
      ["cut.glb", floorGlb().subarray(0, 100), "the GLB file is cut short"],
      ["cube.obj", "solid cube\n", "the file is not glTF, GLB or OBJ"],
      [
        "huge.gltf",
        floorJson("a.bin", { ...strip, accessors }),
        "the file has more triangles than the limit",
      ],
    ] as const) {
      await drop(player, { [name]: data }, `Cannot open ${name}: ${cause}`);
    }
    await assertRestsAt(player, 0);
    assert.equal((await player.live()).tick, tick + 90);
  }));

test("a room in other axes and units is put right by the controls, and holds the camera", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await player.start("pinball", { roundTrip: 100 });
    // In units of 100 m, with z up: 20 m wide, with its floor at 2 m and its ceiling at 5 m.
    const corners = [0.02, 0.05].flatMap((z) =>
      ["-.1 -.1", ".1 -.1", ".1 .1", "-.1 .1"].map((xy) => `v ${xy} ${z}\n`),
    );
    const room = `${corners.join("")}f 1 2 3 4\nf 8 7 6 5\nf 1 2\n`;
    await drop(player, { "room.obj": room }, "Cannot play pinball on room.obj: found no floor");
    assert.match((await page.textContent("#notice"))!, /set Scale; .* try Up axis z$/);

    await page.selectOption("#up", "z");
    await page.selectOption("#scale", "100");
    assert.equal(await page.textContent("#notice"), "");
    assert.match((await page.textContent("#level-state"))!, /line 11: skipped a face/);
    await assertRestsAt(player, 2);
    const height = await page.evaluate(() => playground.view.camera.position.y);
    assert.ok(height > 4 && height < 5, `the camera is at a height of ${height}`);
  }));
