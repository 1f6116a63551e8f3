// A line for each seat over the whole game. Pressing or dragging on it seeks.

import { fill, html, pathThrough, range, svg } from "./dom.js";
import { mark, shape } from "./marks.js";

/** A round step that cuts 0 to `most` into at most four parts. */
function tickStep(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most / 4)));
  return [1, 2, 2.5, 5, 10].map((factor) => factor * power).find((step) => step * 4 >= most);
}

const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export class Chart {
  /**
   * `points` are `{ step, values }` in order, with a value for each seat. `format` words a value. `underlay`
   * draws beneath the lines, given the functions that place a step and a value.
   */
  constructor(
    { table, frames },
    seek,
    { title, points, format, tick = SHORT.format, most = null, underlay },
  ) {
    Object.assign(this, { table, frames, points, format, tick, underlay, step: 0 });
    this.most = most ?? points.reduce((top, { values }) => Math.max(top, ...values), 1);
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
    this.legend = html("span", { class: "hv-legend" });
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
        mark(seat),
        html("span", { class: "hv-unseen" }, name),
        this.format(value),
      );
    };
    fill(this.legend, values.map(entry));
    if (!this.x) return;
    const x = this.x(step);
    fill(
      this.cursor,
      svg("path", { class: "hv-now", d: `M${x} 0V${this.y(0)}` }),
      values.map((value, seat) => shape(seat, { transform: `translate(${x} ${this.y(value)}) scale(.62)` })),
    );
  }

  #draw() {
    const { width, height } = this.drawing.getBoundingClientRect();
    if (!width) return;
    const em = parseFloat(getComputedStyle(this.drawing).fontSize);
    const last = this.frames.length - 1;
    const unit = tickStep(this.most);
    const ticks = Math.ceil(this.most / unit);
    const x = (this.x = (step) => 3.2 * em + ((width - 4 * em) * step) / last);
    const y = (this.y = (value) => 0.7 * em + (height - 2.5 * em) * (1 - value / (ticks * unit)));
    const levels = range(ticks + 1).map((n) => [
      svg("path", { class: "hv-rule", d: `M${x(0)} ${y(n * unit)}H${x(last)}` }),
      svg(
        "text",
        { x: x(0) - 0.6 * em, y: y(n * unit) + 0.35 * em, "text-anchor": "end" },
        this.tick(n * unit),
      ),
    ]);
    const stride = Math.ceil(tickStep(this.frames[last].turn));
    const turns = this.frames.map(({ turn, last: move }, step) => {
      if (move?.die !== "move" || turn % stride || x(step) > width - 2 * em) return null;
      return svg("text", { x: x(step), y: height - 0.3 * em, "text-anchor": "middle" }, `turn ${turn}`);
    });
    const lines = this.table.players.map((_, seat) => {
      const d = pathThrough(this.points.map(({ step, values }) => ({ x: x(step), y: y(values[seat]) })));
      return svg("path", { class: `hv-series hv-seat-${seat}`, d });
    });
    fill(this.drawing, levels, turns, this.underlay?.(x, y), lines, this.cursor);
    this.show(null, 0, this.step);
  }
}
