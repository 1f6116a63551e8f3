// Hotel in a minute, for a spectator who has never seen it.

import { SPACE_NAMES } from "./board.js";
import { KEYS } from "./controls.js";
import { html, money } from "./dom.js";
import { icon } from "./marks.js";

const SPACE_HELP = {
  buying: "Buy a plot beside the space: from the bank, or from a rival who has not built on it.",
  planning:
    "The planning die grants it (green), refuses it (red), makes it free (H) or doubles the bill (2).",
  free_entrance: "One more entrance, at no cost.",
  free_phase: "The next building or the facilities, at no cost.",
};

const entry = (sign, kind, name, text) =>
  html(
    "li",
    {},
    html("span", { class: `hv-swatch ${kind}` }, icon(sign)),
    html("span", {}, html("b", {}, `${name}. `), text),
  );

/** `keys` are the shortcuts that the page has. */
export function guide(table, keys = KEYS) {
  return html(
    "div",
    { class: "hv-prose" },
    html(
      "p",
      {},
      "Cars drive clockwise. Players buy land, build hotels and open entrances, the striped awnings by the road. ",
      "Stop at a rival's entrance, and you roll for the nights that you must pay. ",
      "Whoever cannot pay must auction a hotel. The last player left wins.",
    ),
    html(
      "ul",
      { class: "hv-key" },
      Object.entries(SPACE_HELP).map(([kind, text]) =>
        entry(kind, `hv-kind-${kind}`, SPACE_NAMES[kind], text),
      ),
      entry(
        "bank",
        "hv-line-bank",
        "Bank line",
        `Crossing it pays ${money(table.salary)}, until a larger game is down to two.`,
      ),
      entry("hall", "hv-line-hall", "Town hall line", "Cross it to buy an entrance for each of your hotels."),
    ),
    html("p", {}, "Worth is cash plus the printed cost of all that a player owns."),
    html(
      "dl",
      { class: "hv-keys" },
      keys.map(([key, does]) => [html("dt", {}, html("kbd", {}, key)), html("dd", {}, does)]),
    ),
  );
}
