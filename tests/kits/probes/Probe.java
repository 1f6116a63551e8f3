import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.StringJoiner;
import java.util.function.Supplier;

/** Prints what the kit shows it. test_conformance.py says what each line must hold. */
public class Probe implements Hotel.Bot {
  static String toJson(Object value) throws ReflectiveOperationException {
    if (value instanceof Optional<?> maybe) return toJson(maybe.orElse(null));
    if (value instanceof OptionalInt maybe) return toJson(maybe.isPresent() ? maybe.getAsInt() : null);
    if (value instanceof Enum<?> word) return toJson(word.name().toLowerCase(Locale.ROOT));
    if (value instanceof String text) return '"' + text.replace("\n", "\\n") + '"';
    if (value instanceof double[][] rows) return Arrays.deepToString(rows);
    if (value instanceof List<?> items) {
      var json = new StringJoiner(",", "[", "]");
      for (Object item : items) json.add(toJson(item));
      return json.toString();
    }
    if (value instanceof Record) {
      var json = new StringJoiner(",", "{", "}");
      for (var field : value.getClass().getRecordComponents()) {
        json.add(toJson(field.getName()) + ":" + toJson(field.getAccessor().invoke(value)));
      }
      return json.toString();
    }
    return String.valueOf(value);
  }

  static void emit(String tag, Object value) {
    try {
      System.out.println("\n# " + tag + " " + toJson(value));
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  static void attempt(String tag, Supplier<Object> ask) {
    try {
      emit(tag, ask.get());
    } catch (Hotel.EngineException error) {
      emit(tag + "_error", error.getMessage());
    }
  }

  static Hotel.Action echo(Hotel.Game game, Hotel.Position position) {
    emit("script_ruleset", game.ruleset());
    emit("script_position", position);
    emit("script_unlimited", game.secondsLeft() == Double.POSITIVE_INFINITY);
    emit("script_show", game.engine().show(Hotel.REAL));
    return position.actions().get(0);
  }

  @Override
  public void startGame(Hotel.Game game) {
    emit("table", List.of(game.seat(), game.seats()));
    emit("ruleset", game.ruleset());
    emit("deed", game.ruleset().deed("royal"));
    emit("made", List.of(Hotel.Action.pass(), Hotel.Action.claim(), Hotel.Action.bid(350)));
    attempt("early", () -> game.engine().show(Hotel.REAL));
  }

  @Override
  public Hotel.Action decide(Hotel.Game game, Hotel.Position position) {
    var engine = game.engine();
    if (game.ruleset().salary() == 13) engine.show(99);
    emit("position", position);
    emit("site", position.site("royal"));
    emit("step_count", game.steps().size());
    emit("clock", game.clock());
    emit("seconds_left", game.secondsLeft());
    var usual = engine.sensible(Hotel.REAL);
    emit("sensible", usual);
    attempt("illegal", () -> engine.expand(Hotel.REAL, 2, "buy nowhere\n", usual.text()));
    engine.copy(Hotel.REAL, 1);
    emit("apply", engine.apply(1, usual.text()));
    emit("show", engine.show(1));
    emit("legal", engine.legal(1));
    engine.seed(position.turns());
    emit("walk", engine.apply(1, Hotel.RANDOM, Hotel.SENSIBLE, Hotel.ROLLS));
    String[] texts = new String[40];
    Arrays.setAll(texts, i -> position.actions().get(i % position.actions().size()).text());
    emit("expand", engine.expand(Hotel.REAL, 2, texts));
    emit("playouts", engine.playouts(3, -1, Hotel.Policy.SENSIBLE, Hotel.REAL, 2, 41));
    emit("random_playouts", engine.playouts(3, 7, Hotel.Policy.RANDOM, 1));
    attempt("evaluate", () -> engine.evaluate(Hotel.REAL, 1));
    System.out.print("@play nonsense\nhalf a line");
    if (position.turns() % 2 == 1)
      game.note("\u00e9\n"
          + "x".repeat(100000));
    return usual;
  }

  @Override
  public void endGame(Hotel.Game game, Hotel.Position position) {
    emit("end", position);
    emit("steps", game.steps());
  }

  public static void main(String[] arguments) throws Exception {
    emit("script_written", Hotel.runScript(Probe::echo, Files.readString(Path.of("script.txt"))));
    System.out.print("half a line");
    Hotel.run(new Probe());
  }
}
