// The turret, the target and the wall, and the parts that other props are made of.
import {
  BoxGeometry,
  CapsuleGeometry,
  CylinderGeometry,
  Group,
  Mesh,
  MeshStandardMaterial,
  SphereGeometry,
  type BufferGeometry,
  type Vector3Like,
} from "three";
import {
  BARREL_LENGTH,
  PIVOT_HEIGHT,
  TARGET_RADIUS,
  WALL_THICKNESS,
  WALL_WIDTH,
  type Settings,
} from "../model/settings";
import { colorOf } from "./palette";
import type { Movable } from "./scenery";

export const STEEL = "#b7c4dc";
export const DARK_STEEL = "#56668a";

export function part(geometry: BufferGeometry, color: string, glow = 0): Mesh {
  const material = new MeshStandardMaterial({
    color,
    roughness: 0.55,
    emissive: color,
    emissiveIntensity: glow,
  });
  const mesh = new Mesh(geometry, material);
  mesh.castShadow = true;
  return mesh;
}

/** A tube along Z, between two distances from the pivot. */
export function tube(radius: number, from: number, to: number): BufferGeometry {
  return new CylinderGeometry(radius, radius, to - from, 20)
    .translate(0, (from + to) / 2, 0)
    .rotateX(Math.PI / 2);
}

export class Turret extends Group {
  private readonly mount = new Group();
  private readonly barrel = new Group();

  constructor() {
    super();
    const cheek = (x: number): Mesh =>
      part(
        new CylinderGeometry(1.05, 1.05, 0.35, 24)
          .rotateZ(Math.PI / 2)
          .translate(x, PIVOT_HEIGHT - 0.2, 0),
        DARK_STEEL,
      );
    this.barrel.position.y = PIVOT_HEIGHT;
    this.barrel.add(
      part(new SphereGeometry(0.95, 24, 16), STEEL),
      part(tube(0.48, 0, 1.7), STEEL),
      part(tube(0.32, 0, BARREL_LENGTH - 0.1), STEEL),
      part(tube(0.43, BARREL_LENGTH - 0.45, BARREL_LENGTH), colorOf("hit"), 0.4),
    );
    this.mount.add(this.barrel, cheek(-0.95), cheek(0.95));
    this.add(
      part(new CylinderGeometry(2, 2.4, 0.6, 8).translate(0, 0.3, 0), DARK_STEEL),
      part(new CylinderGeometry(1.65, 1.65, 0.14, 32).translate(0, 0.67, 0), colorOf("hit"), 0.6),
      part(new CylinderGeometry(1.35, 1.6, 0.5, 32).translate(0, 0.99, 0), STEEL),
      this.mount,
    );
    this.aim({ x: 1, y: 0, z: 0 });
  }

  aim({ x, y, z }: Vector3Like): void {
    this.mount.rotation.y = Math.atan2(x, z);
    this.barrel.rotation.x = -Math.atan2(y, Math.hypot(x, z));
  }
}

export const TARGET: Movable = {
  name: "target",
  at: (settings) => settings,
  moved: ({ x, y, z }) => ({ x, y: Math.max(0, y), z }),
};

/** A ball painted as a bullseye, which faces the default camera. */
export function createTarget(): Group {
  const bands = [0, 0.3, 0.58, 0.9, 1.3, 1.8, 2.3, Math.PI];
  const target = new Group();
  bands.slice(1).forEach((end, i) => {
    const start = bands[i] ?? 0;
    const band = new SphereGeometry(TARGET_RADIUS, 32, 6, 0, 2 * Math.PI, start, end - start);
    target.add(part(band, i % 2 ? "#ffffff" : colorOf("target"), 0.25));
  });
  target.rotation.set(1.2, -0.3, 0, "YXZ");
  return target;
}

export const FIGURE = { radius: 0.45, height: 1.8 };

/** A player as games collide one: a capsule, with its middle at the origin. */
export function figureGeometry(): BufferGeometry {
  return new CapsuleGeometry(FIGURE.radius, FIGURE.height - 2 * FIGURE.radius, 8, 20);
}

export class Wall extends Group {
  constructor() {
    super();
    this.add(part(new BoxGeometry(WALL_THICKNESS, 1, WALL_WIDTH).translate(0, 0.5, 0), "#7f91b8"));
  }

  arrange({ wall, wallX, wallZ }: Settings): void {
    this.visible = wall > 0;
    this.position.set(wallX, 0, wallZ);
    this.scale.y = wall;
  }
}
