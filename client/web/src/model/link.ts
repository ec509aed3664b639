// A scene as the fragment of a link: the settings that differ from the defaults.
import { CHOICES, type ChoiceKey } from "./choices";
import { readNumber } from "./numbers";
import { defaultsOf, STARTS, type SceneName, type Settings } from "./settings";

const FIRST_SCENE = "turret";

export function linkTo(settings: Settings): string {
  const defaults = { ...defaultsOf(settings.scene), scene: FIRST_SCENE };
  const keys = ["scene", ...Object.keys(STARTS[settings.scene])] as (keyof Settings)[];
  const changed = keys
    .filter((key) => settings[key] !== defaults[key])
    .map((key) => [key, String(settings[key])]);
  const fragment = new URLSearchParams(changed).toString();
  return location.origin + location.pathname + (fragment && `#${fragment}`);
}

function parse(key: string, text: string): string | number | undefined {
  if (key in CHOICES) return Object.hasOwn(CHOICES[key as ChoiceKey], text) ? text : undefined;
  const number = readNumber(text);
  return typeof number === "number" ? number : undefined;
}

/** Only its scene's numbers and known choices get in. Whatever else it holds is in `skipped`. */
export function readLink(fragment: string): { settings: Settings; skipped: string[] } {
  const parts = new URLSearchParams(fragment.slice(1));
  const scene = (parse("scene", parts.get("scene") ?? "") ?? FIRST_SCENE) as SceneName;
  const settings = defaultsOf(scene);
  const skipped = [];
  for (const [key, text] of parts) {
    if (key === "scene" && text === scene) continue;
    const value = Object.hasOwn(STARTS[scene], key) ? parse(key, text) : undefined;
    if (value === undefined) skipped.push(`${key}=${text}`);
    else Object.assign(settings, { [key]: value });
  }
  return { settings, skipped };
}
