// Starts the page. Its address may set `game` and `seed`, and with `manual` the caller is the clock.

import WebGL from "three/addons/capabilities/WebGL.js";
import { App, notify } from "./app.ts";
import { setText } from "./dom.ts";
import { Engine } from "./engine.ts";
import { GAMES, type GameName } from "./protocol.ts";

declare global {
  /** For tests and the console. */
  var playground: App;
}

function readAddress(query: URLSearchParams): { game?: GameName; seed?: number; complaints: string[] } {
  const [gameText, seedText] = [query.get("game"), query.get("seed")];
  const game = GAMES.find((game) => game === gameText);
  const seed = /^\d+$/.test(seedText ?? "") && Number(seedText) < 2 ** 32 ? Number(seedText) : undefined;
  const complaints = [];
  if (gameText !== null && game === undefined)
    complaints.push(`The game "${gameText}" is ignored: it must be one of ${GAMES.join(", ")}.`);
  if (seedText !== null && seed === undefined)
    complaints.push(`The seed "${seedText}" is ignored: it must be a whole number from 0 to ${2 ** 32 - 1}.`);
  return { game, seed, complaints };
}

function run(app: App): void {
  let last: number | undefined;
  const frame = (now: number) => {
    app.runFrame((now - (last ?? now)) / 1e3);
    last = now;
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}

try {
  if (!WebGL.isWebGL2Available())
    throw new Error("it needs WebGL 2, which this browser lacks or has switched off.");
  if (!("WebAssembly" in globalThis))
    throw new Error("it needs WebAssembly, which this browser lacks or has switched off.");
  const query = new URLSearchParams(location.search);
  const { game, seed, complaints } = readAddress(query);
  const app = new App(await Engine.load("playground.wasm"), () => seed ?? (Math.random() * 2 ** 32) >>> 0);
  app.start(game ?? "pinball");
  setText("notice", complaints.join(" "));
  globalThis.playground = app;
  if (!query.has("manual")) run(app);
} catch (error) {
  notify("The playground cannot start: ", error);
  document.body.dataset.mode = "failed";
  console.warn(error);
}
