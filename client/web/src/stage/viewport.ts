// The canvas and its layer of labels. It draws only when asked to.
import { Scene, WebGLRenderer } from "three";
import { CSS2DRenderer } from "three/addons/renderers/CSS2DRenderer.js";
import { placeLabels } from "./labels";
import { Rig } from "./rig";

interface Listener {
  beforeFrame(): void;
  resized(): void;
}

export class Viewport {
  readonly scene = new Scene();
  readonly rig: Rig;
  private readonly renderer = new WebGLRenderer({ antialias: true, alpha: true });
  private readonly labels = new CSS2DRenderer();
  private requested = false;

  constructor(
    host: HTMLElement,
    private readonly listener: Listener,
  ) {
    const canvas = this.renderer.domElement;
    canvas.tabIndex = 0;
    canvas.role = "img";
    canvas.ariaLabel = "The arcs in 3D. Arrow keys pan the view, and with Shift they turn it.";
    canvas.addEventListener("webglcontextrestored", this.redraw);
    this.renderer.shadowMap.enabled = true;
    this.renderer.localClippingEnabled = true;
    this.labels.domElement.className = "labels";
    this.labels.sortObjects = false;
    this.rig = new Rig(canvas, this.redraw);
    host.append(canvas, this.labels.domElement);

    new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = host;
      if (!width || !height) return;
      this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
      this.labels.setSize(width, height);
      this.rig.camera.aspect = width / height;
      this.rig.camera.updateProjectionMatrix();
      listener.resized();
      this.redraw();
    }).observe(host);
  }

  readonly redraw = (): void => {
    if (this.requested) return;
    this.requested = true;
    requestAnimationFrame(() => {
      this.requested = false;
      this.listener.beforeFrame();
      this.renderer.render(this.scene, this.rig.camera);
      this.labels.render(this.scene, this.rig.camera);
      placeLabels(this.labels.domElement);
    });
  };
}
