// The board, drawn from a table and one frame. It knows nothing about replays or the rules.

import { animate, fill, formatNumber, minBy, pathThrough, range, svg } from "./dom.js";
import { HotelPlot } from "./hotel_plot.js";
import { glyph, seatShape } from "./icons.js";
import { computeLayout } from "./layout.js";
import { bank, car, carPark, entranceSprite, getParkingBay, positioned, townHall, tree } from "./sprites.js";
import { HEIGHT, ROAD_WIDTH, WIDTH, distance } from "./track.js";

export const SPACE_NAMES = {
  buying: "Buy land",
  planning: "Ask to build",
  free_entrance: "Free entrance",
  free_phase: "Free building phase",
  plain: "Nothing happens",
};

const translateTo = ({ x, y }) => ({ transform: `translate(${x}px, ${y}px)` });

export class Board {
  /** `onHotel` receives the index of a clicked hotel, and `onSpace` the number of a clicked space. */
  constructor(table, { onHotel, onSpace } = {}) {
    this.table = table;
    this.layout = computeLayout(table);
    this.track = this.layout.track;
    this.plots = table.hotels.map((deed, index) => new HotelPlot(deed, index, this.layout.plots[index]));
    this.spaces = table.spaces.map((space, index) => this.#drawSpace(space, index + 1));
    this.cars = table.players.map((_, seat) => this.#drawCar(seat));
    this.entrances = svg("g", { class: "hv-entrances" });
    this.trail = svg("path");
    this.payments = svg("g", { class: "hv-payments" });
    this.element = this.#draw();
    this.element.classList.toggle("hv-pick-hotels", Boolean(onHotel));
    this.element.addEventListener("click", ({ target }) => {
      const { hotel, land, tile } = target.closest("[data-hotel], [data-land], [data-tile]")?.dataset ?? {};
      if (tile) onSpace?.(Number(tile));
      else if (hotel ?? land) onHotel?.(Number(hotel ?? land));
    });
  }

  /** Show a frame. With a duration in milliseconds, its last step is animated. */
  show(frame, duration = 0) {
    for (const animation of this.element.getAnimations({ subtree: true })) animation.cancel();
    this.plots.forEach((plot, index) => plot.show(frame.sites[index], duration));
    this.#showEntrances(frame, duration);
    this.cars.forEach((_, seat) => this.#placeCar(frame, seat));
    this.#showDrive(frame.last, duration);
    const payments = frame.last?.payments ?? [];
    const arcs = payments.map((payment, order) => this.#drawPayment(frame, payment, order));
    fill(this.payments, arcs);
    this.#animatePayments(frame.last?.drive ? duration / 2 : 0, duration);
    const busy = (frame.auction ?? frame.project ?? frame.stay)?.hotel;
    this.plots.forEach((plot, index) => plot.plate.classList.toggle("hv-busy", index === busy));
    this.frame = frame;
  }

  /** Highlight the hotels and spaces that these actions refer to, and clear any earlier highlight. */
  highlight(actions = []) {
    const isOffered = (key, value) => actions.some((action) => action[key] === value);
    this.plots.forEach((plot, index) => plot.plate.classList.toggle("hv-offered", isOffered("hotel", index)));
    this.spaces.forEach((space, index) => space.classList.toggle("hv-offered", isOffered("space", index + 1)));
  }

  /** The position of a seat's car in SVG coordinates. */
  getCarPosition(frame, seat) {
    return this.#locate(seat, frame.positions[seat]);
  }

  #draw() {
    const { table, track, layout } = this;
    const road = `${pathThrough(track.pointsBetween(0, track.spaces))}Z`;
    const lines = [
      ["bank", table.bank_line_after, layout.bank],
      ["hall", table.town_hall_line_after, layout.townHall],
    ];
    const gate = track.at(0);
    const label = `The ${table.name} board. The players and deeds are also listed as text.`;
    return svg(
      "svg",
      { class: "hv-board", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
      this.plots.map((plot) => plot.land),
      lines.map(([name, after, place]) =>
        svg("path", { class: `hv-footpath hv-line-${name}`, d: pathThrough([track.at(after), place]) }),
      ),
      layout.trees.map(tree),
      svg("path", { class: "hv-kerb", d: road, "stroke-width": ROAD_WIDTH + 10 }),
      carPark(layout.carPark),
      svg("path", { class: "hv-driveway", d: `M${layout.carPark.x + 34} ${gate.y}H${gate.x}` }),
      svg("path", { class: "hv-road", d: road, "stroke-width": ROAD_WIDTH }),
      this.spaces,
      this.trail,
      bank(layout.bank),
      townHall(layout.townHall),
      this.plots.map((plot) => plot.element),
      this.entrances,
      lines.map(([name, after], n) => this.#drawLine(name, after, n && after === table.bank_line_after)),
      this.cars,
      this.payments,
    );
  }

  #drawSpace({ kind }, number) {
    const { track } = this;
    const gap = 3 / track.spaceLength;
    const edge = (offset) => track.pointsBetween(number - 1 + gap, number - gap, offset);
    const outline = pathThrough([...edge(ROAD_WIDTH / 2 - 6), ...edge(6 - ROAD_WIDTH / 2).reverse()]);
    const { x, y } = track.middle(number);
    return svg(
      "g",
      { class: `hv-space hv-kind-${kind}`, "data-tile": number },
      svg("title", {}, `Space ${number}: ${SPACE_NAMES[kind]}`),
      svg("path", { class: "hv-tile", d: `${outline}Z` }),
      positioned(
        { x, y, scale: Math.min(1, track.spaceLength / 56) },
        {},
        kind !== "plain" && glyph(kind, { transform: "translate(0 -8) scale(1.15)" }),
        svg("text", { y: kind === "plain" ? 6 : 20 }, String(number)),
      ),
    );
  }

  #drawLine(name, after, isSecond) {
    const place = this.track.at(after + (isSecond ? 9 / this.track.spaceLength : 0));
    const d = `M0 ${-ROAD_WIDTH / 2 - 9}V${ROAD_WIDTH / 2 + 9}`;
    return positioned(place, { class: `hv-line hv-line-${name}` }, svg("path", { d }), svg("path", { d }));
  }

  #drawCar(seat) {
    return svg(
      "g",
      { class: `hv-car hv-seat-${seat}` },
      svg("circle", { class: "hv-halo", r: 41 }),
      svg("g", {}, car()),
      seatShape(seat, { transform: "scale(.85)" }),
    );
  }

  #locate(seat, space) {
    return space ? this.track.middle(space) : getParkingBay(this.layout.carPark, seat);
  }

  #placeCar(frame, seat) {
    const element = this.cars[seat];
    const position = this.getCarPosition(frame, seat);
    element.classList.toggle("hv-hidden", frame.out.includes(seat));
    element.classList.toggle("hv-active", seat === (frame.last?.seat ?? frame.mover));
    element.style.transform = translateTo(position).transform;
    element.children[1].style.transform = `rotate(${position.angle}deg)`;
  }

