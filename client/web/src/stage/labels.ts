// Puts each label on a side of its point where it hides no handle, mark or other label.

const SIDES = { right: [1, 0], below: [0, 1], left: [-1, 0], above: [0, -1] } as const;
export type Side = keyof typeof SIDES;

// Pixels from the point to its label: the nearer is tried first.
const GAPS = [26, 56];
// Pixels to keep clear around a point that has a label.
const MARK = 12;

function overlap(a: DOMRect, b: DOMRect): number {
  const width = Math.min(a.right, b.right) - Math.max(a.left, b.left);
  const height = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
  return Math.max(0, width) * Math.max(0, height);
}

export function placeLabels(layer: HTMLElement): void {
  const view = layer.getBoundingClientRect();
  const taken = [...layer.querySelectorAll(".handle")].map((it) => it.getBoundingClientRect());
  const tags = [...layer.querySelectorAll<HTMLElement>(".tag")].map((tag) => {
    const point = tag.parentElement?.getBoundingClientRect() ?? view;
    taken.push(new DOMRect(point.x - MARK, point.y - MARK, 2 * MARK, 2 * MARK));
    return { tag, point };
  });
  const hidden = (box: DOMRect): number =>
    Math.round(
      taken.reduce((sum, other) => sum + overlap(box, other), 0) +
        (box.width * box.height - overlap(box, view)),
    );

  for (const { tag, point } of tags) {
    const { offsetWidth: width, offsetHeight: height } = tag;
    const sides = [SIDES[tag.dataset.side as Side], ...Object.values(SIDES)];
    const best = GAPS.flatMap((gap) =>
      sides.map(([right, down]) => {
        const x = point.x + right * (gap + width / 2) - width / 2;
        return new DOMRect(x, point.y + down * (gap + height / 2) - height / 2, width, height);
      }),
    ).reduce((least, box) => (hidden(box) < hidden(least) ? box : least));
    tag.style.translate = `${best.x - point.x}px ${best.y - point.y}px`;
    taken.push(best);
  }
}
