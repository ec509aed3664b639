// What the page needs of each scene.
import type { Client } from "../api/client";
import type { Responses } from "../api/messages";
import type { Groups } from "../model/field";
import type { Report } from "../model/report";
import type { Settings } from "../model/settings";
import type { Picture, Scenery } from "../stage/scenery";

export interface Scene {
  groups: Groups;
  /** Controls that are no settings, by the name of their group. */
  extras?: Record<string, HTMLElement>;
  scenery: Scenery;
  /** The call that the page shows. */
  rpc: keyof Responses;
  request: (settings: Settings) => object;
  /** Where things must stand, if a change has moved the ground from under them. */
  relocate?: (before: Settings, after: Settings) => Partial<Settings> | undefined;
  /** Forgets whatever it holds beside the settings. */
  reset?: () => void;
  answer: (client: Client, settings: Settings) => Promise<{ report: Report; picture: Picture }>;
}
