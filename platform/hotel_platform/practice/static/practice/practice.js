// A game played by hand. The server applies the rules and runs the bots, and this page animates its frames.

import { Board } from "../hotel_viewer/board.js";
import { Deeds } from "../hotel_viewer/deeds.js";
import { div, fill, html } from "../hotel_viewer/dom.js";
import { renderGuide } from "../hotel_viewer/guide.js";
import { renderStory } from "../hotel_viewer/icons.js";
import { Lens } from "../hotel_viewer/lens.js";
import { Narrator } from "../hotel_viewer/narrator.js";
import { Overlays } from "../hotel_viewer/overlays.js";
import { readingTime } from "../hotel_viewer/playback.js";
import { fetchJson } from "../hotel_viewer/requests.js";
import { Seats } from "../hotel_viewer/seats.js";
import { Tabs } from "../hotel_viewer/tabs.js";
import { showLoadError, showLoading } from "../hotel_viewer/widgets.js";
import { Panel } from "./panel.js";

const MAX_LOG_LINES = 150;
const HTTP_FORBIDDEN = 403;
const HTTP_CONFLICT = 409;

/** The CSRF token is read for each move, because logging in or signing up in another tab replaces it. */
function sendMove({ moves, csrfCookie }, move) {
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(`${csrfCookie}=`));
  const headers = { "X-CSRFToken": cookie?.split("=")[1] };
  return fetchJson(moves, { method: "POST", headers, body: new URLSearchParams(move) });
}

class Practice {
  #isBusy = false;
  #isSkipping = false;
  #wake = null;

  constructor(root, update) {
    const { table } = update;
    Object.assign(this, { root, table });
    this.board = new Board(table, {
      onHotel: (hotel) => this.#openDeed(hotel),
      onSpace: (space) => this.#isBusy || this.panel.pickSpace(space),
    });
    this.outcome = { table, auctions: [], faults: [] };
    this.deeds = new Deeds(table);
    const [lens, narrator, seats] = [new Lens(this.board), new Narrator(table), new Seats(table)];
    const overlays = new Overlays(this.outcome, this.board);
    this.components = [this.board, lens, narrator, overlays, seats, this.deeds];
    this.panel = new Panel(table, root.dataset, (action) => this.#move(action));
    this.log = html("ol", { class: "practice-log", "aria-label": "The latest steps, newest first" });
    const panes = [
      { name: "Log", element: this.log },
      { name: "Deeds", element: this.deeds.element },
      { name: "Guide", element: renderGuide(table, []) },
    ];
    this.tabs = new Tabs("About the game", panes, () => {});
    const stage = div("hv-stage", lens.element, narrator.element, overlays.element);
    const column = (...children) => div("practice-column", children);
    const layout = [column(stage, seats.element), column(this.panel.element, this.tabs.element)];
    fill(root, div("hv-layout practice", layout));
    this.#resume(update);
  }

  #resume(update) {
    fill(this.log);
    this.#storeProgress(update);
    update.frames.forEach((frame) => this.#addToLog(frame));
    this.#show(update.frames.at(-1), 0);
    this.#showNextMove(update);
  }

  async #move(action) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      await this.#animateUpdate(await sendMove(this.root.dataset, { step: this.step, action }));
    } catch (error) {
      await this.#recover(error);
    } finally {
      this.#isBusy = false;
    }
  }

  /** The game may have moved on in another tab, or the response to an earlier move may have been lost. */
  async #recover({ status, message }) {
    if (status === HTTP_FORBIDDEN) return this.panel.showError("This page has expired. Reload it: your game is safe.");
    if (status !== HTTP_CONFLICT) return this.panel.showError(message);
    try {
      this.#resume(await fetchJson(this.root.dataset.moves));
      this.panel.showError(`${message} This is the position now.`);
    } catch (error) {
      this.panel.showError(`${message} ${error.message}`);
    }
  }

  async #animateUpdate(update) {
    this.#storeProgress(update);
    this.#isSkipping = false;
    this.board.highlight();
    this.panel.showWaiting(() => {
      this.#isSkipping = true;
      this.#wake();
    });
    for (const frame of update.frames) {
      const delay = this.#isSkipping ? 0 : readingTime(frame) / this.panel.speed;
      const isLast = frame === update.frames.at(-1);
      this.#addToLog(frame);
      if (delay || isLast) this.#show(frame, Math.min(delay * 0.75, 1100));
      if (delay && !isLast) await this.#pause(delay);
    }
    this.#showNextMove(update);
  }

  #pause(milliseconds) {
    return new Promise((resolve) => setTimeout((this.#wake = resolve), milliseconds));
  }

  #storeProgress({ step, result }) {
    this.step = step;
    Object.assign(this.outcome, result);
  }

  #show(frame, duration) {
    for (const component of this.components) component.show(frame, duration);
  }

  #addToLog({ story, last }) {
    if (!story.length) return;
    this.log.prepend(html("li", { class: last && `hv-seat-${last.seat}` }, renderStory(this.table, story)));
    this.log.children[MAX_LOG_LINES]?.remove();
  }

  #showNextMove({ frames, lesson, result, step }) {
    const frame = frames.at(-1);
    if (result) this.panel.showResult(frame, result);
    else this.panel.showChoices(frame, lesson);
    this.board.highlight(frame.next?.actions);
    this.root.dataset.step = step;
  }

  #openDeed(hotel) {
    this.tabs.select("Deeds");
    this.deeds.open(hotel);
  }
}

async function start(root) {
  showLoading(root);
  try {
    new Practice(root, await fetchJson(root.dataset.moves));
  } catch (error) {
    showLoadError(root, error.message, () => start(root));
  }
}

start(document.getElementById("practice"));
