// The frame around the board. On a narrow screen it can enlarge the board, and then follows the car that moves.

import { fill, html } from "./dom.js";
import { icon } from "./marks.js";

export class Lens {
  #isZoomed = false;

  constructor(board) {
    this.board = board;
    this.pane = html("div", { class: "hv-pane" }, board.element);
    const names = { class: "hv-button hv-zoom", "aria-label": "Enlarge the board", "aria-pressed": "false" };
    this.button = html("button", { type: "button", ...names, onclick: () => this.#toggle() }, icon("zoomIn"));
    this.element = html("div", { class: "hv-lens" }, this.pane, this.button);
  }

  show(frame, duration = 0) {
    if (!this.#isZoomed) return;
    const { board, pane } = this;
    const { x, y } = board.spotOf(frame, frame.last?.drive ? frame.last.seat : frame.mover);
    const scale = pane.scrollWidth / board.element.viewBox.baseVal.width;
    const isCalm = !duration || matchMedia("(prefers-reduced-motion: reduce)").matches;
    pane.scrollTo({
      left: x * scale - pane.clientWidth / 2,
      top: y * scale - pane.clientHeight / 2,
      behavior: isCalm ? "instant" : "smooth",
    });
  }

  #toggle() {
    this.#isZoomed = this.element.classList.toggle("hv-zoomed");
    this.button.setAttribute("aria-pressed", String(this.#isZoomed));
    fill(this.button, icon(this.#isZoomed ? "zoomOut" : "zoomIn"));
    if (this.#isZoomed) this.pane.tabIndex = 0;
    else this.pane.removeAttribute("tabindex");
    this.show(this.board.frame);
  }
}
