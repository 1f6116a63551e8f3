// A Hotel bot that buys the most expensive thing that it can safely afford.
const { Bot, run } = require("hotel-bot");

const RESERVE = 1500; // Cash kept back for nights in other players' hotels.
const MAX_SITES = 3; // Land earns nothing until it is built on.

class MyBot extends Bot {
  decide({ state, actions, bids }) {
    if (state.decision === "DECISION_KIND_CLAIM") return "claim";
    if (state.decision === "DECISION_KIND_BID") return this.bid(state, bids);
    // There is a debt to pay, so passing is not allowed.
    if (state.decision === "DECISION_KIND_SELL") return actions[0];
    const wanted = actions.filter((action) => this.wants(state, action));
    this.note(`${wanted.length} to choose from`); // Shown in the replay, only to you.
    return wanted.sort((a, b) => b.price - a.price)[0] ?? "pass";
  }

  wants(state, action) {
    if (action.verb === "VERB_PASS") return false;
    const owned = state.sites.filter((site) => site.owner === state.seat).length;
    if (action.verb === "VERB_BUY" && owned >= MAX_SITES) return false;
    // The permit die can double the bill for a plan.
    const risk = action.price * (action.verb === "VERB_PLAN" ? 2 : 1);
    return risk === 0 || risk <= state.cash[state.seat] - RESERVE;
  }

  // One bid, of up to half of what the lot cost.
  bid(state, bids) {
    const lot = state.sites.find((site) => site.hotel === state.auction.hotel);
    const limit = Math.min(lot.worth / 2, state.cash[state.seat] - RESERVE, bids.most);
    const amount = Math.floor(limit / bids.step) * bids.step;
    return amount >= bids.least ? `bid ${amount}` : "pass";
  }
}

module.exports = { MyBot };

if (require.main === module) run(MyBot);
