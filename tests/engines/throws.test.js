// Aims grenades through bounces, and throws them in real engines.
import assert from "node:assert/strict";
import { it } from "node:test";
import { native } from "./drivers.js";
import { GRAVITY, call, distance, fromJson, toJson } from "./range.js";

const TIME_STEP = 1 / 60;
const FUSE = 2.5;
const HAND = [0, 1.5, 0];
const REACH = 1;

// A floor, a wall to throw over or round, and two walls to bank off.
const box = (low, high) => [
  low.map((x, i) => (x + high[i]) / 2),
  low.map((x, i) => (high[i] - x) / 2),
];
const YARD = [
  box([-20, -2, -20], [30, 0, 20]),
  box([4, 0, -3], [5, 2.5, 3]),
  box([14, 0, -20], [16, 8, 20]),
  box([-4, 0, -20], [-2, 8, 20]),
];
const ROOM = { radius: 0.1, restitution: 0.5, friction: 0.4, boxes: YARD };

const ENGINES = [
  { name: "Bullet", fly: native("bullet"), world: { engine: "ENGINE_BULLET" }, depths: [-2, 0, 2] },
  {
    name: "Box2D",
    fly: native("box2d"),
    world: { engine: "ENGINE_BOX2D_2", view: "VIEW_SIDE" },
    depths: [0],
    inertia: 0.5,
  },
];

const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];

// The same speed, aimed higher.
function raise([x, y, z], degrees) {
  const pitch = Math.atan2(y, Math.hypot(x, z)) + (degrees * Math.PI) / 180;
  const scale = (Math.hypot(x, y, z) * Math.cos(pitch)) / Math.hypot(x, z);
  return [x * scale, Math.hypot(x, y, z) * Math.sin(pitch), z * scale];
}

async function aim(engine, goal, speed) {
  const flat = ([x, y, z]) => toJson([x, y, engine.world.view ? 0 : z]);
  const { throws } = await call("ComputeThrow", {
    world: {
      ...engine.world,
      gravity: toJson(GRAVITY),
      time_step: TIME_STEP,
      obstacles: YARD.map(([center, half]) => ({
        box: { center: flat(center), half_extents: flat(half) },
      })),
    },
    projectile: {
      speed_range: { max_speed: speed },
      radius: ROOM.radius,
      bounce: {
        restitution: ROOM.restitution,
        friction: ROOM.friction,
        inertia_factor: engine.inertia,
        fuse_time: FUSE,
      },
    },
    shooter: { position: toJson(HAND) },
    target: { position: toJson(goal) },
    arrival: "ARRIVAL_AT_FUSE",
    radius: REACH,
    min_bounces: 1,
    aim_error_degrees: 1,
  });
  assert.ok(throws.length > 0, `no throw at ${goal}`);
  return throws[0].solution;
}

for (const engine of ENGINES) {
  it(`${engine.name}: grenades burst behind the wall`, async (t) => {
    const misses = [];
    const spreads = [];
    let arrivals = 0;
    for (let i = 0; i < 60; ++i) {
      const goal = [6 + i / 8, 0.1, engine.depths[i % engine.depths.length]];
      const solution = await aim(engine, goal, 12 + (i % 4));
      const velocity = fromJson(solution.launch_velocity);
      const flights = await engine.fly(
        [velocity, raise(velocity, 0.1)].map((launch) => ({
          ticks: Math.round(FUSE / TIME_STEP),
          timeStep: TIME_STEP,
          gravity: GRAVITY,
          position: HAND,
          velocity: launch,
          room: ROOM,
        })),
      );
      const [burst, beside] = flights.map((flight) => flight.at(-1));
      misses.push(distance(burst, fromJson(solution.impact_position)));
      spreads.push(distance(burst, beside));
      arrivals += distance(burst, goal) <= REACH;
    }
    const figures = (values) =>
      [0.5, 0.9].map((share) => quantile(values, share).toFixed(3)).join(" / ");
    t.diagnostic(
      `median / 90th percentile: miss ${figures(misses)} m, own spread ${figures(spreads)} m`,
    );
    t.diagnostic(`${arrivals} of ${misses.length} within ${REACH} m`);
    assert.ok(arrivals >= 0.9 * misses.length);
  });
}
