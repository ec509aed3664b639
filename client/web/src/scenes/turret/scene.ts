// The first scene: a turret, a wall and a target, in a game engine's physics.
import { Group, Vector3 } from "three";
import { CHOICES } from "../../model/choices";
import { courseOf } from "../../model/course";
import { pointsOf } from "../../model/flight";
import type { Report } from "../../model/report";
import type { Shot } from "../../model/shot";
import {
  adviceInWords,
  aimedCard,
  degrees,
  metres,
  rivalCard,
  seconds,
  shotName,
  speed,
} from "../../model/words";
import { createGround } from "../../stage/ground";
import { createTarget, TARGET, Turret, Wall } from "../../stage/props";
import type { Scene } from "../scene";
import { draw } from "./drawing";
import { GROUPS } from "./fields";
import { interceptRequest } from "./requests";
import { solve, type Result } from "./solve";

function cells({ solution }: Shot): string[] {
  return [
    degrees(solution.pitch_degrees),
    degrees(solution.yaw_degrees),
    speed(solution.launch_speed),
    seconds(solution.flight_time),
    metres(solution.apex_height),
  ];
}

function reportOn(result: Result): Report {
  const { settings, response, shots, chosen, textbook, overlong, range, gaps } = result;
  const { time_step } = response.physics;
  const engine =
    CHOICES.engine[settings.engine] + (time_step ? ` at ${Math.round(1 / time_step)} Hz` : "");
  const solver = settings.method === "METHOD_EXACT" ? "Deadeye" : CHOICES.method[settings.method];
  const lands = range?.outcome === "OUTCOME_HIT";
  return {
    aimed: aimedCard(solver, response.outcome, chosen, engine, overlong),
    rival: rivalCard("Textbook", textbook, "A parabola's aim, same engine"),
    verdict: adviceInWords(response, chosen, overlong),
    table: {
      title: "Every arc",
      aside: lands ? `Range ${metres(range.range)} at ${degrees(range.pitch_degrees)}` : "",
      columns: ["Shot", "Pitch", "Yaw", "Speed", "Time", "Apex"],
      rows: shots
        .filter(({ kind }) => kind !== "scatter")
        .map((shot) => ({ kind: shot.kind, name: shotName(shot), cells: cells(shot) })),
    },
    warnings: [...response.warnings, ...gaps],
  };
}

export function turretScene(): Scene {
  const turret = new Turret();
  const target = createTarget();
  const wall = new Wall();
  let last: Result | undefined;
  return {
    groups: GROUPS,
    rpc: "ComputeIntercept",
    request: interceptRequest,
    scenery: {
      props: new Group().add(createGround(), turret, target, wall),
      towardCamera: new Vector3(-0.46, 0.34, 1),
      legend: {
        hit: "Hits",
        rejected: "Rejected",
        textbook: "Textbook",
        scatter: "Scatter",
        ring: "Range",
      },
      movables: [
        TARGET,
        {
          name: "wall",
          at: ({ wallX, wall, wallZ }) => ({ x: wallX, y: wall, z: wallZ }),
          moved: ({ x, y, z }) => ({ wallX: x, wall: Math.max(0, y), wallZ: z }),
        },
      ],
      arrange(settings) {
        target.position.copy(settings);
        wall.arrange(settings);
      },
    },
    async answer(client, settings) {
      const result = await solve(client, settings, last);
      last = result;
      const { shots, chosen } = result;
      return {
        report: reportOn(result),
        picture: {
          marks: draw(result),
          shells: shots
            .filter((shot) => shot.kind !== "rejected" || shot === chosen)
            .map(({ kind, flight }) => ({ kind, flight, radius: kind === "scatter" ? 0.25 : 0.5 })),
          focus: [
            new Vector3(-2, 0, 2),
            new Vector3(settings.x, 0, settings.z),
            ...shots.flatMap(({ flight }) => pointsOf(flight)),
          ],
          repeats: settings.motion !== "still",
          pose(time) {
            if (chosen) turret.aim(chosen.solution.aim_direction);
            if (time !== undefined) target.position.copy(courseOf(settings).at(time));
          },
        },
      };
    },
  };
}
