// A touch screen and a gamepad for the tests.

import assert from "node:assert/strict";
import type { BrowserContextOptions, CDPSession, Locator, ViewportSize } from "playwright-core";
import { BUTTONS, type Button } from "../web/input/gamepad.ts";
import { IS_FIREFOX } from "./browser.ts";
import type { Player } from "./page.ts";

export const UPRIGHT = { width: 390, height: 844 };
export const SIDEWAYS = { width: 844, height: 390 };

/** The options of a test that needs fingers. */
export const NEEDS_TOUCH = { skip: IS_FIREFOX && "Playwright cannot send touches to a stock Firefox" };

export function phone(viewport: ViewportSize): BrowserContextOptions {
  return { viewport, hasTouch: true, isMobile: true };
}

export type Point = { x: number; y: number };

export async function middleOf(target: Locator): Promise<Point> {
  const box = await target.boundingBox();
  assert.ok(box, `${target} is not shown`);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Several at once, where Playwright's own touch screen can only tap. */
export class Fingers {
  private readonly points = new Map<number, Point>();

  private constructor(
    private readonly player: Player,
    private readonly session: CDPSession,
  ) {}

  static async on(player: Player): Promise<Fingers> {
    return new Fingers(player, await player.page.context().newCDPSession(player.page));
  }

  /** Puts a finger down, or slides it if it is down. */
  async put(finger: number, point: Point): Promise<void> {
    const type = this.points.has(finger) ? "touchMove" : "touchStart";
    this.points.set(finger, point);
    const touchPoints = [...this.points].map(([id, point]) => ({ id, ...point }));
    await this.session.send("Input.dispatchTouchEvent", { type, touchPoints });
    // The browser holds a move back until it next draws.
    await this.player.page.evaluate(() => new Promise(requestAnimationFrame));
  }

  async lift(): Promise<void> {
    this.points.clear();
    await this.session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }
}

/** No browser can be given one from outside, so it stands in for `navigator.getGamepads`. */
export class Pad {
  constructor(
    private readonly player: Player,
    private readonly mapping = "standard",
  ) {}

  /** Holds these buttons and no others. The axes are the left stick's x and y, and then the right one's. */
  async set(down: Button[], axes = [0, 0, 0, 0]): Promise<void> {
    const buttons = BUTTONS.map((button) => ({ pressed: down.includes(button) }));
    await this.player.page.evaluate(
      (pad) => void Object.assign(navigator, { getGamepads: () => [null, pad] }),
      { mapping: this.mapping, axes, buttons },
    );
  }

  async hold(down: Button[], seconds: number, axes?: number[]) {
    await this.set(down, axes);
    const path = await this.player.run(seconds);
    await this.set([]);
    await this.player.run(1 / 60);
    return path;
  }

  async press(...buttons: Button[]): Promise<void> {
    for (const button of buttons) await this.hold([button], 1 / 60);
  }

  focused(): Promise<string> {
    return this.player.page.evaluate(() => document.activeElement!.id);
  }

  /** Moves the cursor to the control with this id. */
  async goTo(id: string, way: "Down" | "Up" = "Down"): Promise<void> {
    for (let steps = 0; (await this.focused()) !== id; steps++) {
      assert.ok(steps < 30, `the cursor never comes to #${id}`);
      await this.press(way);
    }
  }
}
