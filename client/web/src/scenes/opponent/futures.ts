// The page is the game here: it plays the opponent's rule many times, and judges the hits itself.
import { MathUtils, Vector3 } from "three";
import { closestApproach, type Flight } from "../../model/flight";
import type { Settings } from "../../model/settings";
import { FIGURE } from "../../stage/props";

export const RUNS = 400;
export const ROCKET_RADIUS = 0.1;
// It has been strafing for this many of its longest legs, so that now is any moment of one.
const WARM_UP_LEGS = 10;

/** Where the opponent's middle is at a time from now. It runs along +Z now. */
export type Future = (time: number) => Vector3;

export function playFutures({ x, z, pace, minTurn, maxTurn }: Settings, until: number): Future[] {
  MathUtils.seededRandom(1);
  return Array.from({ length: RUNS }, () => {
    const turns = [0];
    for (let time = -WARM_UP_LEGS * maxTurn; time < until;) {
      time += MathUtils.lerp(minTurn, maxTurn, MathUtils.seededRandom());
      if (time > 0) turns.push(time);
    }
    return (time) => {
      const run = turns.reduce((sum, start, i) => {
        const leg = MathUtils.clamp(time, start, turns[i + 1] ?? Infinity) - start;
        return sum + (i % 2 ? -leg : leg);
      }, 0);
      return new Vector3(x, FIGURE.height / 2, z + pace * run);
    };
  });
}

export function strikes(flight: Flight, future: Future): boolean {
  const { radius, height } = FIGURE;
  const miss = closestApproach(flight, (time, rocket) =>
    future(time).setY(MathUtils.clamp(rocket.y, radius, height - radius)),
  );
  return miss <= radius + ROCKET_RADIUS;
}
