// Run this with `tsc`, and then `node .build/bot.test.js`.
import { runScript } from "./hotel.js";
import { MyBot } from "./my_bot.js";

async function expectAnswer(cash: number, answer: string): Promise<void> {
  const script = `
    position 0 0 1 buy
    cash ${cash} 12000
    action 0 pass
    action 2500 buy royal
    go`;
  const output = await runScript(new MyBot(), script);
  if (!output.includes(`@play ${answer}\n`)) throw new Error(`Expected ${answer}, but got: ${output}`);
}

async function main(): Promise<void> {
  await expectAnswer(12000, "buy royal"); // It buys land that it can afford.
  await expectAnswer(2600, "pass"); // It keeps its reserve.
  console.log("The tests pass.");
}

main();
