// Hanamikoji's table.

import { geisha, paint, picture, stamp, symbol } from "art";
import { h, percent, range, s, setup, sum } from "dom";
import { deck, nameplate, pickable } from "layout";

const LOOKS = [
  { color: "#b32a25", symbol: "fan" },
  { color: "#7d5a04", symbol: "moon" },
  { color: "#7145ab", symbol: "lantern" },
  { color: "#235ea3", symbol: "parasol" },
  { color: "#a34408", symbol: "cup" },
  { color: "#1b6d3f", symbol: "leaf" },
  { color: "#ad2a6b", symbol: "blossom" },
];

export const suits = setup.suits.map((name, index) => ({ name, ...LOOKS[index] }));
export const aidName = "Card counts";
const majority = (total) => Math.floor(total / 2) + 1;
export const goal =
  "A geisha favours whoever has more of her cards when the round ends. " +
  `Win ${majority(sum(setup.charm))} charm, or else ${majority(suits.length)} geishas.`;
export const help =
  "Keys: 1 to 7 pick cards, as do the arrows and Enter. " +
  "S, T, G and C make the move of that initial.";
export const beliefsHelp =
  "Under each hand is what the other player can expect any one of its cards to be.";

export const keyOf = ({ kind }) => kind[0];

const nameOf = (card) =>
  card === null ? "face down" : `${suits[card].name} ${suits[card].symbol}`;

/** The picks after `place` is clicked: any cards of the hand, or one lot of an offer. */
export function pick(picks, place, wasPicked) {
  if (wasPicked) return picks.filter(({ slot }) => slot !== place.slot);
  return place.seat === "offer" ? [place] : [...picks, place];
}

/** The `options` that fit the picked cards, and a `prompt`. Their number decides the action. */
export function choices(picks, options, scene) {
  const { hand, tiles } = scene.seats[scene.seat];
  const cards = picks.flatMap(({ slot }) => (scene.offer ?? hand)[slot]).sort();
  const fitting = options.filter((option) => String([...option.cards].sort()) === String(cards));
  if (scene.offer) {
    const lot = scene.offer[0].length > 1 ? "pair" : "card";
    return { prompt: picks.length ? "" : `Pick the ${lot} that you take.`, options: fitting };
  }
  const open = setup.tiles.filter((_, index) => tiles[index] === null);
  const tile = open.find(({ size }) => size === cards.length);
  const sizes = open.map(({ name, size }) => `${size} for the ${name}`).join(", ");
  return { prompt: tile ? tile.rule : `Pick cards: ${sizes}.`, options: fitting };
}

/**
 * The table. `look` has: `home`, the seat at the bottom; `aids`, whether card counts show;
 * `believers`, the seats whose beliefs show, in a replay; and in play `picks` and `onPick`.
 */
export function drawTable(scene, look) {
  const columns = suits.map((_, card) => column(card, scene, look));
  return [
    seat(1 - look.home, scene, { ...look, onPick: null }),
    h(
      "div",
      { class: "middle" },
      deck(scene.deck, back(), `Round ${scene.round}`),
      h("div", { class: "geishas" }, columns),
      offer(scene, look),
    ),
    seat(look.home, scene, scene.offer ? { ...look, onPick: null } : look),
  ];
}

function seat(index, scene, look) {
  const side = scene.seats[index];
  const unseen = look.believers?.includes(1 - index) && scene.seats[1 - index].unseen;
  const cards = side.hand.map((card, slot) => {
    const attributes = { ...looks(card), "aria-label": `${setup.names[index]}: ${nameOf(card)}` };
    return pickable({ seat: index, slot }, look, attributes, art(card));
  });
  const picked = look.onPick ? look.picks.length : 0;
  const standing = h("span", {}, `charm ${side.charm} · geishas ${side.geishas}`);
  return h(
    "section",
    { class: ["seat", index === look.home ? "near" : "far"] },
    nameplate(index, scene, standing),
    h("div", { class: "hand" }, cards, unseen && cards.length > 0 && beliefs(unseen, 1 - index)),
    h(
      "div",
      { class: "tiles" },
      setup.tiles.map((kind, i) => tile(kind, side.tiles[i], picked)),
    ),
  );
}