  #showDrive(last, duration) {
    this.trail.setAttribute("class", last?.drive ? `hv-trail hv-seat-${last.seat}` : "hv-hidden");
    if (!last?.drive) return;
    const { seat, drive, origin } = last;
    const route = this.track.pointsBetween(Math.max(0, origin - 0.5), origin - 0.5 + drive.length);
    this.trail.setAttribute("d", pathThrough(route));
    if (origin === 0) route.unshift(...this.#getEntryRoute(seat));
    let angle = route[0].angle;
    const turns = route.map((point) => {
      angle += ((((point.angle - angle) % 360) + 540) % 360) - 180;
      return { transform: `rotate(${angle}deg)` };
    });
    animate(this.cars[seat], route.map(translateTo), duration);
    animate(this.cars[seat].children[1], turns, duration);
    animate(this.trail, [{ opacity: 0 }, { opacity: 0, offset: 0.6 }, {}], duration);
  }

  /** From the car park to the start of space 1. */
  #getEntryRoute(seat) {
    const [from, to] = [this.#locate(seat, 0), this.track.at(0)];
    const along = (key, n) => from[key] + ((to[key] - from[key]) * n) / 10;
    return range(10).map((n) => ({ x: along("x", n), y: along("y", n), angle: along("angle", n) }));
  }

