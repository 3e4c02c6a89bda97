// The start screen's list of saved games.

import { request } from "client";
import { byId, capitalized, fill, h } from "dom";

/** Show why a button did nothing, in the `alert` beside it. */
function refuse(alert, error) {
  fill(alert, capitalized(error.message)).scrollIntoView({ block: "nearest" });
}

/** Ask for a table, and go to it. The first time, its agents compile for a while. */
export async function sitDown(button, alert, ask) {
  const label = button.textContent;
  fill(button, "Setting the table…").disabled = true;
  try {
    await ask();
    location.assign("/");
  } catch (error) {
    refuse(alert, error);
  }
  fill(button, label).disabled = false;
}

function savedGame({ id, game, players, time, moves, result, reviewable }) {
  const link = (page, label) => h("a", { class: "button quiet", href: `/games/${id}/${page}` }, label);
  const alert = h("p", { role: "alert" });
  const resume = ({ target }) => sitDown(target, alert, () => request("/resume", { id }));
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return h(
    "li",
    { id: `game-${id}` },
    h("b", {}, `${capitalized(game)}: `, result ?? (moves ? "unfinished" : "just dealt")),
    h("small", {}, players.join(", ")),
    h("small", {}, `${when} · ${moves} move${moves === 1 ? "" : "s"}`),
    h(
      "div",
      {},
      result
        ? [link("replay", "Replay"), reviewable && link("review", "Review")]
        : h("button", { class: "button quiet", onclick: resume }, "Resume"),
    ),
    alert,
  );
}

/** Add the games after the latest `skip`. One that is listed already is not listed again. */
export async function listSaved(skip = 0) {
  try {
    const { games, next } = await request(`/saved?skip=${skip}`);
    for (const game of games) if (!byId(`game-${game.id}`)) byId("saved").append(savedGame(game));
    byId("saved").classList.add("listed");
    fill(byId("unlisted"));
    byId("more").hidden = next === null;
    byId("more").onclick = () => listSaved(next);
  } catch (error) {
    refuse(byId("unlisted"), error);
  }
}
