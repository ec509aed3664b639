// One instance of the WebAssembly library, and the memory that calls pass through.
import type { Module } from "./deadeye.mjs";
import { AimError, Code } from "./error.js";

export class Library {
  readonly context: number;
  #scratch = 0;
  #scratchSize = 0;
  #words = new Uint32Array();
  #doubles = new Float64Array();

  constructor(readonly module: Module) {
    this.context = module._deadeye_open();
  }

  // Growing the memory empties every view of it.
  get words(): Uint32Array {
    if (this.#words.length === 0)
      this.#words = new Uint32Array(this.module.HEAPU8.buffer as ArrayBuffer);
    return this.#words;
  }

  get doubles(): Float64Array {
    if (this.#doubles.length === 0)
      this.#doubles = new Float64Array(this.module.HEAPU8.buffer as ArrayBuffer);
    return this.#doubles;
  }

  /** Room for one call's arguments, aligned for doubles. */
  scratch(size: number): number {
    if (size > this.#scratchSize) {
      this.module._free(this.#scratch);
      this.#scratch = size < 2 ** 31 ? this.module._malloc(size) : 0;
      this.#scratchSize = this.#scratch === 0 ? 0 : size;
      if (this.#scratch === 0) throw new AimError(Code.RESOURCE_EXHAUSTED, "out of memory");
    }
    return this.#scratch;
  }

  /** Gives `call` a text and the place for two words, and returns the first that it writes. */
  withText(text: string, call: (text: number, size: number, out: number) => number): number {
    const bytes = new TextEncoder().encode(text);
    const out = this.scratch(8 + bytes.length);
    this.module.HEAPU8.set(bytes, out + 8);
    this.check(call(out + 8, bytes.length, out));
    return this.words[out / 4] ?? 0;
  }

  /** The text from `pointer` to its zero byte. */
  text(pointer: number): string {
    const heap = this.module.HEAPU8;
    return heap[pointer]
      ? new TextDecoder().decode(heap.subarray(pointer, heap.indexOf(0, pointer)))
      : "";
  }

  error(): string {
    return this.text(this.module._deadeye_error(this.context));
  }

  check(code: number): void {
    if (code !== 0) throw new AimError(code, this.error());
  }
}
