// Aims the tank, and flies its shots beside one that is aimed as if the hull were level.
import { MathUtils, Quaternion, Vector3 } from "three";
import type { Client } from "../../api/client";
import type { InterceptResponse, Solution } from "../../api/messages";
import { courseOf } from "../../model/course";
import { closestApproach, fly, until } from "../../model/flight";
import { rounded, roundedPoint } from "../../model/numbers";
import {
  BARREL_LENGTH,
  MAX_FLIGHT_TIME,
  PIVOT_HEIGHT,
  TARGET_RADIUS,
  type Settings,
} from "../../model/settings";
import { aimsOf, type Aim, type Shot } from "../../model/shot";
import { hillCorners, hullPose } from "./hill";

const INTERVAL = 1 / 60;

function world(settings: Settings): object {
  return {
    obstacles: [
      { name: "slope", convex: { points: hillCorners(settings) } },
      { name: "ground", plane: { normal: { y: 1 } } },
    ],
  };
}

export function tankRequest(settings: Settings): object {
  const { position, orientation } = hullPose(settings);
  return {
    world: world(settings),
    projectile: { speed: settings.speed, max_flight_time: MAX_FLIGHT_TIME },
    shooter: {
      position: roundedPoint(position, 4),
      orientation: { ...roundedPoint(orientation, 7), w: rounded(orientation.w, 7) },
      hand_offset: { up: PIVOT_HEIGHT },
      barrel_length: BARREL_LENGTH,
      min_pitch_degrees: settings.minPitch,
      max_pitch_degrees: settings.maxPitch,
      turret: {
        aim_direction: roundedPoint(new Vector3(0, 0, 1).applyQuaternion(orientation), 7),
        yaw_rate_degrees: settings.traverse,
      },
    },
    target: courseOf(settings).target,
    advice: {},
  };
}

/** The shot that leaves when the world's angles are dialled into the tilted mount. */
function asIfLevel(settings: Settings, shot: Solution): Solution {
  const { orientation } = hullPose(settings);
  const heading = new Quaternion().setFromAxisAngle(
    new Vector3(0, 1, 0),
    MathUtils.degToRad(settings.hull),
  );
  const aim = new Vector3()
    .copy(shot.aim_direction)
    .applyQuaternion(heading.invert())
    .applyQuaternion(orientation);
  const swing = aim.clone().sub(shot.aim_direction).multiplyScalar(BARREL_LENGTH);
  return {
    ...shot,
    launch_position: swing.add(shot.launch_position),
    launch_velocity: aim.clone().multiplyScalar(shot.launch_speed),
    pitch_degrees: MathUtils.radToDeg(Math.asin(aim.y)),
    mount_yaw_degrees: MathUtils.euclideanModulo(shot.yaw_degrees - settings.hull + 180, 360) - 180,
    mount_pitch_degrees: shot.pitch_degrees,
  };
}

/** The first of the shots is the one that the tank takes. */
export async function solve(
  client: Client,
  settings: Settings,
): Promise<{ response: InterceptResponse; shots: Shot[] }> {
  const response = await client.call("ComputeIntercept", tankRequest(settings));
  const aims: Aim[] = aimsOf(response);
  const [hit] = response.solutions;
  if (hit) aims.push({ kind: "textbook", solution: asIfLevel(settings, hit) });
  const flights = await fly(
    client,
    aims.map(({ solution: { launch_position, launch_velocity } }) => ({
      world: world(settings),
      projectile: { max_flight_time: MAX_FLIGHT_TIME },
      launch_position,
      launch_velocity,
      interval: INTERVAL,
    })),
  );
  const shots = aims.map((aim, i) => {
    const { launch_time, flight_time } = aim.solution;
    const flight = flights[i] ?? [];
    const miss = closestApproach(flight, (time) => courseOf(settings).at(launch_time + time));
    return { ...aim, miss, flight: miss <= TARGET_RADIUS ? until(flight, flight_time) : flight };
  });
  return { response, shots };
}
