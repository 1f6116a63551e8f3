// The replay viewer. It fills every `<div data-hotel-viewer data-src="...">` of the page.
// `data-compact` leaves out panels and charts and keeps off the page's address; `data-autoplay` starts it;
// `data-midgame` opens it when there is something on the board.

import { Board } from "./board.js";
import { Chances } from "./chances.js";
import { Chart } from "./chart.js";
import { Controls } from "./controls.js";
import { copyButton } from "./copying.js";
import { Decisions } from "./decisions.js";
import { Deeds } from "./deeds.js";
import { fill, html, money } from "./dom.js";
import { guide } from "./guide.js";
import { Lens } from "./lens.js";
import { Log, Moments } from "./log.js";
import { Narrator } from "./narrator.js";
import { Notices } from "./notices.js";
import { Playback } from "./playback.js";
import { Seats } from "./seats.js";
import { Tabs } from "./tabs.js";

const STEP_IN_ADDRESS = /^#step=(\d+)$/;

class Viewer {
  #addressTimer = null;
  #shown = null;

  constructor(root, data) {
    Object.assign(this, { root, data, isCompact: "compact" in root.dataset });
    const { table, frames } = data;
    frames.forEach((frame, step) => (frame.sites ??= frames[step - 1].sites));
    this.playback = new Playback(data, (duration) => this.#show(duration));
    this.seek = (step) => this.playback.seek(step);
    this.board = new Board(table, this.isCompact ? {} : { onHotel: (hotel) => this.#openDeed(hotel) });
    this.narrator = new Narrator(table);
    this.controls = new Controls(root, data, this.playback);
    const around = [new Lens(this.board), new Notices(data, this.board), this.narrator, new Seats(table, data)];
    this.parts = [this.board, ...around];
    const [board, notices, narrator, seats] = around.map((part) => part.element);
    const stage = html("div", { class: "hv-stage" }, board, narrator, this.controls.element, notices);
    const layout = this.isCompact
      ? [stage, seats]
      : [
          stage,
          html("div", { class: "hv-side" }, seats, this.#panels()),
          this.#header(),
          this.#charts(),
          this.#chances(),
        ];
    fill(root, html("div", { class: "hv-layout" }, layout));
    this.#listen();
    const linked = this.#stepInAddress();
    this.seek(linked ?? ("midgame" in root.dataset ? this.playback.midgame() : 0));
    const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if ("autoplay" in root.dataset && !isCalm && !linked) this.playback.toggle();
  }

  #header() {
    const { table, rotations } = this.data;
    const links = rotations.map(({ label, url, current }) =>
      html("a", { class: "hv-pill", href: url, "aria-current": current && "page" }, label),
    );
    return html(
      "div",
      { class: "hv-header" },
      html(
        "span",
        { class: "hv-title" },
        html("b", {}, "Hotel"),
        ` ${table.name} rules · ${table.players.length} players`,
      ),
      links.length > 0 &&
        html(
          "nav",
          { "aria-label": "The same deal in other rotations" },
          html("span", {}, "Same dice:"),
          links,
        ),
      html("button", { type: "button", class: "hv-pill", onclick: () => this.#openGuide() }, "New to Hotel?"),
      copyButton("link", "Copy link to this step", () => this.#address()),
    );
  }

  #panels() {
    const { data, seek } = this;
    this.deeds = new Deeds(data.table);
    const panes = [
      ["Log", new Log(data, seek)],
      ["Decision", new Decisions(data, seek)],
      ["Deeds", this.deeds],
      ["Moments", new Moments(data, seek)],
    ];
    this.parts.push(...panes.map(([, part]) => part));
    const named = [
      ...panes.map(([name, { element }]) => ({ name, element })),
      { name: "Guide", element: guide(data.table) },
    ];
    this.tabs = new Tabs("About the game", named, () => this.#showParts(0));
    return this.tabs.element;
  }

  #charts() {
    const { data, seek } = this;
    const chartOf = (title, key) => {
      const points = data.frames.map((frame, step) => ({ step, values: frame[key] }));
      return new Chart(data, seek, { title, points, format: money });
    };
    const charts = [chartOf("Cash", "cash"), chartOf("Worth", "worth")];
    this.parts.push(...charts);
    return html(
      "div",
      { class: "hv-charts" },
      charts.map((chart) => chart.element),
    );
  }

  #chances() {
    if (!this.data.chances && !this.data.chances_url) return null;
    const chances = new Chances(this.data, this.seek);
    this.parts.push(chances);
    return chances.element;
  }

  #openDeed(hotel) {
    this.tabs.select("Deeds");
    this.deeds.open(hotel);
  }

  #openGuide() {
    this.tabs.select("Guide");
    this.tabs.element.scrollIntoView({ block: "nearest" });
  }

  #listen() {
    this.root.tabIndex = -1;
    document.addEventListener("keydown", (event) => {
      const isUnclaimed = event.target === document.body && !this.isCompact;
      if (isUnclaimed || this.root.contains(event.target)) this.controls.press(event);
    });
    addEventListener("hashchange", () => {
      const step = this.#stepInAddress();
      if (step !== null) this.seek(step);
    });
  }

  #stepInAddress() {
    const found = !this.isCompact && STEP_IN_ADDRESS.exec(location.hash);
    return found ? Number(found[1]) : null;
  }

  #address() {
    return new URL(`#step=${this.playback.step}`, location.href).href;
  }

  #show(duration) {
    const { step, playing, frames } = this.playback;
    this.narrator.hushed = playing;
    // Pausing or changing speed must not cut a drive short.
    if (step !== this.#shown) this.#showParts(duration);
    this.#shown = step;
    this.controls.show(frames[step]);
    this.root.dataset.step = step;
    // Browsers limit how often the address may change, so it follows only once the game rests.
    clearTimeout(this.#addressTimer);
    if (playing || this.isCompact || step === (this.#stepInAddress() ?? 0)) return;
    this.#addressTimer = setTimeout(() => history.replaceState(history.state, "", this.#address()), 300);
  }

  #showParts(duration) {
    const { step, frames } = this.playback;
    for (const part of this.parts) part.show(frames[step], duration, step);
    this.board.highlight(frames[step].next?.actions);
  }
}

async function load(root) {
  const embedded = root.querySelector("script[type='application/json']");
  if (embedded) return JSON.parse(embedded.textContent);
  fill(root, html("p", { class: "hv-message", role: "status" }, "Setting up the board…"));
  const response = await fetch(root.dataset.src, { headers: { Accept: "application/json" } });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.json();
}

async function start(root) {
  root.classList.add("hotel-viewer");
  let data;
  try {
    data = await load(root);
  } catch (error) {
    const again = html(
      "button",
      { type: "button", class: "hv-pill", onclick: () => start(root) },
      "Try again",
    );
    fill(
      root,
      html("p", { class: "hv-message", role: "alert" }, `The replay did not load: ${error.message}. `, again),
    );
    return;
  }
  new Viewer(root, data);
}

document.querySelectorAll("[data-hotel-viewer]").forEach(start);
