// Building elements. Strings always become text, so that no name can become markup.

export const data = JSON.parse(document.getElementById("data").textContent);
export const { setup } = data;

export const byId = (id) => document.getElementById(id);
export const range = (length) => [...Array(length).keys()];
export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function percent(chance) {
  if (chance > 0 && chance < 0.005) return "<1%";
  return `${Math.round(100 * chance)}%`;
}

/** An HTML element. `attributes` may hold handlers, such as `onclick`, and lists of classes. */
export const h = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

/** The same for SVG. */
export const s = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace an element's children. Lists are flattened, and null and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, [value].flat().filter(isPresent).join(" "));
  }
  return fill(element, children);
}
