// One small level in each form of file: an L-shaped floor at a height of 2.

// The first corner cannot see the whole of the L, so a fan of triangles from it would fill the notch.
// prettier-ignore
const CORNERS = [[20, 10], [10, 10], [10, 20], [0, 20], [0, 0], [20, 0]];
const TRIANGLES = [1, 2, 3, 1, 3, 4, 1, 4, 5, 1, 5, 0];

// glTF keeps the floor at 0, and lifts it by its node.
const positions = new Float32Array(TRIANGLES.flatMap((i) => [CORNERS[i][0], 0, CORNERS[i][1]]));
const bin = Buffer.from(positions.buffer);

function gltf(uri) {
  return JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ name: "yard", mesh: 0, translation: [0, 2, 0] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    images: [{ uri: "grass.png" }],
    accessors: [
      {
        bufferView: 0,
        componentType: 5126,
        count: 12,
        type: "VEC3",
        min: [0, 0, 0],
        max: [20, 0, 20],
      },
    ],
    bufferViews: [{ buffer: 0, byteLength: bin.length }],
    buffers: [{ uri, byteLength: bin.length }],
  });
}

const word = (number) => Buffer.from(new Uint32Array([number]).buffer);

function glb() {
  const json = gltf().padEnd(4 * Math.ceil(gltf().length / 4));
  const chunks = Buffer.concat([
    word(json.length),
    Buffer.from(`JSON${json}`),
    word(bin.length),
    Buffer.from("BIN\0"),
    bin,
  ]);
  return Buffer.concat([Buffer.from("glTF"), word(2), word(12 + chunks.length), chunks]);
}

export const YARD = {
  obj: `o yard\n${CORNERS.map(([x, z]) => `v ${x} 2 ${z}\n`).join("")}f 1 2 3 4 5 6\n`,
  gltf,
  bin,
  glb: glb(),
};
