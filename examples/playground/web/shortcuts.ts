// The keys that stand for the controls of a match.

import { element } from "./dom.ts";
import type { GameName } from "./protocol.ts";

/** A control that only one game shows has its key in that game alone. */
const SHORTCUTS: Record<string, { id: string; only?: GameName }> = {
  KeyP: { id: "prediction" },
  KeyO: { id: "smoothing" },
  KeyH: { id: "hidden", only: "crowd" },
  KeyX: { id: "shove" },
  KeyR: { id: "return" },
};

export function pressShortcut(code: string, game: GameName): void {
  const shortcut = SHORTCUTS[code];
  if (shortcut && (shortcut.only ?? game) === game) element(shortcut.id, HTMLElement).click();
}
