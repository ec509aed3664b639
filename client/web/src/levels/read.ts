// Reads a level from the files that a user gives.
import { readGltf } from "./gltf";
import { readObj } from "./obj";
import type { Part } from "./part";

export interface LevelFile {
  name: string;
  parts: Part[];
}

/** One of the files is the level, and the others may be its buffers. An error names the file. */
export async function readLevel(files: File[]): Promise<LevelFile> {
  const [file, ...others] = files.filter(({ name }) => /\.(obj|gltf|glb)$/i.test(name));
  if (!file || others.length) {
    const names = files.map(({ name }) => name).join(", ");
    throw new Error(`${names}: give one level, as an .obj, .gltf or .glb file`);
  }
  try {
    const all = /\.obj$/i.test(file.name)
      ? readObj(await file.text())
      : await readGltf(file, files);
    const parts = all.filter(({ indices }) => indices.length);
    if (!parts.length) throw new Error("it has no faces, or its text is not UTF-8");
    return { name: file.name, parts };
  } catch (error) {
    const why = error instanceof Error ? error.message : String(error);
    throw new Error(`${file.name}: ${why}`, { cause: error });
  }
}
