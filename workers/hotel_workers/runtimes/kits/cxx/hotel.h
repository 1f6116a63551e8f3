// Write a Hotel bot in C++: derive from hotel::Bot, and hand one to hotel::run.
// The messages are those of referee.proto, which lies beside this file.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "referee.pb.h"

namespace hotel {

using namespace v1;

// A player. One object plays several games in turn; its constructor runs once, off the clock.
class Bot {
 public:
  virtual ~Bot() = default;

  // Called before each game.
  virtual void start_game(const GameStart&) {}

  // Answer with the text() of one of decision.actions(), or with bid(amount).
  virtual std::string decide(const Decision& decision) = 0;

  // Called after each game.
  virtual void end_game(const GameEnd&) {}

  // The current game: its ruleset, the bot's seat and the number of seats.
  const GameStart& game() const { return game_; }

  // Attach a short remark to the current decision. The replay shows it to the bot's author alone.
  void note(std::string text) { note_ = std::move(text); }

 private:
  friend int run(Bot& bot);
  GameStart game_;
  std::string note_;
};

// The answer that bids this much.
inline std::string bid(std::int64_t amount) { return "bid " + std::to_string(amount); }

// Play for as long as the referee in HOTEL_REFEREE has games. Returns the status for main to return.
int run(Bot& bot);

}  // namespace hotel
