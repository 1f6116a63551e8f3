// The whole game in words, and its key moments. A click on a line goes there.

import { html, range } from "./dom.js";
import { icon, words } from "./marks.js";

// The browser lays out and paints only the pages that are in view, so a long game is as quick as a short one.
const LINES_ON_A_PAGE = 30;

/** Keep a line in view by scrolling its panel alone: `scrollIntoView` would drag the page along. */
function follow(line) {
  const panel = line.closest("[role=tabpanel]");
  if (!panel || panel.hidden) return;
  const below = line.getBoundingClientRect().bottom - panel.getBoundingClientRect().top;
  panel.scrollTop += below - panel.clientHeight * 0.78;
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
    const pages = range(Math.ceil(items.length / LINES_ON_A_PAGE)).map((page) =>
      html("ol", {}, items.slice(page * LINES_ON_A_PAGE, (page + 1) * LINES_ON_A_PAGE)),
    );
    this.element = html("div", { class: "hv-log" }, pages);
    addEventListener("resize", () => this.#follow());
  }

  show(_frame, _duration, step) {
    this.current?.removeAttribute("aria-current");
    this.current = this.lines[step];
    this.current.setAttribute("aria-current", "step");
    this.#follow();
  }

  /** Once for each picture, however many steps went by: measuring makes the browser lay the page out. */
  #follow() {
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
