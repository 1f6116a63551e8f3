// Every title deed, with its price table and its current owner.

import { div, fill, formatNumber, html, range, span } from "./dom.js";
import { playerName, stars } from "./icons.js";

function phaseRow(deed, phase, index) {
  const name = index === deed.buildings.length ? "Facilities" : index ? `Ext. ${index}` : "Main";
  const rating = html(
    "span",
    { class: "hv-stars", role: "img", "aria-label": `${phase.stars} stars` },
    stars(phase.stars),
  );
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, name),
    html("td", {}, formatNumber(phase.cost)),
    html("td", {}, rating),
    html("td", {}, formatNumber(phase.night)),
  );
}

class Deed {
  constructor(table, deed) {
    Object.assign(this, { table, deed });
    this.rows = [...deed.buildings, deed.facilities].map((phase, index) => phaseRow(deed, phase, index));
    this.ownerLabel = span("hv-owner");
    this.status = html("p");
    const reserved = deed.first_entrance ? ` The first goes on space ${deed.first_entrance}.` : "";
    const [land, compulsory, entrance] = [deed.land, deed.compulsory, deed.entrance].map(formatNumber);
    const prices = `Land ${land}, or ${compulsory} from a rival who has not built. `;
    const headings = ["Phase", "Cost", "Stars", "A night"].map((text) => html("th", { scope: "col" }, text));
    this.element = html(
      "details",
      { class: "hv-deed" },
      html("summary", {}, html("b", {}, deed.name), this.ownerLabel),
      html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, this.rows)),
      this.status,
      html("p", {}, prices, `An entrance costs ${entrance}.${reserved}`),
    );
  }

  show(site) {
    if (site === this.site) return;
    this.site = site;
    const { owner, built, entrances, worth } = site;
    const progress = range(this.rows.length).map((n) => html("i", { class: n < built && "hv-built" }));
    fill(
      this.ownerLabel,
      owner === null ? "For sale" : playerName(this.table, owner),
      html("span", { class: "hv-progress", role: "img", "aria-label": `${built} phases built` }, progress),
    );
    this.rows.forEach((row, index) => row.setAttribute("aria-current", String(index === built - 1)));
    const entranceText = entrances.length ? `Entrances on ${entrances.join(", ")}.` : "No entrance.";
    fill(this.status, owner !== null && `${entranceText} Worth ${formatNumber(worth)}.`);
  }
}

export class Deeds {
  constructor(table) {
    this.deeds = table.hotels.map((deed) => new Deed(table, deed));
    this.element = div("hv-deeds", this.deeds.map((deed) => deed.element));
    this.deeds[0].element.open = true;
  }

  show(frame) {
    this.deeds.forEach((deed, index) => deed.show(frame.sites[index]));
  }

  /** Expand one deed, collapse the others, and scroll to it. */
  open(hotel) {
    this.deeds.forEach((deed, index) => (deed.element.open = index === hotel));
    this.deeds[hotel].element.scrollIntoView({ block: "nearest" });
  }
}
