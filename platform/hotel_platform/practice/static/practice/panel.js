// The visitor's side of the table: what is asked, why, and the answers to choose from.

import { fill, html, money, ordinal } from "../hotel_viewer/dom.js";
import { player } from "../hotel_viewer/marks.js";
import { SPEEDS } from "../hotel_viewer/playback.js";

const VISITOR = 0;

/** The second half of a double click would land on whatever has taken the button's place. */
function button(kind, act, ...label) {
  return html("button", { type: "button", class: kind, onclick: ({ detail }) => detail > 1 || act() }, label);
}

const priced = (price) => (price ? html("b", {}, money(price)) : null);

export class Panel {
  #choices = new Map();
  #entrances = [];

  /** `links` are the addresses to offer at the end. `onMove` is given an action's notation, or "roll". */
  constructor(table, links, onMove) {
    Object.assign(this, { table, links, onMove });
    this.status = html("span");
    this.pace = html(
      "select",
      { "aria-label": "Speed" },
      SPEEDS.map((speed) => html("option", { value: speed, selected: speed === 2 }, `${speed}×`)),
    );
    this.body = html("div", { class: "practice-body" });
    this.advice = html("p", { class: "practice-advice", role: "status" });
    const head = html("div", { class: "practice-status hv-tools" }, this.status, this.pace);
    const names = { class: "practice-panel hv-box", "aria-label": "Your move" };
    this.element = html("section", names, head, this.body, this.advice);
  }

  get speed() {
    return Number(this.pace.value);
  }

  ask(frame, { title, text, hint, notes }) {
    const { die, bids, actions } = frame.next;
    this.#showStatus(frame);
    this.#choices.clear();
    const explained = html("p", {}, text);
    if (die) {
      const roll = button("practice-main", () => this.onMove("roll"), "Roll the die");
      return this.#show(title, [explained, roll], roll);
    }
    const entrances = actions.filter(({ space }) => space);
    // Passing is first in the engine's order, and last in a reader's.
    const others = actions.filter(({ space }) => !space);
    others.sort((a, b) => (a.action === "pass") - (b.action === "pass"));
    this.#show(title, [
      explained,
      bids && this.#bidding(frame),
      entrances.length > 0 && this.#entranceRows(entrances),
      others.map((option) => this.#option(option, notes[option.action])),
      button("hv-pill", () => this.#hint(hint), "Hint"),
    ]);
    this.#entrances = entrances;
  }

  wait(onSkip) {
    const skip = button("hv-pill", onSkip, "Skip to my move");
    this.#show("The game goes on…", skip, skip);
  }

  end(frame, { places, winners }) {
    const { watch, replay, again } = this.links;
    const won = winners.length === 1 ? "You win!" : "You share the win";
    this.#showStatus(frame);
    this.#show(winners.includes(VISITOR) ? won : `You come ${ordinal(places[VISITOR])}`, [
      frame.out.includes(VISITOR) && html("p", {}, "You went bankrupt. The replay shows the whole game."),
      html("a", { class: "practice-main", href: watch }, "Watch the replay"),
      html("a", { class: "practice-option", href: replay }, "Download the replay"),
      html("a", { class: "practice-option", href: again }, "Play again"),
    ]);
  }

  complain(message) {
    fill(this.advice, html("span", { class: "hv-loss" }, message));
  }

  /** A click on the board. A space between two of the visitor's hotels leaves a choice. */
  pickSpace(space) {
    const there = this.#entrances.filter((option) => option.space === space);
    if (there.length === 1) this.onMove(there[0].action);
    else if (there.length) fill(this.advice, "For which hotel?", there.map((option) => this.#option(option)));
  }

  /** The focus follows only if it was here. On a decision it rests on the title, so a stray key buys nothing. */
  #show(title, content, focus) {
    const hadFocus = this.body.contains(document.activeElement) || this.advice.contains(document.activeElement);
    const heading = html("h2", { tabindex: -1 }, title);
    this.#entrances = [];
    fill(this.body, heading, content);
    fill(this.advice);
    if (hadFocus) (focus ?? heading).focus({ preventScroll: true });
  }

  #showStatus({ cash, turn }) {
    const { table } = this;
    const progress = html("small", {}, `${turn} of at most ${money(table.max_turns)} turns played`);
    fill(this.status, "You are ", player(table, VISITOR), " with ", priced(cash[VISITOR]) ?? "no cash", progress);
  }

  #option({ action, label, price }, note) {
    const text = html("span", {}, label, note && html("small", {}, note));
    const element = button("practice-option", () => this.onMove(action), text, priced(price));
    this.#choices.set(action, element);
    return element;
  }

  #entranceRows(entrances) {
    const spaceButton = ({ action, label, space }) => {
      const element = button("practice-space", () => this.onMove(action), String(space));
      element.setAttribute("aria-label", label);
      this.#choices.set(action, element);
      return element;
    };
    const rows = this.table.hotels.map(({ name }, index) => {
      const own = entrances.filter(({ hotel }) => hotel === index);
      if (!own.length) return null;
      const title = html("p", {}, name, priced(own[0].price) ?? html("b", {}, "free"));
      return html("div", { class: "practice-entrances" }, title, own.map(spaceButton));
    });
    return [html("small", {}, "Pick a space here, or click a dashed one on the board."), rows];
  }

  #bidding({ auction, sites, next }) {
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
    const standing =
      auction.leader === null
        ? "No bid yet."
        : [player(table, auction.leader), ` leads with ${money(auction.high_bid)}.`];
    const lot = ` has a printed worth of ${money(worth)}${night ? `, and charges ${money(night)} a night` : ""}. `;
    return [
      html("p", { class: "hv-outcome" }, table.hotels[auction.hotel].name, lot, standing),
      html("form", { class: "practice-bid", onsubmit }, slider, amount, bid),
    ];
  }

  #hint({ action, label }) {
    const [verb, amount] = action.split(" ");
    if (verb === "bid") this.setBid(amount);
    this.#choices.get(action)?.classList.add("practice-hinted");
    fill(this.advice, `The rules of thumb say: ${label}.`);
  }
}
