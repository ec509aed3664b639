// A strafing opponent: where it may be when the rocket arrives, and the chance of a hit.
import { Group, Mesh, Vector3, type Object3D } from "three";
import type { Groups } from "../../model/field";
import { endOf, pointsOf } from "../../model/flight";
import type { Report } from "../../model/report";
import type { Settings } from "../../model/settings";
import { degrees, fixed, percent, seconds, spellOut } from "../../model/words";
import { createGround } from "../../stage/ground";
import { ball, flat, label, landingMarker, line } from "../../stage/marks";
import { colorOf } from "../../stage/palette";
import { FIGURE, figureGeometry, part, STEEL } from "../../stage/props";
import type { Scene } from "../scene";
import { RUNS } from "./futures";
import { bestShotRequest, solve, type Result } from "./solve";

// prettier-ignore
const GROUPS: Groups = {
  Rocket: [
    { key: "speed", label: "Speed", unit: "m/s", range: [10, 100, 1], paths: ["projectile.speed"], hint: "It flies straight" },
    { key: "blast", label: "Blast", unit: "m", range: [0, 6, 0.25], paths: ["blast"],
      hint: "The radius of its burst, which is worth a direct hit at its middle" },
    { key: "error", label: "Aim error", unit: "°", range: [0, 6, 0.1], paths: ["aim_error_degrees"],
      hint: "The standard deviation of the shooter's aim" },
  ],
  Opponent: [
    { key: "pace", label: "Pace", unit: "m/s", range: [0.5, 15, 0.5],
      paths: ["enemies[0].strafe.speed", "enemies[0].target.velocity"], hint: "It runs along Z" },
    { key: "minTurn", label: "Shortest run", unit: "s", range: [0, 3, 0.05], paths: ["enemies[0].strafe.min_turn_time"],
      hint: "The least time between two reversals" },
    { key: "maxTurn", label: "Longest run", unit: "s", range: [0.1, 10, 0.05], bounded: true,
      paths: ["enemies[0].strafe.max_turn_time"], hint: "The most time between two reversals" },
    { key: "x", label: "Target X", unit: "m", range: [-50, 50, 0.1], paths: ["enemies[0].target.position.x"], hint: "Downrange" },
    { key: "z", label: "Target Z", unit: "m", range: [-50, 50, 0.1], paths: ["enemies[0].target.position.z"], hint: "Across" },
  ],
};

function reportOn({ response, attempts }: Result): Report {
  const { outcome, hit_chance, expected_damage } = response;
  const shoot = outcome === "OUTCOME_HIT";
  const exact = attempts.find(({ kind }) => kind === "textbook");
  return {
    aimed: shoot
      ? {
          kind: "hit",
          title: "Deadeye: best shot",
          figure: percent(hit_chance),
          unit: "chance of a hit",
          caption: "As the server reckons it",
        }
      : {
          kind: "rejected",
          title: `Deadeye: ${spellOut(outcome)}`,
          figure: "No shot",
          caption: "",
        },
    rival: exact && {
      kind: "textbook",
      title: exact.name,
      figure: percent(exact.share),
      unit: "of runs hit",
      caption: "As if it never turned",
    },
    verdict: {
      shoot,
      why: shoot
        ? `Expect ${fixed(expected_damage, 2)} of a direct hit's damage.`
        : `No shot does any good: ${spellOut(outcome)}.`,
    },
    table: {
      title: "Each aim",
      aside: `Tried on ${RUNS} runs, with no aim error`,
      columns: ["Aim", "Direct hits", "Pitch", "Yaw", "Time"],
      rows: attempts.map(({ kind, name, share, solution }) => ({
        kind,
        name,
        cells: [
          percent(share),
          degrees(solution.pitch_degrees),
          degrees(solution.yaw_degrees),
          seconds(solution.flight_time),
        ],
      })),
    },
    warnings: response.warnings,
  };
}

function draw({ response, attempts }: Result, { blast }: Settings): Object3D[] {
  const ghosts = (response.enemies[0]?.likely_positions ?? []).map((position) => {
    const ghost = new Mesh(figureGeometry(), flat(colorOf("scatter"), 0.07));
    ghost.position.copy(position);
    return ghost;
  });
  const shots = attempts.flatMap(({ kind, name, flight, solution }) => {
    const color = colorOf(kind);
    return [
      line(pointsOf(flight), { color, width: kind === "hit" ? 3.5 : 2 }),
      ball(solution.impact_position, color, 0.14),
      label(endOf(flight), name, kind),
      ...(kind === "hit" && blast ? [landingMarker(solution.impact_position, color, blast)] : []),
    ];
  });
  return [...ghosts, ...shots];
}

export function opponentScene(): Scene {
  const shooter = part(figureGeometry().translate(0, FIGURE.height / 2, 0), STEEL);
  const opponent = part(figureGeometry(), colorOf("target"), 0.25);
  const at = ({ x, z }: Settings): Vector3 => new Vector3(x, FIGURE.height / 2, z);
  return {
    groups: GROUPS,
    rpc: "ComputeBestShot",
    request: bestShotRequest,
    scenery: {
      props: new Group().add(createGround(), shooter, opponent),
      towardCamera: new Vector3(-1, 0.5, 0.62),
      legend: {
        hit: "Best shot",
        textbook: "Exact lead",
        nearest: "No lead",
        scatter: "Its futures",
      },
      movables: [{ name: "target", at, moved: ({ x, z }) => ({ x, z }) }],
      arrange: (settings) => opponent.position.copy(at(settings)),
    },
    async answer(client, settings) {
      const result = await solve(client, settings);
      const { response, attempts, futures } = result;
      let run = 0; // Each playing shows another future.
      return {
        report: reportOn(result),
        picture: {
          marks: draw(result, settings),
          shells: attempts.map(({ kind, flight }) => ({ kind, flight, radius: 0.15 })),
          focus: [
            new Vector3(),
            ...attempts.flatMap(({ flight }) => pointsOf(flight)),
            ...(response.enemies[0]?.likely_positions ?? []).map((place) =>
              new Vector3().copy(place),
            ),
          ],
          repeats: true,
          pose(time) {
            const future = futures[run % RUNS];
            if (time === undefined) run++;
            else if (future) opponent.position.copy(future(time));
          },
        },
      };
    },
  };
}
