// The Hotel kit for JavaScript and TypeScript. It speaks the line protocol, so you need not change it.
// Seats count from 0 and spaces from 1. A hotel is named by its id, such as "royal".
"use strict";

const fs = require("node:fs");

/**
 * @typedef {"town_hall" | "buy" | "plan" | "free_entrance" | "free_phase" | "facilities" | "sell" | "bid"
 *   | "claim" | "move" | "nights" | "permit" | "over"} Next A decision, a roll (move, nights, permit), or the end.
 * @typedef {"pass" | "claim" | "bid" | "buy" | "plan" | "entrance" | "build" | "facilities" | "sell"} Verb
 * @typedef {"plain" | "buying" | "planning" | "free_entrance" | "free_phase"} SpaceKind
 * @typedef {"red" | "green" | "free" | "double"} Permit
 * @typedef {"sensible" | "random"} Policy How every seat decides in a playout.
 * @typedef {{number: number, kind: SpaceKind, left: string | null, right: string | null}} Space
 * @typedef {{cost: number, stars: number, night: number}} Phase
 * @typedef {{hotel: string, land: number, compulsory: number, entrance: number,
 *   firstEntrance: number | null, phases: Phase[]}} Deed The last phase is the facilities.
 * @typedef {{hotel: string, owner: number | null, built: number, night: number, worth: number,
 *   entrances: number[]}} Site A hotel as it stands.
 * @typedef {{hotel: string, owed: number}} Stay
 * @typedef {{hotel: string, buildings: number, bill: number}} Project
 * @typedef {{hotel: string, leader: number | null, highBid: number, bidders: number[]}} Auction
 * @typedef {{low: number, high: number, step: number}} Bids The legal bids: low, low + step, ... high.
 * @typedef {{probability: number, text: string}} Roll
 * @typedef {{reason: "last_standing" | "turn_limit", places: number[]}} Outcome Places count from 1.
 * @typedef {{seat: number, text: string}} Step
 * @typedef {{cpuSecondsLeft: number, cpuSecondsPerDecision: number, wallSecondsLeft: number}} Clock
 * @typedef {{seat: number, next: Next}} Status Who acts next in a position, and how.
 * @typedef {Status & {actions: Action[], bids: Bids | null, rolls: Roll[]}} Legal
 */

/** The slot of the real position, which cannot be changed. Slots 1 to 4095 are yours until the game ends. */
const REAL = 0;
/** A step for `Engine.apply`: a fair roll if a roll is next, and otherwise the rule of thumb's action. */
const SENSIBLE = "sensible";
/** The same, with a random action. */
const RANDOM = "random";
/** Fair rolls until a decision or the end. */
const ROLLS = "rolls";

const MAX_NOTE = 200;
// This many commands fit in a pipe on every system, so writing them never waits for us to read.
const MAX_UNREAD = 64;

class Action {
  /**
   * @param {string} text The notation, such as "plan royal 2".
   * @param {number} price
   */
  constructor(text, price = 0) {
    const [verb, ...rest] = text.split(" ");
    this.text = text;
    this.verb = /** @type {Verb} */ (verb);
    /** @type {string | null} */
    this.hotel = verb === "bid" ? null : (rest.shift() ?? null);
    /** The buildings of a plan, the space of an entrance or the amount of a bid. Otherwise 0. */
    this.number = Number(rest[0]) || 0;
    /** For a plan this is the printed total, which the permit die may waive or double. */
    this.price = verb === "bid" ? this.number : price;
  }

  static pass() {
    return new Action("pass");
  }

  static claim() {
    return new Action("claim");
  }

  /** @param {number} amount */
  static bid(amount) {
    return new Action(`bid ${amount}`);
  }

  toString() {
    return this.text;
  }
}

/** The board and its figures. */
class Ruleset {
  startingCash = 0;
  salary = 0;
  bidStep = 0;
  maxTurns = 0;
  /** Whether rent and salary are lost unless they are claimed. */
  explicitClaims = false;
  bankLineAfter = 0;
  townHallLineAfter = 0;
  /** @type {Permit[]} The six faces of the permit die. */
  permits = [];
  /** @type {Space[]} In driving order: spaces[0] is space 1. */
  spaces = [];
  /** @type {Deed[]} */
  deeds = [];

  /** @param {string} hotel */
  deed(hotel) {
    return findHotel(this.deeds, hotel);
  }
}

