// The table that splits each seat's result into luck and decisions. The data is in thousandths.

import { div, html } from "./dom.js";
import { playerName } from "./icons.js";

const formatPoints = (thousandths) => (Math.abs(thousandths) / 10).toFixed(1);

function changeCell(change) {
  if (change === 0) return html("td", {}, formatPoints(0));
  const [className, sign] = change > 0 ? ["hv-gain", "+"] : ["hv-loss", "−"];
  return html("td", {}, html("b", { class: className }, sign, formatPoints(change)));
}

/** Playouts give a split without `mistakes`. */
export function renderSplit(table, split) {
  const hasMistakes = "mistakes" in split[0];
  const titles = ["Player", "Start", "Luck", "Decisions", "Result", ...(hasMistakes ? ["Own mistakes"] : [])];
  const rows = split.map(({ start, luck, decisions, result, mistakes, loss }, seat) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, playerName(table, seat)),
      html("td", {}, `${formatPoints(start)}%`),
      changeCell(luck),
      changeCell(decisions),
      html("td", {}, `${result / 10}%`),
      hasMistakes && html("td", {}, mistakes ? `${mistakes}, costing ${formatPoints(loss)}` : "None"),
    ),
  );
  const head = html("thead", {}, html("tr", {}, titles.map((title) => html("th", { scope: "col" }, title))));
  const region = { class: "hv-scroll", role: "region", "aria-label": "Luck and decisions", tabindex: 0 };
  return div(
    "hv-box hv-split",
    html("b", {}, "Luck and decisions"),
    html("div", region, html("table", {}, head, html("tbody", {}, rows))),
    html(
      "p",
      { class: "hv-footnote" },
      "A player's chance at the start, plus luck, plus decisions, is its result. Luck is what all the rolls added. ",
      "Decisions are the rest: its own play, its rivals' play, any faults, and errors in the estimates.",
    ),
  );
}
