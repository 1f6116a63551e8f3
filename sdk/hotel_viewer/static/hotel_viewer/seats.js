// A card for each player: cash, worth and deeds.

import { fill, html, money, ordinal, signed } from "./dom.js";
import { player } from "./marks.js";

export class Seats {
  /** `faults` and `places` are a replay's; a game in progress has neither. */
  constructor(table, { faults = [], places = null } = {}) {
    Object.assign(this, { table, faults, places });
    this.element = html("ul", { class: "hv-seats", "aria-label": "Players" });
  }

  show(frame, _duration, step = Infinity) {
    fill(
      this.element,
      this.table.players.map((_, seat) => this.#card(frame, seat, step)),
    );
  }

  #card(frame, seat, step) {
    const { table } = this;
    const isOut = frame.out.includes(seat);
    const isActive = frame.next && seat === (frame.last?.seat ?? frame.mover);
    const fault = this.faults.find((fault) => fault.seat === seat && fault.step <= step);
    const change = (frame.last?.payments ?? []).reduce(
      (sum, { payer, payee, amount }) => sum + (payee === seat ? amount : 0) - (payer === seat ? amount : 0),
      0,
    );
    const deeds = table.hotels
      .filter((_, hotel) => frame.sites[hotel].owner === seat)
      .map(({ name }) => name);
    const holding = isOut ? "Bankrupt" : deeds.join(", ") || "No deeds";
    const share = (amount) => `${(100 * amount) / Math.max(1, ...frame.worth)}%`;
    const bar = html("div", { class: "hv-bar" }, html("i"), html("i"));
    bar.children[0].style.width = share(frame.cash[seat]);
    bar.children[1].style.width = share(frame.worth[seat] - frame.cash[seat]);
    return html(
      "li",
      { class: `hv-card hv-seat-${seat} ${isActive ? "hv-active" : ""} ${isOut ? "hv-out" : ""}` },
      html(
        "div",
        { class: "hv-who", title: table.players[seat] },
        player(table, seat),
        !frame.next && this.places && html("span", { class: "hv-tag" }, ordinal(this.places[seat])),
        fault && html("span", { class: "hv-tag hv-alarm" }, fault.kind.replace("_", " ")),
      ),
      html(
        "div",
        { class: "hv-purse" },
        change !== 0 && html("span", { class: change > 0 ? "hv-gain" : "hv-loss" }, signed(change)),
        html("span", { class: "hv-unseen" }, "cash "),
        html("b", { class: "hv-cash" }, money(frame.cash[seat])),
      ),
      html("div", { class: "hv-holding", title: holding }, holding),
      html(
        "div",
        { class: "hv-total" },
        "worth ",
        html("span", { class: "hv-worth" }, money(frame.worth[seat])),
      ),
      bar,
    );
  }
}
