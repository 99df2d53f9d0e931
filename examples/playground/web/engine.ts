// The Rust side, compiled to WebAssembly.

import type { Calls, GivenFile, Opened } from "./protocol.ts";

const MESSAGE = 0;
const FILE = 1;

type Exports = {
  memory: WebAssembly.Memory;
  buffer_resize(buffer: number, length: number): number;
  buffer_len(buffer: number): number;
  answer(): void;
};

export class Engine {
  /** If set, it collects the requests, which the `native` program can answer too. */
  transcript: string[] | undefined;

  private constructor(private readonly wasm: Exports) {}

  static async load(url: string): Promise<Engine> {
    const { instance } = await WebAssembly.instantiateStreaming(fetch(url));
    return new Engine(instance.exports as Exports);
  }

  /** Throws the cause of a refusal or a panic. */
  call<Type extends keyof Calls>(type: Type, fields: Calls[Type][0]): Calls[Type][1] {
    const request = JSON.stringify({ type, ...fields });
    this.transcript?.push(request);
    this.write(MESSAGE, new TextEncoder().encode(request));
    try {
      this.wasm.answer();
    } catch (trap) {
      if (this.wasm.buffer_len(MESSAGE) === 0) throw trap;
    }
    const reply = JSON.parse(new TextDecoder().decode(this.read(MESSAGE)));
    if ("error" in reply) throw new Error(reply.error);
    return reply.ok;
  }

  /** The chunks of the match's recording that the last `play` or `flush` gave. */
  chunks(): Uint8Array {
    return this.read(FILE).slice();
  }

  open(recording: Uint8Array): Opened {
    this.write(FILE, recording);
    return this.call("open", {});
  }

  /** Reads the first of the files as a level, and gives the names of the others that it needed. */
  import(files: GivenFile[], bytes: Uint8Array): string[] {
    this.write(FILE, bytes);
    return this.call("import", { files: files.map(({ name, size }) => ({ name, size })) });
  }

  private write(buffer: number, bytes: Uint8Array): void {
    this.view(buffer, bytes.length).set(bytes);
  }

  private read(buffer: number): Uint8Array<ArrayBuffer> {
    return this.view(buffer, this.wasm.buffer_len(buffer) >>> 0);
  }

  /** Valid until the next call, which may move the memory. */
  private view(buffer: number, length: number): Uint8Array<ArrayBuffer> {
    const address = this.wasm.buffer_resize(buffer, length) >>> 0;
    return new Uint8Array(this.wasm.memory.buffer, address, length);
  }
}
