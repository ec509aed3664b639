// Lines, rings and labels: what an answer is drawn with.
import {
  BufferGeometry,
  CircleGeometry,
  Color,
  DoubleSide,
  Float32BufferAttribute,
  Group,
  Mesh,
  MeshBasicMaterial,
  RingGeometry,
  SphereGeometry,
  Vector3,
  type Material,
  type Object3D,
  type Vector3Like,
} from "three";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import { element } from "../dom";
import type { ShotKind } from "../model/shot";
import type { Side } from "./labels";

export interface Stroke {
  color: string;
  /** In pixels. */
  width: number;
  opacity?: number;
  dashed?: boolean;
}

// Materials are kept: to dispose of one is to compile its shader again at each step of a drag.
const materials = new Map<string, Material>();
function kept<Kind extends Material>(key: unknown[], create: () => Kind): Kind {
  const name = JSON.stringify(key);
  if (!materials.has(name)) materials.set(name, create());
  return materials.get(name) as Kind;
}

export function flat(color: string, opacity: number, vertexColors = false): MeshBasicMaterial {
  const settings = {
    color,
    opacity,
    vertexColors,
    transparent: true,
    depthWrite: false,
    side: DoubleSide,
  };
  return kept(["flat", settings], () => new MeshBasicMaterial(settings));
}

export function onGround({ x, z }: Vector3Like): Vector3 {
  return new Vector3(x, 0, z);
}

export function line(points: readonly Vector3Like[], stroke: Stroke): Object3D {
  if (points.length < 2) return new Group();
  const { color, width, opacity = 1, dashed = false } = stroke;
  // Dimmed, not translucent: the segments of a line overlap, and would show as beads.
  const dimmed = new Color("#141d30")
    .convertLinearToSRGB()
    .lerp(new Color(color).convertLinearToSRGB(), opacity)
    .convertSRGBToLinear();
  const material = kept(
    ["line", stroke],
    () =>
      new LineMaterial({ color: dimmed, linewidth: width, dashed, dashSize: 0.8, gapSize: 0.55 }),
  );
  const geometry = new LineGeometry().setPositions(points.flatMap(({ x, y, z }) => [x, y, z]));
  return new Line2(geometry, material).computeLineDistances();
}

/** A sheet from each point to its foot that fades on the way, to show where a curve lies. */
export function veil(
  points: readonly Vector3Like[],
  foot: (point: Vector3Like) => Vector3Like,
  color: string,
  opacity: number,
): Mesh {
  const geometry = new BufferGeometry().setFromPoints(
    points.flatMap((point) => [new Vector3().copy(point), new Vector3().copy(foot(point))]),
  );
  geometry.setAttribute(
    "color",
    new Float32BufferAttribute(
      points.flatMap(() => [1, 1, 1, 1, 1, 1, 1, 0]),
      4,
    ),
  );
  geometry.setIndex(
    points.slice(1).flatMap((_, i) => [0, 1, 2, 2, 1, 3].map((corner) => 2 * i + corner)),
  );
  return new Mesh(geometry, flat(color, opacity, true));
}

export function landingMarker(at: Vector3Like, color: string, radius: number): Group {
  const marker = new Group().add(
    new Mesh(new RingGeometry(0.88 * radius, radius, 48), flat(color, 1)),
    new Mesh(new CircleGeometry(radius, 48), flat(color, 0.18)),
    new Mesh(new CircleGeometry(0.16 * radius, 16), flat(color, 1)),
  );
  marker.rotation.x = -Math.PI / 2;
  marker.position.copy(onGround(at));
  return marker;
}

export function ball(at: Vector3Like, color: string, radius: number, opacity = 1): Mesh {
  const mesh = new Mesh(new SphereGeometry(radius, 16, 10), flat(color, opacity));
  mesh.position.copy(at);
  return mesh;
}

/** It takes another side of its point where `side` would hide something. */
export function label(
  at: Vector3Like,
  text: string,
  kind: ShotKind,
  side: Side = "right",
): Object3D {
  const tag = element("span", { className: `tag ${kind}` }, text);
  tag.dataset.side = side;
  const object = new CSS2DObject(element("div", { ariaHidden: "true" }, tag));
  object.position.copy(at);
  return object;
}

export function discard(marks: Object3D): void {
  marks.removeFromParent();
  marks.traverse((mark) => {
    if (mark instanceof Mesh) (mark.geometry as BufferGeometry).dispose();
    if (mark instanceof CSS2DObject) mark.element.remove();
  });
}
