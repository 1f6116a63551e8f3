// The timeline, the buttons under it, and the keyboard shortcuts.

import { div, fill, html, span } from "./dom.js";
import { icon } from "./icons.js";
import { renderMarkers } from "./markers.js";
import { SPEEDS } from "./playback.js";
import { iconButton } from "./widgets.js";

export const KEYS = [
  ["Space", "Play or pause"],
  ["← →", "A step back or forward"],
  ["Shift ← →", "A turn back or forward"],
  ["P N", "The previous or next key moment"],
  ["Home End", "The start or the end"],
  ["− +", "Slower or faster"],
  ["F", "Full screen"],
];

export class Controls {
  constructor(root, data, playback) {
    Object.assign(this, { root, playback });
    this.play = iconButton("play", "Play", () => playback.toggle());
    this.play.classList.add("hv-play");
    this.slider = html("input", {
      type: "range",
      min: 0,
      max: playback.last,
      "aria-label": "Step",
      oninput: () => playback.seek(this.slider.valueAsNumber),
    });
    this.speed = html(
      "select",
      { "aria-label": "Speed", onchange: () => playback.setSpeed(Number(this.speed.value)) },
      SPEEDS.map((speed) => html("option", { value: speed }, `${speed}×`)),
    );
    this.counter = span("hv-counter");
    this.tools = div("hv-tools", this.speed);
    if (document.fullscreenEnabled)
      this.tools.append(iconButton("full", "Full screen", () => this.#toggleFullScreen()));
    this.element = div(
      "hv-controls",
      div("hv-timeline", renderMarkers(data, playback), this.slider),
      this.counter,
      div(
        "hv-transport",
        iconButton("start", "Go to the start", () => playback.seek(0)),
        iconButton("turnBack", "Turn back", () => playback.turnBy(-1)),
        iconButton("back", "Step back", () => playback.stepBy(-1)),
        this.play,
        iconButton("forward", "Step forward", () => playback.stepBy(1)),
        iconButton("turnForward", "Turn forward", () => playback.turnBy(1)),
        iconButton("end", "Go to the end", () => playback.seek(playback.last)),
      ),
      this.tools,
    );
  }

  show(frame) {
    const { step, last, playing, speed } = this.playback;
    const label = playing ? "Pause" : "Play";
    if (this.play.title !== label) {
      this.play.title = label;
      this.play.setAttribute("aria-label", label);
      fill(this.play, icon(label.toLowerCase()));
    }
    this.speed.value = speed;
    this.slider.value = step;
    this.slider.style.setProperty("--played", `${(100 * step) / last}%`);
    this.slider.setAttribute("aria-valuetext", `Step ${step} of ${last}, turn ${frame.turn}`);
    fill(this.counter, html("b", {}, `Turn ${frame.turn}`), ` step ${step} of ${last}`);
  }

  /** Handle a shortcut, unless the key is meant for the browser or for the focused control. */
  handleKey(event) {
    const { playback } = this;
    const { key, target, shiftKey } = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("select") || (key === " " && target.matches("button, summary"))) return;
    const move = (direction) => () => (shiftKey ? playback.turnBy(direction) : playback.stepBy(direction));
    const faster = () => playback.setSpeed(playback.speed * 2);
    const action = {
      " ": () => playback.toggle(),
      arrowleft: move(-1),
      arrowright: move(1),
      p: () => playback.momentBy(-1),
      n: () => playback.momentBy(1),
      home: () => playback.seek(0),
      end: () => playback.seek(playback.last),
      "-": () => playback.setSpeed(playback.speed / 2),
      "+": faster,
      "=": faster,
      f: () => this.#toggleFullScreen(),
    }[key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else if (document.fullscreenEnabled) this.root.requestFullscreen();
  }
}
