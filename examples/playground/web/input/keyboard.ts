// The keys, and whether they go to the game or to one of the page's controls.

import type { Action, Held } from "./actions.ts";

/** Keys go by their place, so WASD is the same shape on every layout. */
const KEYS: Record<string, Action> = {
  KeyW: "forward",
  ArrowUp: "forward",
  KeyS: "back",
  ArrowDown: "back",
  KeyA: "left",
  ArrowLeft: "left",
  KeyD: "right",
  ArrowRight: "right",
  Space: "up",
  KeyC: "down",
  KeyQ: "turnLeft",
  KeyE: "turnRight",
  ShiftLeft: "brake",
  ShiftRight: "brake",
  KeyF: "fire",
};

/** A control that was reached by Tab keeps the keys that work it, until Esc. One that was clicked keeps none. */
export function wireKeyboard(held: Held, onKey: (code: string) => void): void {
  let isFocusByPointer = false;
  addEventListener("pointerdown", ({ target }) => {
    isFocusByPointer = true;
    // The page is not told of a key that comes up while a list is open.
    if (target instanceof HTMLSelectElement) held.releaseAll();
  });
  addEventListener("keydown", (event) => {
    const { code } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (code === "Tab") isFocusByPointer = false;
    // Shift may be the start of Shift-Tab, which goes on from the focus.
    if (isFocusByPointer && event.key !== "Shift") dropFocus();
    if (worksFocusedControl(code)) return;
    const action = KEYS[code];
    if (action) {
      event.preventDefault();
      held.press(code, action);
    }
    if (!event.repeat) onKey(code);
  });
  addEventListener("keyup", ({ code }) => {
    held.release(code);
    // An open list swallows the press of Esc, but not its release.
    if (code === "Escape") dropFocus();
  });
}

function dropFocus(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

function worksFocusedControl(code: string): boolean {
  const isFocused = (selector: string) => document.activeElement?.matches(selector) ?? false;
  if (code === "Space") return isFocused("button, select, [type=checkbox]");
  return code.startsWith("Arrow") && isFocused("select, [type=range]");
}
