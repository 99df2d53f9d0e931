// What the files are that the person drops or picks.

import type { Engine } from "./engine.ts";
import { LARGEST_RECORDING_MB } from "./tape.ts";

/** With the files that come with it. */
const LARGEST_LEVEL_MB = 256;

const EXPECTED = "Expected a backspin recording (.bspr), or a glTF, GLB or OBJ level.";

/** The file to open: the first that is named as a level, since its buffers may come in any order, or else the first. */
export function chief(files: File[]): File | undefined {
  return files.find(isNamedAsLevel) ?? files[0];
}

/** A recording is known by its magic, whatever its name. */
export async function isRecording(file: File): Promise<boolean> {
  return (await file.slice(0, 4).text()) === "BSPR";
}

export function readRecording(file: File): Promise<Uint8Array> {
  return read([file], LARGEST_RECORDING_MB);
}

/** Has the engine take a level, and gives the names of the other files that it needed. */
export async function importLevel(engine: Engine, level: File, others: File[]): Promise<string[]> {
  if (level.size === 0) throw new Error(`it is empty. ${EXPECTED}`);
  const files = [level, ...others];
  try {
    return engine.import(files, await read(files, LARGEST_LEVEL_MB));
  } catch (error) {
    // Any file is tried as a level. But what is wrong with a photograph as a level would help nobody.
    throw isNamedAsLevel(level) ? error : new Error(`the page cannot read it. ${EXPECTED}`, { cause: error });
  }
}

function isNamedAsLevel({ name }: File): boolean {
  return /\.(gltf|glb|obj)$/i.test(name);
}

/** The files' bytes, one after another. */
async function read(files: File[], mostMegabytes: number): Promise<Uint8Array> {
  const whole = new Blob(files);
  if (whole.size > mostMegabytes * 1e6)
    throw new Error(`${files.length > 1 ? "with the other files " : ""}it is over ${mostMegabytes} MB`);
  return new Uint8Array(await whole.arrayBuffer());
}
