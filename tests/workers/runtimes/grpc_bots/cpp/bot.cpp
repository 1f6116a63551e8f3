#include "my_bot.h"

int main() {
  MyBot bot;
  return hotel::run(bot);
}
