// Hanabi's table.

import { burst, paint, picture, stamp, symbol } from "art";
import { h, percent, range, s, setup, sum } from "dom";
import { deck, nameplate, pickable } from "layout";

const DARK = "#1c1a2b";
const LOOKS = {
  red: { color: "#ef5a5f", face: "#c4262c", symbol: "heart" },
  yellow: { color: "#f7c93e", symbol: "star", ink: DARK },
  green: { color: "#27a567", face: "#157546", symbol: "triangle" },
  white: { color: "#efece6", symbol: "circle", ink: DARK },
  blue: { color: "#4f97f5", face: "#1d61c2", symbol: "diamond" },
  purple: { color: "#b084f5", face: "#7140c4", symbol: "circle" },
  teal: { color: "#35cfc9", symbol: "hexagon", ink: DARK },
  black: { color: "#9a97a8", symbol: "square", face: "#2b2933" },
  rainbow: {
    color: "#d98bf0",
    symbol: "arch",
    face: "linear-gradient(150deg, #c4262c, #9a5706, #157546, #1d61c2, #8438bd)",
  },
};

export const suits = setup.suits.map((name) => ({ name, ...LOOKS[name] }));
export const aidName = "Hint marks";
export const goal =
  `Together, build each colour from 1 to ${setup.ranks}. ` +
  "Rules has the rest, and tells how to read your partner.";
export const help =
  "Keys: a number picks your card, and the arrows and Enter pick any. " +
  "P plays, D discards, C hints a colour, R a rank.";
export const beliefsHelp =
  "Under each card is what its holder can work out from the hints and the cards in sight: " +
  "a row for each colour, a column for each rank, and the chance that it is safe to play.";

export const keyOf = ({ kind }) => kind[0];

const ranks = range(setup.ranks).map((rank) => rank + 1);
const nameOf = ([suit, rank]) => `${suits[suit].name} ${rank}`;

/** The picks after `place` is clicked: one card at a time. */
export const pick = (picks, place, wasPicked) => (wasPicked ? [] : [place]);

/** The `options` that fit the picked card, and a `prompt`. */
export function choices(picks, options, scene) {
  if (!picks.length) {
    const hint = scene.tokens ? ", or a partner's to hint" : ". No hint token is left";
    return { prompt: `Pick a card of yours to play or discard${hint}.`, options: [] };
  }
  const [{ seat, slot }] = picks;
  const touching = options.filter((o) => o.seat === seat && o.slots.includes(slot));
  const empty = options.filter((o) => o.seat === seat && !o.slots.length);
  if (seat === scene.seat) {
    const prompt = touching.length === 1 ? "No discarding while every hint token is here." : "";
    return { prompt, options: touching.reverse() };
  }
  // Many buttons, as a rainbow card has, leave out whom they hint, so that they share their rows.
  const hints = [...touching, ...empty];
  const brief = (hint) => (hints.length > 2 ? { ...hint, words: hint.words.slice(0, 2) } : hint);
  return { prompt: scene.tokens ? "" : "No hint token is left.", options: hints.map(brief) };
}

/**
 * The table. `look` has: `home`, the seat at the bottom; `event`, the last; `touched`, the cards
 * of recent hints; `aids`, whether hint marks show; `beliefs` by seat, in a replay; and in play
 * `picks` and `onPick`.
 */
export function drawTable(scene, look) {
  const players = scene.hands.length;
  const partners = range(players - 1).map((offset) => (look.home + offset + 1) % players);
  const note = scene.turnsLeft === null ? "Deck" : `Turns left: ${scene.turnsLeft}`;
  // How many hands share a row, in a wide window and in a narrow one.
  const across = (cards) => Math.max(1, Math.min(players - 1, Math.floor(cards / setup.handSize)));
  const style = `--wide: ${across(16)}; --narrow: ${across(9)}`;
  return {
    others: h(
      "div",
      { class: "partners", style, "data-players": players },
      partners.map((p) => hand(p, scene, look)),
    ),
    rest: [
      h(
        "div",
        { class: "middle" },
        h("div", { class: "supply" }, deck(scene.deck, back(), note), tokens(scene)),
        fireworks(scene, look.event?.spent),
        discards(scene, look.event?.spent),
      ),
      hand(look.home, scene, look),
    ],
  };
}

function hand(seat, scene, look) {
  const slots = scene.hands[seat].map((card, slot) => {
    const chances = look.beliefs?.[seat]?.[slot];
    const face = card.face ? nameOf(card.face) : "face down";
    const known = look.aids && card.touched;
    const allowed = [card.suits.map((suit) => suits[suit].name), card.ranks];
    const told = look.aids ? `; hints allow ${allowed.map((a) => a.join(", ")).join("; ")}` : "";
    const suit = card.face?.[0] ?? (known && card.suits.length === 1 ? card.suits[0] : null);
    const attributes = {
      class: [
        "card",
        card.face ? "face" : "back",
        known && "touched",
        look.touched.includes(card.id) && "pointed",
      ],
      style: suit !== null && paint(suits[suit]),
      "data-id": card.id,
      "data-from": "deck",
      "aria-label": `${setup.names[seat]}, card ${slot + 1}: ${face}${told}`,
    };
    const art = card.face ? front(card.face) : back(known && card);
    return h(
      "div",
      { class: "slot" },
      h("small", { "aria-hidden": "true" }, slot + 1),
      pickable({ seat, slot }, look, attributes, art),
      chances ? beliefs(chances, scene, card.face) : marks(look.aids && card),
    );
  });
  return h(
    "section",
    { class: ["seat", seat === look.home && "home"], style: `--cards: ${setup.handSize}` },
    nameplate(seat, scene),
    h("div", { class: "hand" }, slots),
  );
}

