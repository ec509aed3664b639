// Asks for throws, and has the server fly them, their spread, and a throw straight at the target.
import { MathUtils, Vector3 } from "three";
import type { Client } from "../../api/client";
import type { Throw, ThrowResponse, Vec3 } from "../../api/messages";
import { closestApproach, endOf, fly, until, type Flight } from "../../model/flight";
import { rounded } from "../../model/numbers";
import { MAX_FLIGHT_TIME, type Settings } from "../../model/settings";

export const HAND_HEIGHT = 1.6;
const GRENADE_RADIUS = 0.1;
const STOP_SPEED = 0.6;
const SPREAD_THROWS = 40;
const INTERVAL = 1 / 30;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

export interface Flown {
  flight: Flight;
  /** From the target, at the arrival. */
  distance: number;
}

export interface Result {
  response: ThrowResponse;
  /** The surest first; or with no hit, the nearest. */
  routes: { route: Throw; flight: Flight }[];
  /** The first route, thrown with a shaky aim. */
  spread: Flown[];
  direct?: Flown;
}

function hand({ fromX, fromY, fromZ }: Settings): Vec3 {
  return { x: fromX, y: rounded(fromY + HAND_HEIGHT, 6), z: fromZ };
}

function grenade({ arrival, fuse, restitution, retention }: Settings): object {
  const fuse_time = arrival === "ARRIVAL_AT_FUSE" ? fuse : undefined;
  return {
    radius: GRENADE_RADIUS,
    max_flight_time: MAX_FLIGHT_TIME,
    bounce: { restitution, tangent_retention: retention, stop_speed: STOP_SPEED, fuse_time },
  };
}

export function throwRequest(settings: Settings, level_id: string): object {
  const { x, y, z, speed, arrival, radius, error } = settings;
  return {
    world: { level_id },
    projectile: { speed_range: { max_speed: speed }, ...grenade(settings) },
    shooter: { position: hand(settings) },
    target: { position: { x, y, z } },
    arrival,
    radius,
    aim_error_degrees: error,
  };
}

/** Velocities on a spiral that covers a normal distribution of aims evenly. */
function shaken(velocity: Vec3, errorDegrees: number): Vector3[] {
  const aim = new Vector3().copy(velocity).normalize();
  const across = new Vector3(aim.z, 0, aim.x || aim.z ? -aim.x : 1).normalize();
  return Array.from({ length: errorDegrees ? SPREAD_THROWS : 0 }, (_, i) => {
    const deviations = Math.sqrt(-2 * Math.log((i + 0.5) / SPREAD_THROWS));
    const axis = across.clone().applyAxisAngle(aim, i * GOLDEN_ANGLE);
    return new Vector3()
      .copy(velocity)
      .applyAxisAngle(axis, deviations * MathUtils.degToRad(errorDegrees));
  });
}

export async function solve(client: Client, settings: Settings, level_id: string): Promise<Result> {
  const { x, y, z } = settings;
  const launch_position = hand(settings);
  const inTheOpen = {
    projectile: { least_speed: {} },
    shooter: { position: launch_position },
    target: { position: { x, y, z } },
  };
  const [response, open] = await Promise.all([
    client.call("ComputeThrow", throwRequest(settings, level_id)),
    client.batch([{ intercept: inTheOpen }]),
  ]);

  const throwAll = async (velocities: Vec3[]): Promise<Flown[]> => {
    const base = {
      world: { level_id },
      projectile: grenade(settings),
      launch_position,
      interval: INTERVAL,
    };
    const flights = await fly(
      client,
      velocities.map((launch_velocity) => ({ ...base, launch_velocity })),
    );
    return flights.map((flight) => ({
      flight,
      distance:
        settings.arrival === "ARRIVAL_TOUCH"
          ? closestApproach(flight, () => new Vector3(x, y, z))
          : endOf(flight).distanceTo(settings),
    }));
  };
  const routes = response.nearest ? [response.nearest] : response.throws;
  const surest = response.throws[0]?.solution.launch_velocity;
  const [flown, spread, [direct]] = await Promise.all([
    throwAll(routes.map(({ solution }) => solution.launch_velocity)),
    throwAll(surest ? shaken(surest, settings.error) : []),
    throwAll(open[0]?.intercept?.solutions.map(({ launch_velocity }) => launch_velocity) ?? []),
  ]);
  return {
    response,
    routes: routes.map((route, i) => ({
      route,
      flight: until(flown[i]?.flight ?? [], route.solution.flight_time),
    })),
    spread,
    direct,
  };
}
