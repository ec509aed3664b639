// A shot of an intercept's answer.
import type { InterceptResponse, RejectedShot, Solution } from "../api/messages";
import type { Flight } from "./flight";

/** Each has a colour. The textbook's is for whatever simpler aim a scene compares with. */
export type ShotKind = "hit" | "nearest" | "rejected" | "textbook" | "scatter";

export interface Aim {
  kind: ShotKind;
  solution: Solution;
  rejection?: RejectedShot;
}

export interface Shot extends Aim {
  /** In the scene's physics, whatever the shot was aimed for. */
  flight: Flight;
  miss: number;
}

export function aimsOf({ solutions, rejected_shots, nearest }: InterceptResponse): Aim[] {
  const aims = [
    ...solutions.map((solution): Aim => ({ kind: "hit", solution })),
    ...rejected_shots.map((rejection): Aim => ({
      kind: "rejected",
      solution: rejection.solution,
      rejection,
    })),
  ];
  return nearest ? [{ kind: "nearest", solution: nearest }, ...aims] : aims;
}
