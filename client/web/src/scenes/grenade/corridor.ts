// The level that the page starts with: a roofed corridor with one corner.
import { BoxGeometry } from "three";
import type { LevelFile } from "../../levels/read";

type Span = [from: number, to: number];

// prettier-ignore
const BLOCKS: [name: string, x: Span, y: Span, z: Span][] = [
  ["floor", [-0.4, 18.4], [-0.3, 0], [-3.4, 3.4]],
  ["floor", [11.6, 18.4], [-0.3, 0], [-13.4, -3.4]],
  ["roof", [-0.4, 18.4], [3.1, 3.4], [-13.4, 3.4]],
  ["back wall", [-0.4, 0], [0, 3], [-3, 3]],
  ["near wall", [-0.4, 18.4], [0, 3], [3, 3.4]],
  ["far wall", [18, 18.4], [0, 3], [-13, 3]],
  ["end wall", [11.6, 18.4], [0, 3], [-13.4, -13]],
  ["corner", [-0.4, 12], [0, 3], [-3.4, -3]],
  ["corner", [11.6, 12], [0, 3], [-13, -3.4]],
  ["crate", [12.3, 13.5], [0, 1.2], [-12.7, -11.5]],
];

export const CORRIDOR: LevelFile = {
  name: "The corridor",
  parts: BLOCKS.map(([name, [x0, x1], [y0, y1], [z0, z1]]) => {
    const box = new BoxGeometry(x1 - x0, y1 - y0, z1 - z0);
    box.translate((x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2);
    return {
      name,
      vertices: [...box.getAttribute("position").array],
      indices: [...(box.index?.array ?? [])],
    };
  }),
};
