// An answer in words and figures, ready for the panels.
import type { ShotKind } from "./shot";

export interface Card {
  kind: ShotKind;
  title: string;
  figure: string;
  unit?: string;
  caption: string;
}

export interface Verdict {
  shoot: boolean;
  why: string;
}

export interface Table {
  title: string;
  aside?: string;
  columns: string[];
  rows: { kind: ShotKind; name: string; cells: string[] }[];
}

export interface Report {
  aimed: Card;
  /** A simpler aim, for comparison. */
  rival?: Card;
  verdict: Verdict;
  table: Table;
  /** The server's warnings, and why any part of the picture is missing. */
  warnings: string[];
}
