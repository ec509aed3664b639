// What a scene says about each of its controls.
import type { ChoiceKey } from "./choices";
import type { NumberKey, Settings } from "./settings";

interface Common {
  label: string;
  hint: string;
  /** The request fields that it sets: the server's messages about them appear beside it. */
  paths: string[];
}

export interface Picker extends Common {
  key: ChoiceKey;
}

export interface Slider extends Common {
  key: NumberKey;
  unit: string;
  /** Of the slider. The box beside it takes any number, and the server judges that. */
  range: [min: number, max: number, step: number];
  /** For a number that the page itself builds on: the range is then a limit for the box too. */
  bounded?: true;
  /** For one that does not always count: the change that makes it count, unless it does now. */
  wake?: (settings: Settings) => Partial<Settings> | undefined;
}

export type Field = Picker | Slider;

export type Groups = Record<string, Field[]>;

/** The first setting that is past a limit of the page's own, as an error for its control. */
export function outOfBounds(groups: Groups, settings: Settings): string | undefined {
  for (const field of Object.values(groups).flat()) {
    if (!("bounded" in field)) continue;
    const [min, max] = field.range;
    const value = settings[field.key];
    if (value < min || value > max) {
      return `${field.label}: is ${value}; must be from ${min} to ${max}`;
    }
  }
  return undefined;
}
