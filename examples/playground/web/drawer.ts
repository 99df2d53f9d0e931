// On a small screen the settings are put away, and a button brings them out. On a large one this does nothing.

import { button } from "./dom.ts";

export function wireDrawer(): void {
  const toggle = button("drawer");
  toggle.addEventListener("click", () => setDrawerOpen(toggle.ariaExpanded !== "true"));
}

export function setDrawerOpen(isOpen: boolean): void {
  button("drawer").ariaExpanded = String(isOpen);
}
