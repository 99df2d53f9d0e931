// The controls of a recording that is being watched.

import { clock } from "./clock.ts";
import { button, element, input, select, setText } from "./dom.ts";
import type { Opened, ReplayFrame } from "./protocol.ts";

const SKIP_SECONDS = 2;

export class Deck {
  private readonly scrubber = input("scrubber");
  private isPaused = false;
  private isScrubbing = false;
  private damage: string | null = null;
  private hasLevel = true;
  private length = 0;
  private seconds = 0;
  /** Where the viewer has asked to go since the last frame. A drag asks far more often than that. */
  private wanted: number | undefined;

  constructor() {
    button("pause").addEventListener("click", () => this.togglePause());
    this.scrubber.addEventListener("input", () => (this.wanted = this.scrubber.valueAsNumber));
    this.scrubber.addEventListener("pointerdown", () => (this.isScrubbing = true));
    addEventListener("pointerup", () => (this.isScrubbing = false));
    addEventListener("pointercancel", () => (this.isScrubbing = false));
  }

  load(name: string, { seconds, damage, hasLevel }: Opened): void {
    [this.length, this.damage, this.seconds, this.wanted] = [seconds, damage, 0, undefined];
    this.hasLevel = hasLevel;
    this.scrubber.max = String(seconds);
    select("speed").value = "1";
    this.setPaused(false);
    setText("recording-name", name);
  }

  get speed(): number {
    return this.isPaused || this.isScrubbing ? 0 : Number(select("speed").value);
  }

  takeSeek(): number | undefined {
    const wanted = this.wanted;
    this.wanted = undefined;
    return wanted;
  }

  show({ seconds, tick, fallback, losses }: ReplayFrame): void {
    this.seconds = seconds;
    if (!this.isScrubbing) this.scrubber.valueAsNumber = seconds;
    if (this.speed !== 0 && this.hasRunOut()) this.setPaused(true);
    setText("position", `${clock(seconds)} / ${clock(this.length)} · tick ${tick}`);
    const warnings = [
      this.damage && `The file is damaged, and plays up to that point: ${this.damage}.`,
      fallback && `Playing the stored poses, without simulating: ${fallback}.`,
      !this.hasLevel && "Its level is not one of the page's, and is not drawn.",
      losses.length > 0 &&
        `Not all can be shown: ${losses[0]}${losses.length > 1 ? `, and ${losses.length - 1} more` : ""}.`,
    ].filter(Boolean);
    setText("recording-state", warnings.join(" ") || "Simulated again from the recorded inputs.");
    element("recording-state", HTMLElement).classList.toggle("warning", warnings.length > 0);
  }

  press(code: string): void {
    if (code === "Space") this.togglePause();
    if (code === "ArrowLeft") this.wanted = Math.max(this.seconds - SKIP_SECONDS, 0);
    if (code === "ArrowRight") this.wanted = Math.min(this.seconds + SKIP_SECONDS, this.length);
  }

  private get isRewinding(): boolean {
    return Number(select("speed").value) < 0;
  }

  private hasRunOut(): boolean {
    return this.isRewinding ? this.seconds <= 0 : this.seconds >= this.length;
  }

  private togglePause(): void {
    if (this.isPaused && this.hasRunOut()) this.wanted = this.isRewinding ? this.length : 0;
    this.setPaused(!this.isPaused);
  }

  private setPaused(isPaused: boolean): void {
    this.isPaused = isPaused;
    setText("pause", isPaused ? "Play" : "Pause");
  }
}
