// What only the WebAssembly build has, in Node and in a browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { test } from "node:test";
import { HIT, Local } from "deadeye";

const { ROOT, CHROMIUM, HTTP_ADDRESS } = process.env;
const aim = await Local.open({ timeoutMs: 60_000 });

test("the manual's programs hit", async () => {
  const page = await readFile(`${ROOT}/docs/javascript.md`, "utf8");
  const input = Array.from(page.matchAll(/```js\n(.*?)```/gs), (match) => match[1]).join("");
  const cwd = new URL(".", import.meta.url);
  assert.match(String(execFileSync("node", ["--input-type=module"], { input, cwd })), /26\.642/);
});

test("every column is the one of the message call", async () => {
  const turret = { aim_direction: { x: 1 }, yaw_rate_degrees: 200 };
  const parts = {
    projectile: { lateral: { speed: 9, apex_height: 30 } },
    shooter: { velocity_inheritance: 1, hand_offset: { side: 1 }, turret },
  };
  const columns = {
    target_positions: Float32Array.of(9, 5, 7),
    target_velocities: [1, 0, 2],
    target_accelerations: [0.1, 0, 0],
    shooter_positions: [0, 1, 0],
    shooter_velocities: [0.5, 0, 0],
    shooter_facings: [1, 0, 1],
    shooter_aims: [0, 0, -1],
    speeds: [20],
    launch_delays: [0.5],
  };
  const outputs = {
    launch_positions: true,
    launch_times: true,
    aim_directions: true,
    impact_positions: true,
  };
  const wanted = await aim.computeVolley({ ...parts, ...columns, outputs });
  const names = ["launch_velocities", "flight_times", "gravities", ...Object.keys(outputs)];
  const out = Object.fromEntries(
    names.map((name) => [name, new Float64Array(wanted[name].length)]),
  );
  const got = aim.weapon(parts).volley(columns, { ...out, outcomes: new Uint8Array(1) });
  assert.equal(got.outcomes[0], HIT);
  for (const name of names)
    assert.deepEqual(
      Array.from(got[name], (x) => x + 0),
      wanted[name].map((x) => x + 0),
      name,
    );
});

test("a volley that grows the memory is whole", () => {
  const target_positions = new Float64Array(1_500_000).fill(9);
  const { outcomes, flight_times } = aim
    .weapon({ projectile: { speed: 30 } })
    .volley({ target_positions });
  assert.ok(outcomes.every((outcome) => outcome === HIT));
  assert.ok(flight_times[0] > 0 && flight_times.at(-1) === flight_times[0]);
});

test("bad input is refused by name", async () => {
  const weapon = aim.weapon({ projectile: { speed: 30 } });
  assert.throws(() => weapon.volley({ target_positions: [1, 2] }), /target_positions: has 2/);
  assert.throws(() => weapon.volley({ target_positions: [1, 2, 3], speeds: [] }), /speeds: has 0/);
  assert.throws(() => weapon.intercept({ target: {} }), /target: is an unknown field/);
  assert.throws(() => weapon.intercept({ target_position: [1, 2, 3] }), /must be \{x, y, z\}/);
  assert.match(weapon.volley({ target_positions: [NaN, 0, 0] }).row_error, /^target_positions/);
  weapon.close();
  assert.throws(() => weapon.intercept({}), /weapon: is null/);
  const slow = {
    projectile: { speed: 30, quadratic_drag: 0.01 },
    target_positions: Array(900).fill(9),
  };
  await assert.rejects(aim.computeVolley(slow, { timeoutMs: 0.001 }), { code: 4 });
});

test("a browser gets the same shot in process and from the server", async (t) => {
  const files = createServer(async (request, response) => {
    const path = new URL(`node_modules/deadeye/dist/${basename(request.url)}`, import.meta.url);
    response.setHeader(
      "Content-Type",
      request.url.endsWith("js") ? "text/javascript" : "text/html",
    );
    response.end(await readFile(path).catch(() => ""));
  });
  await once(files.listen(0, "127.0.0.1"), "listening");
  t.after(() => files.close());
  const { chromium } = createRequire(`${ROOT}/tests/playground/`)("playwright-core");
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${files.address().port}/`);
  const speeds = await page.evaluate(async (url) => {
    const { Local, Remote } = await import("/index.js");
    const request = {
      projectile: { speed: 30 },
      target: { position: { x: 40, z: 10 }, velocity: { z: 5 } },
    };
    const clients = [await Local.open(), new Remote(url, { timeoutMs: 60_000 })];
    const answers = await Promise.all(clients.map((client) => client.computeIntercept(request)));
    return answers.map((answer) => answer.solutions[0].launch_velocity.x.toFixed(4));
  }, `http://${HTTP_ADDRESS}`);
  assert.deepEqual(speeds, ["26.6421", "26.6421"]);
});
