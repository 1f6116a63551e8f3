// The Hotel kit for C++17 and later. It speaks the line protocol, so you need not change it.
// Seats count from 0 and spaces from 1. A hotel is named by its id, such as "royal".
// A word that a later release adds reads as Unknown.
#pragma once

// Not <algorithm>, <chrono> or <sstream>, which are slow to compile.
#include <clocale>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <initializer_list>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace hotel {

using Money = std::int64_t;

// The slot of the real position, which cannot be changed. Slots 1 to 4095 are yours until the game ends.
inline constexpr int kReal = 0;
// A step for Engine::apply: a fair roll if a roll is next, and otherwise the rule of thumb's action.
inline constexpr char kSensible[] = "sensible";
// The same, with a random action.
inline constexpr char kRandom[] = "random";
// Fair rolls until a decision or the end.
inline constexpr char kRolls[] = "rolls";

// A decision, a roll (Move, Nights or Permit), or the end.
enum class Next {
  TownHall,
  Buy,
  Plan,
  FreeEntrance,
  FreePhase,
  Facilities,
  Sell,
  Bid,
  Claim,
  Move,
  Nights,
  Permit,
  Over,
  Unknown
};
enum class Verb { Pass, Claim, Bid, Buy, Plan, Entrance, Build, Facilities, Sell, Unknown };
enum class SpaceKind { Plain, Buying, Planning, FreeEntrance, FreePhase, Unknown };
enum class Permit { Red, Green, Free, Double, Unknown };
enum class Reason { LastStanding, TurnLimit, Unknown };
// How every seat decides in a playout.
enum class Policy { Sensible, Random };

struct Space {
  int number;
  SpaceKind kind;
  std::optional<std::string> left, right;
};

struct Phase {
  Money cost;
  int stars;
  Money night;
};

struct Deed {
  std::string hotel;
  Money land, compulsory, entrance;
  std::optional<int> first_entrance;
  std::vector<Phase> phases;  // The last one is the facilities.
};

// The board and its figures.
struct Ruleset {
  Money starting_cash = 0, salary = 0, bid_step = 0;
  int max_turns = 0;
  bool explicit_claims = false;  // Whether rent and salary are lost unless they are claimed.
  int bank_line_after = 0, town_hall_line_after = 0;
  std::vector<Permit> permits;  // The six faces of the permit die.
  std::vector<Space> spaces;    // In driving order: spaces[0] is space 1.
  std::vector<Deed> deeds;

  const Deed& deed(const std::string& hotel) const {
    for (const Deed& each : deeds) {
      if (each.hotel == hotel) return each;
    }
    throw std::out_of_range("There is no hotel " + hotel + ".");
  }
};

// A hotel as it stands.
struct Site {
  std::string hotel;
  std::optional<int> owner;
  int built;
  Money night, worth;
  std::vector<int> entrances;
};

struct Stay {
  std::string hotel;
  Money owed;
};

struct Project {
  std::string hotel;
  int buildings;
  Money bill;
};

struct Auction {
  std::string hotel;
  std::optional<int> leader;
  Money high_bid;
  std::vector<int> bidders;
};

// The legal bids: low, low + step, ... high.
struct Bids {
  Money low, high, step;
};

struct Roll {
  double probability;
  std::string text;
};

// How a game ended. Places are by seat, and count from 1.
struct Outcome {
  Reason reason;
  std::vector<int> places;
};

struct Action {
  std::string text;  // The notation, such as "plan royal 2".
  Verb verb;
  std::optional<std::string> hotel;
  // The buildings of a plan, the space of an entrance or the amount of a bid. Otherwise 0.
  std::int64_t number;
  Money price;  // For a plan this is the printed total, which the permit die may waive or double.

  static Action pass() { return {"pass", Verb::Pass, {}, 0, 0}; }
  static Action claim() { return {"claim", Verb::Claim, {}, 0, 0}; }
  static Action bid(Money amount) { return {"bid " + std::to_string(amount), Verb::Bid, {}, amount, amount}; }
};

