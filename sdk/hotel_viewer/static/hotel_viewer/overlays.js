// The cards shown over the board: the bids of an auction, and the final result.

import { div, fill, formatNumber, formatOrdinal, html, minBy } from "./dom.js";
import { icon, playerName } from "./icons.js";
import { HEIGHT, WIDTH, distance } from "./track.js";

const BIDS_SHOWN = 4;
const CORNERS = [
  { name: "hv-north-west", x: WIDTH * 0.15, y: HEIGHT * 0.2 },
  { name: "hv-north-east", x: WIDTH * 0.85, y: HEIGHT * 0.2 },
  { name: "hv-south-west", x: WIDTH * 0.15, y: HEIGHT * 0.8 },
  { name: "hv-south-east", x: WIDTH * 0.85, y: HEIGHT * 0.8 },
];

export class Overlays {
  constructor(data, board) {
    Object.assign(this, { data, board });
    this.element = div("hv-overlays");
  }

  show(frame, _duration, step) {
    const auction = this.data.auctions.findLast(({ opened, closed }) => opened <= step && step <= closed);
    fill(this.element, frame.next ? auction && this.#renderAuction(auction, step) : this.#renderResult(frame));
  }

  #renderAuction({ hotel, seller, worth, opened, closed, buyer, price, calls }, step) {
    const { table } = this.data;
    const bids = calls.filter((call) => call.step <= step);
    const earlier = bids.length - BIDS_SHOWN;
    const rows = bids.slice(-BIDS_SHOWN).map(({ seat, amount }) => {
      const bar = html("i");
      bar.style.width = `${Math.min(100, (100 * amount) / Math.max(worth, price, 1))}%`;
      const call = amount === null ? html("span", {}, "passes") : html("b", {}, formatNumber(amount));
      return html("li", { class: `hv-seat-${seat}` }, playerName(table, seat), call, bar);
    });
    const outcome =
      buyer === null
        ? "No bid: back to the bank"
        : ["Sold to ", playerName(table, buyer), ` for ${formatNumber(price)}`];
    return div(
      `hv-overlay hv-auction ${this.#chooseCorner(hotel, opened)}`,
      div("hv-headline", icon("auction"), `Auction: ${table.hotels[hotel].name}`),
      html("p", {}, playerName(table, seller), ` must sell. Its printed worth is ${formatNumber(worth)}.`),
      earlier > 0 && html("small", {}, `After ${earlier} earlier ${earlier === 1 ? "call" : "calls"}`),
      rows.length > 0 && html("ol", {}, rows),
      step === closed && html("p", { class: "hv-outcome" }, outcome),
    );
  }

  /** The corner that hides neither the lot nor the seller's car. */
  #chooseCorner(hotel, step) {
    const { board } = this;
    const targets = [board.plots[hotel].centre, board.track.middle(this.data.frames[step].last.origin)];
    const clearance = (corner) => Math.min(...targets.map((target) => distance(target, corner)));
    return minBy(CORNERS, (corner) => -clearance(corner)).name;
  }

  #renderResult(frame) {
    const { table, places, winners, faults } = this.data;
    const status = (seat) => {
      const fault = faults.find((fault) => fault.seat === seat);
      if (fault) return `fault: ${fault.label}`;
      return frame.out.includes(seat) ? "bankrupt" : `worth ${formatNumber(frame.worth[seat])}`;
    };
    const seats = [...places.keys()].sort((a, b) => places[a] - places[b]);
    const rows = seats.map((seat) => {
      const place = html("b", {}, formatOrdinal(places[seat]));
      return html("li", {}, place, playerName(table, seat), html("span", {}, status(seat)));
    });
    const noSingleWinner = winners.length ? "A shared win" : "Nobody wins";
    const headline = winners.length === 1 ? [playerName(table, winners[0]), " wins"] : noSingleWinner;
    return div(
      "hv-overlay hv-result",
      html("small", {}, `After ${frame.turn} turns`),
      div("hv-headline", html("span", {}, headline)),
      html("ol", {}, rows),
    );
  }
}
