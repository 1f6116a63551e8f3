// A card for each player: cash, worth and deeds.

import { div, fill, formatNumber, formatOrdinal, formatSigned, html, span } from "./dom.js";
import { playerName } from "./icons.js";

export class Seats {
  /** `faults` and `places` come from a replay. A game in progress has neither. */
  constructor(table, { faults = [], places = null } = {}) {
    Object.assign(this, { table, faults, places });
    this.element = html("ul", { class: "hv-seats", "aria-label": "Players" });
  }

  show(frame, _duration, step = Infinity) {
    const cards = this.table.players.map((_, seat) => this.#renderCard(frame, seat, step));
    fill(this.element, cards);
  }

  #renderCard(frame, seat, step) {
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
    const bar = div("hv-bar", html("i"), html("i"));
    bar.children[0].style.width = share(frame.cash[seat]);
    bar.children[1].style.width = share(frame.worth[seat] - frame.cash[seat]);
    const balance = div(
      "hv-balance",
      change !== 0 && html("span", { class: change > 0 ? "hv-gain" : "hv-loss" }, formatSigned(change)),
      span("hv-visually-hidden", "cash "),
      html("b", { class: "hv-cash" }, formatNumber(frame.cash[seat])),
    );
    return html(
      "li",
      { class: `hv-card hv-seat-${seat} ${isActive ? "hv-active" : ""} ${isOut ? "hv-out" : ""}` },
      div(
        "hv-card-title",
        playerName(table, seat),
        !frame.next && this.places && span("hv-tag", formatOrdinal(this.places[seat])),
        fault && span("hv-tag hv-fault-tag", fault.label),
        balance,
      ),
      html("div", { class: "hv-holding", title: holding }, holding),
      div("hv-total", "worth ", span("hv-worth", formatNumber(frame.worth[seat]))),
      bar,
    );
  }
}
