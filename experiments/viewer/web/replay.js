// The page that steps through a recorded game. All that it shows is in the page itself.

import { picture } from "art";
import { byId, data, fill, h, percent, range, s, setup } from "dom";
import * as game from "game";
import { announce, isPlainKey, phrase, sentence, showLog, toggle, verdict } from "layout";
import * as review from "review";
import { rulesButton } from "rules";
import { revealSeat, showTable } from "stage";

const PACE = 1100; // Milliseconds a move, when it runs by itself.
const QUIET = 300; // Milliseconds without a step, after which the address takes note of it.
const HELP = "Keys: the arrows step, Home and End jump, Space runs.";
const ICONS = {
  "First position": "M4 4h2v12H4ZM16 4v12L7 10Z",
  "Previous move": "M12 3l1.6 1.6L8.2 10l5.4 5.4L12 17l-7-7Z",
  Play: "M6 3l11 7l-11 7Z",
  Pause: "M5 4h3.5v12H5ZM11.5 4H15v12h-3.5Z",
  "Next move": "M8 3L6.4 4.6L11.8 10l-5.4 5.4L8 17l7-7Z",
  "Last position": "M14 4h2v12h-2ZM4 4v12l9-6Z",
};

const seats = range(setup.names.length);
const last = data.views[0].scenes.length - 1;

let now = 0;
let viewer = null; // A seat, or null for the spectator.
let showBeliefs = true;
let timer = null;
let addressTimer = null;

const slider = h("input", {
  type: "range",
  max: last,
  "aria-label": "Position",
  oninput: () => goTo(Number(slider.value)),
});
const counter = h("output", {});
const caption = h("div", { class: "caption" });
const runner = h("button", { class: "button main icon", onclick: () => run(!timer) });
const views = ["All hands", ...setup.names.map((name) => `As ${name} sees it`)];
const viewPicker = h(
  "select",
  { "aria-label": "View", autocomplete: "off", onchange: setViewer },
  views.map((view) => h("option", {}, view)),
);
const beliefsSwitch = toggle("Beliefs", showBeliefs, setBeliefs);
const reviewLink = serverLink(data.address?.replace(/replay$/, "review"), "Review");

function draw() {
  const { scenes, log } = data.views[viewer === null ? 0 : viewer + 1];
  const [scene, event] = [scenes[now], log[now - 1]];
  // What one seat believes would give away cards that another cannot see.
  const believers = seats.filter((seat) => showBeliefs && [null, seat].includes(viewer));
  const beliefs = seats.map((seat) => believers.includes(seat) && data.beliefs[now]?.[seat]);
  const touched = event?.touched ?? [];
  const look = { home: viewer ?? data.home, event, touched, aids: true, believers, beliefs };
  showTable(game.drawTable(scene, look));
  showLog(log.slice(0, now), game.suits, lookAt(goTo));
  drawAdvice(scene);
  drawReview();
  slider.value = now;
  counter.value = `${data.turns[now]} / ${data.turns[last]}`;
  const told = event ? sentence(event, game.suits) : "The cards are dealt";
  const end = scene.verdict ?? (now === last && data.standing);
  fill(caption, end ? verdict(end) : h("p", {}, told));
  announce(caption.textContent);
  revealSeat(".pointed");
  viewPicker.selectedIndex = viewer === null ? 0 : viewer + 1;
  beliefsSwitch.control.checked = showBeliefs;
  reviewLink.hash = fragment();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(noteAddress, QUIET);
}

function drawReview() {
  if (!data.review) return;
  const scene = data.views[viewer === null ? 0 : viewer + 1].scenes[now];
  review.draw(scene, data.beliefs[now], data.turns[now], viewer, lookAt(goToTurn));
}

/** For a control that may lie below the table: `go` to a position, and bring the table into view. */
const lookAt = (go) => (position) => {
  go(position);
  scrollTo({ top: 0 });
};

/** All that the viewer has chosen, as the end of an address. */
function fragment() {
  const seat = viewer === null ? "" : `&seat=${viewer}`;
  return `#turn=${data.turns[now]}${seat}${showBeliefs ? "" : "&beliefs=0"}`;
}

/** So that a reload or a copied link comes back here. A notebook's frame has no address. */
function noteAddress() {
  if (location.protocol === "about:") return;
  history.replaceState(null, "", `${data.address ?? location.pathname}${fragment()}`);
}

