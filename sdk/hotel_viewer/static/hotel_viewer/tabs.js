// A set of tabs, with the ARIA roles and keyboard behaviour.

import { div, html } from "./dom.js";

let nextId = 0;

export class Tabs {
  /** `panes` have a `name` and an `element`. `onSelect` is called when another one is selected. */
  constructor(label, panes, onSelect) {
    Object.assign(this, { panes, onSelect });
    const prefix = `hv-tabs-${nextId++}`;
    this.tabs = panes.map(({ name }, n) => {
      const ids = { id: `${prefix}-tab-${n}`, "aria-controls": `${prefix}-panel-${n}` };
      const onclick = ({ detail }) => {
        this.select(name);
        // After a click the arrow keys should keep stepping through the game, not through the tabs.
        if (detail) this.panels[n].focus({ preventScroll: true });
      };
      return html("button", { type: "button", role: "tab", ...ids, onclick }, name);
    });
    this.panels = panes.map(({ element }, n) => {
      const ids = { id: `${prefix}-panel-${n}`, "aria-labelledby": `${prefix}-tab-${n}` };
      return html("div", { role: "tabpanel", tabindex: 0, ...ids }, element);
    });
    const onkeydown = (event) => this.#handleKey(event);
    const list = html("div", { role: "tablist", "aria-label": label, onkeydown }, this.tabs);
    this.element = div("hv-tabs", list, this.panels);
    this.#setSelected(0);
  }

  select(name) {
    this.#setSelected(this.panes.findIndex((pane) => pane.name === name));
    this.onSelect();
  }

  #setSelected(selected) {
    this.selected = selected;
    this.tabs.forEach((tab, n) => {
      tab.setAttribute("aria-selected", String(n === selected));
      tab.tabIndex = n === selected ? 0 : -1;
      this.panels[n].hidden = n !== selected;
    });
  }

  #handleKey(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const next = (this.selected + direction + this.tabs.length) % this.tabs.length;
    this.select(this.panes[next].name);
    this.tabs[next].focus();
  }
}
