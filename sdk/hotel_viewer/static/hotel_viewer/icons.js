// Icons, each seat's marker, and text that has players' names in it.

import { html, span, svg } from "./dom.js";

const SHAPES = [
  "M0-8.5a8.5 8.5 0 1 0 .01 0Z",
  "M-7.5-7.5h15v15h-15Z",
  "M0-9.5L9.5 7.5h-19Z",
  "M0-10L9.5 0L0 10L-9.5 0Z",
];

const ICONS = {
  play: "M-5-8L8 0L-5 8Z",
  pause: "M-6-7h3v14h-3ZM3-7h3v14h-3Z",
  forward: "M-3-7L4 0L-3 7",
  back: "M3-7L-4 0L3 7",
  turnForward: "M-7-7L0 0L-7 7M1-7L8 0L1 7",
  turnBack: "M7-7L0 0L7 7M-1-7L-8 0L-1 7",
  start: "M6-7L-1 0L6 7M-6-7V7",
  end: "M-6-7L1 0L-6 7M6-7V7",
  full: "M-8-3V-8H-3M3-8H8V-3M8 3V8H3M-3 8H-8V3",
  zoomIn: "M-2-8.5a6.5 6.5 0 1 0 .01 0ZM3 3L9 9M-5-2H1M-2-5V1",
  zoomOut: "M-2-8.5a6.5 6.5 0 1 0 .01 0ZM3 3L9 9M-5-2H1",
  link: "M-3 3L3-3M-1-5l2-2a4.2 4.2 0 0 1 6 6l-2 2M1 5l-2 2a4.2 4.2 0 0 1-6-6l2-2",
  copy: "M-3-3H8V8H-3ZM-7 4V-7H4",
  buying: "M-8-8H0L9 1L1 9L-8 0ZM-3.6-3.6h.1",
  planning: "M-4 9V-9M-8 9H0M-9-5H9M-4-9L9-5M6-5V0M3.5 0h5v4h-5Z",
  free_entrance: "M-6 8V-2a6 6 0 0 1 12 0V8M-9 8H9M2.5 2h.1",
  free_phase: "M-8-4H8V0H-8ZM-6 0V8H6V0M0-4V8M0-4C-8-5-4-13 0-4C4-13 8-5 0-4",
  stay: "M-9-6V7M-9 3H9V7M-2 3V-3H6a3 3 0 0 1 3 3V3M-5.5-1h.1",
  auction: "M0-8L8 0M-4-4L4 4M-2.5-5.5L1.5-9.5M5.5 2.5L9.5-1.5M0 0L-8 8M2 9H9",
  bankrupt: "M-6-6L6 6M6-6L-6 6",
  fault: "M0-8V2M0 7.5h.1",
  dice: "M-5-8H5q3 0 3 3V5q0 3-3 3H-5q-3 0-3-3V-5q0-3 3-3ZM-3.5-3.5h.1M0 0h.1M3.5 3.5h.1",
  decision: "M0 9V-9M-6-7H5L9-4L5-1H-6Z",
  bank: "M-9-3L0-9L9-3ZM-6 0V5M0 0V5M6 0V5M-9 8H9",
  hall: "M-8 8V0H-3V-5L0-9L3-5V0H8V8ZM0 8V4",
};

/** A seat's shape, 20 units wide, for use inside a drawing. */
export const seatShape = (seat, attributes = {}) =>
  svg("path", { d: SHAPES[seat], class: `hv-shape hv-seat-${seat}`, ...attributes });

/** An icon, 20 units wide, for use inside a drawing. */
export const glyph = (name, attributes = {}) =>
  svg("path", { d: ICONS[name], class: "hv-glyph", ...attributes });

const inlineSvg = (className, child) =>
  svg("svg", { class: className, viewBox: "-11 -11 22 22", "aria-hidden": "true" }, child);

export const seatMarker = (seat) => inlineSvg("hv-seat-marker", seatShape(seat));
export const icon = (name) => inlineSvg("hv-icon", glyph(name));

export const playerName = (table, seat) =>
  span("hv-player", seatMarker(seat), html("bdi", {}, table.players[seat]));

/** The parts of a sentence from the server. A number is a seat, and is shown as that player's name. */
export const renderParts = (table, parts) =>
  parts.map((part) => (typeof part === "number" ? playerName(table, part) : part));

export const renderStory = (table, story) =>
  story.map(({ tone, parts }) => span(`hv-${tone}`, renderParts(table, parts), " "));

export const stars = (count) => (count > 5 ? `${count}★` : "★".repeat(count));
