// What the files are that the person drops or picks.

import { LARGEST_RECORDING_MB } from "./tape.ts";

/** With the files that come with it. */
const LARGEST_LEVEL_MB = 256;

/** The file to open: the first that is named as a level, since its buffers may come in any order, or else the first. */
export function chief(files: File[]): File | undefined {
  return files.find(({ name }) => /\.(gltf|glb|obj)$/i.test(name)) ?? files[0];
}

/** A recording is known by its magic, and one that has lost that by its name. */
export async function isRecording(file: File): Promise<boolean> {
  return /\.bspr$/i.test(file.name) || (await file.slice(0, 4).text()) === "BSPR";
}

export function readRecording(file: File): Promise<Uint8Array> {
  return read([file], LARGEST_RECORDING_MB);
}

/** The files' bytes, one after another. */
export function readLevel(files: File[]): Promise<Uint8Array> {
  return read(files, LARGEST_LEVEL_MB);
}

async function read(files: File[], mostMegabytes: number): Promise<Uint8Array> {
  const whole = new Blob(files);
  if (whole.size > mostMegabytes * 1e6)
    throw new Error(`${files.length > 1 ? "with the other files " : ""}it is over ${mostMegabytes} MB`);
  return new Uint8Array(await whole.arrayBuffer());
}