/** The whole position, and what may happen next in it. */
class Position {
  /** The seat that decides or rolls next. */
  seat = 0;
  /** The seat whose turn it is. Others decide in it too, when they bid or claim. */
  mover = 0;
  turns = 0;
  /** @type {Next} */
  next = "over";
  /** @type {number[]} By seat. */
  cash = [];
  /** @type {number[]} Each seat's space, or 0 for the car park and for a seat that is out. */
  cars = [];
  /** @type {number[]} The bankrupt seats, the first one out first. */
  out = [];
  /** @type {Site[]} */
  sites = [];
  rolledSix = false;
  /** @type {string | null} */
  justBuilt = null;
  /** This line was crossed this turn, and is still to be settled. */
  crossedBank = false;
  crossedTownHall = false;
  /** @type {string[]} The hotels that got an entrance at this visit to the town hall. */
  served = [];
  /** @type {Stay | null} */
  stay = null;
  /** @type {Project | null} */
  project = null;
  /** @type {Auction | null} */
  auction = null;
  /** @type {Action[]} The legal actions other than bids. */
  actions = [];
  /** @type {Bids | null} */
  bids = null;
  /** @type {Roll[]} The distinct outcomes, if a roll is next. */
  rolls = [];
  /** @type {Outcome | null} */
  result = null;

  /** @param {string} hotel */
  site(hotel) {
    return findHotel(this.sites, hotel);
  }
}

/** The engine refused a command. This is no fault, and the bot may carry on. */
class EngineError extends Error {
  name = "EngineError";
}

/** The real rules, on positions in numbered slots. Its time counts on your clock. Use it only in `decide`. */
class Engine {
  #link;

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  copy(from, to) {
    this.#link.ask([`copy ${from} ${to}`]);
  }

