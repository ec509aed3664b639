import { Client, type ComputeVolleyRequest } from "./api.js";
import type { ClientOptions } from "./caller.js";
import { type Input, toJson } from "./json.js";
import { Library } from "./library.js";
import { Weapon } from "./weapon.js";

/** Solves in WebAssembly, on the calling thread. Each one has its own memory and levels. */
export class Local extends Client {
  readonly #library: Library;

  private constructor(library: Library, options: ClientOptions) {
    super(options);
    this.#library = library;
  }

  static async open(options: ClientOptions = {}): Promise<Local> {
    // Loaded only now, so that a page that uses a server never fetches it.
    const { default: instantiate } = await import("./deadeye.mjs");
    return new Local(new Library(await instantiate()), options);
  }

  /** What stays the same from shot to shot, for calls that need no JSON and no promise. */
  weapon(parts: Input<Pick<ComputeVolleyRequest, "world" | "projectile" | "shooter">>): Weapon {
    const { module, context } = this.#library;
    const handle = this.#library.withText(toJson(parts), (json, size, out) =>
      module._deadeye_weapon_open(context, json, size, out),
    );
    return new Weapon(this.#library, handle);
  }

  protected send(rpc: string, request: string, timeoutMs: number): string {
    const { module, context } = this.#library;
    const skip = rpc.length + 1;
    module._deadeye_set_timeout(context, timeoutMs / 1000);
    try {
      const reply = this.#library.withText(`${rpc}\0${request}`, (name, size, out) =>
        module._deadeye_call_json(context, name, name + skip, size - skip, out, out + 4),
      );
      return this.#library.text(reply);
    } finally {
      module._deadeye_set_timeout(context, 0);
    }
  }
}
