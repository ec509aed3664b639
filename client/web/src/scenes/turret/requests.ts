// Settings as API requests. A field that is `undefined` is left out of the JSON.
import type { Solution } from "../../api/messages";
import { courseOf } from "../../model/course";
import {
  BARREL_LENGTH,
  MAX_FLIGHT_TIME,
  PIVOT_HEIGHT,
  TARGET_RADIUS,
  WALL_THICKNESS,
  WALL_WIDTH,
  type Settings,
} from "../../model/settings";

const SCATTERED_SHOTS = 12;
const RING_BEARINGS = 48;
// Degrees: far less than lies between two arcs.
const PITCH_WINDOW = 1e-3;

/** A target may be typed in below the ground, which then gives way. */
function groundHeight({ y }: Settings): number {
  return Math.min(0, y);
}

function world(settings: Settings): object {
  const { gravity, engine, wind, wall, wallX, wallZ } = settings;
  const box = {
    center: { x: wallX, y: wall / 2, z: wallZ },
    half_extents: { x: WALL_THICKNESS / 2, y: wall / 2, z: WALL_WIDTH / 2 },
  };
  const plane = { point: { y: groundHeight(settings) }, normal: { y: 1 } };
  const obstacles = [
    ...(wall ? [{ name: "wall", box }] : []),
    // Only an arc that sags can meet the ground before its target.
    ...(gravity < 0 ? [{ name: "ground", plane }] : []),
  ];
  return {
    engine: engine === "ENGINE_UNSPECIFIED" ? undefined : engine,
    gravity: { y: -gravity },
    // Up is against gravity unless it is given.
    up: gravity < 0 ? { y: 1 } : undefined,
    wind: wind ? { z: wind } : undefined,
    obstacles: obstacles.length ? obstacles : undefined,
  };
}

function body({ damping, drag, push }: Settings): object {
  return {
    linear_damping: damping,
    quadratic_drag: drag || undefined,
    acceleration: push ? { z: push } : undefined,
    max_flight_time: MAX_FLIGHT_TIME,
  };
}

function launch({ mode, speed, height, time, pitch }: Settings): object {
  const values = {
    speed,
    speed_range: { max_speed: speed },
    least_speed: {},
    apex_height: height,
    lateral: { speed, apex_height: height },
    flight_time: time,
    pitch_degrees: pitch,
  };
  return { [mode]: values[mode] };
}

const TURRET = { position: { y: PIVOT_HEIGHT }, barrel_length: BARREL_LENGTH };

function aim(settings: Settings): Record<"world" | "projectile" | "shooter" | "target", object> {
  // Where the mode takes no speed, the speed is the most that the launcher can give.
  const takesSpeed = ["speed", "speed_range", "lateral"].includes(settings.mode);
  return {
    world: world(settings),
    projectile: { ...launch(settings), ...body(settings) },
    shooter: { ...TURRET, max_speed: takesSpeed ? undefined : settings.speed },
    target: courseOf(settings).target,
  };
}

/** The request that the page shows. */
export function interceptRequest(settings: Settings): object {
  const { method, scatter } = settings;
  return {
    ...aim(settings),
    method: method === "METHOD_EXACT" ? undefined : method,
    scatter: scatter ? { count: SCATTERED_SHOTS, radius: scatter, seed: 1 } : undefined,
    advice: {},
  };
}

/** Advice is on the soonest usable shot, so this asks of a launcher that can make only `shot`. */
export function adviceRequest(settings: Settings, { pitch_degrees }: Solution): object {
  const request = aim(settings);
  const min_pitch_degrees = Math.max(-90, pitch_degrees - PITCH_WINDOW);
  const max_pitch_degrees = Math.min(90, pitch_degrees + PITCH_WINDOW);
  const shooter = { ...request.shooter, min_pitch_degrees, max_pitch_degrees };
  return { ...request, shooter, advice: {} };
}

/** The same question without the page's limit on a flight's time. */
export function patientRequest(settings: Settings): object {
  const request = aim(settings);
  return { ...request, projectile: { ...request.projectile, max_flight_time: undefined } };
}

/** The same question with gravity alone, as a physics book solves it. */
export function textbookRequest(settings: Settings): object {
  return aim({ ...settings, engine: "ENGINE_UNSPECIFIED", damping: 0, drag: 0, push: 0, wind: 0 });
}

/** The reach over open ground: along +X, and all round. */
export function rangeRequest(settings: Settings): object | undefined {
  if (settings.mode === "lateral") return undefined; // Its launch speed has no limit.
  return {
    world: { ...world(settings), obstacles: undefined },
    projectile: { speed: settings.speed, ...body(settings) },
    shooter: TURRET,
    height: PIVOT_HEIGHT,
    yaw_degrees: 90,
    danger_zone_bearings: RING_BEARINGS,
  };
}

/** Flies a shot in the chosen engine, to the ground or the wall. */
export function trajectoryRequest(
  settings: Settings,
  shot: Solution,
  interval: number,
  hits: boolean,
): object {
  return {
    world: world({ ...settings, gravity: -shot.gravity.y }),
    projectile: body(settings),
    launch_position: shot.launch_position,
    launch_velocity: shot.launch_velocity,
    // A hit may be on the part of the target that is sunk in the ground.
    landing_height: groundHeight(settings) - (hits ? TARGET_RADIUS : 0),
    interval,
  };
}
