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

const isTile = ({ seat }) => seat === "tile";
const cardPicks = (picks) => picks.filter((place) => !isTile(place));

/**
 * The picks after `place` is clicked: one lot of an offer, or any cards of the hand and one action
 * tile. A tile leaves only as many of the latest cards as its action takes.
 */
export function pick(picks, place, wasPicked) {
  if (wasPicked) return picks.filter(({ seat, slot }) => seat !== place.seat || slot !== place.slot);
  if (place.seat === "offer") return [place];
  const [tile, cards] = [[...picks, place].findLast(isTile), cardPicks([...picks, place])];
  return tile ? [tile, ...cards.slice(-setup.tiles[tile.slot].size)] : cards;
}

/** The move that a click on `place` makes at once: that of a tile which the picked cards fill. */
export function moveAt(place, picks, options, scene) {
  const fitting = isTile(place) ? choices([place, ...cardPicks(picks)], options, scene).options : [];
  return fitting.length === 1 && fitting[0];
}

/** The `options` that fit the picks, and a `prompt`. Without a tile, the cards' number decides. */
export function choices(picks, options, scene) {
  const { hand, tiles } = scene.seats[scene.seat];
  const cards = cardPicks(picks)
    .flatMap(({ slot }) => (scene.offer ?? hand)[slot])
    .sort();
  const fitting = options.filter((option) => String([...option.cards].sort()) === String(cards));
  if (scene.offer) {
    const lot = scene.offer[0].length > 1 ? "pair" : "card";
    return { prompt: picks.length ? "" : `Pick the ${lot} that you take.`, options: fitting };
  }
  const chosen = setup.tiles[picks.find(isTile)?.slot];
  if (chosen && chosen.size !== cards.length) {
    return { prompt: `${chosen.rule} Picked: ${cards.length} of ${chosen.size}.`, options: [] };
  }
  if (fitting.length > 1) return { prompt: "Choose the two pairs that you offer.", options: fitting };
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
  return {
    others: seat(1 - look.home, scene, { ...look, onPick: null }),
    rest: [
      h(
        "div",
        { class: "middle" },
        deck(scene.deck, back(), `Round ${scene.round}`),
        h("div", { class: "geishas" }, columns),
        offer(scene, look),
      ),
      seat(look.home, scene, scene.offer ? { ...look, onPick: null } : look),
    ],
  };
}

function seat(index, scene, look) {
  const side = scene.seats[index];
  const unseen = look.believers?.includes(1 - index) && scene.seats[1 - index].unseen;
  const cards = side.hand.map((card, slot) => {
    const isNew = slot === side.drawn;
    const label = `${setup.names[index]}: ${nameOf(card)}${isNew ? ", just drawn" : ""}`;
    const tag = isNew && h("small", { class: "drawn" }, "new");
    const attributes = { ...looks(card), "aria-label": label };
    return pickable({ seat: index, slot }, look, attributes, art(card), tag);
  });
  const standing = h("span", {}, `charm ${side.charm} · geishas ${side.geishas}`);
  return h(
    "section",
    { class: ["seat", index === look.home ? "near" : "far"] },
    nameplate(index, scene, standing),
    h("div", { class: "hand" }, cards, unseen && cards.length > 0 && beliefs(unseen, 1 - index)),
    h(
      "div",
      { class: "tiles" },
      side.tiles.map((under, slot) => tile(slot, under, look)),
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
function tile(slot, cards, look) {
  const { name, size, rule } = setup.tiles[slot];
  const isReady = look.onPick && cardPicks(look.picks).length === size;
  const attributes = {
    class: ["tile", name, cards ? "used" : isReady && "ready"],
    "aria-label": `${name}: ${cards ? ["used", ...cards.map(nameOf)].join(", ") : rule}`,
    title: rule,
  };
  const pips = range(size).map(() => h("i", {}));
  const face = [h("div", {}, cards?.length ? cards.map(token) : pips), h("small", {}, name)];
  return pickable({ seat: "tile", slot }, cards ? {} : look, attributes, face);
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
