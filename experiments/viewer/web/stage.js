// The table has only the room that the bar leaves. If that is too little, the other players' seats
// scroll, and the rest stays in view.

import { byId, fill } from "dom";
import { smoothly } from "motion";

const SLACK = 4; // Pixels of padding, which are not worth scrolling to.

const [frame, seats] = [byId("others"), byId("seats")];
let wanted = null;

/** The frame scrolls only when it must, since it then clips the cards that glide into it. */
function fitFrame() {
  const excess = seats.offsetHeight - frame.clientHeight;
  frame.classList.toggle("scrolls", excess > SLACK);
  frame.classList.toggle("more-above", frame.scrollTop > SLACK);
  frame.classList.toggle("more-below", excess - frame.scrollTop > SLACK);
}

/** Show what a game's `drawTable` gives: the seats of the `others`, and the `rest`. */
export function showTable({ others, rest }) {
  smoothly(byId("table"), () => {
    fill(seats, others);
    fill(byId("rest"), rest);
  });
  fitFrame();
}

/** Scroll to the seat of another player that holds such an element, and again after a resize. */
export function revealSeat(selector) {
  fitFrame();
  wanted = selector;
  const seat = wanted && seats.querySelector(`.seat:has(${wanted})`);
  if (!seat) return;
  const [top, bottom] = [seat.offsetTop, seat.offsetTop + seat.offsetHeight];
  frame.scrollTop = Math.min(top, Math.max(frame.scrollTop, bottom - frame.clientHeight));
}

frame.addEventListener("scroll", fitFrame);
new ResizeObserver(() => revealSeat(wanted)).observe(frame, { box: "border-box" });
