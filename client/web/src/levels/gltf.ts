// Reads the meshes of a glTF or GLB file. It fetches nothing: buffers come from the user's files.
import { InstancedMesh, Mesh, MeshBasicMaterial, Vector3, type Object3D } from "three";
import { GLTFLoader, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import type { Part } from "./part";

const UNREADABLE = [
  "KHR_draco_mesh_compression",
  "EXT_meshopt_compression",
  "KHR_meshopt_compression",
];

interface Document {
  buffers?: { uri?: string }[];
  extensionsRequired?: string[];
}

async function bufferAt(uri: string, beside: File[]): Promise<ArrayBuffer> {
  if (uri.startsWith("data:")) {
    return Uint8Array.from(atob(uri.slice(uri.indexOf(",") + 1)), (byte) => byte.charCodeAt(0))
      .buffer;
  }
  const name = decodeURIComponent(uri).split("/").at(-1);
  const file = beside.find((other) => other.name === name);
  if (!file) throw new Error(`it needs ${uri}: give both files together`);
  return file.arrayBuffer();
}

function partOf(mesh: Mesh): Part {
  const { index, attributes } = mesh.geometry;
  const { position } = attributes;
  if (!position) return { name: mesh.name, vertices: [], indices: [] };
  const vertices = Array.from({ length: position.count }, (_, i) =>
    mesh.localToWorld(new Vector3().fromBufferAttribute(position, i)).toArray(),
  );
  return {
    name: mesh.name,
    vertices: vertices.flat(),
    indices: [...(index?.array ?? vertices.keys())],
  };
}

export async function readGltf(file: File, beside: File[]): Promise<Part[]> {
  const loader = new GLTFLoader().register((parser: GLTFParser) => {
    const { buffers, extensionsRequired } = parser.json as Document;
    const needed = extensionsRequired?.find((name) => UNREADABLE.includes(name));
    if (needed) throw new Error(`it needs ${needed}: export it without compression`);
    const inGlb = parser.loadBuffer.bind(parser);
    parser.loadBuffer = (i) => {
      const uri = buffers?.[i]?.uri;
      return uri === undefined ? inGlb(i) : bufferAt(uri, beside);
    };
    // With no material, no texture is asked for.
    return { name: "geometry_only", loadMaterial: () => Promise.resolve(new MeshBasicMaterial()) };
  });
  const { scene } = (await loader.parseAsync(await file.arrayBuffer(), "")) as { scene?: Object3D };
  const parts: Part[] = [];
  scene?.traverse((node) => {
    if (node instanceof InstancedMesh) throw new Error("export it without GPU instancing");
    if (node instanceof Mesh) parts.push(partOf(node as Mesh));
  });
  return parts;
}
