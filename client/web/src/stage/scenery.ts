// What a scene gives the stage to show.
import type { Object3D, Raycaster, Vector3, Vector3Like } from "three";
import type { Flight } from "../model/flight";
import type { Settings } from "../model/settings";
import type { ShotKind } from "../model/shot";

/** A thing that has a handle. */
export interface Movable {
  name: string;
  at: (settings: Settings) => Vector3Like;
  moved: (to: Vector3) => Partial<Settings>;
  /** Where a pointer puts it, which a click then does for the first. Unset: it keeps its height. */
  pick?: (ray: Raycaster) => Vector3 | undefined;
}

/** What is there before any answer. */
export interface Scenery {
  props: Object3D;
  /** From the action toward the camera, until the user turns the view. */
  towardCamera: Vector3;
  legend: Partial<Record<ShotKind | "ring", string>>;
  movables: Movable[];
  arrange: (settings: Settings) => void;
}

export interface Shell {
  kind: ShotKind;
  flight: Flight;
  radius: number;
  /** From pressing Fire to its launch. */
  delay?: number;
}

/** An answer. */
export interface Picture {
  marks: Object3D[];
  shells: Shell[];
  /** What the view should hold, beside the handles. */
  focus: Vector3[];
  /** A moving target keeps moving; a still one is shot once. */
  repeats: boolean;
  /** Moves the props to a time after pressing Fire, or with none points them for the still picture. */
  pose?: (time?: number) => void;
}
