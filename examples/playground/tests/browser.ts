// The browser that the tests run in: Chromium, or Firefox if TEST_BROWSER is "firefox".

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Browser, type Page, chromium, firefox } from "playwright-core";

export const IS_FIREFOX = process.env.TEST_BROWSER === "firefox";

/** Drawing without a GPU can be very slow. */
export const PATIENCE_MS = 180_000;
const DOWNLOADS = resolve("target/downloads");

export function launch(): Promise<Browser> {
  if (IS_FIREFOX) {
    // This channel drives a stock Firefox, by WebDriver BiDi. From 1.65, Playwright sends it
    // `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 refuses. So package.json holds an older one.
    return firefox.launch({
      channel: "moz-firefox",
      executablePath: pathOf(process.env.FIREFOX ?? "firefox-esr"),
      downloadsPath: DOWNLOADS,
      firefoxUserPrefs: { "webgl.force-enabled": true },
    });
  }
  return chromium.launch({
    executablePath: pathOf(process.env.CHROMIUM ?? "chromium"),
    args: ["--enable-unsafe-swiftshader", "--use-angle=swiftshader", "--disable-quic"],
  });
}

/** The file that the browser saves because of `cause`. */
export async function downloaded(
  page: Page,
  cause: () => Promise<void>,
): Promise<{ name: string; file: Buffer }> {
  if (!IS_FIREFOX) {
    const [download] = await Promise.all([page.waitForEvent("download"), cause()]);
    return { name: download.suggestedFilename(), file: readFileSync(await download.path()) };
  }
  // Firefox ESR gives a download no id, and Playwright then drops its events. So the folder is watched.
  rmSync(DOWNLOADS, { recursive: true, force: true });
  mkdirSync(DOWNLOADS);
  await cause();
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await setTimeout(50)) {
    // Until it is whole, it is a `.part` file beside an empty one of its name.
    const name = readdirSync(DOWNLOADS).find((name) => !name.endsWith(".part"));
    const path = name && join(DOWNLOADS, name);
    if (path && statSync(path, { throwIfNoEntry: false })?.size) return { name, file: readFileSync(path) };
  }
  throw new Error("Firefox saved no file");
}

function pathOf(program: string): string {
  return execFileSync("which", [program], { encoding: "utf8" }).trim();
}
