// Every control and figure is within reach, at every size of window.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { NEEDS_TOUCH, Pad, SIDEWAYS, UPRIGHT, phone } from "./devices.ts";
import { FLOOR_OBJ, type Player, site } from "./page.ts";

const HEADER = ["#pinball", "#skate", "#race", "#party", "#ships", "#crowd"];
const NET = ["#graph", "#net-ping", "#net-traffic"];
const SETTINGS = ["#round-trip", "#jitter", "#loss", "#prediction", "#smoothing", "#bots", "#ghosts"];
const BUTTONS = ["#shove", "#return", "#watch", "#save", "#open"];
const DECK = ["#recording-name", "#scrubber", "#pause", "#position", "#speed", "#follow"];
const READOUTS = { crowd: ["#radar", "#count-sent", "#count-range"], ships: ["#hull", "#repair"] };
const LONG_NAME = `<img src=x>${"W".repeat(230)}`;

/** Those that are hidden, cut off or covered. With `mayScroll`, their panel may be scrolled to them first. */
function outOfReach(page: Page, selectors: string[], mayScroll = false): Promise<string[]> {
  return page.evaluate(
    ({ selectors, mayScroll }) =>
      selectors.filter((selector) => {
        const target = document.querySelector(selector);
        if (!target) return true;
        if (mayScroll) target.scrollIntoView({ block: "center" });
        const { left, right, top, bottom, width, height } = target.getBoundingClientRect();
        const [x, y] = [left + width / 2, top + height / 2];
        const edges = [
          document.elementFromPoint(left + 2, y),
          document.elementFromPoint(right - 2, y),
          document.elementFromPoint(x, top + 2),
          document.elementFromPoint(x, bottom - 2),
        ];
        return !edges.every((found) => target.contains(found));
      }),
    { selectors, mayScroll },
  );
}

/** The panels that leave the window, cover another, or are narrower than what they hold. */
function misplaced(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const panels = [...document.querySelectorAll(".card, #stick, #thumb-buttons")]
      .filter((panel) => panel.checkVisibility())
      .map((panel) => ({ panel, name: panel.id || panel.tagName, box: panel.getBoundingClientRect() }));
    const meet = (a: DOMRect, b: DOMRect) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return panels.flatMap(({ panel, name, box }, index) => [
      ...(box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight
        ? [`${name} leaves the window`]
        : []),
      ...(panel.scrollWidth > panel.clientWidth + 1 ? [`${name} overflows`] : []),
      ...panels.slice(0, index).flatMap((other) => (meet(box, other.box) ? `${name} on ${other.name}` : [])),
    ]);
  });
}

async function assertLaidOut({ page }: Player, inSight: string[], inScroll: string[] = []): Promise<void> {
  const state = `${JSON.stringify(page.viewportSize())}, ${await page.getAttribute("body", "data-game")}`;
  const faults = [
    ...(await misplaced(page)),
    ...(await outOfReach(page, [...HEADER, ...inSight])),
    ...(await outOfReach(page, inScroll, true)),
  ];
  assert.deepEqual(faults, [], `${state}: ${faults.join(", ")}`);
}

async function show(player: Player, game: string): Promise<void> {
  await player.page.dispatchEvent(`#${game}`, "click");
  await player.run(0.7);
  await player.render();
}

test("a small window shows the map, the net figures and every control at once", () =>
  site.visit("manual&seed=1", async (player) => {
    await player.run(0.1);
    for (const [game, readouts] of Object.entries(READOUTS)) {
      await show(player, game);
      for (const height of [700, 640, 600, 500]) {
        await player.page.setViewportSize({ width: 900, height });
        const inSight = [...readouts, ...NET, ...SETTINGS, ...BUTTONS, "#restart", "footer"];
        await assertLaidOut(player, inSight, ["#earlier"]);
      }
    }
  }));

/** Goes through the fullest games and a replay, with the drawer shut and open. */
async function assertPhoneLaidOut(player: Player, toggle: () => Promise<void>, extra: string[]) {
  for (const [game, readouts] of Object.entries(READOUTS)) {
    await show(player, game);
    for (const size of [UPRIGHT, SIDEWAYS]) {
      await player.page.setViewportSize(size);
      await assertLaidOut(player, [...readouts, ...NET, ...extra, "#restart", "#drawer"]);
      await toggle();
      await assertLaidOut(player, [...readouts, ...NET], [...SETTINGS, ...BUTTONS, "#earlier"]);
      await toggle();
    }
  }
  await player.page.dispatchEvent("#watch", "click");
  await player.run(0.1);
  await toggle();
  for (const size of [UPRIGHT, SIDEWAYS]) {
    await player.page.setViewportSize(size);
    await assertLaidOut(player, DECK, ["#save", "#open", "#resume", "#earlier"]);
  }
}

test("a window of a phone's size has every control within reach of the mouse", () =>
  site.visit(
    "manual&seed=1",
    async (player) => {
      await player.run(0.1);
      await assertPhoneLaidOut(player, () => player.click("#drawer"), ["footer"]);
    },
    { viewport: UPRIGHT },
  ));

test("a window of a phone's size has every control within reach of a gamepad", () =>
  site.visit(
    "manual&seed=1",
    async (player) => {
      const pad = new Pad(player);
      await pad.press("A");
      await assertPhoneLaidOut(player, () => pad.press("Start"), ["#pad-hints"]);
    },
    { viewport: UPRIGHT },
  ));

test("a phone has every control within reach of a finger", NEEDS_TOUCH, () =>
  site.visit(
    "manual&seed=1",
    async (player) => {
      await player.run(0.1);
      await assertPhoneLaidOut(player, () => player.page.tap("#drawer"), ["#stick", "#thumb-up"]);
    },
    phone(UPRIGHT),
  ),
);

test("a long name of a file stays in its box, as text, and covers no control", () =>
  site.visit("manual&seed=1", async (player) => {
    const { page } = player;
    const assertAtEachSize = async (holder: string, inSight: string[], inScroll: string[]) => {
      await page.locator(holder, { hasText: LONG_NAME }).waitFor();
      assert.equal(await page.locator("img").count(), 0);
      await player.run(0.1);
      for (const size of [{ width: 900, height: 500 }, UPRIGHT, SIDEWAYS]) {
        await page.setViewportSize(size);
        if ((await page.locator("#drawer[aria-expanded=false]:visible").count()) > 0)
          await page.click("#drawer");
        await assertLaidOut(player, inSight, inScroll);
      }
    };
    await player.run(0.5);
    const { file } = await player.save();
    await player.pick(`${LONG_NAME}.png`, "junk");
    await assertAtEachSize("#notice", ["#notice"], BUTTONS);
    await player.pick(`${LONG_NAME}.obj`, FLOOR_OBJ);
    await assertAtEachSize("#level-name", [], ["#level-name", "#up", "#scale", "#built-in"]);
    await player.pick(`${LONG_NAME}.bspr`, file);
    await assertAtEachSize("#recording-name", DECK, ["#save", "#resume"]);
  }));
