// A tank on a slope: its gun turns, and is limited, in the frame of its tilted hull.
import { Group, Vector3 } from "three";
import type { InterceptResponse } from "../../api/messages";
import { courseOf } from "../../model/course";
import type { Groups } from "../../model/field";
import { pointsOf } from "../../model/flight";
import type { Report } from "../../model/report";
import type { Shot } from "../../model/shot";
import { adviceInWords, aimedCard, degrees, rivalCard, seconds, shotName } from "../../model/words";
import { createGround } from "../../stage/ground";
import { createTarget, TARGET } from "../../stage/props";
import { drawCourse, drawShots } from "../../stage/shots";
import type { Scene } from "../scene";
import { TARGET_FIELDS } from "../target-fields";
import { hillCorners } from "./hill";
import { TankOnHill } from "./props";
import { solve, tankRequest } from "./solve";

const RIVAL = "Level aim";

// prettier-ignore
const GROUPS: Groups = {
  Tank: [
    { key: "slope", label: "Slope", unit: "°", range: [0, 40, 1], bounded: true, paths: [],
      hint: "Of the hill, which falls toward +X" },
    { key: "hull", label: "Hull heading", unit: "°", range: [-180, 180, 5], paths: [],
      hint: "From +Z toward +X. The gun starts along it" },
  ],
  Gun: [
    { key: "speed", label: "Speed", unit: "m/s", range: [10, 120, 1], paths: ["projectile.speed"], hint: "Of the shell" },
    { key: "minPitch", label: "Lowest pitch", unit: "°", range: [-30, 0, 1], paths: ["shooter.min_pitch_degrees"],
      hint: "From the hull's deck" },
    { key: "maxPitch", label: "Highest pitch", unit: "°", range: [0, 90, 1], paths: ["shooter.max_pitch_degrees"],
      hint: "From the hull's deck" },
    { key: "traverse", label: "Turn rate", unit: "°/s", range: [5, 180, 5], paths: ["shooter.turret.yaw_rate_degrees"],
      hint: "The time to turn is counted into the lead" },
  ],
  Target: TARGET_FIELDS,
};

function reportOn(response: InterceptResponse, shots: Shot[]): Report {
  const [chosen] = shots;
  const level = shots.find(({ kind }) => kind === "textbook");
  return {
    aimed: aimedCard("Deadeye", response.outcome, chosen, "Angles in the hull's frame"),
    rival: level && rivalCard(RIVAL, level, "The world's angles, dialled in"),
    verdict: adviceInWords(response, chosen),
    table: {
      title: "Every arc",
      columns: ["Shot", "Gun pitch", "Gun yaw", "World pitch", "Fires at"],
      rows: shots.map((shot) => {
        const {
          mount_pitch_degrees = 0,
          mount_yaw_degrees = 0,
          pitch_degrees,
          launch_time,
        } = shot.solution;
        return {
          kind: shot.kind,
          name: shot === level ? RIVAL : shotName(shot),
          cells: [
            ...[mount_pitch_degrees, mount_yaw_degrees, pitch_degrees].map(degrees),
            seconds(launch_time),
          ],
        };
      }),
    },
    warnings: response.warnings,
  };
}

export function tankScene(): Scene {
  const tank = new TankOnHill();
  const target = createTarget();
  return {
    groups: GROUPS,
    rpc: "ComputeIntercept",
    request: tankRequest,
    scenery: {
      props: new Group().add(createGround(), tank, target),
      towardCamera: new Vector3(0.1, 0.36, 1),
      legend: { hit: "Hits", rejected: "Rejected", textbook: RIVAL },
      movables: [TARGET],
      arrange(settings) {
        tank.arrange(settings);
        target.position.copy(settings);
      },
    },
    async answer(client, settings) {
      const { response, shots } = await solve(client, settings);
      const [chosen] = shots;
      const course = courseOf(settings);
      const {
        launch_time = 0,
        flight_time = 0,
        mount_yaw_degrees = 0,
        mount_pitch_degrees = 0,
      } = chosen?.solution ?? {};
      // A lob that the gun cannot make would dwarf the scene, so it is only listed.
      const drawn = shots.filter(
        (shot) => shot === chosen || shot.rejection?.reason !== "REJECTION_MAX_PITCH",
      );
      return {
        report: reportOn(response, shots),
        picture: {
          marks: [
            ...drawShots(drawn, chosen, RIVAL),
            ...drawCourse(course, launch_time + flight_time),
          ],
          shells: drawn
            .filter((shot) => shot.kind !== "rejected" || shot === chosen)
            .map(({ kind, flight, solution }) => ({
              kind,
              flight,
              radius: 0.35,
              delay: solution.launch_time,
            })),
          focus: [
            ...hillCorners(settings).map((corner) => new Vector3().copy(corner)),
            ...drawn.flatMap(({ flight }) => pointsOf(flight)),
          ],
          repeats: settings.motion !== "still",
          pose(time) {
            const turned = time !== undefined && time < launch_time ? time / launch_time : 1;
            tank.dial(turned * mount_yaw_degrees, turned * mount_pitch_degrees);
            if (time !== undefined) target.position.copy(course.at(time));
          },
        },
      };
    },
  };
}
