// The parts that every table is made of, in play and in a replay.

import { paint, symbol } from "art";
import { byId, fill, h, setup } from "dom";

/** A phrase from the server, with each card or colour in it as a chip. */
export function phrase(words, suits) {
  return words.map((part) => {
    if (typeof part === "string") return part.replace(/ (?=\d)/g, "\u00a0"); // No lone numbers.
    if (part.suit === null) return h("b", { class: "chip plain" }, part.text);
    const suit = suits[part.suit];
    return h("b", { class: "chip", style: paint(suit) }, symbol(suit.symbol), part.text);
  });
}

/** Who did what. */
export const sentence = (event, suits) => [
  event.seat !== null && [h("bdi", {}, setup.names[event.seat]), " "],
  phrase(event.words, suits),
  event.sequel && [". ", phrase(event.sequel, suits)],
];

/** Show events, newest first. With `onPick`, each is a button that passes it its number. */
export function showLog(events, suits, onPick) {
  const entries = events.map((event, index) => {
    const words = sentence(event, suits);
    const line = onPick ? h("button", { onclick: () => onPick(index + 1) }, words) : words;
    return h("li", { class: event.seat === null && "chapter" }, line);
  });
  fill(byId("log"), entries.reverse());
}

/** Have a screen reader say something. */
export function announce(...words) {
  const text = h("span", {}, words).textContent;
  if (text !== byId("spoken").textContent) byId("spoken").textContent = text;
}

export const verdict = ({ headline, words }) =>
  h("p", { class: "verdict" }, h("strong", {}, headline), " ", h("span", {}, words));

export function toggle(label, checked, onChange) {
  const onchange = (event) => onChange(event.target.checked);
  const box = h("input", { type: "checkbox", role: "switch", checked, autocomplete: "off", onchange });
  return h("label", { class: "toggle" }, box, label);
}

export const nameplate = (seat, scene, ...more) =>
  h(
    "h2",
    { class: ["nameplate", scene.seat === seat && "to-move"] },
    h("span", { class: "name", title: setup.titles[seat] }, h("bdi", {}, setup.titles[seat])),
    more,
  );

/**
 * A card, or a group of cards, at `place`: `{ seat, slot }`. It is a button while the viewer may
 * pick it. See `drawTable` in either game for `look`.
 */
export function pickable(place, look, attributes, ...children) {
  if (!look.onPick) return h("div", { role: "img", ...attributes }, children);
  const picked = look.picks.some(({ seat, slot }) => seat === place.seat && slot === place.slot);
  const button = {
    "data-key": `${place.seat}-${place.slot}`,
    "aria-pressed": String(picked),
    onclick: () => look.onPick(place),
  };
  return h("button", { ...attributes, ...button }, children);
}

/** A pile of face-down cards, with their number. New cards glide from it. */
export function deck(cards, back, note) {
  const pile = { class: ["card", cards ? "back pile" : "gap"], "data-id": "deck" };
  return h(
    "div",
    { class: "deck", role: "img", "aria-label": `${cards} cards to draw. ${note}` },
    h("div", pile, cards > 0 && back, h("b", {}, cards)),
    h("small", {}, note),
  );
}

/** Whether a key press is meant for the page, and not for the browser or an open dialog. */
export const isPlainKey = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || byId("rules").open);
