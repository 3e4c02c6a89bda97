// The page on which a person plays. The server keeps the game, and this shows what it is told.

import { request } from "client";
import { byId, data, fill, h, setup } from "dom";
import * as game from "game";
import { announce, isPlainKey, phrase, sentence, showLog, toggle, verdict } from "layout";
import { Link } from "link";
import { celebrate, redraw, steer } from "motion";
import { rulesButton } from "rules";
import { revealSeat, showTable } from "stage";

const PAUSE = 900; // Milliseconds in which to take in a move, before an agent makes the next.
const SETTLING = 700; // Milliseconds for which a result outlasts the press that led to it.

const link = new Link(update);
let interludes = []; // Scenes to be looked at before the game goes on.
let picks = [];
let lastPicked = null; // The `data-key` of a card, to which the keyboard returns.
let unsent = null; // The move that is on its way, or that "Try again" would make.
let suggestion = null;
let wasOvertaken = false; // Whether a move came too late for its position.
let isDealing = false;
let isSettling = false;
let timer = null;
let aids = localStorage.getItem(game.aidName) !== "off";

const all = (selector) => [...document.querySelectorAll(selector)];
const scene = () => interludes[0] ?? link.state.scenes.at(-1);
const isMyTurn = () => scene().seat === data.seat;
const shownLog = () => link.state.log.slice(0, link.state.log.length - interludes.length);
const ownCards = () => all(`[data-key^="${data.seat}-"], [data-key^="offer-"]`);

/** What the others have done since the person's last move. */
function recentEvents() {
  const log = shownLog();
  return log.slice(log.findLastIndex(({ seat }) => seat === data.seat) + 1);
}

// Exchanges with the server

function update(isNewPosition) {
  if (isNewPosition) {
    [interludes, picks, unsent, suggestion] = [link.state.scenes.slice(0, -1), [], null, null];
    if (scene().seat === null) settle();
    if (lastPicked && scene().verdict?.cheer) celebrate(game.suits);
  }
  proceed();
}

function proceed() {
  draw();
  clearTimeout(timer);
  if (link.isIdle && !link.problem && ![null, data.seat].includes(scene().seat)) {
    const { position } = link.state;
    timer = setTimeout(() => link.run(() => link.change("/advance", position)), PAUSE);
  }
}

function move(option) {
  if (unsent && !link.isIdle) return;
  const { position } = link.state;
  [unsent, lastPicked] = [option, lastPicked ?? `${data.seat}-0`];
  byId("bar").ariaBusy = true;
  link.run(async () => {
    wasOvertaken = !(await link.change("/move", position, { action: option.action }));
  });
}

function suggest() {
  const { position } = link.state;
  link.run(async () => (suggestion = await link.ask("/suggest", position)));
}

/** It waits for an agent that is thinking, and then leaves this game wherever it has got to. */
function dealAgain() {
  if (!link.state || isDealing) return;
  const isUnderWay = link.state.log.length && !scene().verdict;
  if (isUnderWay && !confirm("Leave this game unfinished?")) return;
  const left = link.gameId;
  [isDealing, wasOvertaken] = [true, false];
  link.run(async () => {
    try {
      while (link.gameId === left) await link.change("/new", link.state.position);
    } finally {
      isDealing = false;
    }
  });
  proceed();
}

function settle() {
  isSettling = true;
  setTimeout(() => {
    isSettling = false;
    document.querySelector(".onward")?.removeAttribute("inert");
  }, SETTLING);
}

// Picking and drawing

function setPicks(places) {
  picks = places;
  if (link.isIdle) unsent = null; // It is no longer the move that is shown.
  wasOvertaken = false;
  draw();
}

function pick(place) {
  const wasPicked = picks.some(({ seat, slot }) => seat === place.seat && slot === place.slot);
  const option = !wasPicked && game.moveAt?.(place, picks, link.state.options, scene());
  lastPicked = `${place.seat}-${place.slot}`;
  if (option) move(option);
  else setPicks(game.pick(picks, place, wasPicked));
}

function draw() {
  if (link.state) drawTable();
  const hasFailed = link.problem || (unsent && link.isIdle);
  redraw(byId("bar"), hasFailed && problemLine(), link.state && barParts());
  byId("bar").ariaBusy = Boolean(unsent) && !link.isIdle;
  byId("bar").classList.toggle("picking", picks.length > 0);
  revealSeat('[aria-pressed="true"]');
  keepFocus();
}

function drawTable() {
  const log = shownLog();
  const touched = [...recentEvents(), ...log.slice(-1)].flatMap((event) => event.touched ?? []);
  const onPick = isMyTurn() && pick;
  const look = { home: data.seat, event: log.at(-1), touched, aids, picks, onPick };
  showTable(game.drawTable(scene(), look));
  // To play from memory, the log must not remember either.
  showLog(aids || scene().verdict ? log : log.slice(-setup.names.length), game.suits);
  const end = scene().verdict;
  announce(
    log.length ? [sentence(log.at(-1), game.suits), ". "] : "",
    end ? `${end.headline}. ${end.words}` : isMyTurn() && "Your turn.",
  );
}

