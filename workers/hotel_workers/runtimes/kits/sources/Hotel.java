import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * The Hotel kit for Java. It speaks the line protocol, so you need not change it.
 *
 * <p>Seats count from 0 and spaces from 1. A hotel is named by its id, such as "royal". A word that
 * a later release adds reads as UNKNOWN.
 */
public final class Hotel {
  /**
   * The slot of the real position, which cannot be changed. Slots 1 to 4095 are yours until the game ends.
   */
  public static final int REAL = 0;

  /**
   * A step for {@link Engine#apply}: a fair roll if a roll is next, and otherwise the rule of thumb's
   * action.
   */
  public static final String SENSIBLE = "sensible";

  /** The same, with a random action. */
  public static final String RANDOM = "random";

  /** Fair rolls until a decision or the end. */
  public static final String ROLLS = "rolls";

  private static final int MAX_NOTE = 200;
  // This many commands fit in a pipe on every system, so writing them never waits for us to read.
  private static final int MAX_UNREAD = 64;

  private Hotel() {}

  /** A decision, a roll (MOVE, NIGHTS or PERMIT), or the end. */
  public enum Next {
    TOWN_HALL,
    BUY,
    PLAN,
    FREE_ENTRANCE,
    FREE_PHASE,
    FACILITIES,
    SELL,
    BID,
    CLAIM,
    MOVE,
    NIGHTS,
    PERMIT,
    OVER,
    UNKNOWN
  }

  public enum Verb { PASS, CLAIM, BID, BUY, PLAN, ENTRANCE, BUILD, FACILITIES, SELL, UNKNOWN }

  public enum SpaceKind { PLAIN, BUYING, PLANNING, FREE_ENTRANCE, FREE_PHASE, UNKNOWN }

  public enum Permit { RED, GREEN, FREE, DOUBLE, UNKNOWN }

  public enum Reason { LAST_STANDING, TURN_LIMIT, UNKNOWN }

  /** How every seat decides in a playout. */
  public enum Policy { SENSIBLE, RANDOM }

  /**
   * The board and its figures.
   *
   * @param explicitClaims whether rent and salary are lost unless they are claimed
   * @param permits the six faces of the permit die
   * @param spaces in driving order, so the first is space 1
   */
  public record Ruleset(long startingCash, long salary, long bidStep, int maxTurns, boolean explicitClaims,
      int bankLineAfter, int townHallLineAfter, List<Permit> permits, List<Space> spaces, List<Deed> deeds) {
    public Deed deed(String hotel) {
      for (Deed deed : deeds) {
        if (deed.hotel().equals(hotel)) return deed;
      }
      throw new NoSuchElementException("There is no hotel " + hotel + ".");
    }
  }

  public record Space(int number, SpaceKind kind, Optional<String> left, Optional<String> right) {}

  /** A title deed. The last phase is the facilities. */
  public record Deed(String hotel, long land, long compulsory, long entrance, OptionalInt firstEntrance,
      List<Phase> phases) {}

  public record Phase(long cost, int stars, long night) {}

  /**
   * The whole position, and what may happen next in it.
   *
   * @param seat the seat that decides or rolls next
   * @param mover the seat whose turn it is. Others decide in it too, when they bid or claim
   * @param cars each seat's space, or 0 for the car park and for a seat that is out
   * @param out the bankrupt seats, the first one out first
   * @param crossedBank this line was crossed this turn, and is still to be settled
   * @param served the hotels that got an entrance at this visit to the town hall
   * @param actions the legal actions other than bids
   * @param rolls the distinct outcomes, if a roll is next
   */
  public record Position(int seat, int mover, int turns, Next next, List<Long> cash, List<Integer> cars,
      List<Integer> out, List<Site> sites, boolean rolledSix, Optional<String> justBuilt, boolean crossedBank,
      boolean crossedTownHall, List<String> served, Optional<Stay> stay, Optional<Project> project,
      Optional<Auction> auction, List<Action> actions, Optional<Bids> bids, List<Roll> rolls,
      Optional<Outcome> result) {
    public Site site(String hotel) {
      for (Site site : sites) {
        if (site.hotel().equals(hotel)) return site;
      }
      throw new NoSuchElementException("There is no hotel " + hotel + ".");
    }
  }

