// Wraps the board. On a narrow screen it adds a zoom button, and while zoomed it follows the moving car.

import { div, fill, html, prefersReducedMotion } from "./dom.js";
import { icon } from "./icons.js";

export class Lens {
  #isZoomed = false;

  constructor(board) {
    this.board = board;
    this.pane = div("hv-pane", board.element);
    const attributes = { type: "button", class: "hv-button hv-zoom", onclick: () => this.#toggle() };
    const aria = { "aria-label": "Enlarge the board", "aria-pressed": "false" };
    this.button = html("button", { ...attributes, ...aria }, icon("zoomIn"));
    this.element = div("hv-lens", this.pane, this.button);
  }

  show(frame, duration = 0) {
    if (!this.#isZoomed) return;
    const { board, pane } = this;
    const { x, y } = board.getCarPosition(frame, frame.last?.drive ? frame.last.seat : frame.mover);
    const scale = pane.scrollWidth / board.element.viewBox.baseVal.width;
    const isStill = !duration || prefersReducedMotion();
    pane.scrollTo({
      left: x * scale - pane.clientWidth / 2,
      top: y * scale - pane.clientHeight / 2,
      behavior: isStill ? "instant" : "smooth",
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
