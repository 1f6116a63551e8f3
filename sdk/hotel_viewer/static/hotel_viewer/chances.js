// Winning chances: the curve, its biggest swings, and the costliest decisions. All come in thousandths.

import { Chart } from "./chart.js";
import { complaintOf, fill, html, money, signed, svg } from "./dom.js";
import { glyph, icon, mark, player, words } from "./marks.js";

const percent = (thousandths) => Math.round(thousandths / 10);
const LONGEST_WAIT = 8000;
const SWINGS_LISTED = 6;

/** The biggest, but with half of the places kept for each cause, so that neither hides the other. */
function swingsToList(swings) {
  const first = (cause) => swings.filter((swing) => swing.cause === cause).slice(0, SWINGS_LISTED / 2);
  const chosen = [...new Set([...first("dice"), ...first("decision"), ...swings])].slice(0, SWINGS_LISTED);
  return swings.filter((swing) => chosen.includes(swing));
}

const box = (title, ...children) => html("div", { class: "hv-box" }, html("b", {}, title), children);

export class Chances {
  step = 0;

  constructor(data, seek) {
    Object.assign(this, { data, seek });
    this.element = html("div", { class: "hv-charts hv-chances" });
    if (data.chances) this.#draw(data.chances);
    else this.#fetch(2000);
  }

  show(frame, duration, step) {
    this.step = step;
    this.chart?.show(frame, duration, step);
  }

  async #fetch(wait) {
    let chances;
    try {
      const response = await fetch(this.data.chances_url, { headers: { Accept: "application/json" } });
      if (!response.ok) throw new Error(await complaintOf(response));
      chances = response.status === 202 ? null : await response.json();
    } catch (error) {
      const again = html(
        "button",
        { type: "button", class: "hv-pill", onclick: () => this.#fetch(2000) },
        "Try again",
      );
      this.#say(`They did not load. ${error.message.replace(/\.?$/, ".")} `, again);
      return;
    }
    if (chances) return this.#draw(chances);
    this.#say("They are being worked out, and will appear here. On a busy arena that takes a minute or so.");
    setTimeout(() => this.#fetch(Math.min(LONGEST_WAIT, wait * 1.5)), wait);
  }

  #say(...message) {
    fill(this.element, box("Winning chances", html("p", { class: "hv-footnote" }, message)));
  }

  #draw({ playouts, curve, swings, costly }) {
    const format = (value) => `${Math.round(value)}%`;
    const points = curve.map(({ step, chances }) => ({ step, values: chances.map((chance) => chance / 10) }));
    const listed = swingsToList(swings);
    const underlay = (x, y) =>
      listed.map(({ step, cause }) =>
        svg(
          "g",
          { class: `hv-swing hv-by-${cause}`, transform: `translate(${x(step + 0.5)} ${y(100)})` },
          svg("path", { class: "hv-pin", d: `M0 0V${y(0) - y(100)}` }),
          glyph(cause, { transform: "scale(.8)" }),
        ),
      );
    this.chart = new Chart(this.data, this.seek, {
      title: "Winning chances",
      points,
      format,
      tick: format,
      most: 100,
      underlay,
    });
    this.chart.element.append(
      html(
        "p",
        { class: "hv-footnote" },
        `Each point is ${money(playouts)} imagined endings, right to about ±${Math.ceil(98 / Math.sqrt(playouts))} points. `,
        "In them every seat plays by the same rules of thumb, which a strong bot may see beyond.",
        this.data.faults.length > 0 && " Faults are left out of account.",
      ),
    );
    const list = (lines, none) =>
      lines.length ? html("ol", {}, lines) : html("p", { class: "hv-footnote" }, none);
    const findings = html(
      "div",
      { class: "hv-charts" },
      box(
        "Biggest swings",
        list(
          listed.map((swing) => this.#swing(swing)),
          "No step stands out from the noise.",
        ),
      ),
      box(
        "Costliest decisions",
        list(
          costly.map((found) => this.#costly(found)),
          "No better action was found for any decision.",
        ),
      ),
    );
    fill(this.element, this.chart.element, findings);
    this.chart.show(null, 0, this.step);
  }

  #line(step, seat, cause, text, change, margin) {
    const turn = this.data.frames[step].turn;
    return html(
      "li",
      {},
      html(
        "button",
        { type: "button", onclick: () => this.#go(step) },
        html("span", { class: `hv-cause hv-by-${cause}` }, icon(cause)),
        html(
          "span",
          {},
          html("small", {}, `${cause === "dice" ? "Dice" : "Decision"}, turn ${turn}`),
          html("span", {}, text),
        ),
        html(
          "span",
          { class: "hv-change" },
          mark(seat),
          html("b", { class: change > 0 ? "hv-gain" : "hv-loss" }, `${signed(percent(change))} points`),
          html("small", {}, `±${Math.ceil(margin / 10)}`, Math.abs(change) <= margin && ", may be noise"),
        ),
      ),
    );
  }

  #go(step) {
    this.seek(step);
    this.element.parentElement.querySelector(".hv-stage").scrollIntoView({ block: "nearest" });
  }

  #swing({ step, seat, cause, change, margin }) {
    const { table, frames } = this.data;
    const parts = frames[step + 1].story.slice(0, 3).flatMap((sentence) => [...sentence.parts, " "]);
    const text = parts[0] === seat ? parts : [seat, ": ", ...parts];
    return this.#line(step + 1, seat, cause, words(table, text), change, margin);
  }

  #costly({ step, seat, better, loss, margin }) {
    const { table, frames } = this.data;
    const label = (notation) =>
      frames[step].next.actions.find(({ action }) => action === notation)?.label ??
      notation.replace(/^bid (\d+)$/, (_, amount) => `Bid ${money(Number(amount))}`);
    const text = [
      player(table, seat),
      ` chose “${label(frames[step + 1].last.notation)}” over “${label(better)}”.`,
    ];
    return this.#line(step + 1, seat, "decision", text, -loss, margin);
  }
}