/** What `believer` can make of any one card that is hidden from them. */
function beliefs(unseen, believer) {
  const chances = unseen.map((count) => count / sum(unseen));
  const parts = suits.map((suit, card) => {
    const chance = percent(chances[card]);
    const title = `To ${setup.names[believer]}, each is ${suit.name} with chance ${chance}`;
    const style = `${paint(suit)} flex-grow: ${100 * chances[card]}`;
    return chances[card] > 0 && h("i", { style, title }, symbol(suit.symbol), chance);
  });
  return h("div", { class: "beliefs" }, parts);
}

/** The opponent's hand as counting leaves it, and as the agent `name` reads their moves. */
export const compareBeliefs = (scene, counted, inferred, name) => [
  h("small", {}, "Any card in the opponent's hand, by counting"),
  beliefs(scene.seats[scene.seat].unseen, scene.seat),
  h("small", {}, "As ", h("bdi", {}, name), " reads it"),
  beliefs(inferred, scene.seat),
];

/** An action. `cards` is null until it is used, and then what lies under it. */
function tile({ name, size, rule }, cards, picked) {
  const label = `${name}: ${cards ? ["used", ...cards.map(nameOf)].join(", ") : rule}`;
  const pips = range(size).map(() => h("i", {}));
  return h(
    "div",
    {
      class: ["tile", name, cards ? "used" : size === picked && "ready"],
      role: "img",
      "aria-label": label,
      title: rule,
    },
    h("div", {}, cards?.length ? cards.map(token) : pips),
    h("small", {}, name),
  );
}

function column(card, scene, look) {
  const sides = [1 - look.home, look.home];
  const favored = scene.favors[card];
  const [far, near] = sides.map((index) =>
    h(
      "div",
      { class: "won" },
      range(scene.seats[index].won[card]).map(() => token(card)),
    ),
  );
  const unseen = look.aids ? scene.seats[look.home].unseen[card] : null;
  const label = [
    `Geisha ${nameOf(card)} favours ${setup.names[favored] ?? "nobody"}`,
    ...sides.map((index) => `${setup.names[index]}: ${scene.seats[index].won[card]}`),
    ...(look.aids ? [`unseen: ${unseen}`] : []),
  ];
  const place = favored === null ? "between" : favored === look.home ? "near" : "far";
  return h(
    "div",
    { class: "column", style: paint(suits[card]), role: "img", "aria-label": label.join(". ") },
    far,
    h(
      "div",
      { class: "card portrait" },
      picture("0 0 60 84", "art", geisha(suits[card].symbol), corner(suits[card].name)),
      h("i", { class: ["marker", place], "data-id": `marker-${card}` }),
    ),
    near,
    h("small", {}, look.aids && `${unseen} unseen`),
  );
}

function offer(scene, look) {
  if (!scene.offer) return h("div", { class: "offer" });
  const lots = scene.offer.map((cards, slot) => {
    const attributes = { class: "lot", "aria-label": `On offer: ${cards.map(nameOf).join(", ")}` };
    const faces = cards.map((card) => h("div", looks(card), art(card)));
    return pickable({ seat: "offer", slot }, look, attributes, faces);
  });
  return h("div", { class: "offer open" }, h("small", {}, "On offer"), h("div", {}, lots));
}

const looks = (card) =>
  card === null ? { class: "card back" } : { class: "card item", style: paint(suits[card]) };

const corner = (name) => s("text", { x: 4, y: 14, class: "corner" }, name);

function art(card) {
  if (card === null) return back();
  return picture(
    "0 0 60 84",
    "art",
    s("circle", { cx: 30, cy: 44, r: 20 }),
    s("g", { fill: "#fffaf3" }, stamp(suits[card].symbol, 30, 44, 24)),
    corner(suits[card].name),
  );
}

const back = () =>
  picture(
    "0 0 60 84",
    "art",
    s("rect", { class: "frame", x: 4, y: 4, width: 52, height: 76, rx: 4 }),
    s(
      "g",
      { class: "burst" },
      [
        [30, 42, 20],
        [16, 18, 9],
        [44, 66, 9],
      ].map((at) => stamp("blossom", ...at)),
    ),
  );

/** A card too small for anything but its symbol. */
const token = (card) =>
  card === null
    ? h("b", { class: "token hidden" })
    : h("b", { class: "token", style: paint(suits[card]) }, symbol(suits[card].symbol));
