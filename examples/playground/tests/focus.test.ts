// Whether a key goes to the game or to one of the page's controls.

import assert from "node:assert/strict";
import { test } from "node:test";
import { IS_FIREFOX } from "./browser.ts";
import { middleOf } from "./devices.ts";
import { type Player, site } from "./page.ts";

async function assertKeysPlay(player: Player, after: string): Promise<void> {
  const { keyboard } = player.page;
  const values = () =>
    player.page
      .locator("aside :is(input, select)")
      .evaluateAll((all: HTMLInputElement[]) => all.map(({ value, checked }) => [value, checked]));
  const before = await values();
  for (const key of ["ArrowUp", "ArrowLeft", "Space"]) await keyboard.down(key);
  const { stick } = await player.controls();
  for (const key of ["ArrowUp", "ArrowLeft", "Space"]) await keyboard.up(key);
  assert.deepEqual(stick, { x: 1, y: 1, z: 1 }, after);
  // In a list, this would pick "None".
  await keyboard.press("KeyN");
  assert.deepEqual(await values(), before, after);
}

/** Presses the mouse on a control, and lets go at the top of the window, so that there is no click. */
async function slipOff({ page }: Player, selector: string): Promise<void> {
  const { x, y } = await middleOf(page.locator(selector));
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x, 5);
  await page.mouse.up();
}

test("the keys go to the game after the mouse has touched a control, however it left it", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await page.click("#ghosts");
    await page.keyboard.press("Escape");
    await assertKeysPlay(player, "a list that Esc has closed");
    await page.fill("#round-trip", "300");
    for (const control of ["#round-trip", "#bots", "#shove", "#skate"]) {
      await slipOff(player, control);
      await assertKeysPlay(player, control);
    }
  }));

const NEEDS_POPUP = { skip: IS_FIREFOX && "WebDriver sends Firefox's keys to the page, past an open list" };

test("a list that is open has the keys", NEEDS_POPUP, () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await page.click("#ghosts");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    assert.equal(await page.inputValue("#ghosts"), "all");
    await assertKeysPlay(player, "a choice");
  }),
);

test("a control that is reached by Tab keeps the keys that work it, until Esc", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    const tabTo = async (id: string) => {
      for (let steps = 0; (await page.evaluate(() => document.activeElement!.id)) !== id; steps++) {
        assert.ok(steps < 30, `Tab never comes to #${id}`);
        await page.keyboard.press("Tab");
      }
    };
    await player.click("#pinball");
    await tabTo("round-trip");
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("Space");
    assert.equal(await page.textContent("#round-trip-value"), "210 ms");
    assert.deepEqual((await player.controls()).stick, { x: 0, y: 1, z: 0 }, "a slider has no use for Space");
    await tabTo("ghosts");
    await page.keyboard.press("ArrowDown");
    assert.equal(await page.inputValue("#ghosts"), "all");
    await page.keyboard.press("Space");
    await page.keyboard.press("Escape");
    await assertKeysPlay(player, "a list that Space has opened and Esc has closed");
  }));

test("Space and the arrows work a replay after the scrubber or a list has been used", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await player.run(6);
    await player.click("#watch");
    await player.click("#pause");
    const uses = {
      "a drag": () => slipOff(player, "#scrubber"),
      "a drag that ends where it began": async () => {
        await page.click("#scrubber");
        await page.mouse.down();
        await page.keyboard.press("ShiftLeft");
        await page.mouse.up();
      },
      "a list": async () => {
        await page.click("#scrubber");
        await page.click("#speed");
        await page.keyboard.press("Escape");
      },
    };
    for (const [name, use] of Object.entries(uses)) {
      await use();
      await player.run(1 / 60);
      await page.keyboard.press("ArrowLeft");
      await page.keyboard.press("Space");
      await player.run(0.5);
      await page.keyboard.press("Space");
      const { seconds } = await player.replay();
      assert.ok(Math.abs(seconds - (3 - 2 + 0.5)) < 0.05, `after ${name} it is at ${seconds} s`);
    }
  }));

test("a shortcut does nothing where its control is not shown", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    await player.run(0.1);
    await page.keyboard.press("KeyH");
    await player.click("#crowd");
    assert.ok(await page.isChecked("#hidden"));
    await player.run(0.1);
    await player.click("#watch");
    for (const key of ["KeyH", "KeyO", "KeyP"]) await page.keyboard.press(key);
    for (const control of ["#hidden", "#smoothing", "#prediction"]) assert.ok(await page.isChecked(control));
  }));
