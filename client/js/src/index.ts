/** Tells a game where to aim. `await Local.open()` and `new Remote(url)` have the same calls. */
export * from "./api.js";
export type { CallOptions, ClientOptions } from "./caller.js";
export { AimError, Code } from "./error.js";
export type { Input, Int64 } from "./json.js";
export { Local } from "./local.js";
export { Remote, type RemoteOptions } from "./remote.js";
export { HIT, type VolleyQuery, type VolleyResult, type Weapon } from "./weapon.js";
export type { InterceptQuery, InterceptResult, Shot } from "./weapon.js";
