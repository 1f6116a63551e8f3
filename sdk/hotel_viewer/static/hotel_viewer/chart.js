// A line chart of the whole game, with one line for each seat. Clicking or dragging on it seeks.

import { fill, html, pathThrough, range, span, svg } from "./dom.js";
import { seatMarker, seatShape } from "./icons.js";

/** A round step that divides 0 to `max` into at most four parts. */
function tickStep(max) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, max / 4)));
  return [1, 2, 2.5, 5, 10].map((factor) => factor * power).find((step) => step * 4 >= max);
}

const COMPACT_FORMAT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export class Chart {
  /**
   * `points` are `{ step, values }` in order, with a value for each seat. `format` formats a value.
   * `underlay(x, y)` draws beneath the lines, where `x` and `y` convert a step and a value to coordinates.
   */
  constructor({ table, frames }, seek, options) {
    const { title, points, format, tick = COMPACT_FORMAT.format, max, underlay } = options;
    Object.assign(this, { table, frames, points, format, tick, underlay, step: 0 });
    this.max = max ?? points.reduce((top, { values }) => Math.max(top, ...values), 1);
    const seekTo = (event) => {
      const x = event.clientX - this.drawing.getBoundingClientRect().left;
      seek(Math.round(((x - this.x(0)) / (this.x(frames.length - 1) - this.x(0))) * (frames.length - 1)));
    };
    this.drawing = svg("svg", {
      role: "img",
      "aria-label": `${title} of each player over the game`,
      onclick: seekTo,
      onpointermove: (event) => event.buttons === 1 && seekTo(event),
    });
    this.cursor = svg("g", { class: "hv-cursor" });
    this.legend = span("hv-legend");
    const caption = html("figcaption", {}, html("b", {}, title), this.legend);
    this.element = html("figure", { class: "hv-chart", "data-chart": title }, caption, this.drawing);
    new ResizeObserver(() => this.#draw()).observe(this.drawing);
  }

  show(_frame, _duration, step) {
    this.step = step;
    const { values } = this.points.findLast((point) => point.step <= step);
    const entry = (value, seat) => {
      const name = this.table.players[seat];
      return html(
        "span",
        { title: name },
        seatMarker(seat),
        span("hv-visually-hidden", name),
        this.format(value),
      );
    };
    fill(this.legend, values.map(entry));
    if (!this.x) return;
    const x = this.x(step);
    const dot = (value, seat) => seatShape(seat, { transform: `translate(${x} ${this.y(value)}) scale(.62)` });
    fill(this.cursor, svg("path", { class: "hv-cursor-line", d: `M${x} 0V${this.y(0)}` }), values.map(dot));
  }

  #draw() {
    const { width, height } = this.drawing.getBoundingClientRect();
    if (!width) return;
    const em = parseFloat(getComputedStyle(this.drawing).fontSize);
    const last = this.frames.length - 1;
    const unit = tickStep(this.max);
    const ticks = Math.ceil(this.max / unit);
    const x = (this.x = (step) => 3.2 * em + ((width - 4 * em) * step) / last);
    const y = (this.y = (value) => 0.7 * em + (height - 2.5 * em) * (1 - value / (ticks * unit)));
    const gridLines = range(ticks + 1).map((n) => {
      const label = { x: x(0) - 0.6 * em, y: y(n * unit) + 0.35 * em, "text-anchor": "end" };
      const line = svg("path", { class: "hv-grid-line", d: `M${x(0)} ${y(n * unit)}H${x(last)}` });
      return [line, svg("text", label, this.tick(n * unit))];
    });
    const stride = Math.ceil(tickStep(this.frames[last].turn));
    const turns = this.frames.map(({ turn, last: move }, step) => {
      if (move?.die !== "move" || turn % stride || x(step) > width - 2 * em) return null;
      return svg("text", { x: x(step), y: height - 0.3 * em, "text-anchor": "middle" }, `turn ${turn}`);
    });
    const lines = this.table.players.map((_, seat) => {
      const d = pathThrough(this.points.map(({ step, values }) => ({ x: x(step), y: y(values[seat]) })));
      return svg("path", { class: `hv-series hv-seat-${seat}`, d });
    });
    fill(this.drawing, gridLines, turns, this.underlay?.(x, y), lines, this.cursor);
    this.show(null, 0, this.step);
  }
}
