// A level on the stage, and its copy on the server.
import {
  Box3,
  BufferGeometry,
  DoubleSide,
  Float32BufferAttribute,
  Group,
  Mesh,
  MeshStandardMaterial,
  Plane,
  Raycaster,
  Vector3,
  type Vector3Like,
} from "three";
import { NotFoundError, type Client } from "../../api/client";
import type { LevelFile } from "../../levels/read";
import { rounded, roundedPoint } from "../../model/numbers";
import type { Settings } from "../../model/settings";
import { discard } from "../../stage/marks";

const UP = new Vector3(0, 1, 0);
const DOWN = new Vector3(0, -1, 0);
// Metres: the room that a thrower needs, how much of the level shows above him, and a fair throw.
const HEADROOM = 2;
const SHOWN_HEIGHT = 2.5;
const FIRST_THROW = 10;
// A new level is searched for floors on a grid of this many places a side.
const PROBES = 12;

export class Level extends Group {
  file?: LevelFile;
  /** On the server, once it has been put there. */
  levelId = "";
  private stored?: { file?: LevelFile; placement: string };
  private meshes = new Group();
  private readonly cut = new Plane(DOWN, 0);
  private readonly material = new MeshStandardMaterial({
    color: "#43537a",
    roughness: 0.8,
    flatShading: true,
    side: DoubleSide,
    clippingPlanes: [this.cut],
  });

  arrange(file: LevelFile, { up, scale, cut }: Settings): void {
    if (file !== this.file) {
      this.file = file;
      discard(this.meshes);
      this.meshes = new Group();
      for (const { vertices, indices } of file.parts) {
        const geometry = new BufferGeometry().setIndex(indices);
        geometry.setAttribute("position", new Float32BufferAttribute(vertices, 3));
        this.meshes.add(new Mesh(geometry, this.material));
      }
      this.add(this.meshes);
    }
    this.rotation.x = up === "z" ? -Math.PI / 2 : 0;
    this.scale.setScalar(scale);
    this.cut.constant = cut + 0.01; // A face at that very height still shows.
    this.updateMatrixWorld();
  }

  get bounds(): Box3 {
    return new Box3().setFromObject(this);
  }

  /** The floor at, or under, the first thing in view along a ray. */
  floorAlong(caster: Raycaster): Vector3 | undefined {
    const seen = caster
      .intersectObject(this)
      .find(({ point }) => this.cut.distanceToPoint(point) >= 0);
    const before = seen?.point.addScaledVector(caster.ray.direction, -0.05);
    return before && new Raycaster(before, DOWN).intersectObject(this)[0]?.point;
  }

  /** Stands the thrower on a floor near the middle, and the target a throw away. */
  startingPlaces(): Partial<Settings> {
    const { bounds } = this;
    const size = bounds.getSize(new Vector3());
    const floors = Array.from({ length: PROBES ** 2 }, (_, i) => {
      const share = new Vector3((i % PROBES) + 0.5, 0, Math.floor(i / PROBES) + 0.5).divideScalar(
        PROBES,
      );
      const below = share.multiply(size).add(bounds.min).add(DOWN);
      const points = new Raycaster(below, UP).intersectObject(this).map(({ point }) => point);
      return points.find((point, j) => (points[j + 1]?.y ?? Infinity) - point.y >= HEADROOM) ?? [];
    }).flat();
    const floorAt = (distance: number, from: Vector3): Vector3Like => {
      const error = (point: Vector3): number => Math.abs(point.distanceTo(from) - distance);
      return roundedPoint([...floors].sort((a, b) => error(a) - error(b))[0] ?? from, 1);
    };
    const from = floorAt(0, bounds.getCenter(new Vector3()).setY(bounds.min.y));
    const to = floorAt(FIRST_THROW, new Vector3().copy(from));
    const cut = rounded(Math.max(from.y, to.y) + SHOWN_HEIGHT, 1);
    return { fromX: from.x, fromY: from.y, fromZ: from.z, ...to, cut };
  }

  /** Makes a call that names the level, first putting it on a server that lacks it. */
  async whileStored<Answer>(client: Client, call: () => Promise<Answer>): Promise<Answer> {
    const { file, scale } = this;
    const { x, y, z, w } = this.quaternion;
    const placement = { scale: { x: scale.x, y: scale.y, z: scale.z }, rotation: { x, y, z, w } };
    const wanted = { file, placement: JSON.stringify(placement) };
    if (this.stored?.file === file && this.stored?.placement === wanted.placement) {
      try {
        return await call();
      } catch (error) {
        if (!(error instanceof NotFoundError)) throw error;
      }
    }
    const obstacles = file?.parts.map(({ name, ...mesh }) => ({ name, mesh, ...placement }));
    this.levelId = (await client.call("PutLevel", { world: { obstacles } })).level_id;
    this.stored = wanted;
    return call();
  }
}