  /** A hotel as it stands. */
  public record
      Site(String hotel, OptionalInt owner, int built, long night, long worth, List<Integer> entrances) {
    public boolean ownedBy(int seat) {
      return owner.isPresent() && owner.getAsInt() == seat;
    }
  }

  public record Stay(String hotel, long owed) {}

  public record Project(String hotel, int buildings, long bill) {}

  public record Auction(String hotel, OptionalInt leader, long highBid, List<Integer> bidders) {}

  /** The legal bids: low, low + step, ... high. */
  public record Bids(long low, long high, long step) {}

  public record Roll(double probability, String text) {}

  /** How a game ended. Places are by seat, and count from 1. */
  public record Outcome(Reason reason, List<Integer> places) {}

  /**
   * An answer to a decision.
   *
   * @param text the notation, such as "plan royal 2"
   * @param number the buildings of a plan, the space of an entrance or the amount of a bid. Otherwise 0
   * @param price for a plan this is the printed total, which the permit die may waive or double
   */
  public record Action(String text, Verb verb, Optional<String> hotel, long number, long price) {
    public static Action pass() {
      return readAction("pass", 0);
    }

    public static Action claim() {
      return readAction("claim", 0);
    }

    public static Action bid(long amount) {
      return new Action("bid " + amount, Verb.BID, Optional.empty(), amount, amount);
    }

    @Override
    public String toString() {
      return text;
    }
  }

  public record Step(int seat, String text) {}

  public record Clock(double cpuSecondsLeft, double cpuSecondsPerDecision, double wallSecondsLeft) {}

  /** Who acts next in a position, and how. */
  public record Status(int seat, Next next) {}

  public record Legal(int seat, Next next, List<Action> actions, Optional<Bids> bids, List<Roll> rolls) {}

  /** The engine refused a command. This is no fault, and the bot may carry on. */
  public static final class EngineException extends RuntimeException {
    private static final long serialVersionUID = 1;

    EngineException(String message) {
      super(message);
    }
  }

  /** One bot plays all the games of a sitting. */
  public interface Bot {
    /** Returns one of {@code position.actions()}, or a bid. */
    Action decide(Game game, Position position);

    default void startGame(Game game) {}

    default void endGame(Game game, Position position) {}
  }

  /** What a bot knows about the current game apart from the position. */
  public static final class Game {
    private final Engine engine;
    private final int seat;
    private final int seats;
    private final Ruleset ruleset;
    private final List<Step> steps = new ArrayList<>();
    private Optional<Clock> clock = Optional.empty();
    private long askedAt;
    private String note = "";

    private Game(Engine engine, Block start) {
      this.engine = engine;
      seat = start.line("game").integer(0);
      seats = start.line("game").integer(1);
      ruleset = start.ruleset();
    }

    public int seat() {
      return seat;
    }

    public int seats() {
      return seats;
    }

    public Ruleset ruleset() {
      return ruleset;
    }

    /** Every roll and action so far. */
    public List<Step> steps() {
      return Collections.unmodifiableList(steps);
    }

    /** The clock as it stood when this decision was asked, unless it is off. */
    public Optional<Clock> clock() {
      return clock;
    }

    public Engine engine() {
      return engine;
    }

    /** The time left for this game, or infinity if the clock is off. It assumes that you use one thread. */
    public double secondsLeft() {
      if (clock.isEmpty()) return Double.POSITIVE_INFINITY;
      double spent = (System.nanoTime() - askedAt) / 1e9;
      return Math.min(clock.get().cpuSecondsLeft(), clock.get().wallSecondsLeft()) - spent;
    }

    /** Attaches a note to this decision. The replay shows it only to you. */
    public void note(String text) {
      int length = Math.min(MAX_NOTE, text.codePointCount(0, text.length()));
      note = text.substring(0, text.offsetByCodePoints(0, length));
    }

