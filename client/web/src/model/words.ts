// The server's enums and numbers, in words.
import type { HoldReason, InterceptResponse, Solution } from "../api/messages";
import type { Card, Verdict } from "./report";
import { MAX_FLIGHT_TIME, TARGET_RADIUS } from "./settings";
import type { Aim, Shot } from "./shot";

export function fixed(value: number, digits: number): string {
  return value.toFixed(digits).replace(/^-(?=[0.]+$)/, "");
}

export const metres = (value: number): string => `${fixed(value, 2)} m`;
export const seconds = (value: number): string => `${fixed(value, 2)} s`;
export const speed = (value: number): string => `${fixed(value, 1)} m/s`;
export const degrees = (value: number): string => `${fixed(value, 1)}°`;
export const percent = (share: number): string => `${fixed(100 * share, 0)}%`;

/** For a value that has no sentence here: REASON_CAN_DODGE is "can dodge". */
export function spellOut(name: string): string {
  return name.split("_").slice(1).join(" ").toLowerCase();
}

function whyNoShot({ outcome, required_speed }: InterceptResponse): string {
  const sentences: Record<string, string> = {
    OUTCOME_OUT_OF_REACH: "The target's centre is out of reach.",
    OUTCOME_OUT_OF_LIMITS: "Every shot breaks a limit.",
    OUTCOME_BLOCKED: "Every arc is blocked.",
    OUTCOME_NOT_CONVERGED: "The search gave up.",
    OUTCOME_POINT_BLANK: "The target is inside the barrel's swing.",
    OUTCOME_MISS: "This method's shot passes the target by.",
  };
  const remedy = required_speed === undefined ? "" : ` It takes ${speed(required_speed)}.`;
  return (sentences[outcome] ?? `No shot: ${spellOut(outcome)}.`) + remedy;
}

function whyHold(hold: HoldReason, response: InterceptResponse): string {
  switch (hold.reason) {
    case "REASON_NO_SHOT":
      return whyNoShot(response);
    case "REASON_SPEEDING_UP":
      return `The target is still speeding up, from ${speed(hold.value)} to ${speed(hold.threshold)}.`;
    case "REASON_TURNING":
      return `The target turns ${degrees(Math.abs(hold.value))} before impact.`;
    case "REASON_BLOCKED":
      return `The ${hold.obstacle_name} stops the shot after ${seconds(hold.value)}.`;
    default:
      return `Reason: ${spellOut(hold.reason)}.`;
  }
}

/** `chosen` is the shot that the advice is on, and `overlong` one that the page's limit kept out. */
export function adviceInWords(
  response: InterceptResponse,
  chosen?: Aim,
  overlong?: Solution,
): Verdict {
  const { advice, outcome } = response;
  if (advice?.verdict === "VERDICT_SHOOT") {
    const hit = chosen?.kind === "hit" ? chosen.solution : undefined;
    const due = hit && `It can be hit in ${seconds(hit.launch_time + hit.flight_time)}.`;
    return { shoot: true, why: due ?? whyNoShot(response) };
  }
  const inReach = overlong && outcome === "OUTCOME_OUT_OF_REACH";
  const sentences = (advice?.reasons ?? [])
    .filter(({ reason }) => !(inReach && reason === "REASON_NO_SHOT"))
    .map((reason) => whyHold(reason, response));
  if (overlong) {
    sentences.push(
      `A shot takes ${seconds(overlong.flight_time)}, and this page's limit is ${MAX_FLIGHT_TIME} s.`,
    );
  }
  if (advice?.wait_time !== undefined) sentences.push(`Wait ${seconds(advice.wait_time)}.`);
  return { shoot: false, why: sentences.join(" ") };
}

/** The server's outcome heads the card, so that the card cannot contradict the advice. */
export function aimedCard(
  name: string,
  outcome: string,
  shot: Shot | undefined,
  caption: string,
  overlong?: Solution,
): Card {
  const tooLong = overlong && outcome === "OUTCOME_OUT_OF_REACH";
  const title = `${name}: ${tooLong ? "takes too long" : spellOut(outcome)}`;
  if (outcome === "OUTCOME_POINT_BLANK") return { kind: "hit", title, figure: "Any aim", caption };
  const kind = outcome === "OUTCOME_HIT" ? "hit" : "rejected";
  if (!shot) return { kind, title, figure: "No shot", caption };
  return { kind, title, figure: metres(shot.miss), unit: "off centre", caption };
}

/** For the simpler aim that Deadeye's is compared with. */
export function rivalCard(name: string, shot: Shot | undefined, caption: string): Card {
  if (!shot) return { kind: "textbook", title: name, figure: "No shot", caption };
  const title = `${name}: ${shot.miss <= TARGET_RADIUS ? "hit" : "miss"}`;
  return { kind: "textbook", title, figure: metres(shot.miss), unit: "off centre", caption };
}

export function shotName({ kind, rejection }: Aim): string {
  if (!rejection)
    return {
      hit: "Hit",
      nearest: "Best try",
      textbook: "Textbook",
      scatter: "Scatter",
      rejected: "Rejected",
    }[kind];
  if (rejection.contact) return `Blocked by the ${rejection.contact.obstacle_name}`;
  const names: Record<string, string> = {
    REJECTION_MAX_SPEED: "Too fast for the turret",
    REJECTION_MIN_PITCH: "Too low for the gun",
    REJECTION_MAX_PITCH: "Too high for the gun",
    REJECTION_SPEED_CAP: "Too fast for the engine",
  };
  return names[rejection.reason] ?? `Rejected: ${spellOut(rejection.reason)}`;
}
