// A Hotel bot that buys the most expensive thing that it can safely afford.
#pragma once

#include <algorithm>
#include <string>

#include "hotel_lines.h"

class MyBot : public hotel::Bot {
 public:
  hotel::Action decide(hotel::Game& game, const hotel::Position& position) override {
    if (position.next == hotel::Next::Claim) return hotel::Action::claim();
    if (position.next == hotel::Next::Bid) return bid(position);
    // There is a debt to pay, so passing is not allowed.
    if (position.next == hotel::Next::Sell) return position.actions[0];
    hotel::Action best = hotel::Action::pass();
    int wanted = 0;
    for (const hotel::Action& action : position.actions) {
      if (!wants(position, action)) continue;
      if (++wanted == 1 || action.price > best.price) best = action;
    }
    game.note(std::to_string(wanted) + " to choose from");  // Shown in the replay, only to you.
    return best;
  }

 private:
  static constexpr hotel::Money kReserve = 1500;  // Cash kept back for nights in other players' hotels.
  static constexpr int kMaxSites = 3;             // Land earns nothing until it is built on.

  static bool wants(const hotel::Position& position, const hotel::Action& action) {
    if (action.verb == hotel::Verb::Pass) return false;
    int owned = 0;
    for (const hotel::Site& site : position.sites) owned += site.owner == position.seat;
    if (action.verb == hotel::Verb::Buy && owned >= kMaxSites) return false;
    // The permit die can double the bill for a plan.
    const hotel::Money risk = action.price * (action.verb == hotel::Verb::Plan ? 2 : 1);
    return risk == 0 || risk <= position.cash[position.seat] - kReserve;
  }

  // One bid, of up to half of what the lot cost.
  static hotel::Action bid(const hotel::Position& position) {
    const hotel::Bids& bids = *position.bids;
    const hotel::Site& lot = position.site(position.auction->hotel);
    const hotel::Money limit = std::min({lot.worth / 2, position.cash[position.seat] - kReserve, bids.high});
    if (limit < bids.low) return hotel::Action::pass();
    return hotel::Action::bid(limit - (limit - bids.low) % bids.step);
  }
};
