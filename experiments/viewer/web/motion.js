// Redrawing without jolts: cards glide to their new places, and the keyboard keeps its place.

import { burst, paint, picture } from "art";
import { byId, fill, h, range } from "dom";

const GLIDE = { duration: 450, easing: "cubic-bezier(.3, .7, .2, 1)" };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const isStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

function centerOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2, width };
}

/** Replace what `container` holds, `smoothly`. */
export const redraw = (container, ...children) =>
  smoothly(container, () => fill(container, children));

/**
 * Let `change` replace elements in `container`. An element is the same as an earlier one if its
 * `data-id` is (it glides from there, or else from its `data-from`), or its `data-key` (it keeps
 * the focus).
 */
export function smoothly(container, change) {
  const pieces = () => [...container.querySelectorAll("[data-id]")];
  const places = new Map(pieces().map((piece) => [piece.dataset.id, centerOf(piece)]));
  const key = container.contains(document.activeElement) && document.activeElement.dataset.key;
  change();
  if (key) container.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
  if (isStill()) return;
  for (const piece of pieces()) {
    const from = places.get(piece.dataset.id) ?? places.get(piece.dataset.from);
    const to = centerOf(piece);
    if (from && Math.hypot(from.x - to.x, from.y - to.y) > 1) {
      const translate = `${from.x - to.x}px ${from.y - to.y}px`;
      const start = { translate, scale: from.width / to.width, zIndex: 5 };
      piece.animate([start, { translate: "0 0", scale: 1, zIndex: 5 }], GLIDE);
    }
  }
}

/** For an arrow key, focus the nearest of `targets` that way; say whether it was an arrow. */
export function steer(key, targets, fallback) {
  if (!(key in ARROWS)) return false;
  if (!targets.includes(document.activeElement)) {
    fallback?.focus();
    return true;
  }
  const [dx, dy] = ARROWS[key];
  const here = centerOf(document.activeElement);
  const ahead = targets
    .map((target) => {
      const { x, y } = centerOf(target);
      const along = (x - here.x) * dx + (y - here.y) * dy;
      const aside = Math.abs((x - here.x) * dy + (y - here.y) * dx);
      return { target, along, cost: along + (dx ? 8 : 0.3) * aside };
    })
    .filter(({ along }) => along > 20);
  ahead.sort((a, b) => a.cost - b.cost)[0]?.target.focus();
  return true;
}

/** Let off some fireworks over the table, in the colours of `suits`. */
export function celebrate(suits) {
  if (isStill()) return;
  const rocket = (index) => {
    const place = `left: ${5 + 70 * Math.random()}%; top: ${60 * Math.random()}%;`;
    const style = `${paint(suits[index % suits.length])} ${place} animation-delay: ${index / 4}s`;
    return h("div", { style }, picture("-50 -50 100 100", "", burst(5, 0, 0, 8, 48)));
  };
  fill(byId("sky"), range(12).map(rocket));
}
