// The replay viewer. It fills every `<div data-hotel-viewer data-src="...">` of the page.
// `data-compact` hides the tabs and charts and leaves the URL alone, `data-autoplay` starts playback, and
// `data-midgame` opens the game halfway through. `data-url` is the game's address, if that is not the page's, and
// `data-link` is the id of a link that is kept pointing at the current step.

import { Board } from "./board.js";
import { Chances } from "./chances.js";
import { Chart } from "./chart.js";
import { Controls } from "./controls.js";
import { Decisions } from "./decisions.js";
import { Deeds } from "./deeds.js";
import { div, fill, formatNumber, html, prefersReducedMotion, span } from "./dom.js";
import { renderGuide } from "./guide.js";
import { Lens } from "./lens.js";
import { Log, Moments } from "./log.js";
import { Narrator } from "./narrator.js";
import { Overlays } from "./overlays.js";
import { Playback } from "./playback.js";
import { fetchJson } from "./requests.js";
import { Seats } from "./seats.js";
import { Tabs } from "./tabs.js";
import { copyButton, pillButton, showLoadError, showLoading } from "./widgets.js";

const STEP_IN_URL = /^#step=(\d+)$/;

class Viewer {
  #urlTimer = null;
  #shownStep = null;

  constructor(root, data) {
    Object.assign(this, { root, data, isCompact: "compact" in root.dataset });
    const { table, frames } = data;
    frames.forEach((frame, step) => (frame.sites ??= frames[step - 1].sites));
    this.playback = new Playback(data, (duration) => this.#show(duration));
    this.seek = (step) => this.playback.seek(step);
    this.board = new Board(table, this.isCompact ? {} : { onHotel: (hotel) => this.#openDeed(hotel) });
    this.narrator = new Narrator(table);
    this.controls = new Controls(root, data, this.playback);
    const overlays = new Overlays(data, this.board);
    const [lens, seats] = [new Lens(this.board), new Seats(table, data)];
    this.components = [this.board, lens, overlays, this.narrator, seats];
    const onStage = [lens, this.controls, this.narrator, overlays].map(({ element }) => element);
    const stage = div("hv-stage", onStage);
    fill(root, div("hv-layout", stage, this.isCompact ? seats.element : this.#buildFullLayout(seats)));
    this.#addListeners();
    const linkedStep = this.#getStepInUrl();
    this.seek(linkedStep ?? ("midgame" in root.dataset ? this.playback.getMidgameStep() : 0));
    if ("autoplay" in root.dataset && !prefersReducedMotion() && !linkedStep) this.playback.toggle();
  }

  #buildFullLayout(seats) {
    const side = div("hv-side", seats.element, this.#buildPanels());
    return [side, this.#buildHeader(), this.#buildCharts(), this.#buildChances()];
  }

  #buildHeader() {
    const { table, rotations } = this.data;
    const links = rotations.map(({ label, url, current }) =>
      html("a", { class: "hv-pill", href: url, "aria-current": current && "page" }, label),
    );
    return div(
      "hv-header",
      span("hv-title", html("b", {}, "Hotel"), ` ${table.name} rules · ${table.players.length} players`),
      links.length > 0 &&
        html(
          "nav",
          { "aria-label": "The same deal in other rotations" },
          html("span", {}, "Same dice:"),
          links,
        ),
      pillButton(() => this.#openGuide(), "New to Hotel?"),
      copyButton("link", "Copy link to this step", () => this.#getStepUrl()),
    );
  }

  #buildPanels() {
    const { data, seek } = this;
    this.deeds = new Deeds(data.table);
    this.decisions = new Decisions(data, seek);
    const panes = [
      ["Log", new Log(data, seek)],
      ["Decision", this.decisions],
      ["Deeds", this.deeds],
      ["Moments", new Moments(data, seek)],
    ];
    this.components.push(...panes.map(([, component]) => component));
    const tabs = panes.map(([name, { element }]) => ({ name, element }));
    tabs.push({ name: "Guide", element: renderGuide(data.table) });
    this.tabs = new Tabs("About the game", tabs, () => this.#showComponents(0));
    return this.tabs.element;
  }

  #buildCharts() {
    const { data, seek } = this;
    const makeChart = (title, key) => {
      const points = data.frames.map((frame, step) => ({ step, values: frame[key] }));
      return new Chart(data, seek, { title, points, format: formatNumber });
    };
    const charts = [makeChart("Cash", "cash"), makeChart("Worth", "worth")];
    this.components.push(...charts);
    return div("hv-charts", charts.map((chart) => chart.element));
  }

  #buildChances() {
    if (!this.data.chances && !this.data.chances_url) return null;
    const chances = new Chances(this.data, this.seek, {
      onLoad: (review) => this.#showMistakes(review),
      onDecision: () => this.tabs.select("Decision"),
    });
    this.components.push(chances);
    return chances.element;
  }

  #showMistakes({ mistakes = [] }) {
    this.decisions.setMistakes(mistakes);
    // A link to a mistake, as on a version's page, opens the tab that explains it.
    if (mistakes.some(({ step }) => step === this.#getStepInUrl())) this.tabs.select("Decision");
  }

  #openDeed(hotel) {
    this.tabs.select("Deeds");
    this.deeds.open(hotel);
  }

  #openGuide() {
    this.tabs.select("Guide");
    this.tabs.element.scrollIntoView({ block: "nearest" });
  }

  #addListeners() {
    this.root.tabIndex = -1;
    document.addEventListener("keydown", (event) => {
      const isNothingFocused = event.target === document.body && !this.isCompact;
      if (isNothingFocused || this.root.contains(event.target)) this.controls.handleKey(event);
    });
    addEventListener("hashchange", () => {
      const step = this.#getStepInUrl();
      if (step !== null) this.seek(step);
    });
  }

  #getStepInUrl() {
    const match = !this.isCompact && STEP_IN_URL.exec(location.hash);
    return match ? Number(match[1]) : null;
  }

  #getStepUrl() {
    const url = new URL(this.root.dataset.url ?? location.href, location.href);
    url.hash = `step=${this.playback.step}`;
    return url.href;
  }

  #show(duration) {
    const { step, playing, frames } = this.playback;
    this.narrator.muted = playing;
    // Pausing or changing speed must not restart or cancel the animation.
    if (step !== this.#shownStep) this.#showComponents(duration);
    this.#shownStep = step;
    this.controls.show(frames[step]);
    this.root.dataset.step = step;
    if (this.root.dataset.link) document.getElementById(this.root.dataset.link).href = this.#getStepUrl();
    // Browsers limit how often the URL may change, so update it only after playback has stopped.
    clearTimeout(this.#urlTimer);
    if (playing || this.isCompact || step === (this.#getStepInUrl() ?? 0)) return;
    this.#urlTimer = setTimeout(() => history.replaceState(history.state, "", this.#getStepUrl()), 300);
  }

  #showComponents(duration) {
    const { step, frames } = this.playback;
    for (const component of this.components) component.show(frames[step], duration, step);
    this.board.highlight(frames[step].next?.actions);
  }
}

async function load(root) {
  const embedded = root.querySelector("script[type='application/json']");
  if (embedded) return JSON.parse(embedded.textContent);
  showLoading(root);
  return fetchJson(root.dataset.src);
}

async function start(root) {
  root.classList.add("hotel-viewer");
  let data;
  try {
    data = await load(root);
  } catch (error) {
    showLoadError(root, `The replay did not load. ${error.message}`, () => start(root));
    return;
  }
  new Viewer(root, data);
}

document.querySelectorAll("[data-hotel-viewer]").forEach(start);