    private void update(Block block) {
      askedAt = System.nanoTime();
      note = "";
      steps.addAll(block.all("step", w -> new Step(w.integer(0), w.text(1))));
      clock = block.maybe("clock", w -> new Clock(w.real(0), w.real(1), w.real(2)));
    }
  }

  /** The real rules, on positions in numbered slots. Its time counts on your clock. Use it only in decide. */
  public static final class Engine {
    private final BufferedReader input;
    private final Writer output;
    private boolean deciding;

    private Engine(Reader input, Writer output) {
      this.input = new BufferedReader(input);
      this.output = output;
    }

    public void copy(int from, int to) {
      ask("copy " + from + " " + to);
    }

    /**
     * Applies the steps in order. If one is illegal, those before it stay applied. Each is the text
     * of an action or a roll, or SENSIBLE, RANDOM or ROLLS.
     */
    public Status apply(int slot, String... steps) {
      return ask("apply " + slot + " " + String.join(", ", steps)).get(0).status();
    }

    /** Puts the position after each of the steps in a slot of its own: first, first + 1, and so on. */
    public List<Status> expand(int from, int first, String... steps) {
      String[] commands = new String[2 * steps.length];
      for (int i = 0; i < steps.length; i++) {
        commands[2 * i] = "copy " + from + " " + (first + i);
        commands[2 * i + 1] = "apply " + (first + i) + " " + steps[i];
      }
      List<Block> replies = ask(commands);
      List<Status> statuses = new ArrayList<>();
      for (int i = 1; i < replies.size(); i += 2) statuses.add(replies.get(i).status());
      return statuses;
    }

    /** Seeds the dice of SENSIBLE, RANDOM and ROLLS. The top bit of a seed is ignored. */
    public void seed(long seed) {
      ask("seed " + (seed & Long.MAX_VALUE));
    }

    public Legal legal(int slot) {
      Block reply = ask("legal " + slot).get(0);
      Status status = reply.status();
      return new Legal(status.seat(), status.next(), reply.actions(), reply.bids(), reply.rolls());
    }

    public Position show(int slot) {
      return ask("show " + slot).get(0).position();
    }

    /** What the engine's rule of thumb would do. */
    public Action sensible(int slot) {
      // Only the list of legal actions has the price.
      List<Block> replies = ask("sensible " + slot, "legal " + slot);
      String text = replies.get(0).last().text(0);
      for (Action action : replies.get(1).actions()) {
        if (action.text().equals(text)) return action;
      }
      return readAction(text, 0);
    }

    /**
     * For each slot, each seat's share of the wins in {@code count} games played to the end. All
     * the slots get the same dice.
     */
    public double[][] playouts(int count, long seed, Policy policy, int... slots) {
      String word = policy == Policy.SENSIBLE ? SENSIBLE : RANDOM;
      return askShares("playouts " + count + " " + (seed & Long.MAX_VALUE) + " " + word, slots);
    }

    /**
     * For each slot, each seat's chance to win by the learned evaluator. Fails if the ruleset has no model.
     */
    public double[][] evaluate(int... slots) {
      return askShares("evaluate", slots);
    }

    private double[][] askShares(String start, int[] slots) {
      StringBuilder command = new StringBuilder(start);
      for (int slot : slots) command.append(' ').append(slot);
      return ask(command.toString()).get(0).all("shares", w -> w.reals(1)).toArray(new double[0][]);
    }

    private List<Block> ask(String... commands) {
      if (!deciding) throw new EngineException("The engine can be used only in decide.");
      List<Block> replies = new ArrayList<>();
      while (replies.size() < commands.length) {
        int end = Math.min(commands.length, replies.size() + MAX_UNREAD);
        send(Arrays.copyOfRange(commands, replies.size(), end));
        while (replies.size() < end) {
          Block reply = readUntil(List.of("ok", "error"));
          if (reply == null) throw new EngineException("The engine did not answer.");
          replies.add(reply);
        }
      }
      for (Block reply : replies) {
        if (reply.last().kind().equals("error")) throw new EngineException(reply.last().text(0));
      }
      return replies;
    }

