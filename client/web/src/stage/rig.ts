// The camera: the user orbits it, and it frames the action until they do.
import { Box3, MathUtils, PerspectiveCamera, Raycaster, Vector2, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

// The share of the view that the action fills, leaving room for labels.
const FILL = { x: 0.8, y: 0.78 };
const MIN_DISTANCE = 25;
const MAX_DISTANCE = 1500;

export class Rig {
  readonly camera = new PerspectiveCamera(30, 1, 1, 3 * MAX_DISTANCE);
  /** Whether the user has chosen a view of their own. */
  steered = false;
  private readonly orbit: OrbitControls;

  constructor(
    readonly canvas: HTMLCanvasElement,
    onMove: () => void,
  ) {
    this.orbit = new OrbitControls(this.camera, canvas);
    Object.assign(this.orbit, {
      maxPolarAngle: 0.49 * Math.PI,
      minDistance: 10,
      maxDistance: MAX_DISTANCE,
    });
    this.orbit.listenToKeyEvents(canvas);
    this.orbit.addEventListener("change", () => {
      this.steered = true;
      onMove();
    });
    canvas.style.touchAction = "pan-y"; // A finger must still be able to scroll the page.
  }

  shows(points: Vector3[]): boolean {
    return points.every((point) => {
      const { x, y } = point.clone().project(this.camera);
      return Math.max(Math.abs(x), Math.abs(y)) < 0.97;
    });
  }

  /** Looks at the points from the side that `toward` points to. */
  frame(points: Vector3[], toward: Vector3): void {
    const { camera, orbit } = this;
    camera.position.copy(toward);
    camera.lookAt(0, 0, 0);
    const toView = camera.quaternion.clone().invert();
    const seen = points.map((point) => point.clone().applyQuaternion(toView));
    const middle = new Box3().setFromPoints(seen).getCenter(new Vector3());
    const slope = Math.tan(MathUtils.degToRad(camera.fov / 2));
    const distance = seen.reduce((most, point) => {
      const { x, y, z } = point.sub(middle);
      const half = Math.max(Math.abs(x) / (FILL.x * camera.aspect), Math.abs(y) / FILL.y);
      return Math.max(most, z + half / slope);
    }, MIN_DISTANCE);
    orbit.target.copy(middle.applyQuaternion(camera.quaternion));
    camera.position.copy(toward).setLength(distance).add(orbit.target);
    orbit.update();
    camera.updateMatrixWorld();
    this.steered = false;
  }

  /** The ray through a point of the window. */
  rayAt(clientX: number, clientY: number): Raycaster {
    const { left, top, width, height: tall } = this.canvas.getBoundingClientRect();
    const caster = new Raycaster();
    caster.setFromCamera(
      new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / tall),
      this.camera,
    );
    return caster;
  }
}
