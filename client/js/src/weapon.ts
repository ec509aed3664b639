// The flat calls, for a frame's hot loop. The layouts are those of deadeye/c.h, with 32-bit pointers.
import type { Vec3 } from "./api.js";
import { AimError, Code } from "./error.js";
import type { Library } from "./library.js";

/** The outcome of a shot that hits. Outcomes have the numbers that the protos give them. */
export const HIT = 1;

// Each in the order of its struct. A column has its numbers for each row.
const VECTORS = [
  "shooter_position",
  "shooter_velocity",
  "target_position",
  "target_velocity",
  "target_acceleration",
  "shooter_facing",
  "shooter_aim",
] as const;
const INPUTS = [
  ["target_positions", 3],
  ["target_velocities", 3],
  ["target_accelerations", 3],
  ["shooter_positions", 3],
  ["shooter_velocities", 3],
  ["shooter_facings", 3],
  ["shooter_aims", 3],
  ["speeds", 1],
  ["launch_delays", 1],
] as const;
const OUTPUTS = [
  ["launch_velocities", 3],
  ["flight_times", 1],
  ["launch_positions", 3],
  ["launch_times", 1],
  ["aim_directions", 3],
  ["impact_positions", 3],
  ["gravities", 3],
] as const;
const ARCS = ["ARC_UNSPECIFIED", "ARC_SOONEST", "ARC_LATEST", "ARC_SOONEST_CLEAR"] as const;
const VOLLEY_FIELDS = ["arc", ...INPUTS.map(([name]) => name)];

const SHOT_DOUBLES = 19;
const QUERY_DOUBLES = 1 + 3 * VECTORS.length;
const RESULT_DOUBLES = 2 + 2 * SHOT_DOUBLES;
const QUERY_WORDS = 4 + INPUTS.length;
const RESULT_WORDS = 2 + OUTPUTS.length;

/** A facing or an aim that is left out is the weapon's. */
export type InterceptQuery = { readonly [Name in (typeof VECTORS)[number]]?: Partial<Vec3> };

/** As a Solution. */
export interface Shot {
  launch_position: Vec3;
  launch_velocity: Vec3;
  aim_direction: Vec3;
  impact_position: Vec3;
  gravity: Vec3;
  yaw_degrees: number;
  pitch_degrees: number;
  launch_time: number;
  flight_time: number;
}

export interface InterceptResult {
  outcome: number;
  shot_count: number;
  /** The low arc. */
  soonest?: Shot;
  /** The high arc, or the same shot if there is only one. */
  latest?: Shot;
}

/** Vectors are flattened x, y, z. `shooter_positions` may hold one position for all rows. */
export type VolleyQuery = { readonly [Name in (typeof INPUTS)[number][0]]?: ArrayLike<number> } & {
  readonly target_positions: ArrayLike<number>;
  readonly arc?: (typeof ARCS)[number];
};

/** A row with no shot holds zeros. Columns past the first three are filled if they are there. */
export type VolleyResult = { [Name in (typeof OUTPUTS)[number][0]]?: Float64Array } & {
  outcomes: Uint8Array;
  launch_velocities: Float64Array;
  flight_times: Float64Array;
  /** What is wrong with the first invalid row, or "". */
  row_error?: string;
};

function refuse(name: string, problem: string): never {
  throw new AimError(Code.INVALID_ARGUMENT, `${name}: ${problem}`);
}

function checkNames(query: object, names: readonly string[]): void {
  for (const name in query) {
    if (!names.includes(name)) refuse(name, `is an unknown field; there are ${names.join(", ")}`);
  }
}

function checkLength(name: string, column: ArrayLike<number>, length: number): void {
  if (column.length !== length)
    refuse(name, `has ${String(column.length)} numbers; must have ${String(length)}`);
}

function readShot(doubles: Float64Array, start: number): Shot {
  const at = (index: number): number => doubles[start + index] ?? 0;
  const vector = (index: number): Vec3 => ({ x: at(index), y: at(index + 1), z: at(index + 2) });
  return {
    launch_position: vector(0),
    launch_velocity: vector(3),
    aim_direction: vector(6),
    impact_position: vector(9),
    gravity: vector(12),
    yaw_degrees: at(15),
    pitch_degrees: at(16),
    launch_time: at(17),
    flight_time: at(18),
  };
}

