// The controls of a target that runs a course.
import type { Field, Slider } from "../model/field";

const whileMoving: Slider["wake"] = ({ motion }) =>
  motion === "still" ? { motion: "straight" } : undefined;

// prettier-ignore
export const TARGET_FIELDS: Field[] = [
  { key: "motion", label: "Motion", paths: ["target.turn_rate_degrees"], hint: "What the target does from now on" },
  { key: "pace", label: "Pace", unit: "m/s", range: [0.5, 15, 0.5], wake: whileMoving,
    paths: ["target.velocity", "target.acceleration", "target.max_speed"], hint: "Its speed, or its top speed" },
  { key: "heading", label: "Heading", unit: "°", range: [-180, 180, 5], wake: whileMoving, paths: [],
    hint: "From +Z toward +X" },
  { key: "x", label: "Target X", unit: "m", range: [-100, 100, 0.1], paths: ["target.position.x"], hint: "Downrange" },
  { key: "y", label: "Target Y", unit: "m", range: [0, 30, 0.1], paths: ["target.position.y"], hint: "Up" },
  { key: "z", label: "Target Z", unit: "m", range: [-100, 100, 0.1], paths: ["target.position.z"], hint: "Across" },
];
