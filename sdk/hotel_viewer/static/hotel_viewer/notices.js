// Cards laid over the board: an auction bid by bid, and the result.

import { fill, html, money, ordinal } from "./dom.js";
import { cheapest } from "./layout.js";
import { icon, player } from "./marks.js";
import { HEIGHT, WIDTH, distance } from "./track.js";

const CALLS_SHOWN = 4;
const CORNERS = [
  { name: "hv-north-west", x: WIDTH * 0.15, y: HEIGHT * 0.2 },
  { name: "hv-north-east", x: WIDTH * 0.85, y: HEIGHT * 0.2 },
  { name: "hv-south-west", x: WIDTH * 0.15, y: HEIGHT * 0.8 },
  { name: "hv-south-east", x: WIDTH * 0.85, y: HEIGHT * 0.8 },
];

export class Notices {
  constructor(data, board) {
    Object.assign(this, { data, board });
    this.element = html("div", { class: "hv-notices" });
  }

  show(frame, _duration, step) {
    const sale = this.data.auctions.findLast(({ opened, closed }) => opened <= step && step <= closed);
    fill(this.element, frame.next ? sale && this.#auction(sale, step) : this.#result(frame));
  }

  #auction({ hotel, seller, worth, opened, closed, buyer, price, calls }, step) {
    const { table } = this.data;
    const made = calls.filter((call) => call.step <= step);
    const earlier = made.length - CALLS_SHOWN;
    const rows = made.slice(-CALLS_SHOWN).map(({ seat, amount }) => {
      const bar = html("i");
      bar.style.width = `${Math.min(100, (100 * amount) / Math.max(worth, price, 1))}%`;
      const call = amount === null ? html("span", {}, "passes") : html("b", {}, money(amount));
      return html("li", { class: `hv-seat-${seat}` }, player(table, seat), call, bar);
    });
    const outcome =
      buyer === null
        ? "No bid: back to the bank"
        : ["Sold to ", player(table, buyer), ` for ${money(price)}`];
    return html(
      "div",
      { class: `hv-notice hv-auction ${this.#freeCorner(hotel, opened)}` },
      html("div", { class: "hv-headline" }, icon("auction"), `Auction: ${table.hotels[hotel].name}`),
      html("p", {}, player(table, seller), ` must sell. Its printed worth is ${money(worth)}.`),
      earlier > 0 && html("small", {}, `After ${earlier} earlier ${earlier === 1 ? "call" : "calls"}`),
      rows.length > 0 && html("ol", {}, rows),
      step === closed && html("p", { class: "hv-outcome" }, outcome),
    );
  }

  /** The corner that hides neither the lot nor the seller's car. */
  #freeCorner(hotel, step) {
    const { board } = this;
    const sights = [board.plots[hotel].centre, board.track.middle(this.data.frames[step].last.origin)];
    const room = (corner) => Math.min(...sights.map((sight) => distance(sight, corner)));
    return cheapest(CORNERS, (corner) => -room(corner)).name;
  }

  #result(frame) {
    const { table, places, winners, faults } = this.data;
    const standing = (seat) => {
      const fault = faults.find((fault) => fault.seat === seat);
      if (fault) return `fault: ${fault.kind.replace("_", " ")}`;
      return frame.out.includes(seat) ? "bankrupt" : `worth ${money(frame.worth[seat])}`;
    };
    const rows = [...places.keys()]
      .sort((a, b) => places[a] - places[b])
      .map((seat) =>
        html(
          "li",
          {},
          html("b", {}, ordinal(places[seat])),
          player(table, seat),
          html("span", {}, standing(seat)),
        ),
      );
    const headline =
      winners.length === 1
        ? [player(table, winners[0]), " wins"]
        : winners.length
          ? "A shared win"
          : "Nobody wins";
    return html(
      "div",
      { class: "hv-notice hv-result" },
      html("small", {}, `After ${frame.turn} turns`),
      html("div", { class: "hv-headline" }, html("span", {}, headline)),
      html("ol", {}, rows),
    );
  }
}
