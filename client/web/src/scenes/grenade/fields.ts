// The grenade scene's controls.
import type { Groups } from "../../model/field";

// prettier-ignore
export const GROUPS: Groups = {
  Level: [
    { key: "up", label: "Its up axis", paths: [], hint: "The file's axis that points up" },
    { key: "scale", label: "Scale", unit: "m", range: [0.001, 10, 0.001], bounded: true, paths: [],
      hint: "Metres in one of the file's units" },
    { key: "cut", label: "Hide above", unit: "m", range: [-20, 40, 0.1], paths: [],
      hint: "Lets you see in. What is hidden still stops a grenade" },
  ],
  Grenade: [
    { key: "arrival", label: "Arrival", paths: ["arrival"], hint: "What counts as reaching the target" },
    { key: "speed", label: "Top speed", unit: "m/s", range: [1, 40, 0.5], paths: ["projectile.speed_range"],
      hint: "The hardest throw" },
    { key: "fuse", label: "Fuse", unit: "s", range: [0.5, 6, 0.1], paths: ["projectile.bounce.fuse_time"],
      wake: ({ arrival }) => (arrival === "ARRIVAL_AT_FUSE" ? undefined : { arrival: "ARRIVAL_AT_FUSE" }),
      hint: "From the throw to the burst" },
    { key: "restitution", label: "Bounce", unit: "", range: [0, 0.9, 0.05], paths: ["projectile.bounce.restitution"],
      hint: "The share of its speed into a surface that comes back" },
    { key: "retention", label: "Skid", unit: "", range: [0, 0.95, 0.05], paths: ["projectile.bounce.tangent_retention"],
      hint: "The share of its speed along a surface that a bounce keeps" },
    { key: "error", label: "Aim error", unit: "°", range: [0, 6, 0.1], paths: ["aim_error_degrees"],
      hint: "The standard deviation of the thrower's aim" },
  ],
  Target: [
    { key: "radius", label: "Within", unit: "m", range: [0.2, 4, 0.1], paths: ["radius"], hint: "How near counts" },
    { key: "x", label: "Target X", unit: "m", range: [-50, 50, 0.1], paths: ["target.position.x"], hint: "Or click a floor" },
    { key: "y", label: "Target Y", unit: "m", range: [-20, 20, 0.1], paths: ["target.position.y"], hint: "Up" },
    { key: "z", label: "Target Z", unit: "m", range: [-50, 50, 0.1], paths: ["target.position.z"], hint: "Or click a floor" },
  ],
  Thrower: [
    { key: "fromX", label: "Thrower X", unit: "m", range: [-50, 50, 0.1], paths: ["shooter.position.x"], hint: "Or drag its ring" },
    { key: "fromY", label: "Thrower Y", unit: "m", range: [-20, 20, 0.1], paths: ["shooter.position.y"], hint: "Of its feet" },
    { key: "fromZ", label: "Thrower Z", unit: "m", range: [-50, 50, 0.1], paths: ["shooter.position.z"], hint: "Or drag its ring" },
  ],
};
