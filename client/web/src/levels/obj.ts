// Reads the faces of an OBJ file. three.js's loader takes "1,5" for 1 and fills in concave faces.
import { Quaternion, ShapeUtils, Vector2, Vector3 } from "three";
import type { Part } from "./part";

/** The triangles of a polygon, as places in its list of corners. */
function triangulate(corners: Vector3[]): number[] {
  if (corners.length === 3) return [0, 1, 2];
  const normal = new Vector3();
  corners.forEach((corner, i) => normal.add(corner.clone().cross(corners.at(i - 1) ?? corner)));
  const flatten = new Quaternion().setFromUnitVectors(normal.normalize(), new Vector3(0, 0, 1));
  const outline = corners.map((corner) =>
    new Vector2().copy(corner.clone().applyQuaternion(flatten)),
  );
  return ShapeUtils.triangulateShape(outline, []).flat();
}

export function readObj(text: string): Part[] {
  const vertices: Vector3[] = [];
  const parts = new Map<string, Part>();
  let name = "level";
  text.split(/\r\n|\r|\n/).forEach((line, i) => {
    const [keyword, ...words] = line.replace(/#.*/, "").trim().split(/\s+/);
    const refuse = (why: string): Error => new Error(`line ${i + 1}: ${why}`);
    if (keyword === "o" || keyword === "g") name = words.join(" ") || "level";
    if (keyword === "surf") throw refuse("a free-form surface must be exported as faces");
    if (keyword === "v") {
      const numbers = words.slice(0, 3).map(Number);
      if (numbers.length < 3 || !numbers.every(Number.isFinite)) {
        throw refuse(`a vertex needs three numbers with decimal points, not "${words.join(" ")}"`);
      }
      vertices.push(new Vector3().fromArray(numbers));
    }
    if (keyword !== "f") return;

    const corners = words.map((word) => {
      const number = Number(word.split("/")[0]);
      const vertex = vertices[number < 0 ? vertices.length + number : number - 1];
      if (!vertex) throw refuse(`there is no vertex ${word}`);
      return vertex;
    });
    if (corners.length < 3) throw refuse("a face needs three corners");
    const part = parts.get(name) ?? { name, vertices: [], indices: [] };
    parts.set(name, part);
    part.indices.push(...triangulate(corners).map((corner) => part.vertices.length / 3 + corner));
    part.vertices.push(...corners.flatMap((corner) => corner.toArray()));
  });
  return [...parts.values()];
}
