// Making elements. Text always goes in as text nodes, so names, notes and logs can never become markup.

function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and null or false is left out. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false) fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Why a request was refused: the `detail` of its JSON, if it has one. */
export async function complaintOf(response) {
  const body = await response.json().catch(() => null);
  return body?.detail ?? `The server answered ${response.status}.`;
}

export const range = (length) => Array.from({ length }, (_, index) => index);

const NUMBERS = new Intl.NumberFormat("en");
export const money = (amount) => NUMBERS.format(amount);
export const signed = (amount) => (amount < 0 ? "−" : "+") + money(Math.abs(amount));
export const ordinal = (place) => ["1st", "2nd", "3rd", "4th"][place - 1];

export const pathThrough = (points) =>
  points.map(({ x, y }, index) => `${index ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");

/** Animate, unless there is no time for it or the reader has asked for less motion. */
export function animate(element, keyframes, duration, options = {}) {
  if (duration <= 0 || matchMedia("(prefers-reduced-motion: reduce)").matches) return null;
  return element.animate(keyframes, { duration, easing: "ease-in-out", fill: "backwards", ...options });
}
