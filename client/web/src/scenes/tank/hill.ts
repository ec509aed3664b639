// The slope, and how the tank stands on it.
import { MathUtils, Quaternion, Vector3 } from "three";
import type { Vec3 } from "../../api/messages";
import { roundedPoint } from "../../model/numbers";
import type { Settings } from "../../model/settings";

// The slope rises toward -X from its foot, and the tank stands on it above the origin.
const FOOT_X = 12;
const TOP_X = -8;
const HALF_WIDTH = 9;

function heightAt(x: number, { slope }: Settings): number {
  return (FOOT_X - x) * Math.tan(MathUtils.degToRad(slope));
}

/** The corners of a wedge, which is sunk a little so that it is solid at a slope of 0 too. */
export function hillCorners(settings: Settings): Vec3[] {
  return [-HALF_WIDTH, HALF_WIDTH].flatMap((z) => [
    { x: FOOT_X, y: 0, z },
    roundedPoint({ x: TOP_X, y: heightAt(TOP_X, settings), z }, 4),
    { x: TOP_X, y: -0.01, z },
  ]);
}

export function hullPose(settings: Settings): { position: Vector3; orientation: Quaternion } {
  const about = (axis: Vector3, degrees: number): Quaternion =>
    new Quaternion().setFromAxisAngle(axis, MathUtils.degToRad(degrees));
  return {
    position: new Vector3(0, heightAt(0, settings), 0),
    orientation: about(new Vector3(0, 0, 1), -settings.slope).multiply(
      about(new Vector3(0, 1, 0), settings.hull),
    ),
  };
}
