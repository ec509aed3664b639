// The first scene's controls.
import type { Groups, Slider } from "../../model/field";
import type { Settings } from "../../model/settings";
import { TARGET_FIELDS } from "../target-fields";

function inModes(first: Settings["mode"], ...others: Settings["mode"][]): Slider["wake"] {
  return ({ mode }) => (mode === first || others.includes(mode) ? undefined : { mode: first });
}

// prettier-ignore
export const GROUPS: Groups = {
  Weapon: [
    { key: "mode", label: "Launch mode", paths: ["projectile.launch", "projectile.least_speed"],
      hint: "What the weapon fixes; the solver finds the rest" },
    { key: "speed", label: "Speed", unit: "m/s", range: [1, 60, 0.5],
      paths: ["projectile.speed", "projectile.speed_range", "projectile.lateral.speed", "shooter.max_speed"],
      hint: "The mode's speed, or else the most that the turret can give" },
    { key: "height", label: "Arc height", unit: "m", range: [0, 40, 0.5], wake: inModes("apex_height", "lateral"),
      paths: ["projectile.apex_height", "projectile.lateral.apex_height"],
      hint: "The top of the arc, above the muzzle" },
    { key: "time", label: "Flight time", unit: "s", range: [0.1, 8, 0.1], wake: inModes("flight_time"),
      paths: ["projectile.flight_time"], hint: "From launch to impact" },
    { key: "pitch", label: "Pitch", unit: "°", range: [0, 89, 1], wake: inModes("pitch_degrees"),
      paths: ["projectile.pitch_degrees"], hint: "Of the barrel, as a mortar has" },
    { key: "scatter", label: "Scatter", unit: "m", range: [0, 10, 0.25], paths: ["scatter"],
      hint: "The radius of the disc that an imperfect gunner aims into" },
    { key: "method", label: "Method", paths: ["method"], hint: "The exact solver, or a classic approximation" },
    { key: "arc", label: "Fire along", paths: [], hint: "Which hit to take, and to compare with the textbook" },
  ],
  Physics: [
    { key: "engine", label: "Engine", paths: ["world.engine"],
      hint: "What moves the shot. Picking one sets the drag to its default" },
    { key: "gravity", label: "Gravity", unit: "m/s²", range: [0, 30, 0.1], paths: ["world.gravity"],
      hint: "Downward" },
    { key: "damping", label: "Drag", unit: "", range: [0, 1, 0.01], paths: ["projectile.linear_damping"],
      hint: "Linear damping, in the engine's own terms" },
    { key: "drag", label: "Air drag", unit: "1/m", range: [0, 0.03, 0.001], paths: ["projectile.quadratic_drag"],
      hint: "Drag that grows with the square of the speed" },
    { key: "push", label: "Wind push", unit: "m/s²", range: [-5, 5, 0.1], paths: ["projectile.acceleration"],
      hint: "An artillery game's wind: a steady push along Z" },
    { key: "wind", label: "Wind speed", unit: "m/s", range: [-20, 20, 0.5], paths: ["world.wind"],
      hint: "Moving air, along Z. It acts only through drag" },
  ],
  Target: TARGET_FIELDS,
  Wall: [
    { key: "wall", label: "Wall height", unit: "m", range: [0, 30, 0.5],
      paths: ["world.obstacles[0].box.center.y", "world.obstacles[0].box.half_extents"], hint: "0 takes the wall away" },
    { key: "wallX", label: "Wall X", unit: "m", range: [-100, 100, 0.1],
      paths: ["world.obstacles[0].box.center.x"], hint: "Downrange" },
    { key: "wallZ", label: "Wall Z", unit: "m", range: [-100, 100, 0.1],
      paths: ["world.obstacles[0].box.center.z"], hint: "Across" },
  ],
};
