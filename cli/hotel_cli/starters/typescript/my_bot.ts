// A Hotel bot that buys the most expensive thing that it can safely afford.
import { Action, type Bids, type Bot, type Game, type Position } from "./hotel.js";

const RESERVE = 1500; // Cash kept back for nights in other players' hotels.
const MAX_SITES = 3; // Land earns nothing until it is built on.

export class MyBot implements Bot {
  decide(game: Game, position: Position): Action {
    if (position.next === "claim") return Action.claim();
    if (position.auction && position.bids) return bid(position, position.auction.hotel, position.bids);
    // There is a debt to pay, so passing is not allowed.
    if (position.next === "sell") return position.actions[0];
    const wanted = position.actions.filter((action) => wants(position, action));
    game.note(`${wanted.length} to choose from`); // Shown in the replay, only to you.
    return wanted.sort((a, b) => b.price - a.price)[0] ?? Action.pass();
  }
}

function wants(position: Position, action: Action): boolean {
  if (action.verb === "pass") return false;
  const owned = position.sites.filter((site) => site.owner === position.seat).length;
  if (action.verb === "buy" && owned >= MAX_SITES) return false;
  // The permit die can double the bill for a plan.
  const risk = action.price * (action.verb === "plan" ? 2 : 1);
  return risk === 0 || risk <= position.cash[position.seat] - RESERVE;
}

// One bid, of up to half of what the lot cost.
function bid(position: Position, lot: string, bids: Bids): Action {
  const limit = Math.min(position.site(lot).worth / 2, position.cash[position.seat] - RESERVE, bids.high);
  return limit < bids.low ? Action.pass() : Action.bid(limit - ((limit - bids.low) % bids.step));
}
