// Shots at a target, as a still picture.
import type { Object3D } from "three";
import type { Course } from "../model/course";
import { endOf, endTime, pointsOf, positionAt } from "../model/flight";
import { TARGET_RADIUS } from "../model/settings";
import type { Shot } from "../model/shot";
import { metres, shotName } from "../model/words";
import { ball, label, landingMarker, line, onGround, veil } from "./marks";
import { colorOf } from "./palette";

// Beads at equal times show where a shot is fast.
const BEAD_SECONDS = 0.25;

function drawMinorShot(shot: Shot): Object3D[] {
  const color = colorOf(shot.kind);
  const points = pointsOf(shot.flight);
  const end = endOf(shot.flight);
  if (shot.kind === "scatter") {
    return [line(points, { color, width: 1, opacity: 0.4 }), ball(end, color, 0.22)];
  }
  if (shot.kind !== "rejected") return [line(points, { color, width: 2, opacity: 0.75 })];
  const blocked = shot.rejection?.contact !== undefined;
  const labelled = blocked ? end : positionAt(shot.flight, endTime(shot.flight) / 2);
  return [
    line(points, { color, width: 2, dashed: true }),
    ball(end, color, 0.38),
    label(labelled, shotName(shot), "rejected"),
  ];
}

function drawComparedShot(shot: Shot, rival: string): Object3D[] {
  const color = colorOf(shot.kind);
  const points = pointsOf(shot.flight);
  const end = endOf(shot.flight);
  const marks = [
    line(points, { color, width: 3.5, dashed: shot.kind === "rejected" }),
    line(points.map(onGround), { color, width: 1, opacity: 0.3 }),
    veil(points, onGround, color, 0.13),
    line([end, onGround(end)], { color, width: 1 }),
    landingMarker(end, color, 2),
  ];
  for (let time = BEAD_SECONDS; time < endTime(shot.flight); time += BEAD_SECONDS) {
    marks.push(ball(positionAt(shot.flight, time), color, 0.22));
  }
  const hits = shot.miss <= TARGET_RADIUS;
  if (shot.kind === "textbook") {
    marks.push(
      label(
        onGround(end),
        hits ? `${rival} hits` : `${rival} misses by ${metres(shot.miss)}`,
        "textbook",
        "below",
      ),
    );
  } else {
    marks.push(label(end, shotName(shot), shot.kind));
  }
  return marks;
}

/** The chosen shot and the textbook's stand out. `rival` is the latter's name. */
export function drawShots(shots: Shot[], chosen: Shot | undefined, rival: string): Object3D[] {
  return shots.flatMap((shot) =>
    shot === chosen || shot.kind === "textbook"
      ? drawComparedShot(shot, rival)
      : drawMinorShot(shot),
  );
}

/** Where a moving target goes until the shot is due. */
export function drawCourse(course: Course, due: number): Object3D[] {
  if (course.at(due).equals(course.at(0))) return [];
  const points = Array.from({ length: 49 }, (_, i) => course.at((due * i) / 48));
  return [
    line(points, { color: "#ffffff", width: 1.5, opacity: 0.7, dashed: true }),
    ball(course.at(due), "#ffffff", TARGET_RADIUS, 0.22),
  ];
}
