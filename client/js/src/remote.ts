import { Client } from "./api.js";
import type { ClientOptions } from "./caller.js";
import { AimError, Code } from "./error.js";

export interface RemoteOptions extends ClientOptions {
  /** How often to try while the server is UNAVAILABLE; from 1 to 5. Unset: 3. */
  maxAttempts?: number;
  /** The server's bearer token. */
  token?: string;
}

const FIRST_BACKOFF_MS = 50;

function errorOf(status: number, body: string): AimError {
  try {
    const { code, message } = JSON.parse(body) as Record<string, unknown>;
    if (typeof code === "number" && typeof message === "string") return new AimError(code, message);
  } catch {
    // A proxy's own page.
  }
  const code = [502, 503, 504].includes(status) ? Code.UNAVAILABLE : Code.UNKNOWN;
  return new AimError(code, `HTTP status ${String(status)}`);
}

/** Asks a server over HTTP. In a browser, the server needs the page's origin in --cors_origins. */
export class Remote extends Client {
  readonly #url: string;
  readonly #maxAttempts: number;
  readonly #headers = new Headers({ "Content-Type": "application/json" });

  constructor(
    url = "http://127.0.0.1:8080",
    { maxAttempts = 3, token, ...options }: RemoteOptions = {},
  ) {
    super(options);
    if (!/^https?:\/\//.test(url))
      throw new TypeError(`url: is ${url}; must start with http:// or https://`);
    if (!(maxAttempts >= 1 && maxAttempts <= 5)) {
      throw new RangeError(`maxAttempts: is ${String(maxAttempts)}; must be from 1 to 5`);
    }
    this.#url = new URL(url).href.replace(/\/$/, "");
    this.#maxAttempts = maxAttempts;
    if (token) this.#headers.set("Authorization", `Bearer ${token}`);
  }

  protected async send(
    rpc: string,
    body: string,
    timeoutMs: number,
    cancel?: AbortSignal,
  ): Promise<string> {
    const deadline = AbortSignal.timeout(Math.ceil(timeoutMs));
    const signal = cancel ? AbortSignal.any([cancel, deadline]) : deadline;
    for (let attempt = 1; ; ++attempt) {
      let error;
      try {
        const response = await fetch(`${this.#url}/v1/${rpc}`, {
          method: "POST",
          headers: this.#headers,
          body,
          signal,
        });
        const reply = await response.text();
        if (response.ok) return reply;
        error = errorOf(response.status, reply);
      } catch (cause) {
        cancel?.throwIfAborted();
        error = deadline.aborted
          ? new AimError(Code.DEADLINE_EXCEEDED, "the call's timeout has passed")
          : new AimError(Code.UNAVAILABLE, `cannot reach ${this.#url}`, { cause });
      }
      if (error.code !== Code.UNAVAILABLE || attempt >= this.#maxAttempts) throw error;
      const backoff = FIRST_BACKOFF_MS * 2 ** (attempt - 1) * (0.5 + Math.random() / 2);
      await new Promise((resolve) => setTimeout(resolve, backoff));
    }
  }
}
