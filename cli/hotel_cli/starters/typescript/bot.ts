import { run } from "./hotel.js";
import { MyBot } from "./my_bot.js";
import { Searcher } from "./search.js";

const SEARCH = false; // Set this to true to play the example in search.ts.

run(SEARCH ? new Searcher() : new MyBot());
