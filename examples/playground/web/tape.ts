// The recording of one match. The page holds it, so that it can be saved whatever befalls the engine.

import type { GameName } from "./protocol.ts";

/** The engine would take a larger file, but a browser's memory may not. */
export const LARGEST_RECORDING_MB = 512;
/** More than an end mark needs. */
const SPARE_BYTES = 1000;

export class Tape {
  /** How long the match has run. */
  seconds = 0;
  /** The person has done something in the match since it was last saved. */
  hasUnsavedPlay = false;
  /** Why it takes no more of the match. */
  failure: string | null = null;
  /** Without one, the file plays as one that was cut short. */
  endMark: Uint8Array = new Uint8Array();

  private readonly chunks: Uint8Array[] = [];
  private length = 0;

  constructor(
    readonly game: GameName,
    private readonly mostMegabytes = LARGEST_RECORDING_MB,
  ) {}

  /** Takes whole chunks for as long as the file will still open. */
  add(chunks: Uint8Array): void {
    if (this.failure !== null || chunks.length === 0) return;
    if (this.length + chunks.length + SPARE_BYTES > this.mostMegabytes * 1e6) {
      this.failure = `it has reached ${this.mostMegabytes} MB`;
      return;
    }
    this.chunks.push(chunks);
    this.length += chunks.length;
  }

  file(): Uint8Array<ArrayBuffer> {
    const file = new Uint8Array(this.length + this.endMark.length);
    let at = 0;
    for (const part of [...this.chunks, this.endMark]) {
      file.set(part, at);
      at += part.length;
    }
    return file;
  }
}
