// Prints what the kit shows it. test_conformance.py says what each line must hold.
const { readFileSync } = require("node:fs");
const { Action, EngineError, RANDOM, REAL, ROLLS, SENSIBLE, run, runScript } = require("./hotel.js");

const emit = (tag, value) => console.log(`\n# ${tag} ${JSON.stringify(value)}`);

function attempt(tag, ask) {
  try {
    emit(tag, ask());
  } catch (error) {
    if (!(error instanceof EngineError)) throw error;
    emit(`${tag}_error`, error.message);
  }
}

const echo = {
  async decide(game, position) {
    emit("script_ruleset", game.ruleset);
    emit("script_position", position);
    emit("script_unlimited", game.secondsLeft() === Infinity);
    emit("script_show", game.engine.show(REAL));
    return position.actions[0];
  },
};

const probe = {
  startGame(game) {
    emit("table", [game.seat, game.seats]);
    emit("ruleset", game.ruleset);
    emit("deed", game.ruleset.deed("royal"));
    emit("made", [Action.pass(), Action.claim(), Action.bid(350)]);
    attempt("early", () => game.engine.show(REAL));
  },

  decide(game, position) {
    const { engine } = game;
    if (game.ruleset.salary === 13) engine.show(99);
    emit("position", position);
    emit("site", position.site("royal"));
    emit("step_count", game.steps.length);
    emit("clock", game.clock);
    emit("seconds_left", game.secondsLeft());
    const usual = engine.sensible(REAL);
    emit("sensible", usual);
    attempt("illegal", () => engine.expand(REAL, 2, ["buy nowhere\n", usual.text]));
    engine.copy(REAL, 1);
    emit("apply", engine.apply(1, [usual.text]));
    emit("show", engine.show(1));
    emit("legal", engine.legal(1));
    engine.seed(position.turns);
    emit("walk", engine.apply(1, [RANDOM, SENSIBLE, ROLLS]));
    const texts = Array.from({ length: 40 }, (_, i) => position.actions[i % position.actions.length].text);
    emit("expand", engine.expand(REAL, 2, texts));
    emit("playouts", engine.playouts(3, 2n ** 63n - 1n, "sensible", [REAL, 2, 41]));
    emit("random_playouts", engine.playouts(3, 7, "random", [1]));
    attempt("evaluate", () => engine.evaluate([REAL, 1]));
    process.stdout.write("@play nonsense\nhalf a line");
    if (position.turns % 2) game.note(`é\n${"x".repeat(100000)}`);
    return usual;
  },

  endGame(game, position) {
    emit("end", position);
    emit("steps", game.steps);
  },
};

runScript(echo, readFileSync("script.txt", "utf8")).then((written) => {
  emit("script_written", written);
  process.stdout.write("half a line");
  return run(probe);
});
