// Every title deed with its price table, and who holds it now.

import { fill, html, money, range } from "./dom.js";
import { player, stars } from "./marks.js";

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
    html("td", {}, money(phase.cost)),
    html("td", {}, rating),
    html("td", {}, money(phase.night)),
  );
}

class Deed {
  constructor(table, deed) {
    Object.assign(this, { table, deed });
    this.rows = [...deed.buildings, deed.facilities].map((phase, index) => phaseRow(deed, phase, index));
    this.holder = html("span", { class: "hv-holder" });
    this.standing = html("p");
    const reserved = deed.first_entrance ? ` The first goes on space ${deed.first_entrance}.` : "";
    const headings = ["Phase", "Cost", "Stars", "A night"].map((text) => html("th", { scope: "col" }, text));
    this.element = html(
      "details",
      { class: "hv-deed" },
      html("summary", {}, html("b", {}, deed.name), this.holder),
      html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, this.rows)),
      this.standing,
      html(
        "p",
        {},
        `Land ${money(deed.land)}, or ${money(deed.compulsory)} from a rival who has not built. `,
        `An entrance costs ${money(deed.entrance)}.${reserved}`,
      ),
    );
  }

  show(site) {
    if (site === this.site) return;
    this.site = site;
    const { owner, built, entrances, worth } = site;
    const progress = range(this.rows.length).map((n) => html("i", { class: n < built && "hv-built" }));
    fill(
      this.holder,
      owner === null ? "For sale" : player(this.table, owner),
      html("span", { class: "hv-progress", role: "img", "aria-label": `${built} phases built` }, progress),
    );
    this.rows.forEach((row, index) => row.setAttribute("aria-current", String(index === built - 1)));
    const doors = entrances.length ? `Entrances on ${entrances.join(", ")}.` : "No entrance.";
    fill(this.standing, owner !== null && `${doors} Worth ${money(worth)}.`);
  }
}

export class Deeds {
  constructor(table) {
    this.deeds = table.hotels.map((deed) => new Deed(table, deed));
    this.element = html(
      "div",
      { class: "hv-deeds" },
      this.deeds.map((deed) => deed.element),
    );
    this.deeds[0].element.open = true;
  }

  show(frame) {
    this.deeds.forEach((deed, index) => deed.show(frame.sites[index]));
  }

  /** Unfold one deed alone, and bring it into view. */
  open(hotel) {
    this.deeds.forEach((deed, index) => (deed.element.open = index === hotel));
    this.deeds[hotel].element.scrollIntoView({ block: "nearest" });
  }
}
