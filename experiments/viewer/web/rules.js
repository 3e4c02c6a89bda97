// The rules in force, in a dialog over the table.

import { byId, capitalized, fill, h, percent, setup } from "dom";

const section = (heading, ...body) => h("section", {}, h("h2", {}, heading), body);

function habitsOf({ name, habits }) {
  const line = ({ sentence, share }) => h("li", {}, capitalized(sentence), ` (${percent(share)})`);
  return section(
    ["How to read ", h("bdi", {}, name)],
    habits.length
      ? [
          h("p", {}, "These held most often when it played with itself. It expects the same of you."),
          h("ul", {}, habits.map(line)),
        ]
      : h("p", {}, "None of its habits stands out from chance."),
  );
}

/** A button that opens the rules. `askForHabits` promises the partners' habits, if they have any. */
export function rulesButton(askForHabits) {
  const [dialog, habits] = [byId("rules"), h("div", { id: "habits" })];
  let isKnown = !askForHabits;
  fill(
    dialog,
    h("form", { method: "dialog" }, h("button", { class: "button quiet" }, "Close")),
    setup.rules.map(([heading, lines]) =>
      section(
        heading,
        lines.map((line) => h("p", {}, line)),
      ),
    ),
    habits,
  );
  async function open() {
    dialog.showModal();
    if (isKnown) return;
    fill(habits, h("p", { class: "thinking" }, "Watching your partner play"));
    try {
      fill(habits, (await askForHabits()).map(habitsOf));
      isKnown = true;
    } catch (error) {
      fill(habits, h("p", { role: "alert" }, error.message));
    }
  }
  return h("button", { class: "button quiet", onclick: open }, "Rules");
}
