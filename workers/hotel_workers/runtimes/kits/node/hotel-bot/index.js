// Write a Hotel bot in JavaScript: extend Bot, and hand the class to run.
// The messages are those of referee.proto, with fields in camelCase and enum values as their names.
"use strict";

const path = require("node:path");

const PROTOCOL = 1;
const MAX_CHARS = 200;

const notes = new WeakMap();

/** A player. One instance plays several games in turn; its constructor runs once, off the clock. */
class Bot {
  /** The current game: `ruleset`, `seat` and `seats`. */
  game;

  /** Called before each game. */
  startGame(game) {}

  /** Answer with one of `decision.actions`, or with notation such as "bid 350". It may be async. */
  decide(decision) {
    throw new Error(`${this.constructor.name} needs a method decide(decision).`);
  }

  /** Called after each game, with its last `state` and its `result`. */
  endGame(end) {}

  /** Attach a short remark to the current decision. The replay shows it to the bot's author alone. */
  note(text) {
    notes.set(this, text);
  }
}

/** Make the bot, and play for as long as the referee in HOTEL_REFEREE has games. */
async function run(BotClass) {
  try {
    await serve(BotClass);
  } catch (error) {
    console.error(error);
    process.exit(1);
  }
  // The channel, or a timer of the bot's, would keep Node running.
  process.exit(0);
}

async function serve(BotClass) {
  const address = process.env.HOTEL_REFEREE;
  if (!address) quit("A bot is started by a referee. Try: hotel play . house:builder");
  if (!(BotClass?.prototype instanceof Bot)) throw new TypeError("run() takes a class that extends Bot.");
  const bot = new BotClass();
  const stream = connect(address);
  stream.on("error", (error) => quit(`The referee at ${address} is not listening: ${error.details}`));
  stream.write({ hello: { protocol: PROTOCOL, secret: process.env.HOTEL_SECRET ?? "" } });
  // Keep the stream open after an exception: once it closes, the referee stops reading the stack trace.
  for await (const message of stream.iterator({ destroyOnReturn: false })) {
    if (message.kind === "gameStart") {
      bot.game = message.gameStart;
      await bot.startGame(bot.game);
    } else if (message.kind === "decision") {
      stream.write({ answer: await answer(bot, message.decision) });
    } else if (message.kind === "gameEnd") {
      await bot.endGame(message.gameEnd);
    }
  }
}

async function answer(bot, decision) {
  const { number } = decision;
  const action = await bot.decide(decision);
  const note = notes.get(bot) ?? "";
  notes.delete(bot);
  // Whatever `decide` returned goes to the referee, which says what is wrong with it.
  return { decision: number, action: sanitize(action?.text ?? action), note: sanitize(note) };
}

function sanitize(value) {
  const chars = [...String(value).slice(0, 2 * MAX_CHARS)].slice(0, MAX_CHARS);
  // Encoding to UTF-8 and back replaces a lone surrogate.
  return Buffer.from(chars.join("")).toString();
}

function connect(address) {
  // This is loaded late, so that a bot's own tests need no gRPC.
  const grpc = require("@grpc/grpc-js");
  const definition = require("@grpc/proto-loader").loadSync(path.join(__dirname, "referee.proto"), {
    longs: Number,
    enums: String,
    defaults: true,
    oneofs: true,
  });
  const { Referee } = grpc.loadPackageDefinition(definition).hotel.v1;
  const options = { "grpc.enable_http_proxy": 0, "grpc.enable_retries": 0, "grpc.enable_channelz": 0 };
  return new Referee(address, grpc.credentials.createInsecure(), options).play();
}

function quit(message) {
  console.error(message);
  process.exit(1);
}

module.exports = { Bot, run };
