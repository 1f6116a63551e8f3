// For authors: what a bot could do, what it did, and what it thought.

import { copyButton } from "./copying.js";
import { fill, html, money } from "./dom.js";
import { player } from "./marks.js";

const milliseconds = (time) => `${time.toFixed(time < 10 ? 2 : 0)} ms`;
const printed = (label, text) =>
  Boolean(text) && [html("div", { class: "hv-label" }, label), html("pre", { tabindex: 0 }, text)];

function option(label, notation, price, isChosen) {
  return html(
    "li",
    { class: isChosen && "hv-chosen" },
    html("span", {}, label, isChosen && html("span", { class: "hv-tag" }, "chosen")),
    html("span", {}, price ? money(price) : ""),
    html("code", {}, notation),
  );
}

export class Decisions {
  constructor(data, seek) {
    Object.assign(this, { data, seek });
    this.thoughts = new Map(
      data.logs.flatMap((log) => log.thoughts.map((thought) => [thought.step, thought])),
    );
    this.asked = data.frames.flatMap(({ next }, step) => (next?.decision ? [step] : []));
    this.body = html("div");
    this.command = html("code", { class: "hv-command" });
    const jump = (label, find) => {
      const onclick = () => seek(find() ?? this.step);
      return html("button", { type: "button", class: "hv-pill", onclick }, label);
    };
    this.element = html(
      "div",
      { class: "hv-decisions" },
      html(
        "div",
        { class: "hv-row" },
        jump("Previous decision", () => this.asked.findLast((step) => step < this.step)),
        jump("Next decision", () => this.asked.find((step) => step > this.step)),
      ),
      this.body,
      html("div", { class: "hv-label" }, "Play on from this position, on your machine"),
      this.command,
      copyButton("copy", "Copy command", () => this.command.textContent),
      data.logs.map((log) => this.#wholeLog(log)),
    );
  }

  show(frame, _duration, step) {
    if (step === this.step) return;
    this.step = step;
    const made = Boolean(this.data.frames[step - 1]?.next.decision);
    const idle = frame.next
      ? [player(this.data.table, frame.next.seat), ` ${frame.next.prompt}.`]
      : "The game is over.";
    fill(
      this.body,
      this.data.faults.filter((fault) => fault.step === step).map((fault) => this.#fault(fault)),
      frame.next?.decision
        ? this.#decision("Deciding now", step)
        : html("p", {}, "Nothing to decide here. ", idle),
      made && this.#decision("Just decided", step - 1),
    );
    this.command.textContent = `${this.data.resume} ${step}`;
  }

  #decision(heading, step) {
    const { table, frames, faults } = this.data;
    const { seat, prompt, actions, bids } = frames[step].next;
    const chosen = frames[step + 1].last.notation;
    const options = actions.map(({ label, action, price }) =>
      option(label, action, price, action === chosen),
    );
    if (bids) {
      const span = `Bid ${money(bids.least)} to ${money(bids.most)}, in steps of ${money(bids.step)}`;
      options.push(option(span, chosen === "pass" ? "bid …" : chosen, 0, chosen !== "pass"));
    }
    const thought = this.thoughts.get(step);
    const byStandIn = faults.some((fault) => fault.seat === seat && fault.step <= step);
    return html(
      "div",
      { class: `hv-decision hv-seat-${seat}`, "data-decision": step },
      html("div", { class: "hv-label" }, `${heading} · step ${step}`),
      html("p", {}, player(table, seat), ` ${prompt}.`, byStandIn && " The stand-in answers."),
      html("ul", { class: "hv-options", "aria-label": "Legal actions" }, options),
      thought && [
        html(
          "p",
          { class: "hv-time" },
          `Thought for ${milliseconds(thought.cpu_ms)} of CPU time, ${milliseconds(thought.wall_ms)} in all.`,
        ),
        printed("Note", thought.note),
        printed("Log", thought.output),
      ],
    );
  }

  #fault({ seat, kind }) {
    return html(
      "div",
      { class: "hv-decision hv-failed" },
      html("p", {}, player(this.data.table, seat), ` has a fault here: ${kind}.`),
      printed("What happened", this.data.logs.find((log) => log.seat === seat)?.fault_detail),
    );
  }

  #wholeLog({ seat, thoughts, tail }) {
    const text = thoughts.map(({ output }) => output).join("") + tail;
    const total = thoughts.reduce((sum, { cpu_ms }) => sum + cpu_ms, 0);
    const slowest = thoughts.reduce(
      (most, thought) => (thought.cpu_ms > most.cpu_ms ? thought : most),
      thoughts[0],
    );
    const toSlowest = { type: "button", class: "hv-pill", onclick: () => this.seek(slowest.step) };
    return html(
      "details",
      {},
      html("summary", {}, "The whole log of ", player(this.data.table, seat)),
      html("p", {}, `${thoughts.length} decisions in ${milliseconds(total)} of CPU time.`),
      slowest && html("button", toSlowest, `Go to the slowest: ${milliseconds(slowest.cpu_ms)}`),
      text ? printed("Log", text) : html("p", {}, "It printed nothing."),
    );
  }
}