// The whole position, and what may happen next in it.
struct Position {
  int seat = 0;   // The seat that decides or rolls next.
  int mover = 0;  // The seat whose turn it is. Others decide in it too, when they bid or claim.
  int turns = 0;
  Next next = Next::Unknown;
  std::vector<Money> cash;  // By seat.
  std::vector<int> cars;    // Each seat's space, or 0 for the car park and for a seat that is out.
  std::vector<int> out;     // The bankrupt seats, the first one out first.
  std::vector<Site> sites;
  bool rolled_six = false;
  std::optional<std::string> just_built;
  // This line was crossed this turn, and is still to be settled.
  bool crossed_bank = false, crossed_town_hall = false;
  std::vector<std::string> served;  // The hotels that got an entrance at this visit to the town hall.
  std::optional<Stay> stay;
  std::optional<Project> project;
  std::optional<Auction> auction;
  std::vector<Action> actions;  // The legal actions other than bids.
  std::optional<Bids> bids;
  std::vector<Roll> rolls;  // The distinct outcomes, if a roll is next.
  std::optional<Outcome> result;

  const Site& site(const std::string& hotel) const {
    for (const Site& each : sites) {
      if (each.hotel == hotel) return each;
    }
    throw std::out_of_range("There is no hotel " + hotel + ".");
  }
};

struct Step {
  int seat;
  std::string text;
};

struct Clock {
  double cpu_seconds_left, cpu_seconds_per_decision, wall_seconds_left;
};

// Who acts next in a position, and how.
struct Status {
  int seat;
  Next next;
};

struct Legal {
  int seat;
  Next next;
  std::vector<Action> actions;
  std::optional<Bids> bids;
  std::vector<Roll> rolls;
};

// The engine refused a command. This is no fault, and the bot may carry on.
struct EngineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {
struct Link;
}

// The real rules, on positions in numbered slots. Its time counts on your clock. Use it only in decide.
class Engine {
 public:
  // By slot, and then by seat.
  using Shares = std::vector<std::vector<double>>;

  explicit Engine(detail::Link& link) : link_(&link) {}

  void copy(int from, int to);

  // Applies the steps in order. If one is illegal, those before it stay applied.
  // Each is the text of an action or a roll, or kSensible, kRandom or kRolls.
  Status apply(int slot, const std::vector<std::string>& steps);

  // Puts the position after each of the steps in a slot of its own: first, first + 1, and so on.
  std::vector<Status> expand(int from, int first, const std::vector<std::string>& steps);

  // Seeds the dice of kSensible, kRandom and kRolls. The top bit of a seed is ignored.
  void seed(std::uint64_t seed);

  Legal legal(int slot);

  Position show(int slot);

  // What the engine's rule of thumb would do.
  Action sensible(int slot);

  // Each seat's share of the wins in `count` games played to the end. All the slots get the same dice.
  Shares playouts(int count, std::uint64_t seed, Policy policy, const std::vector<int>& slots);

  // Each seat's chance to win by the learned evaluator. Fails if the ruleset has no model.
  Shares evaluate(const std::vector<int>& slots);

 private:
  detail::Link* link_;
};

// What a bot knows about the current game apart from the position.
class Game {
 public:
  int seat = 0, seats = 0;
  Ruleset ruleset;
  std::vector<Step> steps;     // Every roll and action so far.
  std::optional<Clock> clock;  // As it stood when this decision was asked, unless it is off.
  Engine engine;

  explicit Game(detail::Link& link) : engine(link), link_(&link) {}

  // The time left for this game, or infinity if the clock is off. It assumes that you use one thread.
  double seconds_left() const;

  // Attaches a note to this decision. The replay shows it only to you.
  void note(std::string_view text);

 private:
  detail::Link* link_;
};

// One bot plays all the games of a sitting.
struct Bot {
  virtual ~Bot() = default;
  // Returns one of position.actions, or a bid.
  virtual Action decide(Game& game, const Position& position) = 0;
  virtual void start_game(Game&) {}
  virtual void end_game(Game&, const Position&) {}
};

// Plays until the sitting ends. Load your data first, because start-up is off the clock.
int run(Bot& bot);

// For tests: plays the given lines of the protocol, and returns the commands that the bot wrote.
std::string run_script(Bot& bot, std::string_view script);

// The rest is the protocol. If this file is unchanged, an arena links a copy that it compiled ahead.
#ifndef HOTEL_KIT_LINKED
#ifndef HOTEL_INLINE
#define HOTEL_INLINE inline
#endif

