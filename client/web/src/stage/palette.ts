import type { ShotKind } from "../model/shot";

/** The style sheet holds the colours, so that the scene matches its legend. */
export function colorOf(name: ShotKind | "ring" | "target"): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
