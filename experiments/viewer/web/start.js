// The start screen. The server says what each choice leaves open, and the form follows it.
// A reply changes controls in place, since the person may be typing in one or pressing one.

import { request } from "client";
import { byId, capitalized, data, fill, h, range } from "dom";
import { listSaved, sitDown } from "saved";

// What the person has chosen. All else is a default, which follows from these.
let { game, rules, partner, seat } = data.current;
let asked = 0; // The number of the last request for an offer, which alone counts.
let offered = Promise.resolve();

const isPlayers = ({ key }) => key === "players";
const inWords = (value) => String(value ?? "none").replaceAll("_", " ");

/** Fill `container` with `build()`, unless it was last built for the same `basis`. */
function fillOnce(container, basis, build) {
  const text = JSON.stringify(basis);
  if (container.dataset.basis !== text) fill(container, build());
  container.dataset.basis = text;
}

function choice(group, { name, summary }, onPick, label = name) {
  return h(
    "label",
    {},
    h("input", { type: "radio", name: group, value: name, onchange: () => onPick(name) }),
    h("b", {}, label),
    h("small", {}, capitalized(summary)),
  );
}

function check(group, name) {
  for (const radio of document.getElementsByName(group)) radio.checked = radio.value === name;
}

function field({ key, label, type, optional, choices, min, max }) {
  const values = choices ?? (key === "players" && max && range(max + 1).slice(min ?? 1));
  const input = values
    ? h(
        "select",
        {},
        values.map((value) => h("option", { value }, inWords(value))),
      )
    : h("input", {
        type: { boolean: "checkbox", string: "text" }[type] ?? "number",
        step: type === "number" && "any",
        placeholder: optional && "none",
        ...{ min, max },
      });
  input.id = `rule-${key}`;
  const onEdit = (event) => {
    input.classList.toggle("typing", event.type === "input");
    rules[key] = type === "boolean" ? input.checked : input.value || null;
    if (rules[key] === null && !optional) delete rules[key];
    refresh();
  };
  input.addEventListener("change", onEdit);
  // The form follows each key, so that it does not shift under the press that leaves the field.
  if (!values && type !== "boolean") input.addEventListener("input", onEdit);
  return h("label", { class: type === "boolean" && "switch" }, h("span", {}, label), input);
}

function drawRules(options) {
  const others = options.filter((option) => !isPlayers(option));
  fillOnce(byId("players"), game, () => options.filter(isPlayers).map(field));
  fillOnce(byId("options"), game, () => (others.length ? others.map(field) : "This game has none."));
  for (const { key, value } of options) {
    const input = byId(`rule-${key}`);
    input.classList.toggle("changed", key in rules && key !== "players");
    if (input.type === "checkbox") input.checked = value;
    else if (!input.matches(".typing:focus") && input.value !== String(value ?? "")) {
      input.value = value ?? "";
    }
  }
  const told = ({ label, value, type }) =>
    `${label}: ${type === "boolean" ? (value ? "yes" : "no") : inWords(value)}`;
  const changed = others.filter(({ key }) => key in rules).map(told);
  fill(byId("changed"), changed.join(" · "));
  byId("usual").hidden = !changed.length;
}

function drawSeats(players) {
  const option = (index) => h("option", { value: index }, index || "0 (first)");
  fillOnce(byId("seat"), players, () => range(players).map(option));
  byId("seat").value = Math.min(seat, players - 1);
}

function drawPartners({ players, cooperative, partners }) {
  const isOnOffer = partners.some(({ name }) => name === partner);
  fill(byId("role"), cooperative ? "Partner" : "Opponent", players > 2 && "s");
  fillOnce(byId("partners"), partners, () =>
    partners.map((agent) => choice("partner", agent, pickPartner)),
  );
  check("partner", isOnOffer ? partner : partners[0].name);
  fill(byId("absent"), partner && !isOnOffer && `${partner} does not play under these rules.`);
}

async function askForOffer(number) {
  try {
    const offer = await request("/offer", { game, rules });
    if (number !== asked) return;
    rules = offer.changed;
    fill(byId("problem"));
    drawRules(offer.options);
    drawSeats(offer.players);
    drawPartners(offer);
  } catch (error) {
    if (number !== asked) return;
    fill(byId("problem"), capitalized(error.message));
    byId("usual").hidden = false;
  }
}

function refresh() {
  offered = askForOffer(++asked);
}

function pickGame(name) {
  [game, rules, partner] = [name, {}, null];
  refresh();
}

function pickPartner(name) {
  partner = name;
  fill(byId("absent"));
}

fill(
  byId("games"),
  data.games.map((entry) => choice("game", entry, pickGame, capitalized(entry.name))),
);
check("game", game);
byId("more-rules").open = Object.keys(rules).some((key) => key !== "players");
byId("seat").addEventListener("change", ({ target }) => (seat = target.selectedIndex));
byId("usual").addEventListener("click", () => {
  rules = "players" in rules ? { players: rules.players } : {};
  refresh();
});
byId("choices").addEventListener("submit", (event) => {
  event.preventDefault();
  sitDown(byId("deal"), byId("problem"), async () => {
    await offered;
    const shown = new FormData(event.target);
    const seating = { partner: shown.get("partner") ?? "", seat: Number(shown.get("seat")) };
    await request("/sit", { game, rules, ...seating });
  });
});
refresh();
listSaved();