namespace detail {

// In bytes: enough for the 200 characters that are kept.
inline constexpr std::size_t kMaxNote = 800;
// This many commands fit in a pipe on every system, so writing them never waits for us to read.
inline constexpr std::size_t kMaxUnread = 64;

template <class T>
T least(T a, T b) {
  return a < b ? a : b;
}

inline double wall_seconds() {
#ifdef _WIN32
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;  // On Windows this is wall time.
#else
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
#endif
}

// The words of a line that have not been read yet.
struct Words {
  std::string_view rest;

  std::string_view text() {
    rest.remove_prefix(least(rest.size(), rest.find_first_not_of(" \t")));
    return rest;
  }

  std::string_view word() {
    const std::size_t length = text().find(' ');
    const std::string_view first = rest.substr(0, length);
    rest.remove_prefix(first.size());
    return first;
  }

  std::string name() { return std::string(word()); }
  // A word is always followed by a space or by the end of its string, so the conversion stops there.
  Money money() { return text().empty() ? 0 : std::strtoll(word().data(), nullptr, 10); }
  int integer() { return static_cast<int>(money()); }

  double real() {
    std::string number = name();
    for (char& letter : number) {
      if (letter == '.') letter = *std::localeconv()->decimal_point;  // The bot may have set a locale.
    }
    return std::strtod(number.c_str(), nullptr);
  }

  template <class T>
  std::optional<T> maybe(T (Words::*read)()) {
    if (Words(*this).word() != "-") return (this->*read)();
    word();
    return std::nullopt;
  }

  template <class T>
  std::vector<T> all(T (Words::*read)()) {
    std::vector<T> values;
    while (!text().empty()) values.push_back((this->*read)());
    return values;
  }

  // `known` has the enum's words in its order.
  template <class Enum>
  Enum choice(std::string_view known) {
    const std::string_view wanted = word();
    int index = 0;
    for (Words each{known}; !each.text().empty() && each.word() != wanted;) ++index;
    return static_cast<Enum>(index);
  }

  Next next() {
    return choice<Next>(
        "town_hall buy plan free_entrance free_phase facilities sell bid claim move nights permit over");
  }

  Action action(Money price) {
    Action action{std::string(text()),
                  choice<Verb>("pass claim bid buy plan entrance build facilities sell"),
                  {},
                  0,
                  price};
    if (action.verb == Verb::Bid) return Action::bid(money());
    if (!text().empty()) action.hotel = name();
    action.number = money();
    return action;
  }
};

struct Block {
  std::vector<std::string> lines;

  std::string_view kind() const { return Words{lines.back()}.word(); }

  // The words of the last line, after its kind.
  Words last() const {
    Words w{lines.back()};
    w.word();
    return w;
  }

  Status status() const {
    Words w = last();
    return {w.integer(), w.next()};
  }

  Position position() const {
    Position p;
    for (const std::string& line : lines) {
      Words w{line};
      const std::string_view kind = w.word();
      if (kind == "position") {
        p.seat = w.integer();
        p.mover = w.integer();
        p.turns = w.integer();
        p.next = w.next();
      } else if (kind == "cash") {
        p.cash = w.all(&Words::money);
      } else if (kind == "cars") {
        p.cars = w.all(&Words::integer);
      } else if (kind == "out") {
        p.out = w.all(&Words::integer);
      } else if (kind == "site") {
        p.sites.push_back(
            {w.name(), w.maybe(&Words::integer), w.integer(), w.money(), w.money(), w.all(&Words::integer)});
      } else if (kind == "turn") {
        p.rolled_six = w.word() == "1";
        p.just_built = w.maybe(&Words::name);
      } else if (kind == "crossed") {
        for (const std::string& crossed : w.all(&Words::name)) {
          p.crossed_bank |= crossed == "bank";
          p.crossed_town_hall |= crossed == "town_hall";
        }
      } else if (kind == "served") {
        p.served = w.all(&Words::name);
      } else if (kind == "stay") {
        p.stay = Stay{w.name(), w.money()};
      } else if (kind == "project") {
        p.project = Project{w.name(), w.integer(), w.money()};
      } else if (kind == "auction") {
        p.auction = Auction{w.name(), w.maybe(&Words::integer), w.money(), w.all(&Words::integer)};
      } else if (kind == "action") {
        const Money price = w.money();
        p.actions.push_back(w.action(price));
      } else if (kind == "bids") {
        p.bids = Bids{w.money(), w.money(), w.money()};
      } else if (kind == "roll") {
        p.rolls.push_back({w.real(), std::string(w.text())});
      } else if (kind == "result") {
        p.result = Outcome{w.choice<Reason>("last_standing turn_limit"), w.all(&Words::integer)};
      }
    }
    return p;
  }
};

// Reads standard input and writes to `commands`. Without that file, it reads `script` and fills `written`.
struct Link {
  std::FILE* commands = nullptr;
  std::string_view script;
  std::string written, note;
  bool deciding = false;
  double asked_at = 0;

