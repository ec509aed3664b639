// Asks the server for all that the first scene shows, in two round trips: aim, then fly each shot.
import type { Client } from "../../api/client";
import type { Advice, InterceptResponse, RangeResponse, Solution } from "../../api/messages";
import { courseOf } from "../../model/course";
import { closestApproach, fly, until } from "../../model/flight";
import { MAX_FLIGHT_TIME, TARGET_RADIUS, type Settings } from "../../model/settings";
import { aimsOf, type Aim, type Shot } from "../../model/shot";
import {
  adviceRequest,
  interceptRequest,
  patientRequest,
  rangeRequest,
  textbookRequest,
  trajectoryRequest,
} from "./requests";

// Seconds between points where no engine's tick sets them, and for shots that are only drawn.
const FINE_INTERVAL = 1 / 60;
const COARSE_INTERVAL = 1 / 15;

export interface Result {
  settings: Settings;
  /** Its advice is on the chosen shot. */
  response: InterceptResponse;
  /** With no hit: a shot that only the page's limit on time kept out. */
  overlong?: Solution;
  shots: Shot[];
  /** The shot that the turret takes, and the textbook's version of it. */
  chosen?: Shot;
  textbook?: Shot;
  range?: RangeResponse;
  /** Why a part of the picture is missing. */
  gaps: string[];
}

/** A low arc is compared with a low arc, and a lob with a lob. */
function mostAlike(aims: Aim[], to: Solution | undefined): Solution | undefined {
  if (!to) return aims[0]?.solution;
  const gap = ({ solution }: Aim): number => Math.abs(solution.pitch_degrees - to.pitch_degrees);
  return [...aims].sort((a, b) => gap(a) - gap(b))[0]?.solution;
}

async function flyAll(
  client: Client,
  settings: Settings,
  aims: Aim[],
  tick: number,
): Promise<Shot[]> {
  const flights = await fly(
    client,
    aims.map(({ kind, solution }) => {
      const interval = kind === "scatter" ? COARSE_INTERVAL : tick || FINE_INTERVAL;
      return trajectoryRequest(settings, solution, interval, kind === "hit");
    }),
  );
  return aims.map((aim, i) => {
    const whole = flights[i] ?? [];
    const miss = closestApproach(whole, courseOf(settings).at);
    const stopped = aim.kind !== "scatter" && miss <= TARGET_RADIUS;
    return { ...aim, flight: stopped ? until(whole, aim.solution.flight_time) : whole, miss };
  });
}

async function adviceOn(
  client: Client,
  settings: Settings,
  response: InterceptResponse,
  arc: number,
): Promise<Advice | undefined> {
  const shot = response.solutions[arc];
  if (!shot || arc === 0) return response.advice;
  return (await client.call("ComputeIntercept", adviceRequest(settings, shot))).advice;
}

async function overlongShot(
  client: Client,
  settings: Settings,
  { outcome }: InterceptResponse,
): Promise<Solution | undefined> {
  if (outcome === "OUTCOME_HIT" || outcome === "OUTCOME_MISS") return undefined;
  const [answer] = await client.batch([{ intercept: patientRequest(settings) }]);
  const { solutions = [], rejected_shots = [] } = answer?.intercept ?? {};
  const rejected = outcome === "OUTCOME_OUT_OF_REACH" ? rejected_shots : [];
  return [...solutions, ...rejected.map(({ solution }) => solution)].find(
    ({ flight_time }) => flight_time > MAX_FLIGHT_TIME,
  );
}

/** The ring costs the most, and does not move with the target or the wall. */
function stillValidRange(settings: Settings, last: Result | undefined): RangeResponse | undefined {
  const same =
    last && JSON.stringify(rangeRequest(last.settings)) === JSON.stringify(rangeRequest(settings));
  return same ? last.range : undefined;
}

export async function solve(client: Client, settings: Settings, last?: Result): Promise<Result> {
  const ring = rangeRequest(settings);
  const known = stillValidRange(settings, last);
  const rangeQueries = ring && !known ? [{ range: ring }] : [];
  const [response, [book, reach]] = await Promise.all([
    client.call("ComputeIntercept", interceptRequest(settings)),
    client.batch([{ intercept: textbookRequest(settings) }, ...rangeQueries]),
  ]);

  const aims = aimsOf(response);
  const chosen = settings.arc === "latest" ? Math.max(0, response.solutions.length - 1) : 0;
  const aimed = aims[chosen]?.solution;
  const textbook = book?.intercept && mostAlike(aimsOf(book.intercept), aimed);
  if (textbook) aims.push({ kind: "textbook", solution: textbook });
  for (const { solution } of response.scattered_shots) {
    if (solution) aims.push({ kind: "scatter", solution });
  }

  const [shots, advice, overlong] = await Promise.all([
    flyAll(client, settings, aims, response.physics.time_step),
    adviceOn(client, settings, response, chosen),
    overlongShot(client, settings, response),
  ]);
  return {
    settings,
    response: { ...response, advice },
    overlong,
    shots,
    chosen: aimed && shots[chosen],
    textbook: shots.find(({ kind }) => kind === "textbook"),
    range: known ?? reach?.range,
    gaps: [
      ...(book?.error ? [`No textbook shot: ${book.error.message}`] : []),
      ...(reach?.error ? [`No range ring: ${reach.error.message}`] : []),
    ],
  };
}
