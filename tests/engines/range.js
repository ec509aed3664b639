// A firing range: asks Deadeye how to hit moving targets, and fires its answers in a real engine.
import assert from "node:assert/strict";

export const GRAVITY = [0, -9.81, 0];
export const MUZZLE = [1, 1.5, 0];
const SPEED = 28;

export const toJson = ([x, y, z]) => ({ x, y, z });
export const fromJson = ({ x, y, z }) => [x, y, z];
const along = (start, direction, share) => start.map((x, i) => x + share * direction[i]);
const minus = (a, b) => along(a, b, -1);
const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
export const distance = (a, b) => Math.hypot(...minus(a, b));
export const flatten = (engine, [x, y, z]) => [x, y, engine.planar ? 0 : z];

export async function call(rpc, request) {
  const response = await fetch(`http://${process.env.HTTP_ADDRESS}/v1/${rpc}`, {
    method: "POST",
    // A driver can block this process for longer than the server keeps an idle connection.
    headers: { "Content-Type": "application/json", Connection: "close" },
    body: JSON.stringify(request),
  });
  const text = await response.text();
  assert.ok(response.ok, text);
  return JSON.parse(text);
}

// At 15, 28 and 40 m: running away, climbing across, and closing in.
function targetsFor(engine) {
  return [
    { range: 15, bearing: 0.6, height: 0, velocity: [3, 0, 1] },
    { range: 28, bearing: 2.7, height: 4, velocity: [1, 0.5, 4] },
    { range: 40, bearing: -0.8, height: -2, velocity: [-2, 0, -1] },
  ].map(({ range, bearing, height, velocity }) => {
    const heading = flatten(engine, [Math.cos(bearing), 0, Math.sin(bearing)]);
    const position = along(MUZZLE, heading, range / Math.hypot(...heading));
    position[1] += height;
    return { position, velocity: flatten(engine, velocity) };
  });
}

// Both arcs at each target.
async function aim(engine, world, projectile) {
  const shots = [];
  for (const target of targetsFor(engine)) {
    const { solutions } = await call("ComputeIntercept", {
      world,
      projectile: { speed: SPEED, max_flight_time: 10, ...projectile },
      shooter: { position: toJson(MUZZLE) },
      target: { position: toJson(target.position), velocity: toJson(target.velocity) },
    });
    assert.equal(solutions.length, 2, `arcs for ${JSON.stringify({ world, projectile, target })}`);
    for (const [i, { launch_velocity, flight_time }] of solutions.entries()) {
      shots.push({
        target,
        arc: ["low", "high"][i],
        velocity: fromJson(launch_velocity),
        time: flight_time,
      });
    }
  }
  return shots;
}

// The miss at the promised time, on the nearest tick to it, and at the closest approach.
function measure({ target, time, timeStep }, positions) {
  const gaps = positions.map((position, tick) =>
    minus(position, along(target.position, target.velocity, tick * timeStep)),
  );
  const chord = (tick) => minus(gaps[tick + 1], gaps[tick]);
  const gapAt = (tick, share) => Math.hypot(...along(gaps[tick], chord(tick), share));
  const approaches = gaps.slice(1).map((_, tick) => {
    const share = -dot(gaps[tick], chord(tick)) / dot(chord(tick), chord(tick));
    return gapAt(tick, Math.min(Math.max(share, 0), 1));
  });
  const ticks = time / timeStep;
  return {
    miss: gapAt(Math.floor(ticks), ticks % 1),
    missOnTick: gapAt(Math.round(ticks), 0),
    closest: Math.min(...approaches),
  };
}

// A round is { settings, world, projectile }: how the engine is set up, and what Deadeye is told.
export async function fire(engine, rounds) {
  const shots = [];
  for (const { settings, world, projectile } of rounds) {
    for (const shot of await aim(engine, world, projectile)) {
      // Half a second more, for a wrong shot to come as close as it can.
      const ticks = Math.ceil((shot.time + 0.5) / settings.timeStep);
      shots.push({ ...settings, ...shot, settings, ticks, gravity: GRAVITY, position: MUZZLE });
    }
  }
  const flights = await engine.fly(shots);
  assert.equal(flights.length, shots.length);
  return shots.map((shot, i) => ({ ...shot, ...measure(shot, flights[i]) }));
}
