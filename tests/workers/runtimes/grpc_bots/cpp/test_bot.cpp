// Run this with: hotel runtime exec cpp make test
#include <cassert>
#include <cstdio>

#include "my_bot.h"

hotel::Decision offer(std::int64_t cash) {
  hotel::Decision decision;
  decision.mutable_state()->set_decision(hotel::DECISION_KIND_BUY);
  decision.mutable_state()->add_cash(cash);
  hotel::Action& buy = *decision.add_actions();
  buy.set_text("buy royal");
  buy.set_verb(hotel::VERB_BUY);
  buy.set_price(2500);
  return decision;
}

int main() {
  MyBot bot;
  assert(bot.decide(offer(12000)) == "buy royal");  // It buys land that it can afford.
  assert(bot.decide(offer(2600)) == "pass");        // It keeps its reserve.
  std::puts("The tests pass.");
}
