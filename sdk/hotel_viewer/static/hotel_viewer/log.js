// The Log and Moments tabs. Clicking a line seeks to its step.

import { div, html, range, span } from "./dom.js";
import { icon, renderParts, renderStory } from "./icons.js";

// The browser lays out and paints only the pages that are in view, so long games stay fast.
const LINES_PER_PAGE = 30;

/** Scroll only the line's panel. `scrollIntoView` would scroll the whole page too. */
function scrollToLine(line) {
  const panel = line.closest("[role=tabpanel]");
  if (!panel || panel.hidden) return;
  const below = line.getBoundingClientRect().bottom - panel.getBoundingClientRect().top;
  panel.scrollTop += below - panel.clientHeight * 0.78;
}

export class Log {
  constructor({ table, frames }, seek) {
    this.lines = frames.map(({ story }, step) =>
      html("button", { type: "button", tabindex: -1, onclick: () => seek(step) }, renderStory(table, story)),
    );
    const items = frames.map(({ last, turn }, step) => {
      const heading = last?.die === "move" && span("hv-turn", `Turn ${turn}`);
      return html("li", { class: last && `hv-seat-${frames[step - 1].mover}` }, heading, this.lines[step]);
    });
    const pages = range(Math.ceil(items.length / LINES_PER_PAGE)).map((page) =>
      html("ol", {}, items.slice(page * LINES_PER_PAGE, (page + 1) * LINES_PER_PAGE)),
    );
    this.element = div("hv-log", pages);
    addEventListener("resize", () => this.#scheduleScroll());
  }

  show(_frame, _duration, step) {
    this.current?.removeAttribute("aria-current");
    this.current = this.lines[step];
    this.current.setAttribute("aria-current", "step");
    this.#scheduleScroll();
  }

  /** Scroll at most once per animation frame, because measuring forces a layout. */
  #scheduleScroll() {
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => scrollToLine(this.current));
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
        html("span", {}, renderParts(table, parts)),
        html("small", {}, `Turn ${frames[step].turn}`),
      ),
    );
    const items = this.lines.map((line) => html("li", {}, line));
    this.element = moments.length
      ? html("ol", { class: "hv-moments" }, items)
      : html("p", { class: "hv-prose" }, "A quiet game: no big stay, auction, bankruptcy or fault.");
  }

  show(_frame, _duration, step) {
    this.lines.forEach((line, n) => line.setAttribute("aria-current", String(this.moments[n].step === step)));
  }
}
