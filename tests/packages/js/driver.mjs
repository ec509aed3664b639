// The installed npm package, behind the protocol of drivers.py.
import { createInterface } from "node:readline";
import { AimError, Local, Remote } from "deadeye";

const [where, seconds, token] = process.argv.slice(2);
const aim = seconds
  ? new Remote(where, { timeoutMs: 1000 * seconds, token })
  : await Local.open({ timeoutMs: 60_000 });

function flat(parts, text) {
  const weapon = aim.weapon(parts);
  const numbers = text.split(" ").map(Number);
  const [shooter, target, walk] = [0, 3, 6].map((start) => numbers.slice(start, start + 3));
  const vector = ([x, y, z]) => ({ x, y, z });
  const both = weapon.intercept({
    shooter_position: vector(shooter),
    target_position: vector(target),
    target_velocity: vector(walk),
  });
  const rows = weapon.volley({
    shooter_positions: shooter,
    target_positions: target,
    target_velocities: walk,
    arc: "ARC_LATEST",
  });
  weapon.close();
  const shots = [both.soonest, both.latest].map((shot) => [
    ...Object.values(shot.launch_velocity),
    shot.flight_time,
  ]);
  return [...shots, [...rows.launch_velocities, ...rows.flight_times]];
}

for await (const line of createInterface({ input: process.stdin })) {
  const [rpc, json, numbers] = line.split("\t");
  // As a game would hold them: numbers.
  const request = JSON.parse(json, (_, value) =>
    ["NaN", "Infinity"].includes(value) ? Number(value) : value,
  );
  try {
    console.log(
      JSON.stringify(
        numbers ? flat(request, numbers) : await aim[rpc[0].toLowerCase() + rpc.slice(1)](request),
      ),
    );
  } catch (error) {
    if (!(error instanceof AimError)) throw error;
    console.log(JSON.stringify({ code: error.code, message: error.message }));
  }
}
