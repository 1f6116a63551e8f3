// The panel in which the visitor moves: it explains the decision and lists the legal actions.

import { div, fill, formatNumber, formatOrdinal, html, span } from "../hotel_viewer/dom.js";
import { playerName } from "../hotel_viewer/icons.js";
import { SPEEDS } from "../hotel_viewer/playback.js";

const VISITOR_SEAT = 0;

/** Ignores the second click of a double click, which would hit whichever button has replaced this one. */
function button(kind, onClick, ...label) {
  const onclick = ({ detail }) => detail > 1 || onClick();
  return html("button", { type: "button", class: kind, onclick }, label);
}

const renderPrice = (price) => (price ? html("b", {}, formatNumber(price)) : null);

export class Panel {
  #choices = new Map();
  #entrances = [];

  /** `links` are the URLs to offer at the end. `onMove` is called with an action's notation, or "roll". */
  constructor(table, links, onMove) {
    Object.assign(this, { table, links, onMove });
    this.status = html("span");
    this.speedSelect = html(
      "select",
      { "aria-label": "Speed" },
      SPEEDS.map((speed) => html("option", { value: speed, selected: speed === 2 }, `${speed}×`)),
    );
    this.body = div("practice-body");
    this.feedback = html("p", { class: "practice-feedback", role: "status" });
    const head = div("practice-status hv-tools", this.status, this.speedSelect);
    const attributes = { class: "practice-panel hv-box", "aria-label": "Your move" };
    this.element = html("section", attributes, head, this.body, this.feedback);
  }

  get speed() {
    return Number(this.speedSelect.value);
  }

  showChoices(frame, { title, text, hint, notes }) {
    const { die, bids, actions } = frame.next;
    this.#showStatus(frame);
    this.#choices.clear();
    const explanation = html("p", {}, text);
    if (die) {
      const roll = button("practice-main", () => this.onMove("roll"), "Roll the die");
      return this.#show(title, [explanation, roll], roll);
    }
    const entrances = actions.filter(({ space }) => space);
    // The engine lists passing first, but people expect it last.
    const others = actions.filter(({ space }) => !space);
    others.sort((a, b) => (a.action === "pass") - (b.action === "pass"));
    this.#show(title, [
      explanation,
      bids && this.#renderBidForm(frame),
      entrances.length > 0 && this.#renderEntrances(entrances),
      others.map((option) => this.#renderOption(option, notes[option.action])),
      button("hv-pill", () => this.#showHint(hint), "Hint"),
    ]);
    this.#entrances = entrances;
  }

  showWaiting(onSkip) {
    const skip = button("hv-pill", onSkip, "Skip to my move");
    this.#show("The game goes on…", skip, skip);
  }

  showResult(frame, { places, winners }) {
    const { watch, replay, again } = this.links;
    const won = winners.length === 1 ? "You win!" : "You share the win";
    this.#showStatus(frame);
    this.#show(winners.includes(VISITOR_SEAT) ? won : `You come ${formatOrdinal(places[VISITOR_SEAT])}`, [
      frame.out.includes(VISITOR_SEAT) && html("p", {}, "You went bankrupt. The replay shows the whole game."),
      html("a", { class: "practice-main", href: watch }, "Watch the replay"),
      html("a", { class: "practice-option", href: replay }, "Download the replay"),
      html("a", { class: "practice-option", href: again }, "Play again"),
    ]);
  }

  showError(message) {
    fill(this.feedback, span("hv-loss", message));
  }

  /** Handle a click on the board. If the space is between two of the visitor's hotels, ask which one. */
  pickSpace(space) {
    const options = this.#entrances.filter((option) => option.space === space);
    if (options.length === 1) this.onMove(options[0].action);
    else if (options.length) {
      fill(this.feedback, "For which hotel?", options.map((option) => this.#renderOption(option)));
    }
  }

  /** Move the focus only if it was in the panel. By default the title gets it, so a stray key buys nothing. */
  #show(title, content, focus) {
    const hadFocus = [this.body, this.feedback].some((part) => part.contains(document.activeElement));
    const heading = html("h2", { tabindex: -1 }, title);
    this.#entrances = [];
    fill(this.body, heading, content);
    fill(this.feedback);
    if (hadFocus) (focus ?? heading).focus({ preventScroll: true });
  }

  #showStatus({ cash, turn }) {
    const { table } = this;
    const progress = html("small", {}, `${turn} of at most ${formatNumber(table.max_turns)} turns played`);
    const balance = renderPrice(cash[VISITOR_SEAT]) ?? "no cash";
    fill(this.status, "You are ", playerName(table, VISITOR_SEAT), " with ", balance, progress);
  }

  #renderOption({ action, label, price }, note) {
    const text = html("span", {}, label, note && html("small", {}, note));
    const element = button("practice-option", () => this.onMove(action), text, renderPrice(price));
    this.#choices.set(action, element);
    return element;
  }

  #renderEntrances(entrances) {
    const spaceButton = ({ action, label, space }) => {
      const element = button("practice-space", () => this.onMove(action), String(space));
      element.setAttribute("aria-label", label);
      this.#choices.set(action, element);
      return element;
    };
    const rows = this.table.hotels.map(({ name }, index) => {
      const own = entrances.filter(({ hotel }) => hotel === index);
      if (!own.length) return null;
      const title = html("p", {}, name, renderPrice(own[0].price) ?? html("b", {}, "free"));
      return div("practice-entrances", title, own.map(spaceButton));
    });
    return [html("small", {}, "Pick a space here, or click a dashed one on the board."), rows];
  }

  #renderBidForm({ auction, sites, next }) {
    const { table } = this;
    const { least, most, step } = next.bids;
    const { worth, night } = sites[auction.hotel];
    const limits = { min: least, max: most, step, value: least };
    const amount = html("input", { type: "number", required: "", "aria-label": "Your bid", ...limits });
    const slider = html("input", { type: "range", "aria-label": "Set your bid", ...limits });
    amount.addEventListener("input", () => (slider.value = amount.value));
    slider.addEventListener("input", () => (amount.value = slider.value));
    const onsubmit = (event) => {
      event.preventDefault();
      this.onMove(`bid ${amount.valueAsNumber}`);
    };
    const bid = html("button", { class: "practice-main" }, "Bid");
    this.setBid = (value) => (amount.value = slider.value = value);
    const status =
      auction.leader === null
        ? "No bid yet."
        : [playerName(table, auction.leader), ` leads with ${formatNumber(auction.high_bid)}.`];
    const charges = night ? `, and charges ${formatNumber(night)} a night` : "";
    const lot = ` has a printed worth of ${formatNumber(worth)}${charges}. `;
    return [
      html("p", { class: "hv-outcome" }, table.hotels[auction.hotel].name, lot, status),
      html("form", { class: "practice-bid", onsubmit }, slider, amount, bid),
    ];
  }

  #showHint({ action, label }) {
    const [verb, amount] = action.split(" ");
    if (verb === "bid") this.setBid(amount);
    this.#choices.get(action)?.classList.add("practice-hinted");
    fill(this.feedback, `A simple strategy suggests: ${label}.`);
  }
}