    private void send(String... commands) {
      StringBuilder text = new StringBuilder();
      for (String command : commands) {
        text.append('@').append(command.replace('\r', ' ').replace('\n', ' ')).append('\n');
      }
      write(text.toString());
    }

    private void write(String text) {
      try {
        output.write(text);
        output.flush();
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }

    /** Reads up to a line of one of these kinds, or returns null at the end of the input. */
    private Block readUntil(List<String> kinds) {
      List<Line> lines = new ArrayList<>();
      try {
        for (String text; (text = input.readLine()) != null;) {
          Line line = Line.split(text);
          lines.add(line);
          if (kinds.contains(line.kind())) return new Block(lines);
        }
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
      return null;
    }
  }

  /** Plays until the sitting ends. Load your data first, because start-up is off the clock. */
  public static void run(Bot bot) {
    System.setOut(System.err); // Printing goes to the log, where it cannot mix with a command.
    // The JVM takes its time over code that it has not run yet, so do that before the clock starts.
    runScript((game, position) -> Action.bid(0), "start\nclock 1 1 1\naction 0 pass\ngo");
    Reader input = new InputStreamReader(System.in, StandardCharsets.UTF_8);
    Writer output = new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8);
    play(bot, new Engine(input, output));
  }

  /** For tests: plays the given lines of the protocol, and returns the commands that the bot wrote. */
  public static String runScript(Bot bot, String script) {
    StringWriter output = new StringWriter();
    play(bot, new Engine(new StringReader(script), output));
    return output.toString();
  }

  // The rest is the protocol.

  private static void play(Bot bot, Engine engine) {
    Game game = new Game(engine, new Block(List.of()));
    engine.write("\n"); // The bot may have printed half a line while it loaded.
    engine.write("@ready\n");
    for (Block block; (block = engine.readUntil(List.of("start", "go", "end"))) != null;) {
      if (block.last().kind().equals("start")) {
        game = new Game(engine, block);
        bot.startGame(game);
        continue;
      }
      game.update(block);
      if (block.last().kind().equals("end")) {
        bot.endGame(game, block.position());
        continue;
      }
      engine.deciding = true;
      String answer = "play " + bot.decide(game, block.position()).text();
      engine.deciding = false;
      if (game.note.isEmpty())
        engine.send(answer);
      else
        engine.send("note " + game.note, answer);
    }
  }

  private static Action readAction(String text, long price) {
    Line line = Line.split(text);
    Verb verb = readEnum(Verb.UNKNOWN, line.kind());
    if (verb == Verb.BID) return Action.bid(line.money(0));
    return new Action(text, verb, line.maybeWord(0), verb == Verb.UNKNOWN ? 0 : line.money(1), price);
  }

