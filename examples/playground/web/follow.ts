// Which body of a recording is the person's, and which one the camera follows.

import { select } from "./dom.ts";
import type { Players } from "./protocol.ts";

export class Follow {
  private readonly list = select("follow");
  private person: number | null = null;
  private drivers = new Map<number, number>();
  private chosen: number | undefined;

  constructor() {
    this.list.addEventListener("change", () => (this.chosen = Number(this.list.value)));
  }

  load({ person, drivers }: Players): void {
    [this.person, this.drivers] = [person, new Map(drivers)];
    this.chosen = (drivers.find(([, player]) => player === person) ?? drivers[0])?.[0];
    this.list.replaceChildren();
  }

  /** The person's body, if it is one of `bodies`. */
  own(bodies: number[]): number | undefined {
    return this.bodyOf(this.person, bodies);
  }

  /** Lists the bodies by id, and returns the one to follow. A player is followed through its respawns. */
  offer(names: Map<number, string>, lastResort: number | undefined): number | undefined {
    const bodies = [...names.keys()];
    if ([...this.list.options].map((option) => option.value).join() !== bodies.join()) {
      this.list.replaceChildren(...[...names].map(([id, name]) => new Option(name, String(id))));
      const successor =
        this.chosen === undefined ? undefined : this.bodyOf(this.drivers.get(this.chosen), bodies);
      const kept = [this.chosen, successor, this.own(bodies), lastResort].find(
        (id) => id !== undefined && names.has(id),
      );
      if (kept !== undefined) this.list.value = String(kept);
    }
    return this.list.value === "" ? undefined : Number(this.list.value);
  }

  private bodyOf(player: number | null | undefined, bodies: number[]): number | undefined {
    return typeof player === "number" ? bodies.find((id) => this.drivers.get(id) === player) : undefined;
  }
}
