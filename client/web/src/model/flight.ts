// Geometry on the points of a flight, all of which the server computed.
import { Line3, Vector3 } from "three";
import type { Client } from "../api/client";
import type { TrajectoryPoint, Vec3 } from "../api/messages";

export type Flight = readonly TrajectoryPoint[];

/** Has the server fly each of some `ComputeTrajectory` requests. */
export async function fly(client: Client, requests: object[]): Promise<Flight[]> {
  const answers = await client.batch(requests.map((trajectory) => ({ trajectory })));
  return answers.map(({ trajectory, error }) => {
    if (!trajectory) throw new Error(error?.message);
    // A bounce is a corner, which the line between two points would cut.
    return [...trajectory.points, ...trajectory.contacts].sort((a, b) => a.time - b.time);
  });
}

export function pointsOf(flight: Flight): Vector3[] {
  return flight.map(({ position }) => new Vector3().copy(position));
}

export function endOf(flight: Flight): Vector3 {
  return positionAt(flight, endTime(flight));
}

export function endTime(flight: Flight): number {
  return flight.at(-1)?.time ?? 0;
}

export function positionAt(flight: Flight, time: number): Vector3 {
  const next = flight.findIndex((point) => point.time >= time);
  const after = flight.at(next); // The last point, once the flight is over.
  const before = next > 0 ? flight[next - 1] : undefined;
  if (!after) return new Vector3();
  if (!before) return new Vector3().copy(after.position);
  const share = (time - before.time) / (after.time - before.time);
  return new Vector3().copy(before.position).lerp(after.position, share);
}

export function until(flight: Flight, time: number): Flight {
  if (time >= endTime(flight)) return flight;
  return [
    ...flight.filter((point) => point.time < time),
    { time, position: positionAt(flight, time) },
  ];
}

/** The least distance from the shot to the target's centre at any one instant. */
export function closestApproach(
  flight: Flight,
  targetAt: (time: number, shot: Vec3) => Vector3,
): number {
  const offsets = flight.map(({ time, position }) => targetAt(time, position).sub(position));
  const origin = new Vector3();
  return offsets.reduce((least, offset, i) => {
    const before = offsets[i - 1];
    const closest =
      before && !before.equals(offset)
        ? new Line3(before, offset).closestPointToPoint(origin, true, new Vector3())
        : offset;
    return Math.min(least, closest.length());
  }, Infinity);
}
