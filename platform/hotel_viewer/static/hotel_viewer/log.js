// The whole game in words, and its key moments. A click on a line goes there.

import { html } from "./dom.js";
import { icon, words } from "./marks.js";

/** Keep a line in view by scrolling its panel alone: `scrollIntoView` would drag the page along. */
function follow(line) {
  const panel = line.closest("[role=tabpanel]");
  if (panel && !panel.hidden)
    panel.scrollTop = line.offsetTop + line.offsetHeight - panel.clientHeight * 0.78;
}

export class Log {
  constructor({ table, frames }, seek) {
    this.lines = frames.map(({ story }, step) =>
      html(
        "button",
        { type: "button", tabindex: -1, onclick: () => seek(step) },
        story.map(({ tone, parts }) => html("span", { class: `hv-${tone}` }, words(table, parts), " ")),
      ),
    );
    const items = frames.map(({ last, turn }, step) => {
      const heading = last?.die === "move" && html("span", { class: "hv-turn" }, `Turn ${turn}`);
      return html("li", { class: last && `hv-seat-${frames[step - 1].mover}` }, heading, this.lines[step]);
    });
    this.element = html("ol", { class: "hv-log" }, items);
  }

  show(_frame, _duration, step) {
    this.current?.removeAttribute("aria-current");
    this.current = this.lines[step];
    this.current.setAttribute("aria-current", "step");
    // Once for each picture, however many steps went by: measuring makes the browser lay the page out.
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => follow(this.current));
  }
}

export class Moments {
  constructor({ table, frames, moments }, seek) {
    this.moments = moments;
    this.lines = moments.map(({ step, kind, parts }) =>
      html(
        "button",
        { type: "button", onclick: () => seek(step) },
        icon(kind),
        html("span", {}, words(table, parts)),
        html("small", {}, `Turn ${frames[step].turn}`),
      ),
    );
    this.element = moments.length
      ? html(
          "ol",
          { class: "hv-moments" },
          this.lines.map((line) => html("li", {}, line)),
        )
      : html("p", { class: "hv-prose" }, "A quiet game: no big stay, auction, bankruptcy or fault.");
  }

  show(_frame, _duration, step) {
    this.lines.forEach((line, n) => line.setAttribute("aria-current", String(this.moments[n].step === step)));
  }
}