  /**
   * Applies the steps in order. If one is illegal, those before it stay applied.
   * @param {number} slot
   * @param {string[]} steps Each is the text of an action or a roll, or SENSIBLE, RANDOM or ROLLS.
   */
  apply(slot, steps) {
    return readStatus(this.#link.ask([`apply ${slot} ${steps.join(", ")}`])[0]);
  }

  /**
   * Puts the position after each of the steps in a slot of its own: first, first + 1, and so on.
   * @param {number} from
   * @param {number} first
   * @param {string[]} steps
   */
  expand(from, first, steps) {
    const commands = steps.flatMap((step, i) => [`copy ${from} ${first + i}`, `apply ${first + i} ${step}`]);
    const replies = this.#link.ask(commands);
    return steps.map((_, i) => readStatus(replies[2 * i + 1]));
  }

  /**
   * Seeds the dice of SENSIBLE, RANDOM and ROLLS.
   * @param {number | bigint} seed
   */
  seed(seed) {
    this.#link.ask([`seed ${seed}`]);
  }

  /**
   * @param {number} slot
   * @returns {Legal}
   */
  legal(slot) {
    const [reply] = this.#link.ask([`legal ${slot}`]);
    const { actions, bids, rolls } = readPosition(reply);
    return { ...readStatus(reply), actions, bids, rolls };
  }

  /** @param {number} slot */
  show(slot) {
    return readPosition(this.#link.ask([`show ${slot}`])[0]);
  }

  /**
   * What the engine's rule of thumb would do.
   * @param {number} slot
   */
  sensible(slot) {
    // Only the list of legal actions has the price.
    const [choice, legal] = this.#link.ask([`sensible ${slot}`, `legal ${slot}`]);
    const text = choice[0].slice(1).join(" ");
    return readPosition(legal).actions.find((action) => action.text === text) ?? new Action(text);
  }

  /**
   * For each slot, each seat's share of the wins in `count` games played to the end. All get the same dice.
   * @param {number} count
   * @param {number | bigint} seed
   * @param {Policy} policy
   * @param {number[]} slots
   */
  playouts(count, seed, policy, slots) {
    return readShares(this.#link.ask([`playouts ${count} ${seed} ${policy} ${slots.join(" ")}`])[0]);
  }

  /**
   * For each slot, each seat's chance to win by the learned evaluator. Fails if the ruleset has no model.
   * @param {number[]} slots
   */
  evaluate(slots) {
    return readShares(this.#link.ask([`evaluate ${slots.join(" ")}`])[0]);
  }
}

/** What a bot knows about the current game apart from the position. */
class Game {
  seat = 0;
  seats = 0;
  ruleset = new Ruleset();
  /** @type {Step[]} Every roll and action so far. */
  steps = [];
  /** @type {Clock | null} As it stood when this decision was asked, or null if the clock is off. */
  clock = null;
  #link;

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
    this.engine = new Engine(link);
  }

  /** The time left for this game, or Infinity if the clock is off. It assumes that you use one thread. */
  secondsLeft() {
    if (!this.clock) return Infinity;
    const spent = (performance.now() - this.#link.askedAt) / 1000;
    return Math.min(this.clock.cpuSecondsLeft, this.clock.wallSecondsLeft) - spent;
  }

  /**
   * Attaches a note to this decision. The replay shows it only to you.
   * @param {string} text
   */
  note(text) {
    this.#link.note = [...String(text).slice(0, 2 * MAX_NOTE)].slice(0, MAX_NOTE).join("");
  }
}

/**
 * One bot plays all the games of a sitting. Its methods may be async.
 * @typedef {object} Bot
 * @property {(game: Game, position: Position) => Action | Promise<Action>} decide Returns one of
 *   `position.actions`, or a bid.
 * @property {(game: Game) => void | Promise<void>} [startGame]
 * @property {(game: Game, position: Position) => void | Promise<void>} [endGame]
 */

/**
 * Plays until the sitting ends. Load your data first, because start-up is off the clock.
 * @param {Bot} bot
 */
async function run(bot) {
  // Printing goes to the log, where it cannot mix with a command. It must not wait for the event loop.
  /** @type {(chunk: string | Uint8Array, ...rest: unknown[]) => boolean} */
  const log = (chunk, ...rest) => {
    writeFully(2, chunk);
    const done = rest.at(-1);
    if (typeof done === "function") process.nextTick(done);
    return true;
  };
  process.stdout.write = process.stderr.write = log;
  await play(bot, new Link(readInput(), (text) => writeFully(1, text)));
}

/**
 * For tests: plays the given lines of the protocol, and returns the commands that the bot wrote.
 * @param {Bot} bot
 * @param {string} script
 */
async function runScript(bot, script) {
  let output = "";
  await play(bot, new Link(script.split("\n").values(), (text) => (output += text)));
  return output;
}

// The rest is the protocol.

/** @typedef {string[][]} Block Lines, each as its words. */

class Link {
  deciding = false;
  askedAt = 0;
  note = "";

  /**
   * @param {Iterator<string>} lines
   * @param {(text: string) => unknown} write
   */
  constructor(lines, write) {
    this.lines = lines;
    this.write = write;
  }

  /** @param {string[]} commands */
  send(commands) {
    this.write(commands.map((command) => `@${command.replace(/[\r\n]/g, " ")}\n`).join(""));
  }

  /**
   * Reads up to a line of one of these kinds, and returns the lines with that one first. Null at the end.
   * @param {string[]} kinds
   */
  readUntil(kinds) {
    /** @type {Block} */
    const block = [];
    for (let line = this.lines.next(); !line.done; line = this.lines.next()) {
      const words = line.value.trim().split(/ +/);
      if (kinds.includes(words[0])) return [words, ...block];
      block.push(words);
    }
    return null;
  }

  /** @param {string[]} commands */
  ask(commands) {
    if (!this.deciding) throw new EngineError("The engine can be used only in decide.");
    /** @type {Block[]} */
    const replies = [];
    while (replies.length < commands.length) {
      const batch = commands.slice(replies.length, replies.length + MAX_UNREAD);
      this.send(batch);
      for (let i = 0; i < batch.length; i++) {
        replies.push(this.readUntil(["ok", "error"]) ?? [["error", "The engine did not answer."]]);
      }
    }
    const refusal = replies.find((reply) => reply[0][0] === "error");
    if (refusal) throw new EngineError(refusal[0].slice(1).join(" "));
    return replies;
  }
}

/**
 * @param {Bot} bot
 * @param {Link} link
 */
async function play(bot, link) {
  link.write("\n"); // The bot may have printed half a line while it loaded.
  link.write("@ready\n");
  let game = new Game(link);
  for (let block; (block = link.readUntil(["start", "go", "end"]));) {
    link.askedAt = performance.now();
    const kind = block[0][0];
    if (kind === "start") game = new Game(link);
    updateGame(game, block);
    if (kind === "start") await bot.startGame?.(game);
    else if (kind === "end") await bot.endGame?.(game, readPosition(block));
    else {
      link.note = "";
      link.deciding = true;
      const action = await bot.decide(game, readPosition(block));
      link.deciding = false;
      if (action == null) throw new TypeError(`decide returned ${action}, and not an action.`);
      link.send([...(link.note ? [`note ${link.note}`] : []), `play ${action}`]);
    }
  }
}

/**
 * @param {Game} game
 * @param {Block} block
 */
function updateGame(game, block) {
  const rules = game.ruleset;
  game.clock = null;
  for (const [kind, ...w] of block) {
    const n = w.map(Number);
    if (kind === "game") [game.seat, game.seats] = n;
    else if (kind === "step") game.steps.push({ seat: n[0], text: w.slice(1).join(" ") });
    else if (kind === "clock") {
      game.clock = { cpuSecondsLeft: n[0], cpuSecondsPerDecision: n[1], wallSecondsLeft: n[2] };
    } else if (kind === "rules") {
      [rules.startingCash, rules.salary, rules.bidStep, rules.maxTurns] = n;
      rules.explicitClaims = w[4] === "explicit";
      [rules.bankLineAfter, rules.townHallLineAfter] = n.slice(5);
    } else if (kind === "permits") rules.permits = /** @type {Permit[]} */ (w.slice(0, 6));
    else if (kind === "space") {
      const spaceKind = /** @type {SpaceKind} */ (w[1]);
      rules.spaces.push({ number: n[0], kind: spaceKind, left: maybeWord(w[2]), right: maybeWord(w[3]) });
    } else if (kind === "deed") {
      const firstEntrance = maybeNumber(w[4]);
      rules.deeds.push({
        hotel: w[0],
        land: n[1],
        compulsory: n[2],
        entrance: n[3],
        firstEntrance,
        phases: [],
      });
    } else if (kind === "phase") rules.deed(w[0]).phases.push({ cost: n[2], stars: n[3], night: n[4] });
  }
}

/** @param {Block} block */
function readPosition(block) {
  const p = new Position();
  for (const [kind, ...w] of block) {
    const n = w.map(Number);
    switch (kind) {
      case "position":
        [p.seat, p.mover, p.turns] = n;
        p.next = /** @type {Next} */ (w[3]);
        break;
      case "cash":
      case "cars":
      case "out":
        p[kind] = n;
        break;
      case "site": {
        const owner = maybeNumber(w[1]);
        p.sites.push({ hotel: w[0], owner, built: n[2], night: n[3], worth: n[4], entrances: n.slice(5) });
        break;
      }
      case "turn":
        p.rolledSix = w[0] === "1";
        p.justBuilt = maybeWord(w[1]);
        break;
      case "crossed":
        p.crossedBank = w.includes("bank");
        p.crossedTownHall = w.includes("town_hall");
        break;
      case "served":
        p.served = w;
        break;
      case "stay":
        p.stay = { hotel: w[0], owed: n[1] };
        break;
      case "project":
        p.project = { hotel: w[0], buildings: n[1], bill: n[2] };
        break;
      case "auction":
        p.auction = { hotel: w[0], leader: maybeNumber(w[1]), highBid: n[2], bidders: n.slice(3) };
        break;
      case "action":
        p.actions.push(new Action(w.slice(1).join(" "), n[0]));
        break;
      case "bids":
        p.bids = { low: n[0], high: n[1], step: n[2] };
        break;
      case "roll":
        p.rolls.push({ probability: n[0], text: w.slice(1).join(" ") });
        break;
      case "result":
        p.result = { reason: /** @type {Outcome["reason"]} */ (w[0]), places: n.slice(1) };
    }
  }
  return p;
}

/** @type {(reply: Block) => Status} */
const readStatus = ([ok]) => ({ seat: Number(ok[1]), next: /** @type {Next} */ (ok[2]) });
/** @type {(reply: Block) => number[][]} */
const readShares = (reply) => reply.filter((w) => w[0] === "shares").map((w) => w.slice(2).map(Number));
/** @type {(word: string) => string | null} */
const maybeWord = (word) => (word === "-" ? null : word);
/** @type {(word: string) => number | null} */
const maybeNumber = (word) => (word === "-" ? null : Number(word));

/**
 * @template {{hotel: string}} T
 * @param {T[]} items
 * @param {string} hotel
 */
function findHotel(items, hotel) {
  const found = items.find((item) => item.hotel === hotel);
  if (!found) throw new RangeError(`There is no hotel ${hotel}.`);
  return found;
}

function* readInput() {
  const buffer = Buffer.alloc(65536);
  const decoder = new TextDecoder();
  let unfinished = "";
  for (let size; (size = whenReady(() => fs.readSync(0, buffer, 0, buffer.length, null)));) {
    const lines = (unfinished + decoder.decode(buffer.subarray(0, size), { stream: true })).split("\n");
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
}

/**
 * @param {number} file
 * @param {string | Uint8Array} data
 */
function writeFully(file, data) {
  const bytes = Buffer.from(data);
  for (let done = 0; done < bytes.length;) done += whenReady(() => fs.writeSync(file, bytes, done));
}

/**
 * Runs a read or a write on a pipe that Node may have made non-blocking.
 * @param {() => number} transfer
 */
function whenReady(transfer) {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const { code } = /** @type {{code?: string}} */ (error);
      if (code === "EOF") return 0; // This is how a pipe ends on Windows.
      if (code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

// One at a time, because TypeScript 7 finds no types in an object literal.
exports.Action = Action;
exports.Engine = Engine;
exports.EngineError = EngineError;
exports.Game = Game;
exports.Position = Position;
exports.Ruleset = Ruleset;
exports.RANDOM = RANDOM;
exports.REAL = REAL;
exports.ROLLS = ROLLS;
exports.SENSIBLE = SENSIBLE;
exports.run = run;
exports.runScript = runScript;
