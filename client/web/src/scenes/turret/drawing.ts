// The first scene's answer as a still picture.
import { CatmullRomCurve3, type Object3D } from "three";
import type { RangeResponse } from "../../api/messages";
import { courseOf } from "../../model/course";
import { line, onGround, veil } from "../../stage/marks";
import { colorOf } from "../../stage/palette";
import { drawCourse, drawShots } from "../../stage/shots";
import type { Result } from "./solve";

const RING_STROKE = { width: 1.5, opacity: 0.8 };

function drawRing({ danger_zone }: RangeResponse): Object3D[] {
  if (danger_zone.length < 3) return [];
  const color = colorOf("ring");
  const corners = danger_zone.map(({ farthest_point }) => onGround(farthest_point));
  const points = new CatmullRomCurve3(corners, true).getPoints(4 * corners.length);
  const glow = veil(points, (point) => onGround(point).multiplyScalar(0.85), color, 0.14);
  glow.renderOrder = -2;
  return [line(points, { color, ...RING_STROKE }), glow];
}

export function draw({ settings, shots, chosen, range }: Result): Object3D[] {
  return [
    ...drawShots(shots, chosen, "Textbook"),
    ...(range ? drawRing(range) : []),
    ...drawCourse(courseOf(settings), chosen?.solution.flight_time ?? 0),
  ];
}
