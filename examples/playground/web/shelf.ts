// The list of the matches that a new one has replaced.

import { clock } from "./clock.ts";
import { select } from "./dom.ts";
import type { Tape } from "./tape.ts";

export class Shelf {
  private readonly tapes: Tape[] = [];
  private readonly list = select("earlier");

  constructor(onChoice: (name: string, tape: Tape) => void) {
    this.list.addEventListener("change", () => {
      const index = this.list.selectedIndex - 1;
      const tape = this.tapes[index];
      this.list.selectedIndex = 0;
      if (tape) onChoice(`Match ${index + 1}`, tape);
    });
  }

  get hasUnsavedPlay(): boolean {
    return this.tapes.some((tape) => tape.hasUnsavedPlay);
  }

  add(tape: Tape): void {
    this.tapes.push(tape);
    this.show();
  }

  show(): void {
    const options = this.tapes.map(({ game, seconds, hasUnsavedPlay }, index) => {
      return new Option(`${index + 1}: ${game}, ${clock(seconds)}${hasUnsavedPlay ? ", unsaved" : ""}`);
    });
    this.list.replaceChildren(new Option(`Earlier matches (${options.length})`), ...options);
    this.list.hidden = options.length === 0;
  }
}
