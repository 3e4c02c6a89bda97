// The table of a game that has only a text rendering.

import { h } from "dom";

export const suits = [];
export const aidName = null;
export const goal = null;
export const help = "Keys: the arrows and Enter make a move.";
export const beliefsHelp = null;

export const keyOf = () => null;

/** There is nothing to pick, so every move is on offer at once. */
export const choices = (picks, options) => ({ prompt: "Choose a move.", options });

export const drawTable = (scene) => ({ others: h("pre", {}, scene.text), rest: [] });
