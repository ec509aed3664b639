// The target's motion. The page is the game here: it moves the target, and tells the server how.
import { MathUtils, Vector3 } from "three";
import type { Vec3 } from "../api/messages";
import { roundedPoint } from "./numbers";
import { TARGET_RADIUS, type Settings } from "./settings";

const TURN_RATE_DEGREES = 25;
const SECONDS_TO_TOP_SPEED = 2;

export interface Course {
  /** As a request's `target`. */
  target: object;
  at: (time: number) => Vector3;
}

/** Rounded, so that the request reads well. A heading is a yaw: from +Z toward +X. */
function along(headingDegrees: number, length: number): Vec3 {
  const yaw = MathUtils.degToRad(headingDegrees);
  return roundedPoint({ x: Math.sin(yaw) * length, y: 0, z: Math.cos(yaw) * length }, 4);
}

export function courseOf({ x, y, z, motion, heading, pace }: Settings): Course {
  const course = (fields: object, offset: (time: number) => Vector3): Course => ({
    target: { position: { x, y, z }, ...fields, radius: TARGET_RADIUS },
    at: (time) => offset(time).add({ x, y, z }),
  });
  const velocity = along(heading, pace);
  const ahead = (seconds: number): Vector3 => new Vector3().addScaledVector(velocity, seconds);

  switch (motion) {
    case "still":
      return course({}, () => new Vector3());
    case "straight":
      return course({ velocity }, ahead);
    case "turning": {
      const rate = MathUtils.degToRad(TURN_RATE_DEGREES);
      const inward = new Vector3(0, 1, 0).cross(velocity);
      return course({ velocity, turn_rate_degrees: TURN_RATE_DEGREES }, (time) =>
        ahead(Math.sin(rate * time) / rate).addScaledVector(
          inward,
          (1 - Math.cos(rate * time)) / rate,
        ),
      );
    }
    case "speeding_up": {
      const ramp = SECONDS_TO_TOP_SPEED;
      return course({ acceleration: along(heading, pace / ramp), max_speed: pace }, (time) =>
        ahead(time < ramp ? time ** 2 / (2 * ramp) : time - ramp / 2),
      );
    }
  }
}
