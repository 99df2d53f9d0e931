import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import { GAMES } from "../web/protocol.ts";
import { downloaded } from "./browser.ts";
import { Pad, SIDEWAYS } from "./devices.ts";
import { IDLE, assertWent, site } from "./page.ts";

const UP = new Vector3(0, 1, 0);

test("the left stick of a gamepad moves the player in each game, and A goes up", () =>
  site.visit("manual&seed=1", async (player) => {
    const pad = new Pad(player);
    for (const game of GAMES) {
      await player.start(game, { roundTrip: 0 });
      assertWent(await pad.hold(["A"], 0.4), UP, game);
      await pad.press("Y");
      await player.run(game === "ships" ? 2 : 0.6);
      const right = new Vector3().copy(await player.aim()).cross(UP);
      assertWent(await pad.hold([], 1, [1, 0, 0, 0]), right, game);
    }
  }));

test("a gamepad has every action and the camera, and a stick at rest does nothing", () =>
  site.visit("manual&seed=1&game=ships", async (player) => {
    const pad = new Pad(player);
    await player.run(1);
    await pad.set(["B", "LT", "RT"], [0, -0.59, 0, 0]);
    const { stick, brake, fire } = await player.controls();
    assert.deepEqual([stick.y, stick.z.toFixed(2), brake, fire], [-1, "0.50", true, true]);
    assert.match(await player.page.innerText("#pad-hints"), /RT\s+fire/);

    const [before, far] = [new Vector3().copy(await player.aim()), await player.cameraDistance()];
    await pad.set([], [0.1, 0.1, -0.1, 0.1]);
    assert.deepEqual(await player.controls(), IDLE);
    assert.ok(before.equals(await player.aim()));

    await pad.hold(["RB"], 0.4, [0, 0, 0.7, -0.7]);
    const after = await player.aim();
    assert.ok(before.clone().cross(UP).dot(after) > 0.3 && after.y > before.y + 0.3, "right and up");
    assert.ok((await player.cameraDistance()) < 0.9 * far);

    await pad.set(["RT"], [1, 0, 0, 0]);
    await player.run(0.05);
    await player.page.evaluate(() => (navigator.getGamepads = () => [null]));
    assert.deepEqual(await player.controls(), IDLE, "a pad that is unplugged lets go");
  }));

test("a gamepad of an unknown layout is named, and moves nothing", () =>
  site.visit("manual&seed=1", async (player) => {
    await new Pad(player, "").set(["A"], [1, 1, -1, -1]);
    await player.page.evaluate(() => {
      const gamepad = { id: "<b>Wheel</b>", mapping: "" };
      dispatchEvent(Object.assign(new Event("gamepadconnected"), { gamepad }));
    });
    assert.deepEqual(await player.controls(), IDLE);
    assert.match((await player.page.textContent("#notice"))!, /^The gamepad <b>Wheel<\/b> is not used/);
  }));

test("Start takes a gamepad to every control of a match, and B takes it back to the game", () =>
  site.visit(
    "manual&seed=1",
    async (player) => {
      const [{ page }, pad] = [player, new Pad(player)];
      await pad.press("Start", "Right", "A");
      assert.equal(await page.getAttribute("body", "data-game"), "skate");

      const visited = [];
      do {
        await pad.press("Down");
        visited.push(await pad.focused());
      } while (visited.at(-1) !== "skate" && visited.length < 40);
      const shown = page.locator(":is(button, input, select):visible");
      const ids = await shown.evaluateAll((controls) => controls.map(({ id }) => id));
      assert.ok(ids.includes("save"));
      assert.deepEqual(visited.sort(), ids.sort());

      await pad.goTo("round-trip");
      await pad.press("Right", "Right", "Left");
      assert.equal(await page.textContent("#round-trip-value"), "210 ms");
      await pad.hold([], 3, [-1, 0, 0, 0]);
      assert.equal(await page.textContent("#round-trip-value"), "0 ms", "a held stick repeats");
      await pad.goTo("prediction");
      await pad.press("A", "Down");
      assert.equal(await pad.focused(), "bots", "Smoothing is passed over while it is disabled");
      await pad.press("Down", "A", "Down", "A", "A", "Up", "B");
      assert.equal(await page.inputValue("#ghosts"), "all", "A makes a choice, and B undoes one");

      await pad.set(["RT"], [0, 1, 0, 0]);
      assert.deepEqual(await player.controls(), IDLE);
      await pad.set(["B"]);
      await player.run(0.1);
      assert.deepEqual(await player.controls(), IDLE, "the B that leaves is not a crouch");
      await pad.set(["A"]);
      assert.equal((await player.controls()).stick.y, 1);
      assert.ok(await page.isHidden("#settings"));
    },
    { viewport: SIDEWAYS },
  ));

test("a gamepad picks an earlier match, works the deck and saves, and is told when it may not open", () =>
  site.visit("manual&seed=1", async (player) => {
    const [{ page }, pad] = [player, new Pad(player)];
    for (const game of ["#skate", "#party"]) {
      await player.run(3);
      await player.click(game);
    }
    await pad.press("Start");
    await pad.goTo("earlier", "Up");
    await pad.press("A", "Down", "Down", "A");
    assert.equal(await page.textContent("#recording-name"), "Match 2");

    await pad.goTo("pause");
    await pad.press("A", "Up");
    const { seconds } = await player.replay();
    await pad.press("Right", "Right");
    assert.ok(Math.abs((await player.replay()).seconds - seconds - 0.12) < 0.02);
    await pad.goTo("save", "Up");
    assert.equal((await downloaded(page, () => pad.press("A"))).name, "skate.bspr");

    await pad.press("Down");
    await page.evaluate(() => {
      Object.defineProperty(navigator, "userActivation", { value: { isActive: false } });
    });
    await pad.press("A");
    assert.match((await page.textContent("#notice"))!, /only if you click or tap Open/);

    await pad.press("Start", "Back", "Right");
    assert.equal(await page.textContent("#notice"), "");
    assert.ok((await player.replay()).seconds > seconds + 2);
    await pad.press("A");
    assert.equal(await page.textContent("#pause"), "Pause");
  }));

test("a gamepad reaches Save after the engine has failed", () =>
  site.visit("manual&seed=1", async (player) => {
    const [{ page }, pad] = [player, new Pad(player)];
    await player.run(1.5);
    await pad.press("Start");
    await pad.goTo("save", "Up");
    await page.evaluate(() => {
      playground.engine.call = () => {
        throw new Error("out of memory");
      };
      playground.runFrame(1 / 60);
    });
    await pad.set(["A"]);
    const { name } = await downloaded(page, () => page.evaluate(() => playground.runFrame(1 / 60)));
    assert.equal(name, "pinball.bspr");
  }));
