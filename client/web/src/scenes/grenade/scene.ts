// A grenade round a corner, in the page's level or in the user's own.
import { Group, Vector3, type Object3D } from "three";
import { endOf, pointsOf } from "../../model/flight";
import type { Report } from "../../model/report";
import type { Settings } from "../../model/settings";
import type { ShotKind } from "../../model/shot";
import { degrees, fixed, metres, percent, seconds, speed, spellOut } from "../../model/words";
import type { LevelPanel } from "../../panels/level";
import { ball, label, landingMarker, line } from "../../stage/marks";
import { colorOf } from "../../stage/palette";
import { FIGURE, figureGeometry, part, STEEL } from "../../stage/props";
import type { Picture } from "../../stage/scenery";
import type { Scene } from "../scene";
import { CORRIDOR } from "./corridor";
import { GROUPS } from "./fields";
import { Level } from "./level";
import { solve, throwRequest, type Result } from "./solve";

function kindOf({ response }: Result): ShotKind {
  return response.throws.length ? "hit" : "nearest";
}

function reportOn(result: Result, settings: Settings): Report {
  const { response, routes, spread, direct } = result;
  const [surest] = response.throws;
  const arrived = spread.filter(({ distance }) => distance <= settings.radius).length;
  const bounces = surest?.contacts.length ?? 0;
  const nearest = response.nearest
    ? ` The nearest is ${metres(response.nearest.distance)} off.`
    : "";
  return {
    aimed: surest
      ? {
          kind: "hit",
          title: "Deadeye: arrives",
          figure: percent(surest.success_share),
          unit: "of throws",
          caption: `With ${degrees(settings.error)} of aim error`,
        }
      : {
          kind: "rejected",
          title: `Deadeye: ${spellOut(response.outcome)}`,
          figure: "No throw",
          caption: "Try a harder or bouncier one",
        },
    rival: direct && {
      kind: "textbook",
      title: `Direct throw: ${direct.distance <= settings.radius ? "arrives" : "miss"}`,
      figure: metres(direct.distance),
      unit: "away",
      caption: "Aimed as if in the open",
    },
    verdict: surest
      ? {
          shoot: true,
          why: `It arrives in ${seconds(surest.solution.flight_time)}, after ${bounces} bounce${bounces === 1 ? "" : "s"}.`,
        }
      : { shoot: false, why: `The search found no throw.${nearest}` },
    table: {
      title: "Routes",
      aside: spread.length ? `${arrived} of the spread's ${spread.length} arrive` : "",
      columns: ["First bounce", "Arrives", "Bounces", "Pitch", "Speed", "Off by"],
      rows: routes.map(({ route: { solution, contacts, success_share, distance } }) => ({
        kind: kindOf(result),
        name: contacts[0]?.obstacle_name ?? "None",
        cells: [
          percent(success_share),
          String(contacts.length),
          degrees(solution.pitch_degrees),
          speed(solution.launch_speed),
          metres(distance),
        ],
      })),
    },
    warnings: response.warnings,
  };
}

function draw(result: Result, { radius }: Settings): Object3D[] {
  const { routes, spread, direct } = result;
  const kind = kindOf(result);
  const color = colorOf(kind);
  const marks = [
    ...routes.map(({ flight }, i) =>
      line(pointsOf(flight), i ? { color, width: 1.5, opacity: 0.55 } : { color, width: 3.5 }),
    ),
    ...(routes[0]?.route.contacts ?? []).map(({ position }) => ball(position, "#ffffff", 0.11)),
    ...spread.map(({ flight }) => ball(endOf(flight), colorOf("scatter"), 0.09)),
  ];
  const first = routes[0]?.route.contacts[0];
  if (first) marks.push(label(first.position, `Off the ${first.obstacle_name}`, kind));
  if (direct) {
    const end = endOf(direct.flight);
    marks.push(
      line(pointsOf(direct.flight), { color: colorOf("textbook"), width: 2 }),
      ball(end, colorOf("textbook"), 0.16),
    );
    if (direct.distance > radius)
      marks.push(label(end, "A direct throw ends here", "textbook", "below"));
  }
  return marks;
}

function pictureOf(result: Result, settings: Settings): Picture {
  const { routes, spread } = result;
  const chosen = routes.slice(0, 1);
  const { fromX, fromY, fromZ, x, y, z } = settings;
  // Some of the level on every side of the two ends.
  const around = (end: Vector3): Vector3[] =>
    [-2, 2].map((way) => end.clone().add({ x: way, y: 0, z: -way }));
  return {
    marks: draw(result, settings),
    shells: [
      ...chosen.map(({ flight }) => ({ kind: kindOf(result), flight, radius: 0.18 })),
      ...spread.map(({ flight }) => ({ kind: "scatter" as const, flight, radius: 0.06 })),
    ],
    focus: [
      ...around(new Vector3(fromX, fromY, fromZ)),
      ...around(new Vector3(x, y, z)),
      ...chosen.flatMap(({ flight }) => pointsOf(flight)),
    ],
    repeats: false,
  };
}

export function grenadeScene(panel: LevelPanel): Scene {
  const level = new Level();
  const thrower = part(figureGeometry().translate(0, FIGURE.height / 2, 0), STEEL);
  const goal = landingMarker(new Vector3(), colorOf("target"), 1);
  const pick = level.floorAlong.bind(level);
  const arrange = (settings: Settings): void => {
    const file = panel.file ?? CORRIDOR;
    level.arrange(file, settings);
    thrower.position.set(settings.fromX, settings.fromY, settings.fromZ);
    goal.position.set(settings.x, settings.y + 0.06, settings.z); // Clear of the floor, however it was rounded.
    goal.scale.setScalar(settings.radius);
    const triangles = file.parts.reduce((sum, { indices }) => sum + indices.length / 3, 0);
    const { x, y, z } = level.bounds.getSize(new Vector3());
    panel.describe(
      `${file.name}: ${triangles} triangles, ${fixed(x, 1)} by ${fixed(z, 1)} m and ${fixed(y, 1)} m high. Click a floor to throw there.`,
    );
  };
  return {
    groups: GROUPS,
    extras: { Level: panel.element },
    rpc: "ComputeThrow",
    request: (settings) => throwRequest(settings, level.levelId),
    scenery: {
      props: new Group().add(level, thrower, goal),
      towardCamera: new Vector3(-0.12, 1.9, 1),
      legend: { hit: "Routes", scatter: "Spread", textbook: "Direct throw" },
      movables: [
        { name: "target", at: (settings) => settings, moved: ({ x, y, z }) => ({ x, y, z }), pick },
        {
          name: "thrower",
          at: ({ fromX, fromY, fromZ }) => ({ x: fromX, y: fromY, z: fromZ }),
          moved: ({ x, y, z }) => ({ fromX: x, fromY: y, fromZ: z }),
          pick,
        },
      ],
      arrange,
    },
    relocate(before, after) {
      const same =
        level.file === (panel.file ?? CORRIDOR) &&
        before.up === after.up &&
        before.scale === after.scale;
      if (same) return undefined;
      arrange(after);
      return level.startingPlaces();
    },
    reset() {
      panel.file = undefined;
    },
    async answer(client, settings) {
      arrange(settings); // With no WebGL, no stage has done so.
      const result = await level.whileStored(client, () => solve(client, settings, level.levelId));
      return { report: reportOn(result, settings), picture: pictureOf(result, settings) };
    },
  };
}
