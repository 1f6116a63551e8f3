// The Guide tab: a summary of the rules, for a spectator who has never played.

import { SPACE_NAMES } from "./board.js";
import { KEYS } from "./controls.js";
import { div, formatNumber, html, span } from "./dom.js";
import { icon } from "./icons.js";

const SPACE_HELP = {
  buying: "Buy a plot beside the space: from the bank, or from a rival who has not built on it.",
  planning:
    "The planning die grants it (green), refuses it (red), makes it free (H) or doubles the bill (2).",
  free_entrance: "One more entrance, at no cost.",
  free_phase: "The next building or the facilities, at no cost.",
};

const entry = (iconName, kind, name, text) =>
  html(
    "li",
    {},
    span(`hv-swatch ${kind}`, icon(iconName)),
    html("span", {}, html("b", {}, `${name}. `), text),
  );

/** `keys` are the keyboard shortcuts to list. */
export function renderGuide(table, keys = KEYS) {
  return div(
    "hv-prose",
    html(
      "p",
      {},
      "Cars drive clockwise. Players buy land, build hotels and open entrances, the striped awnings by the road. ",
      "Stop at a rival's entrance, and you roll for the nights that you must pay. ",
      "Whoever cannot pay must auction a hotel. The last player left wins.",
    ),
    html(
      "ul",
      { class: "hv-symbols" },
      Object.entries(SPACE_HELP).map(([kind, text]) =>
        entry(kind, `hv-kind-${kind}`, SPACE_NAMES[kind], text),
      ),
      entry(
        "bank",
        "hv-line-bank",
        "Bank line",
        `Crossing it pays ${formatNumber(table.salary)}, until a larger game is down to two.`,
      ),
      entry("hall", "hv-line-hall", "Town hall line", "Cross it to buy an entrance for each of your hotels."),
    ),
    html("p", {}, "Worth is cash plus the printed cost of all that a player owns."),
    html(
      "dl",
      { class: "hv-shortcuts" },
      keys.map(([key, description]) => [html("dt", {}, html("kbd", {}, key)), html("dd", {}, description)]),
    ),
  );
}
