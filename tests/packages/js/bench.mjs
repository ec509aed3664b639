// The flat calls, behind the protocol of bench/compare.py.
import { createInterface } from "node:readline";
import { HIT, Local } from "deadeye";

const weapon = (await Local.open()).weapon({ projectile: { speed: 45 } });
const columns = [];
let out;
for await (const job of createInterface({ input: process.stdin })) {
  if (columns.length < 2) {
    columns.push(Float64Array.from(job.split(" "), Number));
    continue;
  }
  const [target_positions, target_velocities] = columns;
  const rows = target_positions.length / 3;
  const at = (column, row) => ({
    x: column[3 * row],
    y: column[3 * row + 1],
    z: column[3 * row + 2],
  });
  let hits = 0;
  const start = performance.now();
  for (let row = 0; row < rows; ++row) {
    if (job === "volley") {
      out = weapon.volley({ target_positions, target_velocities }, out);
      hits += out.outcomes[row] === HIT;
    } else {
      hits +=
        weapon.intercept({
          target_position: at(target_positions, row),
          target_velocity: at(target_velocities, row),
        }).outcome === HIT;
    }
  }
  console.log(`${(performance.now() - start) / 1000 / rows} ${hits}`);
}
