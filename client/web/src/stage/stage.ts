// The 3D scene: it shows the settings at once, and the server's answer when that arrives.
import { Group, type Vector3 } from "three";
import { element, find } from "../dom";
import { roundedPoint } from "../model/numbers";
import { defaultsOf, type Settings } from "../model/settings";
import { createLights } from "./ground";
import { Handle } from "./handle";
import { discard } from "./marks";
import { Playback } from "./playback";
import type { Picture, Scenery } from "./scenery";
import { Viewport } from "./viewport";

// Pixels that a pointer may move and still click. Beyond them it turns the view.
const CLICK_SLOP = 4;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

type OnChange = (change: Partial<Settings>) => void;
type OnPlaying = (playing: boolean) => void;

export class Stage {
  private readonly viewport: Viewport;
  private scenery?: Scenery;
  private handles: Handle[] = [];
  private settings = defaultsOf("turret");
  private picture?: Picture;
  /** The settings that the picture answers. */
  private asked?: Settings;
  private drawing = new Group();
  private playback?: Playback;
  private firedAt = 0;

  constructor(
    host: HTMLElement,
    private readonly onChange: OnChange,
    private readonly onPlaying: OnPlaying,
  ) {
    this.viewport = new Viewport(host, {
      beforeFrame: () => {
        this.advance();
      },
      resized: () => {
        if (!this.viewport.rig.steered) this.fit();
      },
    });
    this.viewport.scene.add(createLights());
    const { canvas } = this.viewport.rig;
    let pressed = { x: 0, y: 0 };
    canvas.addEventListener("pointerdown", ({ x, y }) => (pressed = { x, y }));
    canvas.addEventListener("click", ({ x, y }) => {
      if (Math.hypot(x - pressed.x, y - pressed.y) <= CLICK_SLOP) this.click(x, y);
    });
  }

  setScenery(scenery: Scenery): void {
    const { rig, scene } = this.viewport;
    for (const old of [this.scenery?.props, ...this.handles]) old?.removeFromParent();
    this.scenery = scenery;
    this.handles = scenery.movables.map(
      (movable) =>
        new Handle(
          movable,
          rig,
          (to) => {
            this.onChange(movable.moved(to));
          },
          () => {
            this.settle();
          },
        ),
    );
    scene.add(scenery.props, ...this.handles);
    find("#legend").replaceChildren(
      ...Object.entries(scenery.legend).map(([className, name]) =>
        element("li", { className }, name),
      ),
    );
    rig.steered = false;
    this.setPicture();
  }

  arrange(settings: Settings): void {
    this.settings = settings;
    for (const handle of this.handles) handle.position.copy(handle.movable.at(settings));
    this.setPlaying(false);
  }

  show(picture?: Picture, asked?: Settings): void {
    const first = !this.picture;
    this.asked = asked;
    this.setPicture(picture);
    this.setPlaying(false);
    this.settle(first);
  }

  togglePlay(): void {
    this.setPlaying(!this.playback?.visible);
  }

  fit(): void {
    if (this.scenery) this.viewport.rig.frame(this.action(), this.scenery.towardCamera);
    this.viewport.redraw();
  }

  private setPicture(picture?: Picture): void {
    this.picture = picture;
    discard(this.drawing);
    this.drawing = new Group();
    this.playback = picture && new Playback(picture);
    if (picture && this.playback) this.drawing.add(...picture.marks, this.playback);
    this.viewport.scene.add(this.drawing);
  }

  private click(x: number, y: number): void {
    const movable = this.scenery?.movables[0];
    const to = movable?.pick?.(this.viewport.rig.rayAt(x, y));
    if (movable && to) this.onChange(movable.moved(to.copy(roundedPoint(to, 1))));
  }

  /** Once nothing is being dragged: brings the action into view, and fires. */
  private settle(reframe = false): void {
    if (this.handles.some(({ held }) => held)) return;
    const { rig } = this.viewport;
    if (!rig.steered && (reframe || !rig.shows(this.action()))) this.fit();
    if (this.picture && !reducedMotion.matches && this.asked === this.settings)
      this.setPlaying(true);
  }

  /** What the view should hold. */
  private action(): Vector3[] {
    const handles = this.handles.map(({ position }) => position);
    return this.picture ? [...handles.slice(0, 1), ...this.picture.focus] : handles;
  }

  private setPlaying(playing: boolean): void {
    if (this.playback) this.playback.visible = playing;
    this.firedAt = performance.now();
    this.scenery?.arrange(this.settings);
    this.picture?.pose?.();
    this.onPlaying(playing);
    this.viewport.redraw();
  }

  private advance(): void {
    if (!this.playback?.visible) return;
    const time = (performance.now() - this.firedAt) / 1000;
    if (time <= this.playback.duration) this.playback.seek(time);
    else this.setPlaying(!!this.picture?.repeats && !reducedMotion.matches);
    this.viewport.redraw();
  }
}

/** Without WebGL there is no scene, and the rest of the page still works. */
export function createStage(
  host: HTMLElement,
  onChange: OnChange,
  onPlaying: OnPlaying,
): Stage | undefined {
  try {
    return new Stage(host, onChange, onPlaying);
  } catch (error) {
    host.replaceChildren(element("p", {}, `The 3D scene needs WebGL 2. ${String(error)}`));
    return undefined;
  }
}
