// One row of the settings: a label, its inputs, and a place for what the server says about it.
import { element, setText } from "../dom";
import { CHOICES } from "../model/choices";
import type { Field, Picker, Slider } from "../model/field";
import { readNumber, rounded } from "../model/numbers";
import type { Settings } from "../model/settings";
import { createSlider } from "./slider";

export type Severity = "error" | "warning";

const ARROWS: Record<string, number> = { ArrowUp: 1, ArrowDown: -1 };

export class Control {
  readonly row: HTMLElement;
  private readonly inputs: (HTMLInputElement | HTMLSelectElement)[];
  private readonly note: HTMLElement;
  private value: string | number = "";
  /** Why the box's text is no number. It outranks the server's words, which are on an older one. */
  private typingError = "";

  constructor(
    readonly field: Field,
    private readonly onInput: (value: string | number) => void,
  ) {
    const { key, label, hint } = field;
    this.inputs = "range" in field ? this.slider(field) : this.picker(field);
    this.note = element("p", { id: `${key}-note`, className: "note", ariaLive: "polite" });
    for (const input of this.inputs) input.setAttribute("aria-describedby", this.note.id);
    const unit = "unit" in field ? [element("span", { className: "unit" }, field.unit)] : [];
    const name = element("label", { htmlFor: key }, label);
    this.row = element(
      "div",
      { className: "control", title: hint },
      name,
      ...this.inputs,
      ...unit,
      this.note,
    );
  }

  show(settings: Settings): void {
    const { field } = this;
    const value = settings[field.key];
    this.value = value;
    this.typingError = "";
    for (const input of this.inputs) {
      // Rewriting an equal number would undo the "1." of someone who is typing "1.5".
      const typing = input === document.activeElement && readNumber(input.value) === value;
      if (!typing) input.value = String(value);
      if (input.role === "spinbutton") input.ariaValueNow = String(value);
    }
    if ("range" in field) {
      const [min, max] = field.range;
      const share = (number: number): string => `${(100 * (number - min)) / (max - min)}%`;
      const ends = [Math.max(min, 0), settings[field.key]];
      this.row.style.setProperty("--from", share(Math.min(...ends)));
      this.row.style.setProperty("--to", share(Math.max(...ends)));
      this.row.classList.toggle("asleep", field.wake?.(settings) !== undefined);
    }
  }

  say(severity: Severity, message: string): void {
    if (this.typingError) [severity, message] = ["error", this.typingError];
    setText(this.note, message);
    this.note.dataset.severity = severity;
    for (const input of this.inputs) input.ariaInvalid = String(severity === "error" && !!message);
  }

  private picker({ key }: Picker): HTMLSelectElement[] {
    const options = Object.entries(CHOICES[key]).map(([value, name]) => new Option(name, value));
    const select = element("select", { id: key }, ...options);
    select.addEventListener("change", () => {
      this.onInput(select.value);
    });
    return [select];
  }

  private slider({ key, label, range }: Slider): HTMLInputElement[] {
    const [min, max, step] = range.map(String);
    // Not type="number", which drops a decimal comma in silence.
    const box = element("input", {
      type: "text",
      id: `${key}-number`,
      role: "spinbutton",
      ariaLabel: `${label}, as a number`,
      autocomplete: "off",
      inputMode: range[0] < 0 ? "text" : "decimal", // A phone's decimal keys have no minus.
    });
    box.addEventListener("input", () => {
      const read = readNumber(box.value);
      if (typeof read === "number") {
        this.onInput(read);
      } else {
        this.typingError = read;
        this.say("error", read);
      }
    });
    box.addEventListener("keydown", (event) => {
      const way = ARROWS[event.key];
      if (!way) return;
      event.preventDefault();
      this.onInput(rounded(Number(this.value) + way * range[2], 9));
    });
    return [createSlider({ id: key, min, max, step }, this.onInput), box];
  }
}
