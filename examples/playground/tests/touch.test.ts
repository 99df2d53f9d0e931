import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import { GAMES } from "../web/protocol.ts";
import { Fingers, NEEDS_TOUCH, SIDEWAYS, UPRIGHT, middleOf, phone } from "./devices.ts";
import { IDLE, assertWent, site } from "./page.ts";

const UP = new Vector3(0, 1, 0);
const BUTTONS = {
  up: { stick: { x: 0, y: 1, z: 0 } },
  down: { stick: { x: 0, y: -1, z: 0 } },
  brake: { brake: true },
  fire: { fire: true },
};
const WHEELS = { Jump: BUTTONS.up, Brake: BUTTONS.brake };
const LABELS = {
  pinball: WHEELS,
  skate: WHEELS,
  race: WHEELS,
  crowd: WHEELS,
  party: { Jump: BUTTONS.up, Shove: BUTTONS.brake, "Grab, throw": BUTTONS.fire, Crouch: BUTTONS.down },
  ships: { Up: BUTTONS.up, Drift: BUTTONS.brake, Fire: BUTTONS.fire, Down: BUTTONS.down },
};

test(
  "the stick on the screen moves the player in each game, and each button does what it says",
  NEEDS_TOUCH,
  () =>
    site.visit(
      "manual&seed=1",
      async (player) => {
        const [{ page }, fingers] = [player, await Fingers.on(player)];
        await page.tap("#drawer");
        await page.tap("#bots");
        await page.tap("#drawer");
        for (const game of GAMES) {
          await page.tap(`#${game}`);
          await player.run(1.2);
          const { x, y } = await middleOf(page.locator("#stick"));
          await fingers.put(0, { x, y });
          await fingers.put(0, { x, y: y - 90 });
          assertWent(await player.run(1), new Vector3().copy(await player.aim()).setY(0), game);
          await fingers.lift();

          const labels = await page.locator("#thumb-buttons button:visible").allInnerTexts();
          assert.deepEqual(labels, Object.keys(LABELS[game]));
          for (const [name, effect] of Object.entries(LABELS[game])) {
            await fingers.put(0, await middleOf(page.getByRole("button", { name, exact: true })));
            await player.run(0.05);
            assert.deepEqual(await player.controls(), { ...IDLE, ...effect }, `${game}: ${name}`);
            await fingers.lift();
            await player.run(0.05);
            assert.deepEqual(await player.controls(), IDLE);
          }
        }
      },
      phone(SIDEWAYS),
    ),
);

test("fingers steer, fire and turn the camera at once, and two on the picture zoom", NEEDS_TOUCH, () =>
  site.visit(
    "manual&seed=1&game=ships",
    async (player) => {
      const [{ page }, fingers] = [player, await Fingers.on(player)];
      await player.run(1);
      const before = new Vector3().copy(await player.aim());
      const { x, y } = await middleOf(page.locator("#stick"));
      await fingers.put(0, { x: x + 20, y });
      await fingers.put(1, await middleOf(page.locator("#thumb-fire")));
      await fingers.put(2, { x: 100, y: 450 });
      await fingers.put(2, { x: 200, y: 450 });
      await player.run(0.05);
      const { stick, fire } = await player.controls();
      assert.ok(fire && stick.x < -0.4 && stick.x > -0.7, `half a push to the right gives ${stick.x}`);
      assert.ok(before.cross(UP).dot(await player.aim()) > 0.5, "a drag to the right looks to the right");
      await fingers.lift();

      const [aim, far] = [await player.aim(), await player.cameraDistance()];
      await fingers.put(0, { x: 150, y: 450 });
      await fingers.put(1, { x: 250, y: 450 });
      await fingers.put(1, { x: 350, y: 450 });
      await fingers.lift();
      await player.run(1.5);
      assert.ok(Math.abs((await player.cameraDistance()) / far - 0.5) < 0.05);
      assert.deepEqual(await player.aim(), aim);
    },
    phone(UPRIGHT),
  ),
);

test("a finger works the settings, scrolls to Save and Open, and scrubs a replay", NEEDS_TOUCH, () =>
  site.visit(
    "manual&seed=1",
    async (player) => {
      const [{ page }, fingers] = [player, await Fingers.on(player)];
      await player.run(2);
      await page.tap("#drawer");
      await page.tap("#round-trip");
      assert.equal(await page.textContent("#round-trip-value"), "300 ms");

      const { x, y } = await middleOf(page.getByText("Your client"));
      for (const rise of [0, 30, 120, 240]) await fingers.put(0, { x, y: y - rise });
      await player.page.waitForFunction(() => document.getElementById("settings")!.scrollTop > 150);
      await fingers.lift();
      const [download] = await Promise.all([page.waitForEvent("download"), page.tap("#save")]);
      const [picker] = await Promise.all([page.waitForEvent("filechooser"), page.tap("#open")]);
      await picker.setFiles(await download.path());

      await page.tap("#pause");
      await page.tap("#scrubber");
      await player.run(0.2);
      assert.ok(Math.abs((await player.replay()).seconds - 1) < 0.1);
    },
    phone(SIDEWAYS),
  ),
);
