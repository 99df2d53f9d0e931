import assert from "node:assert/strict";
import { test } from "node:test";
import { type Mesh, Vector3 } from "three";
import type { Vec3 } from "../web/protocol.ts";
import { type Player, site } from "./page.ts";

const vector = (from: Vec3) => new Vector3().copy(from);

/** The person's walker, as it is drawn and as the server has it. */
async function walker(player: Player) {
  const { figures, own } = await player.live();
  const { pose, animation, truth } = figures.find(({ id }) => id === own)!;
  assert.ok(animation?.type === "walker" && truth?.animation?.type === "walker");
  return { place: vector(pose!.position), drawn: animation, served: truth.animation };
}

/** Walks by the keys to the nearest barrel, and stops facing it. Gives a way to ask where that is drawn. */
async function approachBarrel(player: Player): Promise<() => Promise<Vector3>> {
  const { place: start } = await walker(player);
  const distances = (await player.drawn("barrel")).map(({ id, pose }) => ({
    id,
    far: start.distanceTo(pose!.position),
  }));
  const { id } = distances.sort((a, b) => a.far - b.far)[0]!;
  const barrel = async () =>
    vector((await player.drawn("barrel")).find((it) => it.id === id)!.pose!.position);
  for (let step = 0; step < 100; step++) {
    const { x, z } = (await barrel()).sub((await walker(player)).place);
    if (Math.hypot(x, z) < 1.4) {
      await player.run(0.3);
      return barrel;
    }
    // The camera looks along +z, so +x is to its left.
    const keys = [x > 0.3 && "KeyA", x < -0.3 && "KeyD", z > 0.3 && "KeyW", z < -0.3 && "KeyS"];
    await player.hold(
      keys.filter((key) => key !== false),
      3 / 60,
    );
  }
  assert.fail("the walker never came to the barrel");
}

test("a walker grabs a barrel long before the server knows, lifts it and throws it", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("party", { roundTrip: 400 });
    const barrel = await approachBarrel(player);
    await player.hold(["KeyF"], 3 / 60);
    const { drawn, served } = await walker(player);
    assert.deepEqual([drawn.carrying, served.carrying], [true, false]);

    await player.run(0.6);
    const laden = await walker(player);
    assert.ok(laden.served.carrying && (await barrel()).y > laden.place.y + 1.3);
    await player.render();

    await player.hold(["KeyF"], 0.5);
    assert.ok(!(await walker(player)).drawn.carrying && (await barrel()).distanceTo(laden.place) > 3);
    assert.equal((await player.live()).net.corrections, 0);
  }));

test("the keys that the party's hints name crouch and shove", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("party", { roundTrip: 100 });
    const hints = await player.page.innerText("footer");
    for (const hint of [/Space\s+jump/, /C\s+crouch/, /F\s+grab, throw/, /Shift\s+shove/])
      assert.match(hints, hint);
    assert.doesNotMatch(hints, /brake|fire/);

    await player.hold(["KeyC"], 0.6);
    const { place, drawn } = await walker(player);
    assert.ok(drawn.crouch === 1 && Math.abs(place.y - 0.55) < 0.02, `${place.y}`);
    await player.run(0.5);

    const barrel = await approachBarrel(player);
    const before = await barrel();
    await player.hold(["ShiftLeft"], 0.6);
    assert.ok((await barrel()).distanceTo(before) > 1.5);
  }));

test("cylinders and hulls are drawn in their own shapes, and each rope joins what it ties", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.start("party", { roundTrip: 100 });
    await player.run(1);
    await player.render();
    const { solids, cords } = await player.page.evaluate(() => {
      const actors = [...playground.view.cast.actors.values()];
      const solids = actors
        .filter(({ look }) => look.model === "barrel" || look.model === "rock")
        .map(({ look, model }) => {
          const points = (model.children[0] as Mesh).geometry.getAttribute("position");
          return { shape: look.parts[0]!.shape, points: Array.from(points.array) };
        });
      const cords = actors.flatMap(({ ropes }) => ropes.children.filter(({ visible }) => visible));
      const ends = cords.map((cord) =>
        [0, 1].map((z) => ({ ...cord.localToWorld(cord.position.clone().set(0, 0, z)) })),
      );
      return { solids, cords: ends };
    });

    assert.equal(solids.length, 8);
    for (const { shape, points } of solids) {
      const drawn = Array.from({ length: points.length / 3 }, (_, index) =>
        new Vector3().fromArray(points, 3 * index),
      );
      if ("Hull" in shape) {
        assert.ok(
          shape.Hull.corners.every((corner) => drawn.some((point) => point.distanceTo(corner) < 1e-5)),
        );
      } else {
        assert.ok("Cylinder" in shape);
        const { radius, half_height: half } = shape.Cylinder;
        assert.ok(drawn.every(({ y }) => Math.abs(Math.abs(y) - half) < 1e-5));
        assert.ok(Math.abs(Math.max(...drawn.map(({ x, z }) => Math.hypot(x, z))) - radius) < 1e-5);
      }
    }

    // Two cross each of the nine gaps between the planks, and four hang from the tops of the posts.
    const across = cords.filter(([from, to]) => vector(from!).distanceTo(to!) < 0.2);
    const stays = cords.filter(([from, to]) => from!.y < 1.5 && Math.abs(to!.y - 3.1) < 1e-3);
    assert.deepEqual([across.length, stays.length, cords.length], [18, 4, 22]);
  }));
