// The README says how to run this.
#include <cassert>
#include <cstdio>
#include <string>

#include "my_bot.h"

bool answers(int cash, const std::string& answer) {
  const std::string script = "position 0 0 1 buy\ncash " + std::to_string(cash) + R"( 12000
      action 0 pass
      action 2500 buy royal
      go)";
  MyBot bot;
  return hotel::run_script(bot, script).find("@play " + answer + "\n") != std::string::npos;
}

int main() {
  assert(answers(12000, "buy royal"));  // It buys land that it can afford.
  assert(answers(2600, "pass"));        // It keeps its reserve.
  std::puts("The tests pass.");
}
