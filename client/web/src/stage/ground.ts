// The ground and the light.
import {
  DirectionalLight,
  Group,
  HemisphereLight,
  Mesh,
  PlaneGeometry,
  ShaderMaterial,
  ShadowMaterial,
} from "three";

const vertexShader = `
  varying vec2 place;
  void main() {
    place = position.xz;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

// A 2 m and a 10 m grid in a pool of light, which fades into the page's background.
const fragmentShader = `
  varying vec2 place;
  float grid(float cell) {
    vec2 cells = place / cell;
    vec2 perPixel = fwidth(cells);
    vec2 pixelsToLine = abs(fract(cells - 0.5) - 0.5) / perPixel;
    float legible = 1.0 - smoothstep(0.05, 0.35, max(perPixel.x, perPixel.y));
    return legible * (1.0 - min(min(pixelsToLine.x, pixelsToLine.y), 1.0));
  }
  void main() {
    float radius = length(place - vec2(20.0, 0.0));
    vec3 color = mix(vec3(0.125, 0.175, 0.28), vec3(0.06, 0.09, 0.16), smoothstep(0.0, 75.0, radius));
    color += vec3(0.45, 0.6, 0.9) * (0.055 * grid(2.0) + 0.13 * grid(10.0));
    gl_FragColor = vec4(color, 1.0) * (1.0 - smoothstep(30.0, 150.0, radius));
  }`;

export function createGround(): Group {
  const plane = new PlaneGeometry(400, 400).rotateX(-Math.PI / 2);
  const grid = new Mesh(
    plane,
    new ShaderMaterial({ vertexShader, fragmentShader, depthWrite: false }),
  );
  grid.renderOrder = -3; // First of all, so that it never cuts into a line that lies on it.
  const shadows = new Mesh(plane, new ShadowMaterial({ opacity: 0.35, depthWrite: false }));
  shadows.renderOrder = -1;
  shadows.receiveShadow = true;
  return new Group().add(grid, shadows);
}

export function createLights(): Group {
  const sun = new DirectionalLight("#fff1dd", 2.4);
  sun.position.set(-45, 90, 40);
  sun.castShadow = true;
  sun.shadow.mapSize.set(1024, 1024);
  sun.shadow.radius = 2;
  Object.assign(sun.shadow.camera, { left: -70, right: 70, top: 70, bottom: -70 });
  return new Group().add(sun, new HemisphereLight("#b4ccff", "#1a2338", 1.5));
}
