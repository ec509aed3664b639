// What every client does, wherever its calls run: deadlines, and putting a lost level again.
import { AimError, Code } from "./error.js";
import { toJson } from "./json.js";

export interface ClientOptions {
  /** For each call, retries included. Unset: 2 s. */
  timeoutMs?: number;
  /** For putting a level, the first time or again. Unset: 2 min. */
  levelTimeoutMs?: number;
}

export interface CallOptions {
  /** Unset: the client's. */
  timeoutMs?: number;
  /** Ends the call, with the signal's reason. */
  signal?: AbortSignal;
}

interface Level {
  request: string;
  base: Level | undefined;
  restoring?: Promise<void>;
}

// How NOT_FOUND starts. In a batch it lies among the answers.
const MISSING = /world\.level_id: is \\?"([0-9a-f]+)/g;
// For one call. Each replica that takes a turn may need its own.
const MOST_RESTORES = 8;

function checked(name: string, milliseconds: number): number {
  if (milliseconds > 0 && milliseconds <= 24 * 3600_000) return milliseconds;
  throw new RangeError(`${name}: is ${String(milliseconds)}; must be above 0, and at most a day`);
}

// Others may be waiting for the same work, so an abort ends only the wait.
function unlessAborted(work: Promise<void>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal?.reason as Error);
    };
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    void work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

export abstract class Caller {
  readonly #timeoutMs: number;
  readonly #levelTimeoutMs: number;
  readonly #levels = new Map<string, Level>();

  constructor({ timeoutMs = 2000, levelTimeoutMs = 120_000 }: ClientOptions) {
    this.#timeoutMs = checked("timeoutMs", timeoutMs);
    this.#levelTimeoutMs = checked("levelTimeoutMs", levelTimeoutMs);
  }

  /** Frees the copy that is kept to put it again, once no level on top of it needs that. */
  forgetLevel(levelId: string): void {
    this.#levels.delete(levelId);
  }

  protected abstract send(
    rpc: string,
    request: string,
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<string> | string;

  protected async call(rpc: string, request: object, options: CallOptions = {}): Promise<unknown> {
    const usual = rpc === "PutLevel" ? this.#levelTimeoutMs : this.#timeoutMs;
    const timeoutMs = checked("timeoutMs", options.timeoutMs ?? usual);
    const text = toJson(request);
    const baseId = (request as { world?: { level_id?: string } }).world?.level_id ?? "";
    const response: unknown = JSON.parse(
      await this.#sendWithLevels(rpc, text, timeoutMs, options.signal),
    );
    if (rpc === "PutLevel") {
      const id = (response as { level_id: string }).level_id;
      if (!this.#levels.has(id))
        this.#levels.set(id, { request: text, base: this.#levels.get(baseId) });
    }
    return response;
  }

  async #sendWithLevels(
    rpc: string,
    request: string,
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<string> {
    signal?.throwIfAborted();
    for (let restores = 0; restores < MOST_RESTORES; ++restores) {
      let missing: Level[];
      try {
        const reply = await this.send(rpc, request, timeoutMs, signal);
        missing = this.#missing(reply);
        if (missing.length === 0) return reply;
      } catch (error) {
        missing = error instanceof AimError ? this.#missing(error.message) : [];
        if (missing.length === 0) throw error;
      }
      for (const level of missing) {
        level.restoring ??= this.#restore(level).finally(() => delete level.restoring);
        await unlessAborted(level.restoring, signal);
      }
    }
    return this.send(rpc, request, timeoutMs, signal);
  }

  #missing(reply: string): Level[] {
    if (this.#levels.size === 0) return [];
    const ids = new Set(Array.from(reply.matchAll(MISSING), (match) => match[1] ?? ""));
    return [...ids].flatMap((id) => this.#levels.get(id) ?? []);
  }

  // Goes down to the first level whose base the server still has, and then up again.
  async #restore(level: Level): Promise<void> {
    const deadline = performance.now() + this.#levelTimeoutMs;
    const pending = [level];
    let descending = true;
    for (let next; (next = pending.at(-1));) {
      try {
        await this.send("PutLevel", next.request, Math.max(deadline - performance.now(), 1));
        pending.pop();
        descending = false;
      } catch (error) {
        if (!(error instanceof AimError) || error.code !== Code.NOT_FOUND || !next.base)
          throw error;
        if (!descending) return; // Another replica took this turn.
        pending.push(next.base);
      }
    }
  }
}
