// The settings panel.
import { element, find } from "../dom";
import type { Field, Groups } from "../model/field";
import { defaultsOf, type SceneName, type Settings } from "../model/settings";
import { Control, type Severity } from "./control";

const SCENE: Field = { key: "scene", label: "Scene", paths: [], hint: "What to try" };

function concerns(message: string, { label, paths }: Field): boolean {
  const starts = (path: string): boolean =>
    message.startsWith(path) && !/\w/.test(message.charAt(path.length));
  return paths.some(starts) || message.startsWith(`${label}:`);
}

/** The server names a field and its value, of which the user may have typed neither. */
function inUsersTerms(message: string, { key, label }: Field, asked: Settings): string {
  return message
    .replace(/^[^:]*:/, `${label}:`)
    .replace(/: is (-?\d[^;]*|\([^)]*\));/, `: is ${asked[key]};`);
}

export class Controls {
  private readonly picker: Control;
  private readonly groups = element("div");
  private controls: Control[] = [];
  private settings = defaultsOf("turret");

  constructor(
    private readonly onChange: (change: Partial<Settings>) => void,
    onStart: (scene: SceneName) => void,
  ) {
    this.picker = new Control(SCENE, (scene) => {
      onStart(scene as SceneName);
    });
    const reset = element("button", { type: "button", id: "reset" }, "Reset the scene");
    reset.addEventListener("click", () => {
      onStart(this.settings.scene);
    });
    find("#controls").append(this.picker.row, this.groups, reset);
  }

  /** `extras` go at the top of the group of their name. */
  build(groups: Groups, extras: Record<string, HTMLElement> = {}): void {
    this.controls = [];
    this.groups.replaceChildren();
    for (const [name, fields] of Object.entries(groups)) {
      const group = element("fieldset", {}, element("legend", {}, name), extras[name] ?? "");
      for (const field of fields) {
        const control = new Control(field, (value) => {
          this.onChange({
            [field.key]: value,
            ...("wake" in field && field.wake?.(this.settings)),
          });
        });
        this.controls.push(control);
        group.append(control.row);
      }
      this.groups.append(group);
    }
  }

  show(settings: Settings): void {
    this.settings = settings;
    for (const control of [this.picker, ...this.controls]) control.show(settings);
  }

  /**
   * Puts each message beside the control that it names. Returns those that name none, and also the
   * errors, whose control may be scrolled out of sight.
   */
  report(severity: Severity, messages: string[], asked: Settings): string[] {
    const placed = messages.map((message) => {
      const control = this.controls.find(({ field }) => concerns(message, field));
      return { control, text: control ? inUsersTerms(message, control.field, asked) : message };
    });
    for (const control of this.controls) {
      const own = placed.filter((message) => message.control === control);
      control.say(severity, own.map(({ text }) => text).join("\n"));
    }
    return placed.filter(({ control }) => !control || severity === "error").map(({ text }) => text);
  }
}
