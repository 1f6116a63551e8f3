// Run these with: hotel runtime exec javascript node --test
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { MyBot } = require("./bot.js");

function offer(cash) {
  return {
    state: { decision: "DECISION_KIND_BUY", seat: 0, cash: [cash, 12000], sites: [] },
    actions: [
      { text: "pass", verb: "VERB_PASS", price: 0 },
      { text: "buy royal", verb: "VERB_BUY", hotel: "royal", price: 2500 },
    ],
  };
}

test("it buys land that it can afford", () => {
  assert.equal(new MyBot().decide(offer(12000)).text, "buy royal");
});

test("it keeps its reserve", () => {
  assert.equal(new MyBot().decide(offer(2600)), "pass");
});
