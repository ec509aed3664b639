// Metres, seconds and degrees. Y is up.
import type { Choices } from "./choices";

/** What each scene lets the user change, and how it starts. */
// prettier-ignore
export const STARTS = {
  turret: {
    mode: "speed", method: "METHOD_EXACT", arc: "soonest", speed: 24, height: 14, time: 3, pitch: 55, scatter: 0,
    engine: "ENGINE_GODOT_4_3D", gravity: 9.8, damping: 0.1, drag: 0, push: 0, wind: 0,
    motion: "still", x: 40, y: 1.5, z: 0, pace: 3, heading: 0,
    wall: 11, wallX: 17, wallZ: 0,
  },
  tank: {
    slope: 14, hull: 35, speed: 42, minPitch: -8, maxPitch: 25, traverse: 45,
    motion: "straight", x: 48, y: 1.5, z: -6, pace: 4, heading: 0,
  },
  grenade: {
    arrival: "ARRIVAL_AT_FUSE", speed: 18, fuse: 2.5, restitution: 0.65, retention: 0.85, error: 1.5,
    fromX: 2, fromY: 0, fromZ: 1, x: 15, y: 0, z: -9, radius: 1,
    up: "y", scale: 1, cut: 3,
  },
  opponent: {
    speed: 28, error: 0, blast: 0,
    x: 19, z: 0, pace: 7, minTurn: 0.2, maxTurn: 0.8,
  },
} as const;

export type SceneName = Choices["scene"];
export type NumberKey = Exclude<
  { [Name in SceneName]: keyof (typeof STARTS)[Name] }[SceneName],
  keyof Choices
>;

/** A scene reads only its own. */
export type Settings = Readonly<Choices & Record<NumberKey, number>>;

export function defaultsOf(scene: SceneName): Settings {
  const { turret, tank, grenade, opponent } = STARTS;
  return { ...opponent, ...grenade, ...tank, ...turret, ...STARTS[scene], scene };
}

export const MAX_FLIGHT_TIME = 20;

// The sizes that both the requests and the props use.
export const PIVOT_HEIGHT = 2;
export const BARREL_LENGTH = 3;
export const TARGET_RADIUS = 1;
export const WALL_THICKNESS = 1;
export const WALL_WIDTH = 10;