const numeral = (text, y) => s("text", { x: 30, y, class: "numeral" }, text);

const front = ([suit, rank]) =>
  picture(
    "0 0 60 84",
    "art",
    burst(rank, 30, 42, 12.5, 28),
    numeral(rank, 51),
    stamp(suits[suit].symbol, 10, 10.5, 11),
    stamp(suits[suit].symbol, 50, 73.5, 11),
  );

/** A card's back. With `card`, it bears the suit and the rank that hints have settled. */
function back(card) {
  const suit = card && card.suits.length === 1 && suits[card.suits[0]];
  const rank = card && card.ranks.length === 1 && card.ranks[0];
  return picture(
    "0 0 60 84",
    "art",
    s("rect", { class: "frame", x: 4, y: 4, width: 52, height: 76, rx: 4 }),
    !suit && !rank && burst(4, 30, 42, 3, 21),
    suit && s("g", { class: "told" }, stamp(suit.symbol, 30, rank ? 25 : 42, rank ? 20 : 26)),
    rank && numeral(rank, suit ? 66 : 51),
  );
}

/** The suits and ranks that the hints on a card allow. Without a card, the room for them. */
function marks(card) {
  const suitMark = (suit, index) =>
    h(
      "i",
      { style: paint(suit), class: !card.suits.includes(index) && "out" },
      symbol(suit.symbol),
    );
  const rankMark = (rank) => h("i", { class: !card.ranks.includes(rank) && "out" }, rank);
  return h(
    "div",
    { class: "marks", "aria-hidden": "true" },
    card && [h("div", { class: "suits" }, suits.map(suitMark)), h("div", {}, ranks.map(rankMark))],
  );
}

/** What its holder can believe of a card: a row for each suit, and a column for each rank. */
function beliefs(chances, scene, face) {
  const most = Math.max(...chances.flat());
  const playable = Math.min(1, sum(chances.map((row, suit) => row[scene.fireworks[suit]] ?? 0)));
  const cell = (chance, suit, rank) =>
    h("i", {
      class: String(face) === String([suit, rank]) && "true",
      style: `--chance: ${chance && 0.2 + (0.8 * chance) / most}`,
      title: `${nameOf([suit, rank])}: ${percent(chance)}`,
    });
  const rows = chances.map((row, suit) =>
    h(
      "div",
      { style: paint(suits[suit]) },
      symbol(suits[suit].symbol),
      row.map((chance, index) => cell(chance, suit, index + 1)),
    ),
  );
  return h("div", { class: "beliefs" }, rows, h("small", {}, `${percent(playable)} safe`));
}

/** The mover's hand as counting leaves it, and as the agent `name` reads the partners' moves. */
export function compareBeliefs(scene, counted, inferred, name) {
  const row = (label, chances) => [
    h("small", {}, label),
    h(
      "div",
      { class: "believed" },
      scene.hands[scene.seat].map(({ face }, slot) => beliefs(chances[slot], scene, face)),
    ),
  ];
  return [
    row("The mover's hand, by counting", counted[scene.seat]),
    row(["As ", h("bdi", {}, name), " reads it"], inferred),
  ];
}

function tokens(scene) {
  const row = (name, left, all) =>
    h(
      "div",
      { class: "tokens", role: "img", "aria-label": `${name}: ${left} of ${all}` },
      h("small", {}, `${name} `, h("b", {}, left)),
      h(
        "div",
        { class: [name.toLowerCase(), all > 8 && "many"] },
        range(all).map((i) => h("i", { class: i >= left && "spent" })),
      ),
    );
  return h(
    "div",
    { class: "counters" },
    row("Hints", scene.tokens, setup.tokens),
    row("Lives", scene.lives, setup.lives),
  );
}

function fireworks(scene, spent) {
  const stacks = scene.fireworks.map((rank, index) => {
    const suit = suits[index];
    const isNew = spent?.how === "played" && spent.face[0] === index;
    const attributes = {
      class: ["card", rank ? "lit" : "gap"],
      style: `${paint(suit)} --height: ${rank}`,
      "data-id": isNew && spent.id,
      role: "img",
      "aria-label": `${suit.name} firework: ${rank}`,
    };
    return h("div", attributes, rank ? front([index, rank]) : symbol(suit.symbol));
  });
  const total = h("small", {}, "Fireworks ", h("b", {}, sum(scene.fireworks)));
  return h("div", { class: "fireworks" }, h("div", {}, stacks), total);
}

function discards(scene, spent) {
  const lost = spent && spent.how !== "played" ? String(spent.face) : null;
  const newest = scene.discards.findLast((face) => String(face) === lost);
  const chip = (face) =>
    h(
      "b",
      { class: face === newest && spent.how, "data-id": face === newest && spent.id },
      face[1],
    );
  const rows = suits.map((suit, index) => {
    const faces = scene.discards.filter((face) => face[0] === index);
    const attributes = { class: !faces.length && "none", style: paint(suit) };
    return h("div", attributes, symbol(suit.symbol), faces.map(chip));
  });
  const label = `Discards: ${scene.discards.map(nameOf).join(", ") || "none"}`;
  return h(
    "div",
    { class: "discards", role: "img", "aria-label": label },
    h("small", {}, "Discards"),
    rows,
  );
}
