// The markers of key moments on the timeline. Keyboards and screen readers use the Moments tab instead.

import { fill, html, minBy } from "./dom.js";
import { icon } from "./icons.js";

const KINDS_BY_IMPORTANCE = ["fault", "bankrupt", "auction", "stay"];
const SPACING_IN_EM = 1.8;

/** Group the moments, which are in order, so that the groups begin at least `distance` steps apart. */
function groupMoments(moments, distance) {
  const groups = [];
  for (const moment of moments) {
    const group = groups.at(-1);
    if (group && moment.step - group[0].step < distance) group.push(moment);
    else groups.push([moment]);
  }
  return groups;
}

/** A marker shows the most important of its moments, and each click goes to the next of them. */
function renderMarker(group, { players }, playback) {
  const { kind, parts } = minBy(group, (moment) => KINDS_BY_IMPORTANCE.indexOf(moment.kind));
  const describe = (moment) => moment.parts.map((part) => (typeof part === "number" ? players[part] : part)).join("");
  const steps = [...new Set(group.map(({ step }) => step))];
  const attributes = {
    class: `hv-flag hv-flag-${kind} hv-seat-${parts[0]} ${steps.length > 1 ? "hv-several" : ""}`,
    title: group.map(describe).join("\n"),
    onclick: () => playback.seek(steps[steps.indexOf(playback.step) + 1] ?? steps[0]),
  };
  const marker = html("span", attributes, icon(kind));
  marker.style.left = `${(100 * steps[0]) / playback.last}%`;
  return marker;
}

/** Moments share a marker where theirs would overlap, which depends on the timeline's width. */
export function renderMarkers({ table, moments }, playback) {
  const element = html("div", { class: "hv-flags", "aria-hidden": "true" });
  new ResizeObserver(() => {
    const spacing = SPACING_IN_EM * parseFloat(getComputedStyle(element).fontSize);
    const groups = groupMoments(moments, (playback.last * spacing) / element.clientWidth);
    fill(element, groups.map((group) => renderMarker(group, table, playback)));
  }).observe(element);
  return element;
}
