// A bot that tries each action in imagined games, and takes the one that wins most.
import { Action, REAL, type Bot, type Game, type Position } from "./hotel.js";

const PLAYOUTS = 2000; // For one decision, if the clock allows.
const BATCH = 10; // For each action, between two looks at the clock.
const HEAD_START = 4; // Extra wins for the rule of thumb, because a small lead over it is only luck.

export class Searcher implements Bot {
  decide(game: Game, position: Position): Action {
    // Spend at most a tenth of the time left, and never the last quarter of a second.
    const stopAt = Math.max(0.9 * game.secondsLeft(), 0.25);
    const usual = game.engine.sensible(REAL);
    if (position.next === "claim") return usual;
    const actions = [usual, ...position.actions.filter((action) => action.text !== usual.text)];
    if (position.bids && position.bids.low !== usual.number) actions.push(Action.bid(position.bids.low));

    const texts = actions.map((action) => action.text);
    const slots = actions.map((_, i) => 1 + i);
    game.engine.expand(REAL, 1, texts);
    const wins: number[] = actions.map((_, i) => (i === 0 ? HEAD_START : 0));
    let played = 0;
    while (played < PLAYOUTS && game.secondsLeft() >= stopAt) {
      const shares = game.engine.playouts(BATCH, position.turns * PLAYOUTS + played, "sensible", slots);
      shares.forEach((bySeat, i) => (wins[i] += BATCH * bySeat[position.seat]));
      played += BATCH * actions.length;
    }
    game.note(`${played} playouts`);
    return actions[wins.indexOf(Math.max(...wins))];
  }
}
