// A slider that a finger can scroll from.
import { element } from "../dom";

// Pixels that a finger must move sideways before it counts as sliding.
const SLOP = 6;

/** A browser moves the thumb as soon as a finger lands, before it knows that the page will scroll. */
export function createSlider(
  properties: Partial<HTMLInputElement>,
  onSlide: (value: number) => void,
): HTMLInputElement {
  const slider = element("input", { ...properties, type: "range" });
  let undecided: { x: number; y: number; value: string } | undefined;
  slider.addEventListener("pointerdown", ({ pointerType, clientX: x, clientY: y }) => {
    undecided = pointerType === "touch" ? { x, y, value: slider.value } : undefined;
  });
  slider.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!undecided) return;
    const sideways = Math.abs(clientX - undecided.x);
    if (sideways > Math.max(SLOP, Math.abs(clientY - undecided.y))) undecided = undefined;
  });
  for (const end of ["touchend", "touchcancel"]) {
    slider.addEventListener(end, () => (undecided = undefined));
  }
  slider.addEventListener("input", () => {
    if (undecided) slider.value = undecided.value;
    else onSlide(slider.valueAsNumber);
  });
  return slider;
}
