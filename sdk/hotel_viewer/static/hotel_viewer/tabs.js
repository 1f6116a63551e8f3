// Panels that share one place.

import { html } from "./dom.js";

let made = 0;

export class Tabs {
  /** `panes` have a `name` and an `element`. `onSelect` is called when another one comes into view. */
  constructor(label, panes, onSelect) {
    Object.assign(this, { panes, onSelect });
    const prefix = `hv-tabs-${made++}`;
    this.tabs = panes.map(({ name }, n) => {
      const names = { id: `${prefix}-tab-${n}`, "aria-controls": `${prefix}-panel-${n}` };
      const onclick = ({ detail }) => {
        this.select(name);
        // After a click the arrow keys should go on stepping through the game, not through the tabs.
        if (detail) this.panels[n].focus({ preventScroll: true });
      };
      return html("button", { type: "button", role: "tab", ...names, onclick }, name);
    });
    this.panels = panes.map(({ element }, n) => {
      const names = { id: `${prefix}-panel-${n}`, "aria-labelledby": `${prefix}-tab-${n}` };
      return html("div", { role: "tabpanel", tabindex: 0, ...names }, element);
    });
    const list = html(
      "div",
      { role: "tablist", "aria-label": label, onkeydown: (e) => this.#press(e) },
      this.tabs,
    );
    this.element = html("div", { class: "hv-tabs" }, list, this.panels);
    this.#mark(0);
  }

  select(name) {
    this.#mark(this.panes.findIndex((pane) => pane.name === name));
    this.onSelect();
  }

  #mark(chosen) {
    this.chosen = chosen;
    this.tabs.forEach((tab, n) => {
      tab.setAttribute("aria-selected", String(n === chosen));
      tab.tabIndex = n === chosen ? 0 : -1;
      this.panels[n].hidden = n !== chosen;
    });
  }

  #press(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const next = (this.chosen + direction + this.tabs.length) % this.tabs.length;
    this.select(this.panes[next].name);
    this.tabs[next].focus();
  }
}
