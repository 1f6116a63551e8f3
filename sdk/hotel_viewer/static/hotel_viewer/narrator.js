// The dice, and the last step in words.

import { animate, fill, html, svg } from "./dom.js";
import { player, words } from "./marks.js";

// Pips by their place in a square of three by three.
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const PERMIT_SIGNS = { green: "M-7 0L-2 6L7-6", red: "M-6-6L6 6M6-6L-6 6" };

function drawnFace(face) {
  if (typeof face === "number") {
    const pip = (n) => ({
      class: "hv-pip",
      cx: ((n % 3) - 1) * 11,
      cy: (Math.floor(n / 3) - 1) * 11,
      r: 4.2,
    });
    return PIPS[face].map((n) => svg("circle", pip(n)));
  }
  if (face in PERMIT_SIGNS) {
    return [svg("circle", { class: `hv-permit-${face}`, r: 15 }), svg("path", { d: PERMIT_SIGNS[face] })];
  }
  return svg("text", { y: 10 }, face === "free" ? "H" : "2");
}

/** A die that this step did not roll lies blank. */
function die(name, face, duration) {
  const isRolled = Boolean(face);
  const label = isRolled ? `${name} die: ${face}` : `${name} die, not rolled`;
  const cube = svg(
    "svg",
    { viewBox: "-24 -24 48 48", role: "img", "aria-label": label },
    svg("rect", { x: -22, y: -22, width: 44, height: 44, rx: 10 }),
    isRolled && drawnFace(face),
  );
  const tumbling = [{ transform: "rotate(-250deg) scale(.4)" }, { transform: "none" }];
  if (isRolled) animate(cube, tumbling, duration / 2, { easing: "ease-out" });
  const caption = html("span", { "aria-hidden": "true" }, name);
  return html("div", { class: `hv-die ${isRolled ? "hv-rolled" : ""}` }, cube, caption);
}

export class Narrator {
  constructor(table) {
    this.table = table;
    this.dice = html("div", { class: "hv-dice" });
    this.text = html("p", { class: "hv-told", "aria-live": "polite", tabindex: 0 });
    this.element = html("div", { class: "hv-narrator" }, this.dice, this.text);
  }

  show({ last, story, next }, duration = 0) {
    const isPermit = last?.die === "permit";
    fill(
      this.dice,
      die(last?.die === "nights" ? "Nights" : "Drive", !isPermit && last?.face, duration),
      die("Permit", isPermit && last.face, duration),
    );
    const told = story.map(({ tone, parts }) =>
      html("span", { class: `hv-${tone}` }, words(this.table, parts), " "),
    );
    const asked = next && (next.decision || !story.length);
    const coming =
      asked && html("span", { class: "hv-coming" }, player(this.table, next.seat), ` ${next.prompt}…`);
    fill(this.text, told, coming);
    this.text.classList.toggle("hv-long", this.text.textContent.length > 150);
  }

  /** Screen readers cannot keep up with a game that plays itself. */
  set hushed(hushed) {
    this.text.setAttribute("aria-live", hushed ? "off" : "polite");
  }
}