function followAddress({ hash, search }) {
  const asked = (key) => new RegExp(`[#?&]${key}=(\\d+)`).exec(hash + search)?.[1];
  viewer = seats[asked("seat")] ?? null;
  showBeliefs = asked("beliefs") !== "0";
  goToTurn(Number(asked("turn") ?? data.turn));
}

function drawAdvice(scene) {
  if (!data.advice) return;
  const { name, moves, greedy, sampled } = data.advice;
  const rows = scene.seat !== null && moves[data.turns[now]];
  const isOpen = rows && [null, scene.seat].includes(viewer);
  const row = ({ words, chance, made }) =>
    h(
      "li",
      { class: made && "made", style: `--chance: ${chance}` },
      h("span", {}, phrase(words, game.suits)),
      made && h("small", {}, "made"),
      h("b", {}, share(chance)),
    );
  // One run's yes or no is not the chance of a move.
  const share = (chance) =>
    sampled && chance % 1 === 0 ? chance > 0 && "this time" : percent(chance);
  const manner = sampled
    ? ". It decides partly by chance, and this is a fresh search or draw, so it can differ even " +
      "from its own move in the game"
    : greedy && ". It always makes its likeliest move";
  const mover = h("bdi", {}, setup.names[scene.seat]);
  const note = isOpen
    ? ["In the seat of ", mover, manner, "."]
    : rows
      ? ["Hidden while ", mover, " is to move."]
      : "Nobody is to move.";
  byId("advice").hidden = false;
  fill(
    byId("advice"),
    h("h2", {}, "What ", h("bdi", {}, name), " would do"),
    h("p", {}, note),
    isOpen ? h("ol", {}, rows.map(row)) : null,
  );
}

function goTo(position) {
  run(false);
  now = Math.max(0, Math.min(last, position));
  draw();
}

const goToTurn = (turn) => goTo(data.turns.findLastIndex((made) => made <= turn));

function run(on) {
  clearInterval(timer);
  timer = on && last > 0 ? setInterval(tick, PACE) : null;
  label(runner, timer ? "Pause" : "Play");
  if (timer) tick();
}

function tick() {
  now = (now + 1) % (last + 1);
  if (now === last) run(false);
  draw();
}

function label(button, name) {
  button.title = button.ariaLabel = name;
  return fill(button, picture("0 0 20 20", "symbol", s("path", { d: ICONS[name] })));
}

const jump = (name, to) =>
  label(h("button", { class: "button icon", onclick: () => goTo(to()) }), name);

function onKey(event) {
  const target = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: last }[event.key];
  const isSpace = event.key === " " && !event.target.matches("button, select, [type=checkbox]");
  if (!isPlainKey(event) || (target === undefined && !isSpace)) return;
  event.preventDefault();
  if (isSpace) run(!timer);
  else goTo(target);
}

function setViewer({ target }) {
  viewer = target.selectedIndex ? target.selectedIndex - 1 : null;
  draw();
  noteAddress();
}

function setBeliefs(on) {
  showBeliefs = on;
  draw();
  noteAddress();
}

function serverLink(href, name) {
  return h("a", { class: "button quiet", href, onclick: noteAddress }, name);
}

fill(
  byId("tools"),
  game.beliefsHelp && beliefsSwitch,
  viewPicker,
  rulesButton(),
  data.hasReview && reviewLink,
  data.address && serverLink("/start", "Tables"),
);
fill(
  byId("bar"),
  caption,
  data.review && [review.brief, review.curve],
  h(
    "div",
    { class: "transport" },
    jump("First position", () => 0),
    jump("Previous move", () => now - 1),
    runner,
    jump("Next move", () => now + 1),
    jump("Last position", () => last),
    slider,
    counter,
  ),
);
fill(byId("help"), h("span", {}, game.beliefsHelp), h("span", { class: "keys" }, HELP));
document.addEventListener("keydown", onKey);
// By the time of the event, a pending `noteAddress` may have overwritten `location`.
addEventListener("hashchange", (event) => followAddress(new URL(event.newURL)));
document.body.classList.toggle("reviewed", Boolean(data.review));
followAddress(location);
if (data.review) review.load(drawReview);
