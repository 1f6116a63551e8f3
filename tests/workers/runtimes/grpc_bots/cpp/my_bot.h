// A Hotel bot that buys the most expensive thing that it can safely afford.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <hotel.h>

class MyBot : public hotel::Bot {
 public:
  std::string decide(const hotel::Decision& decision) override {
    const hotel::State& state = decision.state();
    if (state.decision() == hotel::DECISION_KIND_CLAIM) return "claim";
    if (state.decision() == hotel::DECISION_KIND_BID) return bid(state, decision.bids());
    // There is a debt to pay, so passing is not allowed.
    if (state.decision() == hotel::DECISION_KIND_SELL) return decision.actions(0).text();
    const hotel::Action* best = nullptr;
    for (const hotel::Action& action : decision.actions()) {
      if (wants(state, action) && (!best || action.price() > best->price())) best = &action;
    }
    note(best ? "worth it" : "saving up");  // Shown in the replay, only to you.
    return best ? best->text() : "pass";
  }

 private:
  static constexpr std::int64_t kReserve = 1500;  // Cash kept back for nights in other players' hotels.
  static constexpr int kMaxSites = 3;             // Land earns nothing until it is built on.

  static bool wants(const hotel::State& state, const hotel::Action& action) {
    if (action.verb() == hotel::VERB_PASS) return false;
    const auto owned = std::ranges::count_if(
        state.sites(), [&](const hotel::Site& site) { return site.has_owner() && site.owner() == state.seat(); });
    if (action.verb() == hotel::VERB_BUY && owned >= kMaxSites) return false;
    // The permit die can double the bill for a plan.
    const std::int64_t risk = action.price() * (action.verb() == hotel::VERB_PLAN ? 2 : 1);
    return risk == 0 || risk <= state.cash(state.seat()) - kReserve;
  }

  // One bid, of up to half of what the lot cost.
  static std::string bid(const hotel::State& state, const hotel::BidRange& bids) {
    const auto lot = std::ranges::find(state.sites(), state.auction().hotel(), &hotel::Site::hotel);
    const std::int64_t limit = std::min({lot->worth() / 2, state.cash(state.seat()) - kReserve, bids.most()});
    const std::int64_t amount = limit / bids.step() * bids.step();
    return amount >= bids.least() ? hotel::bid(amount) : "pass";
  }
};
