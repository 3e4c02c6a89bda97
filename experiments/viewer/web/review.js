// A review on a replay's page: the curve of the expected result, and what each move cost.

import { stream } from "client";
import { byId, data, fill, h, percent, range, s, setup } from "dom";
import * as game from "game";
import { phrase } from "layout";
import { redraw } from "motion";

const COSTLIEST = 5;

const { name, unit, shared, total, moves = [] } = data.review ?? {};
const inPoints = unit === "points";
let problem = null;

const amount = (value) => (inPoints ? value.toFixed(2) : (100 * value).toFixed(0));
const result = (value) => (inPoints ? value.toFixed(1) : percent(value));
const costOf = ({ cost, stderr }) => `${amount(cost)} ± ${amount(stderr)}${inPoints ? "" : "%"}`;
const moverOf = ({ seat }) => h("bdi", {}, setup.names[seat]);
const moveOf = (move) => [moverOf(move), ": ", phrase(move.words, game.suits)];

export const curve = h("div", { class: "curve" });

/** The judgement of the next move in a line, for a window in which its panel is out of view. */
export const brief = h("div", { class: "brief" });

/** Fetch the moves that the page did not come with, and call `onNews` as they arrive. */
export async function load(onNews) {
  if (moves.length === total) return;
  try {
    for await (const measured of stream("costs")) {
      moves.push(...measured);
      onNews();
    }
  } catch (error) {
    problem = error.status ? error.message : "The review broke off. Reload the page to try again.";
    onNews();
  }
}

/** `turn` is that of the position shown, and a seat's `viewer` is told only of its own moves. */
export function draw(scene, counted, turn, viewer, goToTurn) {
  const isOpen = ({ seat }) => [null, seat].includes(viewer);
  const mistakes = moves.filter((move) => move.mistake && isOpen(move));
  const costliest = mistakes.sort((a, b) => b.cost - a.cost).slice(0, COSTLIEST);
  drawCurve(turn, costliest, goToTurn);
  drawCostliest(costliest, mistakes.length, goToTurn);
  const move = scene.seat !== null && moves[turn];
  byId("judged").hidden = !(move && isOpen(move));
  fill(brief);
  if (move && isOpen(move)) drawMove(move, scene, counted);
}

function drawCurve(turn, costliest, goToTurn) {
  const values = moves.map(({ expected }) => expected);
  const bottom = inPoints && moves.length ? Math.floor(Math.min(...values)) : 0;
  const top = inPoints ? Math.max(bottom + 1, Math.ceil(Math.max(0, ...values))) : 1;
  const x = (at) => (100 * at) / Math.max(1, total);
  const y = (value) => (100 * (top - value)) / (top - bottom);
  // Opponents know different things, so each has a line of their own.
  const seats = shared ? [null] : range(setup.names.length);
  const line = (seat) => {
    const own = moves.filter((move) => shared || move.seat === seat);
    const points = own.map((move) => `${x(move.turn)},${y(move.expected)}`);
    return s("polyline", { class: `seat-${seat ?? 0}`, points });
  };
  const mark = (move, rank) => {
    const label = `Turn ${move.turn}: a mistake that cost ${costOf(move)}`;
    const style = `left: ${x(move.turn)}%; top: ${y(move.expected)}%`;
    const attributes = { class: "mark", style, title: label, "aria-label": label };
    const onclick = () => goToTurn(move.turn);
    return h("button", { ...attributes, "data-key": `mark-${move.turn}`, onclick }, rank + 1);
  };
  const onclick = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    goToTurn(Math.round((total * (clientX - left)) / width));
  };
  const title = inPoints ? "Expected score" : `Expected ${unit}`;
  const box = { viewBox: "0 0 100 100", preserveAspectRatio: "none" };
  const cursor = s("line", { x1: x(turn), x2: x(turn), y1: 0, y2: 100 });
  const key = (seat) => h("bdi", { class: `seat-${seat}` }, setup.names[seat]);
  const axis = [top, bottom].map((value) => h("small", {}, inPoints ? value : percent(value)));
  redraw(
    curve,
    h("small", { class: "legend" }, title, !shared && seats.map(key)),
    h("div", { class: "axis" }, axis),
    h(
      "div",
      { class: "plot" },
      s("svg", { ...box, role: "img", "aria-label": title, onclick }, cursor, seats.map(line)),
      costliest.map(mark),
    ),
  );
}

function drawCostliest(costliest, count, goToTurn) {
  const row = (move, rank) =>
    h(
      "li",
      {},
      h(
        "button",
        { "data-key": `costly-${move.turn}`, onclick: () => goToTurn(move.turn) },
        h("i", { class: "mark" }, rank + 1),
        h("span", {}, h("small", {}, `Turn ${move.turn} `), moveOf(move)),
        h("b", {}, costOf(move)),
      ),
    );
  const isWhole = moves.length === total;
  const found = `${count || "No"} clear mistake${count === 1 ? "" : "s"}`;
  byId("costliest").hidden = false;
  redraw(
    byId("costliest"),
    h("h2", {}, "Costliest moves"),
    problem && h("p", { role: "alert" }, problem),
    isWhole
      ? h("p", {}, `${found}, in ${unit}, if everyone plays on as `, h("bdi", {}, name), " does.")
      : h(
          "label",
          {},
          `Measured ${moves.length} of ${total} moves`,
          h("progress", { value: moves.length, max: total }),
        ),
    h("ol", {}, costliest.map(row)),
  );
}

function drawMove(move, scene, counted) {
  const best = phrase(move.best_words, game.suits);
  const judgement = move.mistake
    ? [h("strong", {}, "A mistake."), ` It cost ${costOf(move)} against: `, best]
    : move.cost || move.best !== move.move
      ? [`Too small or uncertain to be a mistake: ${costOf(move)} against: `, best]
      : "No better move was found";
  fill(
    byId("judged"),
    h("h2", {}, "The next move"),
    h("div", {}, moveOf(move)),
    h("p", {}, judgement, `. Expected after it: ${result(move.expected)}.`),
    move.note ? h("p", {}, move.note) : null,
    move.beliefs && game.compareBeliefs(scene, counted, move.beliefs, name),
  );
  fill(brief, "Next, ", moveOf(move), move.mistake && h("strong", {}, ` cost ${costOf(move)}`));
}
