// Asks for the best shot and for two simple leads, and tries each on the page's own futures.
import type { Client } from "../../api/client";
import type { BestShotResponse, Solution } from "../../api/messages";
import { endTime, fly, type Flight } from "../../model/flight";
import { MAX_FLIGHT_TIME, type Settings } from "../../model/settings";
import type { ShotKind } from "../../model/shot";
import { FIGURE } from "../../stage/props";
import { playFutures, ROCKET_RADIUS, RUNS, strikes, type Future } from "./futures";

const SHOOTER = { position: { y: 1.5 } };
const WORLD = { obstacles: [{ name: "floor", plane: { normal: { y: 1 } } }] };
const ROCKET = { gravity_scale: 0, radius: ROCKET_RADIUS, max_flight_time: MAX_FLIGHT_TIME };
// A rocket is followed for this share of its time to the aim point, and in this many steps.
const OVERSHOOT = 1.25;
const STEPS = 40;
// Seconds that the opponent runs on after the last rocket.
const AFTERMATH = 1;

export interface Attempt {
  kind: ShotKind;
  name: string;
  solution: Solution;
  flight: Flight;
  /** The share of the page's futures that it strikes, with a steady aim. */
  share: number;
}

export interface Result {
  response: BestShotResponse;
  attempts: Attempt[];
  futures: Future[];
}

function target({ x, z, pace }: Settings): object {
  return { position: { x, y: FIGURE.height / 2, z }, velocity: { z: pace } };
}

export function bestShotRequest(settings: Settings): object {
  const { speed, pace, minTurn, maxTurn, blast, error } = settings;
  const half = FIGURE.height / 2 - FIGURE.radius;
  const capsule = { start: { y: -half }, end: { y: half }, radius: FIGURE.radius };
  return {
    world: WORLD,
    projectile: { speed, ...ROCKET },
    shooter: SHOOTER,
    enemies: [
      {
        target: target(settings),
        parts: [{ name: "body", capsule }],
        strafe: { speed: pace, min_turn_time: minTurn, max_turn_time: maxTurn },
      },
    ],
    blast: blast ? { radius: blast, damage: 1 } : undefined,
    aim_error_degrees: error || undefined,
  };
}

export async function solve(client: Client, settings: Settings): Promise<Result> {
  const lead = (pace: number): object => ({
    intercept: {
      projectile: { speed: settings.speed, ...ROCKET },
      shooter: SHOOTER,
      target: target({ ...settings, pace }),
    },
  });
  const [response, [exact, none]] = await Promise.all([
    client.call("ComputeBestShot", bestShotRequest(settings)),
    client.batch([lead(settings.pace), lead(0)]),
  ]);
  const aims = (
    [
      ["hit", "Best shot", response.outcome === "OUTCOME_HIT" ? response.solution : undefined],
      ["textbook", "Exact lead", exact?.intercept?.solutions[0]],
      ["nearest", "No lead", none?.intercept?.solutions[0]],
    ] as const
  ).flatMap(([kind, name, solution]) => (solution ? [{ kind, name, solution }] : []));

  const flights = await fly(
    client,
    aims.map(({ solution: { launch_position, launch_velocity, flight_time } }) => ({
      world: WORLD,
      projectile: { ...ROCKET, max_flight_time: OVERSHOOT * flight_time },
      launch_position,
      launch_velocity,
      interval: flight_time / STEPS,
    })),
  );
  const futures = playFutures(settings, Math.max(0, ...flights.map(endTime)) + AFTERMATH);
  const attempts = aims.map((aim, i) => {
    const flight = flights[i] ?? [];
    return {
      ...aim,
      flight,
      share: futures.filter((future) => strikes(flight, future)).length / RUNS,
    };
  });
  return { response, attempts, futures };
}
