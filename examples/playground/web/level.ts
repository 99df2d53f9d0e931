// The panel of the level file that the person has opened.

import { button, element, select, setText } from "./dom.ts";
import type { Placement } from "./protocol.ts";

export class LevelPanel {
  /** That of the file on which matches start. With none, they start on the games' own levels. */
  name: string | undefined;

  constructor(onChange: () => void) {
    for (const id of ["up", "scale"]) select(id).addEventListener("change", onChange);
    button("built-in").addEventListener("click", () => {
      this.show(undefined);
      onChange();
    });
  }

  get placement(): Placement | null {
    if (this.name === undefined) return null;
    return { isZUp: select("up").value === "z", scale: Number(select("scale").value) };
  }

  show(name: string | undefined): void {
    this.name = name;
    [select("up").value, select("scale").value] = ["y", "1"];
    setText("level-name", name ?? "");
    this.warn([]);
    element("level", HTMLElement).hidden = name === undefined;
  }

  warn(warnings: string[]): void {
    setText("level-state", warnings.map((warning) => `Note: ${warning}.`).join(" "));
  }
}
