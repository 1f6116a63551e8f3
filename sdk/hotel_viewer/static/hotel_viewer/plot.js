// One hotel on the board: its land, its buildings, and the plate that says whose it is and what it charges.

import { STYLES, building, placed, pool } from "./art.js";
import { animate, fill, money, svg } from "./dom.js";
import { shape, stars } from "./marks.js";

const shortened = (name) => ([...name].length > 18 ? `${[...name].slice(0, 17).join("")}…` : name);

/** Text that is squeezed if it would be wider than its plate. */
function fitted(attributes, text, fits, width) {
  const element = svg("text", attributes, text);
  if (element.textContent.length > fits) {
    element.setAttribute("textLength", width);
    element.setAttribute("lengthAdjust", "spacingAndGlyphs");
  }
  return element;
}

export class Plot {
  constructor(deed, index, { outline, compound, pool: poolPlace }) {
    this.deed = deed;
    this.centre = compound;
    this.style = index % STYLES;
    const buildings = deed.buildings.map((_, n) => building(this.style, n, deed.buildings.length));
    this.phases = [...buildings, pool(poolPlace)];
    this.plate = placed({ x: 0, y: 42 }, { class: "hv-plate" });
    this.land = svg("path", { d: outline, "data-land": index }, svg("title", {}, deed.name));
    this.element = svg(
      "g",
      { "data-hotel": index },
      placed(compound, {}, placed({ x: 0, y: 19 }, {}, buildings.toReversed())),
      this.phases.at(-1),
      placed(compound, {}, this.plate),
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
      const rising = [{ transform: "scaleY(0)" }, { transform: "scaleY(1.1)" }, { transform: "none" }];
      const delay = (duration * 0.4 * (index - before.built)) / (site.built - before.built);
      animate(phase.lastChild, rising, duration * 0.6, { delay });
    });
    this.#letter(site);
  }

  #letter({ owner, built, stars: count, night }) {
    const empty = owner === null ? `For sale: ${money(this.deed.land)}` : "Empty land";
    const terms = built ? [svg("tspan", {}, stars(count)), ` ${money(night)} a night`] : empty;
    fill(
      this.plate,
      svg("rect", { x: -92, y: -23, width: 184, height: 48, rx: 9 }),
      fitted(
        { class: "hv-plate-name", x: owner === null ? 0 : 8, y: -1 },
        shortened(this.deed.name),
        11,
        136,
      ),
      fitted({ class: "hv-plate-terms", y: 18 }, terms, 16, 168),
      owner !== null && shape(owner, { transform: "translate(-76 -8) scale(.9)" }),
    );
  }
}
