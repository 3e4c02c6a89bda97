// The start screen. The server says what each choice leaves open, and the form follows it.

import { request } from "client";
import { byId, capitalized, data, fill, h, range } from "dom";

let { game, rules, partner, seat } = data.current; // `rules` has only what differs from the usual.
let asked = 0; // The number of the last request for an offer, which alone counts.
let offered = Promise.resolve();
let listed = 0;

function choice(group, { name, summary }, chosen, onPick, label = name) {
  const radio = { type: "radio", name: group, value: name, checked: name === chosen };
  return h(
    "label",
    {},
    h("input", { ...radio, "data-key": `${group}-${name}`, onchange: () => onPick(name) }),
    h("b", {}, label),
    h("small", {}, capitalized(summary)),
  );
}

function select(key, values, chosen, labelOf, onPick) {
  const onchange = ({ target }) => onPick(values[target.selectedIndex]);
  const options = values.map((v) => h("option", { value: v, selected: v === chosen }, labelOf(v)));
  return h("select", { "data-key": key, onchange }, options);
}

function field({ key, label, value, type, choices, min, max }) {
  const set = (chosen) => {
    rules = { ...rules, [key]: chosen };
    refresh();
  };
  const values = choices ?? (key === "players" && max && range(max + 1).slice(min ?? 1));
  const typed = ({ target }) => set(target.value === "" ? null : target.value);
  const input = values
    ? select(key, values, value, (v) => String(v).replaceAll("_", " "), set)
    : type === "boolean"
      ? h("input", { type: "checkbox", checked: value, onchange: (e) => set(e.target.checked) })
      : h("input", {
          type: type === "string" ? "text" : "number",
          step: type === "number" && "any",
          placeholder: "none",
          ...{ value, min, max, onchange: typed },
        });
  input.dataset.key = key;
  return h("label", { class: type === "boolean" && "switch" }, h("span", {}, label), input);
}

function draw({ players, cooperative, options, partners }) {
  if (!partners.some(({ name }) => name === partner)) partner = partners[0].name;
  seat = Math.min(seat, players - 1);
  const focused = document.activeElement.dataset.key;
  const seatName = (index) => (index ? `${index}` : "0 (first)");
  const seats = select("seat", range(players), seat, seatName, (index) => (seat = index));
  const isPlayers = ({ key }) => key === "players";
  fill(
    byId("seating"),
    options.filter(isPlayers).map(field),
    h("label", {}, h("span", {}, "Your seat"), seats),
  );
  const others = options.filter((option) => !isPlayers(option));
  fill(byId("options"), others.length ? others.map(field) : "This game has none.");
  fill(byId("role"), cooperative ? "Partner" : "Opponent", players > 2 && "s");
  fill(
    byId("partners"),
    partners.map((agent) => choice("partner", agent, partner, (name) => (partner = name))),
  );
  if (focused) document.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
}

function refresh() {
  const number = ++asked;
  offered = request("/offer", { game, rules }).then(
    (offer) => {
      if (number !== asked) return;
      fill(byId("problem"));
      draw(offer);
    },
    (error) => number === asked && fill(byId("problem"), error.message),
  );
}

function pickGame(name) {
  [game, rules, partner] = [name, {}, null];
  refresh();
}

/** Ask for a table, and go to it. The first time, its agents compile for a while. */
async function sit(button, alert, ask) {
  const label = button.textContent;
  fill(button, "Setting the table…").disabled = true;
  try {
    await ask();
    location.assign("/");
  } catch (error) {
    fill(alert, capitalized(error.message));
  }
  fill(button, label).disabled = false;
}

function savedGame({ id, game, players, time, moves, result, reviewable }) {
  const link = (page, label) => h("a", { class: "button quiet", href: `/games/${id}/${page}` }, label);
  const resume = ({ target }) => sit(target, byId("refused"), () => request("/resume", { id }));
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return h(
    "li",
    {},
    h("b", {}, `${capitalized(game)}: `, result ?? "unfinished"),
    h("small", {}, players.join(", ")),
    h("small", {}, `${when} · ${moves} move${moves === 1 ? "" : "s"}`),
    h(
      "div",
      {},
      result
        ? [link("replay", "Replay"), reviewable && link("review", "Review")]
        : h("button", { class: "button quiet", onclick: resume }, "Resume"),
    ),
  );
}

async function listSaved() {
  try {
    const { games, next } = await request(`/saved?skip=${listed}`);
    byId("saved").append(...games.map(savedGame));
    byId("saved").classList.add("listed");
    [listed, byId("more").hidden] = [next, next === null];
  } catch (error) {
    fill(byId("refused"), error.message);
  }
}

fill(
  byId("games"),
  data.games.map((entry) => choice("game", entry, game, pickGame, capitalized(entry.name))),
);
byId("choices").addEventListener("submit", (event) => {
  event.preventDefault();
  sit(byId("deal"), byId("problem"), async () => {
    await offered;
    await request("/sit", { game, rules, partner, seat });
  });
});
byId("more").addEventListener("click", listSaved);
refresh();
listSaved();
