// The Decision tab, for authors: a bot's legal actions, its choice, and its logs.

import { div, fill, formatNumber, html, minBy, span } from "./dom.js";
import { playerName } from "./icons.js";
import { copyButton, pillButton } from "./widgets.js";

const formatMs = (time) => `${time.toFixed(time < 10 ? 2 : 0)} ms`;
const renderOutput = (label, text) =>
  Boolean(text) && [div("hv-label", label), html("pre", { tabindex: 0 }, text)];

function renderOption(label, notation, price, isChosen) {
  return html(
    "li",
    { class: isChosen && "hv-chosen" },
    html("span", {}, label, isChosen && span("hv-tag", "chosen")),
    html("span", {}, price ? formatNumber(price) : ""),
    html("code", {}, notation),
  );
}

/** The words for one of the actions that are legal in a frame. */
export const getActionLabel = (frame, notation) =>
  frame.next.actions.find(({ action }) => action === notation)?.label ??
  notation.replace(/^bid (\d+)$/, (_, amount) => `Bid ${formatNumber(Number(amount))}`);

export class Decisions {
  mistakeByStep = new Map();

  constructor(data, seek) {
    Object.assign(this, { data, seek });
    this.logByStep = new Map(data.logs.flatMap((log) => log.thoughts).map((entry) => [entry.step, entry]));
    this.decisionSteps = data.frames.flatMap(({ next }, step) => (next?.decision ? [step] : []));
    this.body = html("div");
    this.command = html("code", { class: "hv-command" });
    const jumpButton = (label, find) => pillButton(() => seek(find() ?? this.step), label);
    this.element = div(
      "hv-decisions",
      div(
        "hv-row",
        jumpButton("Previous decision", () => this.decisionSteps.findLast((step) => step < this.step)),
        jumpButton("Next decision", () => this.decisionSteps.find((step) => step > this.step)),
      ),
      this.body,
      div("hv-label", "Play on from this position, on your machine"),
      this.command,
      copyButton("copy", "Copy command", () => this.command.textContent),
      data.logs.map((log) => this.#renderFullLog(log)),
    );
  }

  setMistakes(mistakes) {
    this.mistakeByStep = new Map(mistakes.map((mistake) => [mistake.step, mistake]));
    const { step } = this;
    this.step = undefined;
    if (step !== undefined) this.show(this.data.frames[step], 0, step);
  }

  show(frame, _duration, step) {
    if (step === this.step) return;
    this.step = step;
    const followsDecision = Boolean(this.data.frames[step - 1]?.next.decision);
    const idle = frame.next
      ? [playerName(this.data.table, frame.next.seat), ` ${frame.next.prompt}.`]
      : "The game is over.";
    fill(
      this.body,
      this.data.faults.filter((fault) => fault.step === step).map((fault) => this.#renderFault(fault)),
      frame.next?.decision
        ? this.#renderDecision("Deciding now", step)
        : html("p", {}, "Nothing to decide here. ", idle),
      followsDecision && this.#renderDecision("Just decided", step - 1),
    );
    this.command.textContent = `${this.data.resume} ${step}`;
  }

  #renderDecision(heading, step) {
    const { table, frames, faults } = this.data;
    const { seat, prompt, actions, bids } = frames[step].next;
    const chosen = frames[step + 1].last.notation;
    const options = actions.map(({ label, action, price }) =>
      renderOption(label, action, price, action === chosen),
    );
    if (bids) {
      const [least, most, increment] = [bids.least, bids.most, bids.step].map(formatNumber);
      const label = `Bid ${least} to ${most}, in steps of ${increment}`;
      options.push(renderOption(label, chosen === "pass" ? "bid …" : chosen, 0, chosen !== "pass"));
    }
    const entry = this.logByStep.get(step);
    const byStandIn = faults.some((fault) => fault.seat === seat && fault.step <= step);
    return html(
      "div",
      { class: `hv-decision hv-seat-${seat}`, "data-decision": step },
      div("hv-label", `${heading} · step ${step}`),
      html("p", {}, playerName(table, seat), ` ${prompt}.`, byStandIn && " The stand-in answers."),
      html("ul", { class: "hv-options", "aria-label": "Legal actions" }, options),
      this.#renderMistake(step),
      entry && [
        html(
          "p",
          { class: "hv-time" },
          `Thought for ${formatMs(entry.cpu_ms)} of CPU time, ${formatMs(entry.wall_ms)} in all.`,
        ),
        renderOutput("Note", entry.note),
        renderOutput("Log", entry.output),
      ],
    );
  }

  #renderMistake(step) {
    const mistake = this.mistakeByStep.get(step);
    if (!mistake) return null;
    const label = getActionLabel(this.data.frames[step], mistake.better);
    const points = Math.round(mistake.loss / 10);
    const text = `The evaluator prefers “${label}”, by ${points} points of winning chance.`;
    const goBack = step !== this.step && pillButton(() => this.seek(step), "Go back to play it again");
    return [html("p", { class: "hv-mistake hv-loss" }, text), goBack];
  }

  #renderFault({ seat, label }) {
    return div(
      "hv-decision hv-failed",
      html("p", {}, playerName(this.data.table, seat), ` has a fault here: ${label}.`),
      renderOutput("What happened", this.data.logs.find((log) => log.seat === seat)?.fault_detail),
    );
  }

  #renderFullLog({ seat, thoughts, tail }) {
    const text = thoughts.map(({ output }) => output).join("") + tail;
    const total = thoughts.reduce((sum, { cpu_ms }) => sum + cpu_ms, 0);
    const slowest = thoughts.length > 0 && minBy(thoughts, ({ cpu_ms }) => -cpu_ms);
    const toSlowest = () => this.seek(slowest.step);
    return html(
      "details",
      {},
      html("summary", {}, "The whole log of ", playerName(this.data.table, seat)),
      html("p", {}, `${thoughts.length} decisions in ${formatMs(total)} of CPU time.`),
      slowest && pillButton(toSlowest, `Go to the slowest: ${formatMs(slowest.cpu_ms)}`),
      text ? renderOutput("Log", text) : html("p", {}, "It printed nothing."),
    );
  }
}
