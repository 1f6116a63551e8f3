// One hotel on the board: its land, its buildings, and a plate with its owner and price.

import { animate, fill, formatNumber, svg } from "./dom.js";
import { seatShape, stars } from "./icons.js";
import { STYLE_COUNT, building, pool, positioned } from "./sprites.js";

const truncate = (name) => ([...name].length > 18 ? `${[...name].slice(0, 17).join("")}…` : name);

/** A text element that is compressed if it would be wider than its plate. */
function fitText(attributes, text, maxLength, width) {
  const element = svg("text", attributes, text);
  if (element.textContent.length > maxLength) {
    element.setAttribute("textLength", width);
    element.setAttribute("lengthAdjust", "spacingAndGlyphs");
  }
  return element;
}

export class HotelPlot {
  constructor(deed, index, { outline, buildingsAt, pool: poolPlace }) {
    this.deed = deed;
    this.centre = buildingsAt;
    this.style = index % STYLE_COUNT;
    const buildings = deed.buildings.map((_, n) => building(this.style, n, deed.buildings.length));
    this.phases = [...buildings, pool(poolPlace)];
    this.plate = positioned({ x: 0, y: 42 }, { class: "hv-plate" });
    this.land = svg("path", { d: outline, "data-land": index }, svg("title", {}, deed.name));
    this.element = svg(
      "g",
      { "data-hotel": index },
      positioned(buildingsAt, {}, positioned({ x: 0, y: 19 }, {}, buildings.toReversed())),
      this.phases.at(-1),
      positioned(buildingsAt, {}, this.plate),
    );
  }

  show(site, duration) {
    const before = this.site;
    this.site = site;
    if (before?.owner === site.owner && before.built === site.built) return;
    const seat = site.owner === null ? "hv-unowned" : `hv-seat-${site.owner}`;
    this.land.setAttribute("class", `hv-land ${seat}`);
    this.element.setAttribute("class", `hv-hotel hv-style-${this.style} ${seat}`);
    this.phases.forEach((phase, index) => {
      phase.classList.toggle("hv-built", index < site.built);
      if (!before || index < before.built || index >= site.built) return;
      const keyframes = [{ transform: "scaleY(0)" }, { transform: "scaleY(1.1)" }, { transform: "none" }];
      const delay = (duration * 0.4 * (index - before.built)) / (site.built - before.built);
      animate(phase.lastChild, keyframes, duration * 0.6, { delay });
    });
    this.#drawPlate(site);
  }

  #drawPlate({ owner, built, stars: count, night }) {
    const empty = owner === null ? `For sale: ${formatNumber(this.deed.land)}` : "Empty land";
    const terms = built ? [svg("tspan", {}, stars(count)), ` ${formatNumber(night)} a night`] : empty;
    const nameAttributes = { class: "hv-plate-name", x: owner === null ? 0 : 8, y: -1 };
    fill(
      this.plate,
      svg("rect", { x: -92, y: -23, width: 184, height: 48, rx: 9 }),
      fitText(nameAttributes, truncate(this.deed.name), 11, 136),
      fitText({ class: "hv-plate-terms", y: 18 }, terms, 16, 168),
      owner !== null && seatShape(owner, { transform: "translate(-76 -8) scale(.9)" }),
    );
  }
}
