// A driver flies shots in a real engine, and gives each one's positions from launch on.
//
// A shot is { ticks, timeStep, gravity, position, velocity }, with vectors as [x, y, z], and may
// have damping and substeps (else the engine's defaults) and a quadratic drag, applied as a force.
// For Bullet and Box2D it may have a room to bounce in: { radius, restitution, friction, boxes }.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const runOptions = { encoding: "utf8", maxBuffer: 1 << 28, timeout: 600_000 };

function toLines(shots) {
  const numbers = (s) => [
    s.ticks,
    s.timeStep,
    s.damping ?? -1,
    s.drag ?? 0,
    s.gravity,
    s.position,
    s.velocity,
    s.room ? [s.room.radius, s.room.restitution, s.room.friction, s.room.boxes.length] : [],
    s.room?.boxes.flat(2) ?? [],
  ];
  return shots.map((shot) => numbers(shot).flat().join(" ") + "\n").join("");
}

function toFlights(output) {
  return [...output.matchAll(/^flight (.*)$/gm)].map(([, line]) => {
    const numbers = line.split(" ").map(Number);
    return Array.from({ length: numbers.length / 3 }, (_, i) => numbers.slice(3 * i, 3 * i + 3));
  });
}

export const native = (name) => async (shots) => {
  const program = here(`../../build/tests/bin/${name}_driver`);
  const output = execFileSync(program, { ...runOptions, input: toLines(shots) });
  return toFlights(output);
};

export const godot = (dimensions, backEnd) => async (shots) => {
  const project = mkdtempSync(join(tmpdir(), "deadeye-godot-"));
  try {
    writeFileSync(
      join(project, "project.godot"),
      `config_version=4\n[physics]\n3d/physics_engine="${backEnd}"\n`,
    );
    const output = execFileSync(
      "godot3-server",
      ["--path", project, "--fixed-fps", "30", "--script", here("godot/driver.gd")],
      {
        ...runOptions,
        env: {
          PATH: process.env.PATH,
          HOME: project,
          DIMENSIONS: dimensions,
          SHOTS: toLines(shots),
        },
      },
    );
    return toFlights(output);
  } finally {
    rmSync(project, { recursive: true });
  }
};

// Each module of npm/ makes a world with one body of mass 1.
export const npm = (name) => async (shots) => {
  const { default: simulate } = await import(`./npm/${name}.js`);
  return shots.map((shot) => {
    const simulation = simulate(shot);
    const positions = [simulation.position()];
    for (let tick = 0; tick < shot.ticks; ++tick) {
      const velocity = simulation.velocity();
      simulation.step(velocity.map((v) => -(shot.drag ?? 0) * Math.hypot(...velocity) * v));
      positions.push(simulation.position());
    }
    simulation.free();
    return positions;
  });
};
