// The browser that the tests run in: Chromium, or Firefox if TEST_BROWSER is "firefox".

import { execFileSync } from "node:child_process";
import { type Browser, chromium, firefox } from "playwright-core";

export const IS_FIREFOX = process.env.TEST_BROWSER === "firefox";

export function launch(): Promise<Browser> {
  if (IS_FIREFOX) {
    // This channel drives a stock Firefox, by WebDriver BiDi. From 1.65, Playwright sends it
    // `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 refuses. So package.json holds an older one.
    return firefox.launch({
      channel: "moz-firefox",
      executablePath: pathOf(process.env.FIREFOX ?? "firefox-esr"),
      firefoxUserPrefs: { "webgl.force-enabled": true },
    });
  }
  return chromium.launch({
    executablePath: pathOf(process.env.CHROMIUM ?? "chromium"),
    args: ["--enable-unsafe-swiftshader", "--use-angle=swiftshader", "--disable-quic"],
  });
}

function pathOf(program: string): string {
  return execFileSync("which", [program], { encoding: "utf8" }).trim();
}
