// The SVG pictures on the board. Each is drawn around its own origin, and is coloured by board.css.

import { range, svg } from "./dom.js";
import { seatShape } from "./icons.js";

const path = (kind, d) => svg("path", { class: `hv-${kind}`, d });
const rect = (kind, x, y, width, height, rx = 0) =>
  svg("rect", { class: `hv-${kind}`, x, y, width, height, rx });
const circle = (kind, cx, cy, r) => svg("circle", { class: `hv-${kind}`, cx, cy, r });

/** A group that is moved, rotated and scaled. */
export function positioned({ x, y, scale = 1, angle = 0 }, attributes, ...children) {
  const transform = `translate(${x.toFixed(1)} ${y.toFixed(1)}) rotate(${angle}) scale(${scale})`;
  return svg("g", { transform, ...attributes }, children);
}

// Roofs over a wall that reaches `w` to each side, with its top at 0. Hotels cycle through these styles.
const ROOFS = [
  (w) => `M${-w - 3} 1V-5Q${w * 0.2} -3 ${w + 3} -17V1Z`,
  (w) =>
    `M${-w - 7} -3Q${-w * 0.6} -3 ${-w * 0.5} -11H${w * 0.5}Q${w * 0.6} -3 ${w + 7} -3L${w} 2H${-w}Z` +
    `M${-w * 0.85} -14Q${-w * 0.2} -14 0 -25Q${w * 0.2} -14 ${w * 0.85} -14L${w * 0.5} -10H${-w * 0.5}Z`,
  (w) => `M${-w - 2} 1L${-w * 0.7} -14H${-w * 0.45}V-19H${-w * 0.2}V-14H${w * 0.7}L${w + 2} 1Z`,
  (w) =>
    `M${-w} 1V-4H${-w * 0.65}V-11H${-w * 0.3}V-17H-1.5L0 -28L1.5 -17H${w * 0.3}V-11H${w * 0.65}V-4H${w}V1Z`,
  (w) => `M${-w - 2} 1V-15L${-w / 2} -7L0 -20L${w / 2} -7L${w + 2} -15V1Z`,
  (w) => `M${-w - 4} 1V-4H${-w * 0.6}V-10H${-w * 0.8}V-14H${w * 0.8}V-10H${w * 0.6}V-4H${w + 4}V1Z`,
  (w) =>
    `M${-w - 1} 1V-4H${-w * 0.55}C${-w * 1.1} -17 -3 -19 0 -28C3 -19 ${w * 1.1} -17 ${w * 0.55} -4H${w + 1}V1Z`,
  (w) => `M${-w - 6} 3Q${-w * 0.4} -8 0 -22Q${w * 0.4} -8 ${w + 6} 3Q0 -1 ${-w - 6} 3Z`,
];
const HEIGHTS = [58, 60, 68, 76, 68, 78, 56, 50];
export const STYLE_COUNT = ROOFS.length;

function windows(half, height, isMain) {
  const columns = Math.max(1, Math.floor((2 * half - 4) / 10));
  const rows = Math.floor((height - (isMain ? 19 : 7)) / 11);
  const pane = (n) =>
    `M${((n % columns) - (columns - 1) / 2) * 10 - 2.5} ${Math.floor(n / columns) * 11 + 6 - height}`;
  const panes = range(columns * rows).map((n) => `${pane(n)}h5v7h-5Z`);
  return path("window", panes.join(""));
}

/** Building `index` of `count`: the main one in the middle, then extensions to either side. */
export function building(style, index, count) {
  const rank = Math.ceil(index / 2);
  const wing = Math.min(18, 31 / Math.max(1, Math.floor(count / 2)));
  const half = index ? wing : count === 1 ? 38 : 27;
  const x = (index ? (index % 2 ? -1 : 1) * (27 + (2 * rank - 1) * wing) : 0) + (count % 2 ? 0 : wing);
  const height = Math.round(HEIGHTS[style] * (index ? Math.max(0.4, 0.92 - 0.17 * rank) : 1));
  const roof = svg("path", {
    class: "hv-roof",
    d: ROOFS[style](half),
    transform: `translate(0 ${-height}) scale(1 ${index ? 0.7 : 1})`,
  });
  const standing = svg(
    "g",
    { class: "hv-standing" },
    rect("wall", -half, -height, 2 * half, height),
    rect("shade", half * 0.62, -height, half * 0.38, height),
    windows(half, height, !index),
    !index && [path("door", "M-6 0V-9a6 6 0 0 1 12 0V0Z"), rect("roof", -11, -17, 22, 4, 2)],
    roof,
  );
  const outline = rect("unbuilt", 2 - half, -height * 0.62, 2 * half - 4, height * 0.62, 3);
  return positioned({ x, y: 0 }, { class: "hv-phase" }, outline, standing);
}

