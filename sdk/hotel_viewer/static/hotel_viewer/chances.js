// Winning chances: the curve, luck and decisions, the biggest swings and the costliest decisions, in thousandths.

import { Chart } from "./chart.js";
import { getActionLabel } from "./decisions.js";
import { div, fill, formatNumber, formatSigned, html, span, svg } from "./dom.js";
import { glyph, icon, playerName, renderParts, seatMarker } from "./icons.js";
import { fetchJson } from "./requests.js";
import { renderSplit } from "./split.js";
import { pillButton } from "./widgets.js";

const percent = (thousandths) => Math.sign(thousandths) * Math.round(Math.abs(thousandths) / 10);
const FIRST_POLL_MS = 1000;
const MAX_POLL_MS = 8000;
const SWINGS_LISTED = 6;

/** The biggest swings, with half of the list reserved for each cause so that neither crowds out the other. */
function selectSwings(swings) {
  const first = (cause) => swings.filter((swing) => swing.cause === cause).slice(0, SWINGS_LISTED / 2);
  const chosen = [...new Set([...first("dice"), ...first("decision"), ...swings])].slice(0, SWINGS_LISTED);
  return swings.filter((swing) => chosen.includes(swing));
}

const titledBox = (title, ...children) => div("hv-box", html("b", {}, title), children);
const footnote = (...children) => html("p", { class: "hv-footnote" }, children);
const findingList = (title, items, emptyText) =>
  titledBox(title, items.length ? html("ol", {}, items) : footnote(emptyText));

export class Chances {
  step = 0;

  /** `onLoad` is called with the review, once it is there, and `onDecision` after a jump to a decision. */
  constructor(data, seek, { onLoad, onDecision }) {
    Object.assign(this, { data, seek, onLoad, onDecision });
    this.element = div("hv-charts hv-chances");
    // The viewer must be complete before `onLoad` is called.
    if (data.chances) queueMicrotask(() => this.#draw(data.chances));
    else this.#fetch(FIRST_POLL_MS);
  }

  show(frame, duration, step) {
    this.step = step;
    this.chart?.show(frame, duration, step);
  }

  async #fetch(delay) {
    let chances;
    try {
      chances = await fetchJson(this.data.chances_url);
    } catch (error) {
      const again = pillButton(() => this.#fetch(FIRST_POLL_MS), "Try again");
      this.#showMessage(`They did not load. ${error.message.replace(/\.?$/, ".")} `, again);
      return;
    }
    if (chances) return this.#draw(chances);
    this.#showMessage("They are being computed, and will appear here. On a busy arena that takes a minute or so.");
    setTimeout(() => this.#fetch(Math.min(MAX_POLL_MS, delay * 1.5)), delay);
  }

  #showMessage(...message) {
    fill(this.element, titledBox("Winning chances", footnote(message)));
  }

  #draw(review) {
    const { curve, split, swings, costly, model, choices, judged } = review;
    const format = (value) => `${Math.round(value)}%`;
    const points = curve.map(({ step, chances }) => ({ step, values: chances.map((chance) => chance / 10) }));
    const listed = selectSwings(swings);
    const underlay = (x, y) =>
      listed.map(({ step, cause }) =>
        svg(
          "g",
          { class: `hv-swing hv-by-${cause}`, transform: `translate(${x(step + 0.5)} ${y(100)})` },
          svg("path", { class: "hv-pin", d: `M0 0V${y(0) - y(100)}` }),
          glyph(cause, { transform: "scale(.8)" }),
        ),
      );
    const options = { title: "Winning chances", points, format, tick: format, max: 100, underlay };
    this.chart = new Chart(this.data, this.seek, options);
    this.chart.element.append(footnote(this.#describeMethod(review)));
    const swingItems = listed.map((swing) => this.#renderSwing(swing));
    const costlyItems = costly.map((decision) => this.#renderCostly(decision));
    const findings = div(
      "hv-charts",
      findingList("Biggest swings", swingItems, "No step stands out from the noise."),
      findingList("Costliest decisions", costlyItems, `No ${model ? "clearly " : ""}better action was found.`),
    );
    if (judged < choices) {
      const note = `The game is long, so only ${judged} of its ${formatNumber(choices)} decisions were judged.`;
      findings.lastChild.append(footnote(note));
    }
    fill(this.element, this.chart.element, split && renderSplit(this.data.table, split), findings);
    this.chart.show(null, 0, this.step);
    this.onLoad(review);
  }

  #describeMethod({ model, playouts }) {
    if (model) return `Estimated by the evaluator, a network that has learned from many games (model ${model}).`;
    const margin = Math.ceil(98 / Math.sqrt(playouts));
    return [
      `Each point is ${formatNumber(playouts)} simulated endings, accurate to about ±${margin} points. `,
      "In them every seat follows the same simple strategy, which a strong bot may outplay.",
      this.data.faults.length > 0 && " Faults are ignored.",
    ];
  }

  /** A roll is shown once it is made. A decision is shown while it is open, so that it can be played again. */
  #renderFinding(stepsBefore, seat, cause, text, change, margin) {
    const step = cause === "dice" ? stepsBefore + 1 : stepsBefore;
    const turn = this.data.frames[step].turn;
    return html(
      "li",
      {},
      html(
        "button",
        { type: "button", onclick: () => this.#jumpTo(step, cause) },
        span(`hv-cause hv-by-${cause}`, icon(cause)),
        html(
          "span",
          {},
          html("small", {}, `${cause === "dice" ? "Dice" : "Decision"}, turn ${turn}`),
          html("span", {}, text),
        ),
        span(
          "hv-change",
          seatMarker(seat),
          html("b", { class: change > 0 ? "hv-gain" : "hv-loss" }, `${formatSigned(percent(change))} points`),
          margin > 0 && html("small", {}, `±${Math.ceil(margin / 10)}`, Math.abs(change) <= margin && ", may be noise"),
        ),
      ),
    );
  }

  #jumpTo(step, cause) {
    this.seek(step);
    if (cause === "decision") this.onDecision();
    this.element.parentElement.querySelector(".hv-stage").scrollIntoView({ block: "nearest" });
  }

  #renderSwing({ step, seat, cause, change, margin }) {
    const { table, frames } = this.data;
    const parts = frames[step + 1].story.slice(0, 3).flatMap((sentence) => [...sentence.parts, " "]);
    const text = parts[0] === seat ? parts : [seat, ": ", ...parts];
    return this.#renderFinding(step, seat, cause, renderParts(table, text), change, margin);
  }

  #renderCostly({ step, seat, better, loss, margin }) {
    const { table, frames } = this.data;
    const label = (notation) => getActionLabel(frames[step], notation);
    const text = [
      playerName(table, seat),
      ` chose “${label(frames[step + 1].last.notation)}” over “${label(better)}”.`,
    ];
    return this.#renderFinding(step, seat, "decision", text, -loss, margin);
  }
}