  #showEntrances(frame, duration) {
    const key = (sites) => JSON.stringify(sites?.map(({ owner, entrances }) => [owner, entrances]));
    if (key(frame.sites) === key(this.frame?.sites)) return;
    const elements = frame.sites.map(({ owner, entrances }, hotel) =>
      entrances.map((space) => {
        const element = this.#drawEntrance(hotel, owner, space);
        if (this.frame?.sites[hotel].entrances.includes(space)) return element;
        const keyframes = [{ transform: "scale(0)" }, { transform: "scale(1.7)" }, { transform: "none" }];
        animate(element.querySelector(".hv-entrance-sprite"), keyframes, duration);
        return element;
      }),
    );
    fill(this.entrances, elements);
  }

  #drawEntrance(hotel, owner, space) {
    const { track } = this;
    const side = this.table.spaces[space - 1].left === hotel ? 1 : -1;
    const [kerb, door] = [-6, 19].map((offset) => track.middle(space, side * (ROAD_WIDTH / 2 + offset)));
    const scale = Math.min(1.05, track.spaceLength / 50);
    return svg(
      "g",
      { class: `hv-entrance hv-seat-${owner}`, "data-entrance": space, "data-of": hotel },
      svg("path", {
        class: "hv-claimed",
        d: this.spaces[space - 1].querySelector(".hv-tile").getAttribute("d"),
      }),
      svg("path", { class: "hv-carpet", d: pathThrough([kerb, door]) }),
      positioned({ x: door.x, y: door.y, scale }, {}, entranceSprite(owner)),
    );
  }

  /** An arc from payer to payee with the amount on it. It stays for as long as the frame is shown. */
  #drawPayment(frame, { payer, payee, amount }, order) {
    const locate = (seat) => {
      if (seat === null) return this.layout.bank;
      // A bankrupt player's car has been removed, so the arc starts where it last stood.
      return this.#locate(seat, frame.positions[seat] || frame.last.origin);
    };
    const [from, to] = [locate(payer), locate(payee)];
    const lift = 70 + distance(from, to) * 0.12 + order * 85;
    const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
    const bend = { x: middle.x, y: middle.y + (middle.y > 150 ? -lift : lift) * 1.4 };
    const arc = range(25).map((n) => {
      const t = n / 24;
      const mix = (axis) => (1 - t) ** 2 * from[axis] + 2 * t * (1 - t) * bend[axis] + t ** 2 * to[axis];
      return { x: mix("x"), y: mix("y") };
    });
    const tip = arc.findLastIndex((point, n) => n === 13 || distance(point, to) > 40);
    const angle = (Math.atan2(arc[tip].y - arc[tip - 1].y, arc[tip].x - arc[tip - 1].x) * 180) / Math.PI;
    const clearance = (point) => Math.min(130, ...this.plots.map(({ centre }) => distance(centre, point)));
    const cost = (point) => distance(point, arc[12]) / 4 - clearance(point);
    const text = formatNumber(amount);
    const half = 26 + text.length * 7.5;
    const element = svg(
      "g",
      {},
      ["hv-arc-edge", "hv-arc"].map((kind) =>
        svg("path", { class: kind, d: pathThrough(arc.slice(1, tip + 1)) }),
      ),
      positioned({ ...arc[tip], angle }, {}, svg("path", { class: "hv-coin", d: "M-9-11L13 0L-9 11Z" })),
      range(5).map(() => svg("circle", { class: "hv-coin hv-flying", r: 11 })),
      positioned(
        minBy(arc.slice(6, 19), cost),
        { class: "hv-amount" },
        svg("rect", { x: -half, y: -19, width: 2 * half, height: 38, rx: 19 }),
        svg("circle", { class: "hv-coin", cx: 20 - half, r: 10 }),
        svg("text", { x: 12, y: 9 }, text),
      ),
    );
    return Object.assign(element, { flight: arc.map((point) => ({ ...translateTo(point), opacity: 1 })) });
  }

  #animatePayments(delay, duration) {
    for (const payment of this.payments.children) {
      animate(payment, [{ opacity: 0 }, { opacity: 1 }], duration / 5, { delay });
      payment.querySelectorAll(".hv-flying").forEach((coin, n) => {
        animate(coin, payment.flight, duration * 0.7, { delay: delay + n * duration * 0.08, fill: "none" });
      });
    }
  }
}
