#include "my_bot.h"
#include "search.h"

constexpr bool kSearch = false;  // Set this to true to play the example in search.h.

int main() {
  if (kSearch) {
    Searcher searcher;
    return hotel::run(searcher);
  }
  MyBot bot;
  return hotel::run(bot);
}
