// Run these with: node --test
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { MyBot } = require("./bot.js");
const { runScript } = require("./hotel.js");

function offerLand(cash) {
  const script = `
    position 0 0 1 buy
    cash ${cash} 12000
    action 0 pass
    action 2500 buy royal
    go`;
  return runScript(new MyBot(), script);
}

test("it buys land that it can afford", async () => {
  assert.match(await offerLand(12000), /@play buy royal/);
});

test("it keeps its reserve", async () => {
  assert.match(await offerLand(2600), /@play pass/);
});
