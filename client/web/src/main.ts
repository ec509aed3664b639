// Wires the controls, the server and the views together.
import { Client, TokenError } from "./api/client";
import type { ServerInfo } from "./api/messages";
import { find, setText } from "./dom";
import { outOfBounds } from "./model/field";
import { linkTo, readLink } from "./model/link";
import { defaultsOf, type SceneName, type Settings } from "./model/settings";
import { Controls } from "./panels/controls";
import { LevelPanel } from "./panels/level";
import { RequestPanel } from "./panels/request";
import { snippets } from "./panels/snippets";
import { showTable } from "./panels/table";
import { showVerdict, showWaiting } from "./panels/verdict";
import { grenadeScene } from "./scenes/grenade/scene";
import { opponentScene } from "./scenes/opponent/scene";
import type { Scene } from "./scenes/scene";
import { tankScene } from "./scenes/tank/scene";
import { turretScene } from "./scenes/turret/scene";
import { createStage } from "./stage/stage";

// Safari refuses frequent changes of the address.
const ADDRESS_DELAY_MS = 300;
// A quicker answer needs no sign of waiting, which would only flicker.
const WAITING_DELAY_MS = 500;

const client = new Client();
const controls = new Controls(change, start);
const request = new RequestPanel();
const stage = createStage(find("#view"), change, (playing) => {
  setText(find("#fire"), playing ? "Stop" : "Fire");
});
const levels = new LevelPanel(() => {
  change(settings.scene === "grenade" ? {} : defaultsOf("grenade"));
});
const scenes: Record<SceneName, Scene> = {
  turret: turretScene(),
  tank: tankScene(),
  grenade: grenadeScene(levels),
  opponent: opponentScene(),
};

let settings = defaultsOf("turret");
let shown: Scene | undefined;
let notices: string[] = [];
let info: ServerInfo | undefined;
let answered = false;
let asking = false;
let addressTimer = 0;

function change(changed: Partial<Settings>): void {
  // A damping number means something else in each engine.
  const preset = info?.engines.find(({ engine }) => engine === changed.engine);
  const next = { ...settings, ...(preset && { damping: preset.linear_damping }), ...changed };
  const { relocate, scenery } = scenes[next.scene];
  const relocated = relocate?.(settings, next);
  if (relocated) stage?.setScenery(scenery);
  take({ ...next, ...relocated });
}

function start(scene: SceneName): void {
  scenes[scene].reset?.();
  take(defaultsOf(scene));
}

/** Applies the user's own change, and puts it in the address. */
function take(next: Settings): void {
  notices = [];
  apply(next);
  addressTimer = setTimeout(() => {
    history.replaceState(null, "", linkTo(settings));
  }, ADDRESS_DELAY_MS);
}

function followLink(): void {
  const link = readLink(location.hash);
  notices = link.skipped.map((part) => `Skipped in the link: ${part}`);
  scenes[link.settings.scene].reset?.();
  apply(link.settings);
}

function showRequest(): void {
  const scene = scenes[settings.scene];
  request.show(snippets(settings, scene.rpc, scene.request(settings), client));
}

function apply(next: Settings): void {
  clearTimeout(addressTimer);
  settings = { ...next };
  const scene = scenes[settings.scene];
  if (scene !== shown) {
    shown = scene;
    controls.build(scene.groups, scene.extras);
    stage?.setScenery(scene.scenery);
    showVerdict(undefined);
    showTable(undefined);
  }
  controls.show(settings);
  stage?.arrange(settings);
  showRequest();
  void keepUp();
}

/** One question at a time, and then only the newest, so that a drag builds no queue. */
async function keepUp(): Promise<void> {
  if (asking) return;
  asking = true;
  find("#app").ariaBusy = "true";
  let asked;
  while (asked !== settings) {
    asked = settings;
    const timer = setTimeout(showWaiting, WAITING_DELAY_MS, true);
    await ask(asked);
    clearTimeout(timer);
    showWaiting(false);
  }
  asking = false;
  find("#app").ariaBusy = "false";
}

async function ask(asked: Settings): Promise<void> {
  const scene = scenes[asked.scene];
  let answer, failure;
  try {
    info ??= await client.call("GetServerInfo", {});
    setText(find("#version"), info.version);
    const refusal = outOfBounds(scene.groups, asked);
    if (refusal) throw new Error(refusal);
    answer = await scene.answer(client, asked);
  } catch (error) {
    failure = error instanceof Error ? error : new Error(String(error));
  }
  if (scene !== shown) return;

  answered = !!answer;
  const problems = failure
    ? controls.report("error", [failure.message], asked)
    : controls.report("warning", answer?.report.warnings ?? [], asked);
  find("#token").hidden = !(failure instanceof TokenError);
  setText(find("#problem"), [...notices, ...problems].join("\n"));
  showVerdict(answer?.report);
  showTable(answer?.report.table);
  if (scene.extras) showRequest(); // It names a level, whose id came with the answer.
  stage?.show(answer?.picture, asked);
}

find("#fire").addEventListener("click", () => {
  if (answered) stage?.togglePlay();
  else apply(settings);
});
find("#fit").addEventListener("click", () => stage?.fit());
find("#token").addEventListener("submit", (event) => {
  event.preventDefault();
  client.token = (find("#token input") as HTMLInputElement).value;
  apply(settings);
});
addEventListener("hashchange", followLink);
followLink();
