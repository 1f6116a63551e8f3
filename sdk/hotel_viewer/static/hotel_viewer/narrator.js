// Shows the dice, and describes the last step.

import { animate, div, fill, html, span, svg } from "./dom.js";
import { playerName, renderStory } from "./icons.js";

// For each face, the positions of its pips in a 3 by 3 grid.
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const PERMIT_SIGNS = { green: "M-7 0L-2 6L7-6", red: "M-6-6L6 6M6-6L-6 6" };

function drawFace(face) {
  if (typeof face === "number") {
    const centre = (n) => ({ cx: ((n % 3) - 1) * 11, cy: (Math.floor(n / 3) - 1) * 11 });
    return PIPS[face].map((n) => svg("circle", { class: "hv-pip", ...centre(n), r: 4.2 }));
  }
  if (face in PERMIT_SIGNS) {
    return [svg("circle", { class: `hv-permit-${face}`, r: 15 }), svg("path", { d: PERMIT_SIGNS[face] })];
  }
  return svg("text", { y: 10 }, face === "free" ? "H" : "2");
}

/** A die that was not rolled in this step is drawn blank. */
function drawDie(name, face, duration) {
  const isRolled = Boolean(face);
  const label = isRolled ? `${name} die: ${face}` : `${name} die, not rolled`;
  const cube = svg(
    "svg",
    { viewBox: "-24 -24 48 48", role: "img", "aria-label": label },
    svg("rect", { x: -22, y: -22, width: 44, height: 44, rx: 10 }),
    isRolled && drawFace(face),
  );
  const keyframes = [{ transform: "rotate(-250deg) scale(.4)" }, { transform: "none" }];
  if (isRolled) animate(cube, keyframes, duration / 2, { easing: "ease-out" });
  const caption = html("span", { "aria-hidden": "true" }, name);
  return div(`hv-die ${isRolled ? "hv-rolled" : ""}`, cube, caption);
}

export class Narrator {
  constructor(table) {
    this.table = table;
    this.dice = div("hv-dice");
    this.text = html("p", { class: "hv-story", "aria-live": "polite" });
    this.element = div("hv-narrator", this.dice, this.text);
  }

  show({ last, story, next }, duration = 0) {
    const isPermit = last?.die === "permit";
    fill(
      this.dice,
      drawDie(last?.die === "nights" ? "Nights" : "Drive", !isPermit && last?.face, duration),
      drawDie("Permit", isPermit && last.face, duration),
    );
    const showsPrompt = next && (next.decision || !story.length);
    const prompt =
      showsPrompt && span("hv-prompt", playerName(this.table, next.seat), ` ${next.prompt}…`);
    fill(this.text, renderStory(this.table, story), prompt);
    this.text.classList.toggle("hv-long", this.text.textContent.length > 150);
  }

  /** Screen readers cannot keep up with automatic playback. */
  set muted(muted) {
    this.text.setAttribute("aria-live", muted ? "off" : "polite");
  }
}
