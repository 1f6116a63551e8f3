// A game played by hand. The server plays the rules and the bots; this acts out the frames that it sends.

import { Board } from "../hotel_viewer/board.js";
import { Deeds } from "../hotel_viewer/deeds.js";
import { complaintOf, fill, html } from "../hotel_viewer/dom.js";
import { guide } from "../hotel_viewer/guide.js";
import { Lens } from "../hotel_viewer/lens.js";
import { words } from "../hotel_viewer/marks.js";
import { Narrator } from "../hotel_viewer/narrator.js";
import { Notices } from "../hotel_viewer/notices.js";
import { readingTime } from "../hotel_viewer/playback.js";
import { Seats } from "../hotel_viewer/seats.js";
import { Tabs } from "../hotel_viewer/tabs.js";
import { Panel } from "./panel.js";

const LINES_KEPT = 150;
const MOVED_ON = 409;

async function ask(root, move) {
  const sending = move && {
    method: "POST",
    headers: { "X-CSRFToken": root.dataset.csrf },
    body: new URLSearchParams(move),
  };
  const response = await fetch(root.dataset.moves, sending).catch(() => null);
  if (!response) throw new Error("The arena does not answer. Your game is safe: try again.");
  if (response.status === MOVED_ON) return ask(root);
  if (!response.ok) throw new Error(await complaintOf(response));
  return response.json();
}

class Practice {
  #isBusy = false;
  #isSkipping = false;
  #wake = null;

  constructor(root, news) {
    const { table } = news;
    Object.assign(this, { root, table });
    this.board = new Board(table, {
      onHotel: (hotel) => this.#openDeed(hotel),
      onSpace: (space) => this.#isBusy || this.panel.pickSpace(space),
    });
    this.outcome = { table, auctions: [], faults: [] };
    this.deeds = new Deeds(table);
    const [lens, narrator, seats] = [new Lens(this.board), new Narrator(table), new Seats(table)];
    const notices = new Notices(this.outcome, this.board);
    this.parts = [this.board, lens, narrator, notices, seats, this.deeds];
    this.panel = new Panel(table, root.dataset, (action) => this.#move(action));
    this.log = html("ol", { class: "practice-log", "aria-label": "The latest steps, newest first" });
    const panes = [
      { name: "Log", element: this.log },
      { name: "Deeds", element: this.deeds.element },
      { name: "Guide", element: guide(table, []) },
    ];
    this.tabs = new Tabs("About the game", panes, () => {});
    const stage = html("div", { class: "hv-stage" }, lens.element, narrator.element, notices.element);
    const column = (...children) => html("div", { class: "practice-column" }, children);
    const layout = [column(stage, seats.element), column(this.panel.element, this.tabs.element)];
    fill(root, html("div", { class: "hv-layout practice" }, layout));
    this.#resume(news);
  }

  #resume(news) {
    fill(this.log);
    this.#learn(news);
    news.frames.forEach((frame) => this.#record(frame));
    this.#show(news.frames.at(-1), 0);
    this.#offer(news);
  }

  async #move(action) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      const news = await ask(this.root, { step: this.step, action });
      // A whole position comes if the game has moved on in another tab, or an answer was lost.
      if (news.table) this.#resume(news);
      else await this.#actOut(news);
    } catch (error) {
      this.panel.complain(error.message);
    } finally {
      this.#isBusy = false;
    }
  }

  async #actOut(news) {
    this.#learn(news);
    this.#isSkipping = false;
    this.board.highlight();
    this.panel.wait(() => {
      this.#isSkipping = true;
      this.#wake();
    });
    for (const frame of news.frames) {
      const stay = this.#isSkipping ? 0 : readingTime(frame) / this.panel.speed;
      const isLast = frame === news.frames.at(-1);
      this.#record(frame);
      if (stay || isLast) this.#show(frame, Math.min(stay * 0.75, 1100));
      if (stay && !isLast) await this.#pause(stay);
    }
    this.#offer(news);
  }

  #pause(milliseconds) {
    return new Promise((resolve) => setTimeout((this.#wake = resolve), milliseconds));
  }

  #learn({ step, result }) {
    this.step = step;
    Object.assign(this.outcome, result);
  }

  #show(frame, duration) {
    for (const part of this.parts) part.show(frame, duration);
  }

  #record({ story, last }) {
    if (!story.length) return;
    const told = story.map(({ tone, parts }) => [
      html("span", { class: `hv-${tone}` }, words(this.table, parts)),
      " ",
    ]);
    this.log.prepend(html("li", { class: last && `hv-seat-${last.seat}` }, told));
    this.log.children[LINES_KEPT]?.remove();
  }

  #offer({ frames, lesson, result, step }) {
    const frame = frames.at(-1);
    if (result) this.panel.end(frame, result);
    else this.panel.ask(frame, lesson);
    this.board.highlight(frame.next?.actions);
    this.root.dataset.step = step;
  }

  #openDeed(hotel) {
    this.tabs.select("Deeds");
    this.deeds.open(hotel);
  }
}

async function start(root) {
  fill(root, html("p", { class: "hv-message", role: "status" }, "Setting up the board…"));
  try {
    new Practice(root, await ask(root));
  } catch (error) {
    const again = html("button", { type: "button", class: "hv-pill", onclick: () => start(root) }, "Try again");
    fill(root, html("p", { class: "hv-message", role: "alert" }, `${error.message} `, again));
  }
}

start(document.getElementById("practice"));