export function pool(place) {
  const standing = svg(
    "g",
    { class: "hv-standing" },
    rect("deck", -39, -20, 78, 42, 13),
    path("water", "M-22-13C-8-17-4-8 8-8C22-8 22 15 6 15C-4 15-8 10-20 13C-37 16-37-9-22-13Z"),
    path("ripple", "M-24-2q3-3 6 0t6 0M-4 5q3-3 6 0t6 0"),
    path("pole", "M27 10V-14"),
    path("roof", "M12-11Q27-32 42-11Z"),
  );
  return positioned(place, { class: "hv-phase" }, rect("unbuilt", -32, -15, 64, 32, 13), standing);
}

/** An entrance: a door under a striped awning, with its owner's shape on it. */
export const entranceSprite = (seat) =>
  svg(
    "g",
    { class: "hv-entrance-sprite" },
    rect("gate", -13, -8, 26, 24, 2),
    path("awning", "M-13-19H13L18-8q-3.6 6-7.2 0q-3.6 6-7.2 0q-3.6 6-7.2 0q-3.6 6-7.2 0q-3.6 6-7.2 0Z"),
    path(
      "stripes",
      "M-12.5-18.3H-7.8L-10.8-8q-3.3 5-6.4 0ZM-2.6-18.3H2.6L3.6-8q-3.6 5-7.2 0ZM7.8-18.3H12.5L17.2-8q-3.1 5-6.4 0Z",
    ),
    seatShape(seat, { transform: "translate(0 6) scale(.76)" }),
  );

/** Seen from above, heading right. */
export const car = () => [
  rect("shadow", -29, -14, 60, 34, 13),
  [-20, 9].map((x) => rect("tyre", x, -18, 12, 36, 3)),
  path("body", "M-21-15H14Q30-14 30 0T14 15H-21Q-29 15-29 7V-7Q-29-15-21-15Z"),
  path("glass", "M9-11L16-12Q21 0 16 12L9 11ZM-17-10L-22-11Q-25 0-22 11L-17 10Z"),
  path("lamp", "M24-10l3 3M24 10l3-3"),
];

const TREES = [
  () => [path("pole", "M0 14V0"), circle("leaf", 0, -3, 13), circle("leaf-lit", -3.5, -6.5, 7.5)],
  () => [
    path("pole", "M0 14V4"),
    path("leaf", "M0-20L9-5H5L13 8H-13L-5-5H-9Z"),
    path("leaf-lit", "M0-20V8H-13L-5-5H-9Z"),
  ],
  () => [
    path("pole", "M-1 14Q3 3 1-8"),
    path(
      "leaf",
      "M1-8Q-9-18-16-6Q-8-10 1-8Q-11-7-11 3Q-6-4 1-8Q12-6 13 3Q15-8 1-8Q9-11 17-7Q11-19 1-8Q6-18 0-20Q-3-14 1-8Z",
    ),
  ],
];

export function tree(place) {
  const shadow = svg("ellipse", { class: "hv-shadow", cx: 3, cy: 14, rx: 11, ry: 4 });
  return positioned(place, {}, shadow, TREES[place.kind]());
}

const caption = (text, y = 42) => svg("text", { class: "hv-caption", y }, text);

export const bank = (place) =>
  positioned(
    place,
    { class: "hv-bank" },
    rect("shade", -32, -16, 64, 36),
    range(4).map((n) => rect("wall", n * 18 - 31, -16, 8, 36)),
    rect("wall", -38, 18, 76, 7, 1),
    path("roof", "M-40-15L0-42L40-15Z"),
    circle("coin", 0, -25, 6.5),
    caption("Bank"),
  );

export const townHall = (place) =>
  positioned(
    place,
    { class: "hv-town-hall" },
    rect("wall", -38, -4, 76, 28),
    path("roof", "M-42-3L-34-15H34L42-3Z"),
    rect("wall", -11, -30, 22, 54),
    path("roof", "M-14-29L0-47L14-29Z"),
    circle("clock", 0, -18, 7),
    path("hands", "M0-22V-18H3"),
    path("window", [-32, -22, 16, 26].map((x) => `M${x} 4h6v11h-6Z`).join("")),
    path("door", "M-6 24V11a6 6 0 0 1 12 0V24Z"),
    caption("Town hall"),
  );

export const getParkingBay = (carPark, seat) => ({ x: carPark.x, y: carPark.y - 70 + seat * 40, angle: 0 });

export function carPark(place) {
  const bays = range(3).map((n) => `M-33 ${n * 40 - 50}H25`);
  const tarmac = rect("tarmac", -40, -94, 80, 168, 10);
  return positioned(place, {}, tarmac, path("bays", bays.join("")), caption("Start", 92));
}
