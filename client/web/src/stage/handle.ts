// A button that stays over a thing in the scene and moves it, by pointer or by keys.
import { Plane, Vector2, Vector3, type Raycaster } from "three";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import { element } from "../dom";
import { roundedPoint } from "../model/numbers";
import type { Rig } from "./rig";
import type { Movable } from "./scenery";

// Near the horizon a pixel is a very long way.
const MAX_DRAG = 150;

const STEPS: Record<string, [number, number, number]> = {
  ArrowRight: [1, 0, 0],
  ArrowLeft: [-1, 0, 0],
  ArrowDown: [0, 0, 1],
  ArrowUp: [0, 0, -1],
  PageUp: [0, 1, 0],
  PageDown: [0, -1, 0],
};

function onLevelPlane({ ray }: Raycaster, height: number): Vector3 | undefined {
  const point = ray.intersectPlane(new Plane(new Vector3(0, 1, 0), -height), new Vector3());
  return point?.clampScalar(-MAX_DRAG, MAX_DRAG).setY(height);
}

export class Handle extends CSS2DObject {
  /** From the pointer to the handle's middle, in pixels, during a drag. */
  private grip?: Vector2;

  constructor(
    readonly movable: Movable,
    rig: Rig,
    onMove: (to: Vector3) => void,
    onRelease: () => void,
  ) {
    const { name, pick } = movable;
    const help = `Move the ${name}: drag it, or use the arrow keys, Page Up and Page Down`;
    super(
      element("button", {
        id: `${name}-handle`,
        className: "handle",
        title: help,
        ariaLabel: help,
      }),
    );
    const button = this.element;
    const move = (to: Vector3): void => {
      onMove(to.copy(roundedPoint(to, 1)));
    };

    button.addEventListener("pointerdown", (event) => {
      const { x, y, width, height } = button.getBoundingClientRect();
      this.grip = new Vector2(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
      button.setPointerCapture(event.pointerId);
    });
    button.addEventListener("pointermove", ({ clientX, clientY }) => {
      if (!this.grip) return;
      const ray = rig.rayAt(clientX + this.grip.x, clientY + this.grip.y);
      const to = pick ? pick(ray) : onLevelPlane(ray, this.position.y);
      if (to) move(to);
    });
    button.addEventListener("lostpointercapture", () => {
      this.grip = undefined;
      onRelease();
    });
    button.addEventListener("keydown", (event) => {
      const step = STEPS[event.key];
      if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      const [x, y, z] = step;
      move(this.position.clone().addScaledVector({ x, y, z }, event.shiftKey ? 5 : 1));
    });
  }

  get held(): boolean {
    return this.grip !== undefined;
  }
}