export class Weapon {
  /** The fields that were valid but have no effect. */
  readonly warnings: string[];
  readonly #library: Library;
  #handle: number;

  constructor(library: Library, handle: number) {
    this.#library = library;
    this.#handle = handle;
    this.warnings = library
      .text(library.module._deadeye_weapon_warnings(handle))
      .split("\n")
      .filter(Boolean);
  }

  /** Frees its memory before its `Local` is collected. */
  close(): void {
    this.#library.module._deadeye_weapon_close(this.#handle);
    this.#handle = 0;
  }

  /** As computeIntercept. */
  intercept(query: InterceptQuery): InterceptResult {
    checkNames(query, VECTORS);
    const library = this.#library;
    const from = library.scratch(8 * (QUERY_DOUBLES + RESULT_DOUBLES));
    const to = from + 8 * QUERY_DOUBLES;
    const { words, doubles } = library;
    words[from / 4] = 8 * QUERY_DOUBLES;
    words[to / 4] = 8 * RESULT_DOUBLES;
    let place = from / 8 + 1;
    for (const name of VECTORS) {
      const vector = query[name] ?? {};
      if (typeof vector !== "object" || "length" in vector) refuse(name, "must be {x, y, z}");
      doubles[place++] = vector.x ?? 0;
      doubles[place++] = vector.y ?? 0;
      doubles[place++] = vector.z ?? 0;
    }
    library.check(library.module._deadeye_intercept(library.context, this.#handle, from, to));
    const outcome = library.words[to / 4 + 1] ?? 0;
    const shot_count = library.words[to / 4 + 2] ?? 0;
    if (shot_count === 0) return { outcome, shot_count };
    const soonest = readShot(library.doubles, to / 8 + 2);
    return {
      outcome,
      shot_count,
      soonest,
      latest: readShot(library.doubles, to / 8 + 2 + SHOT_DOUBLES),
    };
  }

  /** As computeVolley. Give `out` to reuse its arrays, or to get more columns. */
  volley(query: VolleyQuery, out?: VolleyResult): VolleyResult {
    checkNames(query, VOLLEY_FIELDS);
    const count = Math.ceil(query.target_positions.length / 3);
    const arc = ARCS.indexOf(query.arc ?? "ARC_SOONEST");
    if (arc < 0) refuse("arc", `must be one of ${ARCS.join(", ")}`);
    out ??= {
      outcomes: new Uint8Array(count),
      launch_velocities: new Float64Array(3 * count),
      flight_times: new Float64Array(count),
    };
    checkLength("outcomes", out.outcomes, count);

    // The two structs, the columns of doubles, and the outcomes.
    const library = this.#library;
    const structBytes = 8 * Math.ceil((QUERY_WORDS + RESULT_WORDS) / 2);
    let bytes = structBytes + count;
    for (const [name, width] of INPUTS) if (query[name]) bytes += 8 * width * Math.max(count, 1);
    for (const [name, width] of OUTPUTS) if (out[name]) bytes += 8 * width * count;
    const from = library.scratch(bytes);
    const to = from + 4 * QUERY_WORDS;
    const oneShooter = query.shooter_positions?.length === 3;
    const structs = [4 * QUERY_WORDS, count, Number(oneShooter), arc];
    let free = from + structBytes;
    for (const [name, width] of INPUTS) {
      const column = query[name];
      structs.push(column ? free : 0);
      if (!column) continue;
      checkLength(name, column, name === "shooter_positions" && oneShooter ? 3 : width * count);
      library.doubles.set(column, free / 8);
      free += 8 * column.length;
    }
    const outcomes = from + bytes - count;
    structs.push(4 * RESULT_WORDS, outcomes);
    const filled: [Float64Array, number][] = [];
    for (const [name, width] of OUTPUTS) {
      const column = out[name];
      structs.push(column ? free : 0);
      if (!column) continue;
      checkLength(name, column, width * count);
      filled.push([column, free / 8]);
      free += 8 * column.length;
    }
    library.words.set(structs, from / 4);
    library.check(library.module._deadeye_volley(library.context, this.#handle, from, to));

    for (const [column, at] of filled) column.set(library.doubles.subarray(at, at + column.length));
    out.outcomes.set(library.module.HEAPU8.subarray(outcomes, outcomes + count));
    out.row_error = library.error();
    return out;
  }
}
