#include "my_bot.h"
#include "search.h"

constexpr bool kSearch = false;  // Set this to true to play the example in search.h.

int main() {
  MyBot bot;
  Searcher searcher;
  return kSearch ? hotel::run(searcher) : hotel::run(bot);
}
