// Takes a level's files, dropped anywhere on the page or chosen with a button.
import { element, find, setText } from "../dom";
import { readLevel, type LevelFile } from "../levels/read";

export class LevelPanel {
  /** The user's own level, once they have given one. */
  file?: LevelFile;
  private readonly summary = element("p", { id: "level-summary" });
  readonly element = element("div");

  constructor(private readonly onRead: () => void) {
    const input = element("input", {
      type: "file",
      id: "level-file",
      multiple: true,
      hidden: true,
      accept: ".obj,.gltf,.glb,.bin",
    });
    input.addEventListener("change", () => {
      void this.read([...(input.files ?? [])]);
      input.value = ""; // So that the same file can be chosen again.
    });
    const button = element("button", { type: "button" }, "Open or drop a glTF or OBJ level");
    button.addEventListener("click", () => {
      input.click();
    });
    this.element.append(input, button, this.summary);

    addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    addEventListener("drop", (event) => {
      const files = [...(event.dataTransfer?.files ?? [])];
      if (files.length) event.preventDefault();
      void this.read(files);
    });
  }

  describe(text: string): void {
    setText(this.summary, text);
  }

  private async read(files: File[]): Promise<void> {
    if (!files.length) return;
    try {
      this.file = await readLevel(files);
    } catch (error) {
      setText(find("#problem"), (error as Error).message);
      return;
    }
    this.onRead();
  }
}
