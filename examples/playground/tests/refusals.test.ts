// What the page says of a file or a browser that it cannot use.

import assert from "node:assert/strict";
import { test } from "node:test";
import { FLOOR_OBJ, site } from "./page.ts";

test("a foreign or empty file is told what is expected, and a level is known under any name", () =>
  site.visit("manual", async (player) => {
    const { page } = player;
    for (const [name, data, cause] of [
      ["empty.bspr", "", "it is empty"],
      ["empty.obj", "", "it is empty"],
      ["empty", "", "it is empty"],
      ["text.bspr", "not a recording at all", "the page cannot read it"],
      ["cube.stl", "solid cube\n", "the page cannot read it"],
      ["<img src=x>.png", "\x89PNG\r\n\x1a\n\0\0", "the page cannot read it"],
    ] as const) {
      await player.pick(name, data);
      await page.getByText(`Cannot open ${name}: `).waitFor();
      assert.equal(
        await page.textContent("#notice"),
        `Cannot open ${name}: ${cause}. Expected a backspin recording (.bspr), or a glTF, GLB or OBJ level.`,
      );
    }
    await player.pick("floor.txt", FLOOR_OBJ);
    await page.getByText("floor.txt").waitFor();
    assert.equal(await page.textContent("#level-name"), "floor.txt");
  }));

const LACKS = {
  "WebGL 2": () => void (HTMLCanvasElement.prototype.getContext = () => null),
  WebAssembly: () => void Reflect.deleteProperty(globalThis, "WebAssembly"),
};

for (const [feature, remove] of Object.entries(LACKS)) {
  test(`a browser without ${feature} gets a plain sentence, and no controls that do nothing`, () =>
    site.visit("manual", async ({ page }) => {
      await page.addInitScript(remove);
      await page.reload();
      await page.getByText("cannot start").waitFor();
      assert.equal(
        (await page.innerText("body")).trim(),
        `The playground cannot start: it needs ${feature}, which this browser lacks or has switched off.`,
      );
    }));
}