  private static <E extends Enum<E>> E readEnum(E unknown, String word) {
    try {
      return Enum.valueOf(unknown.getDeclaringClass(), word.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException error) {
      return unknown;
    }
  }

  private record Block(List<Line> lines) {
    Line last() {
      return lines.get(lines.size() - 1);
    }

    <T> List<T> all(String kind, Function<Line, T> read) {
      List<T> values = new ArrayList<>();
      for (Line line : lines) {
        if (line.kind().equals(kind)) values.add(read.apply(line));
      }
      return Collections.unmodifiableList(values);
    }

    <T> Optional<T> maybe(String kind, Function<Line, T> read) {
      List<T> values = all(kind, read);
      return values.isEmpty() ? Optional.empty() : Optional.of(values.get(0));
    }

    /** The line of this kind, which has no words if it is absent. */
    Line line(String kind) {
      return maybe(kind, w -> w).orElse(new Line(kind, List.of()));
    }

    Status status() {
      return new Status(last().integer(0), readEnum(Next.UNKNOWN, last().word(1)));
    }

    List<Action> actions() {
      return all("action", w -> readAction(w.text(1), w.money(0)));
    }

    Optional<Bids> bids() {
      return maybe("bids", w -> new Bids(w.money(0), w.money(1), w.money(2)));
    }

    List<Roll> rolls() {
      return all("roll", w -> new Roll(w.real(0), w.text(1)));
    }

    Ruleset ruleset() {
      Line rules = line("rules");
      List<Permit> permits = new ArrayList<>();
      for (int i = 0; i < 6; i++) permits.add(readEnum(Permit.UNKNOWN, line("permits").word(i)));
      return new Ruleset(rules.money(0), rules.money(1), rules.money(2), rules.integer(3),
          rules.word(4).equals("explicit"), rules.integer(5), rules.integer(6), List.copyOf(permits),
          all("space",
              w
              -> new Space(
                  w.integer(0), readEnum(SpaceKind.UNKNOWN, w.word(1)), w.maybeWord(2), w.maybeWord(3))),
          all("deed",
              w
              -> new Deed(
                  w.word(0), w.money(1), w.money(2), w.money(3), w.maybeInteger(4), phases(w.word(0)))));
    }

    List<Phase> phases(String hotel) {
      List<Phase> phases = new ArrayList<>();
      for (Line w : lines) {
        if (w.kind().equals("phase") && w.word(0).equals(hotel)) {
          phases.add(new Phase(w.money(2), w.integer(3), w.money(4)));
        }
      }
      return List.copyOf(phases);
    }

    Position position() {
      Line head = line("position");
      return new Position(head.integer(0), head.integer(1), head.integer(2),
          readEnum(Next.UNKNOWN, head.word(3)), line("cash").rest(0, Long::valueOf), line("cars").integers(0),
          line("out").integers(0),
          all("site",
              w
              -> new Site(w.word(0), w.maybeInteger(1), w.integer(2), w.money(3), w.money(4), w.integers(5))),
          line("turn").word(0).equals("1"), line("turn").maybeWord(1),
          line("crossed").words().contains("bank"), line("crossed").words().contains("town_hall"),
          line("served").words(), maybe("stay", w -> new Stay(w.word(0), w.money(1))),
          maybe("project", w -> new Project(w.word(0), w.integer(1), w.money(2))),
          maybe("auction", w -> new Auction(w.word(0), w.maybeInteger(1), w.money(2), w.integers(3))),
          actions(), bids(), rolls(),
          maybe("result", w -> new Outcome(readEnum(Reason.UNKNOWN, w.word(0)), w.integers(1))));
    }
  }

  /** A word that is absent reads as none, or as 0. */
  private record Line(String kind, List<String> words) {
    static Line split(String text) {
      List<String> words = new ArrayList<>(Arrays.asList(text.strip().split(" ")));
      String kind = words.remove(0);
      words.removeAll(List.of(""));
      return new Line(kind, Collections.unmodifiableList(words));
    }

    String word(int i) {
      return i < words.size() ? words.get(i) : "-";
    }

    Optional<String> maybeWord(int i) {
      return word(i).equals("-") ? Optional.empty() : Optional.of(word(i));
    }

    OptionalInt maybeInteger(int i) {
      return word(i).equals("-") ? OptionalInt.empty() : OptionalInt.of(integer(i));
    }

    long money(int i) {
      return i < words.size() ? Long.parseLong(word(i)) : 0;
    }

    int integer(int i) {
      return Math.toIntExact(money(i));
    }

    double real(int i) {
      return Double.parseDouble(word(i));
    }

    String text(int from) {
      return String.join(" ", words.subList(from, words.size()));
    }

    List<Integer> integers(int from) {
      return rest(from, Integer::valueOf);
    }

    double[] reals(int from) {
      double[] values = new double[words.size() - from];
      for (int i = 0; i < values.length; i++) values[i] = real(from + i);
      return values;
    }

    <T> List<T> rest(int from, Function<String, T> read) {
      List<T> values = new ArrayList<>();
      for (int i = from; i < words.size(); i++) values.add(read.apply(word(i)));
      return Collections.unmodifiableList(values);
    }
  }
}