  void write(const std::string& text) {
    if (!commands) {
      written += text;
      return;
    }
    std::fwrite(text.data(), 1, text.size(), commands);
    std::fflush(commands);
  }

  static std::string to_line(std::string command) {
    for (char& letter : command) {
      if (letter == '\r' || letter == '\n') letter = ' ';
    }
    return '@' + command + '\n';
  }

  int read_byte() {
    if (commands) return std::getchar();
    if (script.empty()) return EOF;
    const unsigned char byte = script.front();
    script.remove_prefix(1);
    return byte;
  }

  // Reads up to a line of one of these kinds. The block is empty at the end of the input.
  Block read_until(std::initializer_list<std::string_view> kinds) {
    Block block;
    for (int byte = 0; byte != EOF;) {
      std::string& line = block.lines.emplace_back();
      while ((byte = read_byte()) != EOF && byte != '\n') {
        if (byte != '\r') line += static_cast<char>(byte);
      }
      for (const std::string_view kind : kinds) {
        if (block.kind() == kind) return block;
      }
    }
    return {};
  }

  std::vector<Block> ask(const std::vector<std::string>& questions) {
    if (!deciding) throw EngineError("The engine can be used only in decide.");
    std::vector<Block> replies;
    while (replies.size() < questions.size()) {
      const std::size_t end = least(questions.size(), replies.size() + kMaxUnread);
      std::string batch;
      for (std::size_t i = replies.size(); i < end; ++i) batch += to_line(questions[i]);
      write(batch);
      while (replies.size() < end) {
        replies.push_back(read_until({"ok", "error"}));
        if (replies.back().lines.empty()) throw EngineError("The engine did not answer.");
      }
    }
    for (const Block& reply : replies) {
      if (reply.kind() == "error") throw EngineError(std::string(reply.last().text()));
    }
    return replies;
  }

  Block ask_one(const std::string& question) { return std::move(ask({question})[0]); }
};

inline std::string command(std::string text, const std::vector<int>& numbers) {
  for (const int number : numbers) text += ' ' + std::to_string(number);
  return text;
}

inline std::string seed_word(std::uint64_t seed) { return ' ' + std::to_string(seed << 1 >> 1); }

inline Engine::Shares ask_shares(Link& link, const std::string& start, const std::vector<int>& slots) {
  Engine::Shares shares;
  for (const std::string& line : link.ask_one(command(start, slots)).lines) {
    Words w{line};
    if (w.word() != "shares") continue;
    w.word();  // The slot.
    shares.push_back(w.all(&Words::real));
  }
  return shares;
}

inline void update(Game& game, const Block& block) {
  Ruleset& rules = game.ruleset;
  game.clock.reset();
  for (const std::string& line : block.lines) {
    Words w{line};
    const std::string_view kind = w.word();
    if (kind == "game") {
      game.seat = w.integer();
      game.seats = w.integer();
    } else if (kind == "step") {
      game.steps.push_back({w.integer(), std::string(w.text())});
    } else if (kind == "clock") {
      game.clock = Clock{w.real(), w.real(), w.real()};
    } else if (kind == "rules") {
      rules = {w.money(),   w.money(),   w.money(), w.integer(), w.word() == "explicit",
               w.integer(), w.integer(), {},        {},          {}};
    } else if (kind == "permits") {
      while (rules.permits.size() < 6) rules.permits.push_back(w.choice<Permit>("red green free double"));
    } else if (kind == "space") {
      rules.spaces.push_back({w.integer(),
                              w.choice<SpaceKind>("plain buying planning free_entrance free_phase"),
                              w.maybe(&Words::name), w.maybe(&Words::name)});
    } else if (kind == "deed") {
      rules.deeds.push_back({w.name(), w.money(), w.money(), w.money(), w.maybe(&Words::integer), {}});
    } else if (kind == "phase" && !rules.deeds.empty()) {
      w.word();  // The hotel.
      w.word();  // The number.
      rules.deeds.back().phases.push_back({w.money(), w.integer(), w.money()});
    }
  }
}

inline void play(Bot& bot, Link& link) {
  Game game(link);
  link.write("\n");  // The bot may have printed half a line while it loaded.
  link.write("@ready\n");
  for (Block block; !(block = link.read_until({"start", "go", "end"})).lines.empty();) {
    link.asked_at = wall_seconds();
    if (block.kind() == "start") game = Game(link);
    update(game, block);
    if (block.kind() == "start") {
      bot.start_game(game);
    } else if (block.kind() == "end") {
      bot.end_game(game, block.position());
    } else {
      link.note.clear();
      link.deciding = true;
      const std::string answer = Link::to_line("play " + bot.decide(game, block.position()).text);
      link.deciding = false;
      link.write(link.note.empty() ? answer : Link::to_line("note " + link.note) + answer);
    }
  }
}

}  // namespace detail

