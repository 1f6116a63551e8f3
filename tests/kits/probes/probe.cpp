// Prints what the kit shows it. test_conformance.py says what each line must hold.
#pragma GCC optimize("O0")  // It builds faster.

#include <cmath>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>

#include "hotel_lines.h"

std::ostringstream json;

namespace hotel {

void print(bool value) { json << (value ? "true" : "false"); }
void print(int value) { json << value; }
void print(Money value) { json << value; }
void print(double value) { json << value; }

void print(const std::string& text) {
  json << '"';
  for (const char letter : text) json << (letter == '\n' ? "\\n" : std::string(1, letter));
  json << '"';
}

template <class T>
void print(const std::optional<T>& maybe) {
  if (maybe)
    print(*maybe);
  else
    json << "null";
}

template <class T>
void print(const std::vector<T>& items) {
  json << '[';
  for (const T& item : items) {
    if (&item != items.data()) json << ',';
    print(item);
  }
  json << ']';
}

// The output is like that of Rust's Debug, so that one parser reads both.
#define WORD(name) \
  if (v == decltype(v)::name) json << #name
#define FIELD(name) (json << #name ": ", print(v.name), json << ", ")
#define RECORD(Type, ...) \
  void print(const Type& v) { json << #Type " { ", __VA_ARGS__, json << '}'; }

// clang-format off
void print(Next v) { WORD(TownHall); WORD(Buy); WORD(Plan); WORD(FreeEntrance); WORD(FreePhase);
  WORD(Facilities); WORD(Sell); WORD(Bid); WORD(Claim); WORD(Move); WORD(Nights); WORD(Permit); WORD(Over);
  WORD(Unknown); }
void print(Verb v) { WORD(Pass); WORD(Claim); WORD(Bid); WORD(Buy); WORD(Plan); WORD(Entrance); WORD(Build);
  WORD(Facilities); WORD(Sell); WORD(Unknown); }
void print(SpaceKind v) { WORD(Plain); WORD(Buying); WORD(Planning); WORD(FreeEntrance); WORD(FreePhase);
  WORD(Unknown); }
void print(Permit v) { WORD(Red); WORD(Green); WORD(Free); WORD(Double); WORD(Unknown); }
void print(Reason v) { WORD(LastStanding); WORD(TurnLimit); WORD(Unknown); }
RECORD(Space, FIELD(number), FIELD(kind), FIELD(left), FIELD(right))
RECORD(Phase, FIELD(cost), FIELD(stars), FIELD(night))
RECORD(Deed, FIELD(hotel), FIELD(land), FIELD(compulsory), FIELD(entrance), FIELD(first_entrance),
  FIELD(phases))
RECORD(Ruleset, FIELD(starting_cash), FIELD(salary), FIELD(bid_step), FIELD(max_turns),
  FIELD(explicit_claims), FIELD(bank_line_after), FIELD(town_hall_line_after), FIELD(permits), FIELD(spaces),
  FIELD(deeds))
RECORD(Site, FIELD(hotel), FIELD(owner), FIELD(built), FIELD(night), FIELD(worth), FIELD(entrances))
RECORD(Stay, FIELD(hotel), FIELD(owed))
RECORD(Project, FIELD(hotel), FIELD(buildings), FIELD(bill))
RECORD(Auction, FIELD(hotel), FIELD(leader), FIELD(high_bid), FIELD(bidders))
RECORD(Bids, FIELD(low), FIELD(high), FIELD(step))
RECORD(Roll, FIELD(probability), FIELD(text))
RECORD(Outcome, FIELD(reason), FIELD(places))
RECORD(Action, FIELD(text), FIELD(verb), FIELD(hotel), FIELD(number), FIELD(price))
RECORD(Position, FIELD(seat), FIELD(mover), FIELD(turns), FIELD(next), FIELD(cash), FIELD(cars), FIELD(out),
  FIELD(sites), FIELD(rolled_six), FIELD(just_built), FIELD(crossed_bank), FIELD(crossed_town_hall),
  FIELD(served), FIELD(stay), FIELD(project), FIELD(auction), FIELD(actions), FIELD(bids), FIELD(rolls),
  FIELD(result))
RECORD(Step, FIELD(seat), FIELD(text))
RECORD(Clock, FIELD(cpu_seconds_left), FIELD(cpu_seconds_per_decision), FIELD(wall_seconds_left))
RECORD(Status, FIELD(seat), FIELD(next))
RECORD(Legal, FIELD(seat), FIELD(next), FIELD(actions), FIELD(bids), FIELD(rolls))
// clang-format on

template <class T>
void emit(const std::string& tag, const T& value) {
  json.str("");
  print(value);
  std::cout << "\n# " + tag + ' ' + json.str() + '\n';
}

template <class Ask>
void attempt(const std::string& tag, Ask ask) {
  try {
    emit(tag, ask());
  } catch (const EngineError& error) {
    emit(tag + "_error", std::string(error.what()));
  }
}

struct Echo : Bot {
  Action decide(Game& game, const Position& position) override {
    emit("script_ruleset", game.ruleset);
    emit("script_position", position);
    emit("script_unlimited", std::isinf(game.seconds_left()));
    emit("script_show", game.engine.show(kReal));
    return position.actions[0];
  }
};

struct Probe : Bot {
  void start_game(Game& game) override {
    emit("table", std::vector{game.seat, game.seats});
    emit("ruleset", game.ruleset);
    emit("deed", game.ruleset.deed("royal"));
    emit("made", std::vector{Action::pass(), Action::claim(), Action::bid(350)});
    attempt("early", [&] { return game.engine.show(kReal); });
  }

  Action decide(Game& game, const Position& position) override {
    Engine& engine = game.engine;
    if (game.ruleset.salary == 13) engine.show(99);
    emit("position", position);
    emit("site", position.site("royal"));
    emit("step_count", static_cast<int>(game.steps.size()));
    emit("clock", game.clock);
    emit("seconds_left", game.seconds_left());
    const Action usual = engine.sensible(kReal);
    emit("sensible", usual);
    attempt("illegal", [&] { return engine.expand(kReal, 2, {"buy nowhere\n", usual.text}); });
    engine.copy(kReal, 1);
    emit("apply", engine.apply(1, {usual.text}));
    emit("show", engine.show(1));
    emit("legal", engine.legal(1));
    engine.seed(position.turns);
    emit("walk", engine.apply(1, {kRandom, kSensible, kRolls}));
    std::vector<std::string> texts;
    for (int i = 0; i < 40; ++i) texts.push_back(position.actions[i % position.actions.size()].text);
    emit("expand", engine.expand(kReal, 2, texts));
    emit("playouts", engine.playouts(3, UINT64_MAX, Policy::Sensible, {kReal, 2, 41}));
    emit("random_playouts", engine.playouts(3, 7, Policy::Random, {1}));
    attempt("evaluate", [&] { return engine.evaluate({kReal, 1}); });
    std::cout << "@play nonsense\nhalf a line";
    if (position.turns % 2) game.note("é\n" + std::string(100000, 'x'));
    return usual;
  }

  void end_game(Game& game, const Position& position) override {
    emit("end", position);
    emit("steps", game.steps);
  }
};

}  // namespace hotel

int main() {
  json.precision(12);
  std::ifstream file("script.txt");
  hotel::Echo echo;
  hotel::emit("script_written", run_script(echo, std::string(std::istreambuf_iterator<char>(file), {})));
  std::cout << "half a line" << std::flush;
  hotel::Probe probe;
  return run(probe);
}