/** The keyboard waits on the bar while others move, and then returns to the cards. */
function keepFocus() {
  if (!lastPicked || ![document.body, byId("bar")].includes(document.activeElement)) return;
  const cards = [...all(`[data-key="${lastPicked}"]`), ...ownCards(), ...all("#bar .move")];
  ((isMyTurn() && cards[0]) || byId("bar")).focus({ preventScroll: true });
}

const mainButton = (label, onclick) => h("button", { class: "button main", onclick }, label);

function problemLine() {
  const retry = () => (unsent ? move(unsent) : link.run(() => link.sync()));
  const label = unsent ? h("span", {}, "Try again: ", phrase(unsent.words, game.suits)) : "Try again";
  const words = link.problem ?? "Your move has not been made.";
  return h("div", { class: "row" }, h("p", { role: "alert" }, words), mainButton(label, retry));
}

function barParts() {
  if (isDealing) return h("p", { class: "thinking" }, "Dealing");
  if (scene().seat === null) return result();
  const recent = recentEvents().map((event) =>
    h("li", { class: event.target === data.seat && "mine" }, sentence(event, game.suits)),
  );
  const overtaken = "The game had moved on in the meantime, so that press made no move.";
  return [
    wasOvertaken && h("p", { role: "alert" }, overtaken),
    recent.length > 0 && h("ol", { class: "recent", "aria-label": "Since your last move" }, recent),
    isMyTurn()
      ? turnParts()
      : h("p", { class: "thinking" }, h("bdi", {}, setup.names[scene().seat]), " is thinking"),
  ];
}

/** The end of a game or a round. Its buttons take neither the focus nor a double-click. */
function result() {
  const onward = (label, act, ...more) =>
    h(
      "div",
      { class: "onward", inert: isSettling },
      mainButton(label, ({ detail }) => detail > 1 || act()),
      more,
    );
  if (scene().verdict) {
    const page = (name, label) =>
      h("a", { class: "button", href: `/games/${link.gameId}/${name}`, target: "_blank" }, label);
    const review = data.hasReview && page("review", "Review the game");
    return [
      verdict(scene().verdict),
      onward("Play again", dealAgain, review, page("replay", "Watch the replay")),
    ];
  }
  const words = [phrase(shownLog().at(-1).sequel, game.suits), ". Nobody has won yet."];
  const goOn = () => {
    interludes.shift();
    proceed();
  };
  return [verdict({ headline: `Round ${scene().round}`, words }), onward("Next round", goOn)];
}

function turnParts() {
  const { prompt, options } = game.choices(picks, link.state.options, scene());
  const keys = options.map(game.keyOf);
  const moves = options.map((option, i) => moveButton(option, keys.indexOf(keys[i]) === i && keys[i]));
  if (picks.length) return [prompt && h("p", {}, prompt), moves].filter(Boolean);
  const ask = { class: "button quiet", "data-key": "suggest", onclick: suggest };
  const advice = suggestion
    ? [h("small", {}, h("bdi", {}, suggestion.name), " suggests"), moveButton(suggestion.option)]
    : h("button", ask, "Suggest a move");
  const turn = h("p", {}, h("strong", {}, "Your turn. "), prompt);
  return [h("div", { class: "row prompt" }, turn, h("div", { class: "suggestion" }, advice)), moves];
}

function moveButton(option, key) {
  const preview = (shown) => () => {
    for (const slot of option.slots ?? []) {
      document
        .querySelector(`[data-key="${option.seat}-${slot}"]`)
        ?.classList.toggle("aimed", shown);
    }
  };
  const attributes = {
    class: "button move",
    "aria-keyshortcuts": key,
    onclick: ({ detail }) => detail > 1 || move(option),
    onpointerenter: preview(true),
    onpointerleave: preview(false),
    onfocus: preview(true),
    onblur: preview(false),
  };
  const hint = key && h("kbd", { "aria-hidden": "true" }, key.toUpperCase());
  return h("button", attributes, h("span", {}, phrase(option.words, game.suits)), hint);
}

function onKey(event) {
  if (!link.state || !isPlainKey(event)) return;
  const own = ownCards();
  const target =
    own[Number(event.key) - 1] ??
    all("[aria-keyshortcuts]").find(
      (b) => b.getAttribute("aria-keyshortcuts") === event.key.toLowerCase(),
    );
  if (target) {
    target.focus();
    target.click();
  } else if (event.key === "Escape") {
    setPicks([]);
  } else {
    const targets = all("#table button, #bar .button");
    if (event.target.id === "log" || !steer(event.key, targets, own[0] ?? targets[0])) return;
  }
  event.preventDefault();
}

function setAids(on) {
  aids = on;
  localStorage.setItem(game.aidName, on ? "on" : "off");
  draw();
}

fill(
  byId("tools"),
  rulesButton(data.hasHabits && (() => request("/habits"))),
  h("button", { class: "button quiet", onclick: dealAgain }, "New game"),
  h("a", { class: "button quiet", href: "/start" }, "Tables"),
);
fill(
  byId("help"),
  game.aidName && toggle(game.aidName, aids, setAids),
  data.notice ? h("strong", {}, data.notice) : null,
  h("span", {}, game.goal),
  h("span", { class: "keys" }, game.help),
);
document.addEventListener("keydown", onKey);
link.run(() => link.sync());
