import type { Answer, Responses, Status } from "./messages";

const TIMEOUT_MS = 20_000;

/** The server wants a bearer token, or another one. */
export class TokenError extends Error {}

/** The server does not hold the level that a request names. */
export class NotFoundError extends Error {}

/** Calls the server that served the page. A failed call throws the server's own message. */
export class Client {
  /** Kept in memory only: it is in no link and no command. */
  token = "";

  /** Relative to the page, so that a proxy may serve both under a prefix. */
  url(rpc: keyof Responses): string {
    return new URL(`v1/${rpc}`, location.origin + location.pathname).href;
  }

  async call<Rpc extends keyof Responses>(rpc: Rpc, request: object): Promise<Responses[Rpc]> {
    const response = await fetch(this.url(rpc), {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        ...(this.token && { Authorization: `Bearer ${this.token}` }),
      },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => {
      throw new Error("The server did not answer. Check that it runs, then press Fire.");
    });
    if (response.ok) return (await response.json()) as Responses[Rpc];

    const status = (await response.json().catch(() => null)) as Partial<Status> | null;
    const message = status?.message ?? `The server answered HTTP ${response.status}.`;
    if (response.status === 401) throw new TokenError(message);
    throw response.status === 404 ? new NotFoundError(message) : new Error(message);
  }

  async batch(queries: object[]): Promise<Answer[]> {
    return queries.length ? (await this.call("ComputeBatch", { queries })).answers : [];
  }
}