HOTEL_INLINE void Engine::copy(int from, int to) {
  link_->ask_one(detail::command("copy", {from, to}));
}

HOTEL_INLINE Status Engine::apply(int slot, const std::vector<std::string>& steps) {
  std::string command = detail::command("apply", {slot});
  for (std::size_t i = 0; i < steps.size(); ++i) command += (i ? ", " : " ") + steps[i];
  return link_->ask_one(command).status();
}

HOTEL_INLINE std::vector<Status> Engine::expand(int from, int first, const std::vector<std::string>& steps) {
  std::vector<std::string> commands;
  for (const std::string& step : steps) {
    commands.push_back(detail::command("copy", {from, first}));
    commands.push_back(detail::command("apply", {first++}) + ' ' + step);
  }
  const std::vector<detail::Block> replies = link_->ask(commands);
  std::vector<Status> statuses;
  for (std::size_t i = 1; i < replies.size(); i += 2) statuses.push_back(replies[i].status());
  return statuses;
}

HOTEL_INLINE void Engine::seed(std::uint64_t seed) {
  link_->ask_one("seed" + detail::seed_word(seed));
}

HOTEL_INLINE Legal Engine::legal(int slot) {
  const detail::Block reply = link_->ask_one(detail::command("legal", {slot}));
  const Status status = reply.status();
  Position listed = reply.position();
  return {status.seat, status.next, std::move(listed.actions), listed.bids, std::move(listed.rolls)};
}

HOTEL_INLINE Position Engine::show(int slot) {
  return link_->ask_one(detail::command("show", {slot})).position();
}

HOTEL_INLINE Action Engine::sensible(int slot) {
  // Only the list of legal actions has the price.
  const auto replies = link_->ask({detail::command("sensible", {slot}), detail::command("legal", {slot})});
  Action choice = replies[0].last().action(0);
  for (const Action& action : replies[1].position().actions) {
    if (action.text == choice.text) return action;
  }
  return choice;
}

HOTEL_INLINE Engine::Shares Engine::playouts(int count, std::uint64_t seed, Policy policy,
                                             const std::vector<int>& slots) {
  const std::string start = detail::command("playouts", {count}) + detail::seed_word(seed);
  return detail::ask_shares(*link_, start + (policy == Policy::Sensible ? " sensible" : " random"), slots);
}

HOTEL_INLINE Engine::Shares Engine::evaluate(const std::vector<int>& slots) {
  return detail::ask_shares(*link_, "evaluate", slots);
}

HOTEL_INLINE double Game::seconds_left() const {
  if (!clock) return std::numeric_limits<double>::infinity();
  const double spent = detail::wall_seconds() - link_->asked_at;
  return detail::least(clock->cpu_seconds_left, clock->wall_seconds_left) - spent;
}

HOTEL_INLINE void Game::note(std::string_view text) {
  link_->note = text.substr(0, detail::kMaxNote);
}

HOTEL_INLINE int run(Bot& bot) {
  // Printing goes to the log, where it cannot mix with a command, and at once, so that a crash loses none.
  detail::Link link;
#ifdef _WIN32
  link.commands = _fdopen(_dup(1), "w");
  _dup2(2, 1);
#else
  link.commands = fdopen(dup(1), "w");
  dup2(2, 1);
#endif
  std::fflush(stdout);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  detail::play(bot, link);
  return 0;
}

HOTEL_INLINE std::string run_script(Bot& bot, std::string_view script) {
  detail::Link link;
  link.script = script;
  detail::play(bot, link);
  return link.written;
}

#endif

}  // namespace hotel
