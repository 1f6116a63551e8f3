// DOM helpers. Text is always added as text nodes, so names, notes and logs can never become markup.

function initElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and null and false are skipped. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false) fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return initElement(document.createElement(tag), attributes, children);
}

export const div = (className, ...children) => html("div", { class: className }, children);
export const span = (className, ...children) => html("span", { class: className }, children);

export function svg(tag, attributes = {}, ...children) {
  return initElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const range = (length) => Array.from({ length }, (_, index) => index);
export const minBy = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best));

const NUMBER_FORMAT = new Intl.NumberFormat("en");
export const formatNumber = (amount) => NUMBER_FORMAT.format(amount);
export const formatSigned = (amount) => (amount < 0 ? "−" : "+") + formatNumber(Math.abs(amount));
export const formatOrdinal = (place) => ["1st", "2nd", "3rd", "4th"][place - 1];

export const pathThrough = (points) =>
  points.map(({ x, y }, index) => `${index ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");

export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export function animate(element, keyframes, duration, options = {}) {
  if (duration <= 0 || prefersReducedMotion()) return;
  element.animate(keyframes, { duration, easing: "ease-in-out", fill: "backwards", ...options });
}
