// A bot that tries each action in imagined games, and takes the one that wins most.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "hotel_lines.h"

class Searcher : public hotel::Bot {
 public:
  hotel::Action decide(hotel::Game& game, const hotel::Position& position) override {
    // Spend at most a tenth of the time left, and never the last quarter of a second.
    const double stop_at = std::max(0.9 * game.seconds_left(), 0.25);
    const hotel::Action usual = game.engine.sensible(hotel::kReal);
    if (position.next == hotel::Next::Claim) return usual;
    std::vector<hotel::Action> actions{usual};
    for (const hotel::Action& action : position.actions) {
      if (action.text != usual.text) actions.push_back(action);
    }
    if (position.bids && position.bids->low != usual.number) {
      actions.push_back(hotel::Action::bid(position.bids->low));
    }

    std::vector<std::string> texts;
    std::vector<int> slots;
    for (const hotel::Action& action : actions) {
      texts.push_back(action.text);
      slots.push_back(static_cast<int>(texts.size()));
    }
    game.engine.expand(hotel::kReal, 1, texts);
    std::vector<double> wins(actions.size());
    wins[0] = kHeadStart;
    int played = 0;
    while (played < kPlayouts && game.seconds_left() >= stop_at) {
      const int seed = position.turns * kPlayouts + played;
      const auto shares = game.engine.playouts(kBatch, seed, hotel::Policy::Sensible, slots);
      for (std::size_t i = 0; i < wins.size(); ++i) wins[i] += kBatch * shares[i][position.seat];
      played += kBatch * static_cast<int>(actions.size());
    }
    game.note(std::to_string(played) + " playouts");
    return actions[std::max_element(wins.begin(), wins.end()) - wins.begin()];
  }

 private:
  static constexpr int kPlayouts = 2000;  // For one decision, if the clock allows.
  static constexpr int kBatch = 10;       // For each action, between two looks at the clock.
  // Extra wins for the rule of thumb, because a small lead over it is only luck.
  static constexpr double kHeadStart = 4;
};
