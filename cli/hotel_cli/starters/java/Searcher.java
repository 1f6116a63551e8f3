import java.util.ArrayList;
import java.util.List;

/** A bot that tries each action in imagined games, and takes the one that wins most. */
public class Searcher implements Hotel.Bot {
  static final int PLAYOUTS = 2000; // For one decision, if the clock allows.
  static final int BATCH = 10; // For each action, between two looks at the clock.
  // Extra wins for the rule of thumb, because a small lead over it is only luck.
  static final double HEAD_START = 4;

  @Override
  public Hotel.Action decide(Hotel.Game game, Hotel.Position position) {
    // Spend at most a tenth of the time left, and never the last quarter of a second.
    double stopAt = Math.max(0.9 * game.secondsLeft(), 0.25);
    var usual = game.engine().sensible(Hotel.REAL);
    if (position.next() == Hotel.Next.CLAIM) return usual;
    List<Hotel.Action> actions = new ArrayList<>(position.actions());
    position.bids().ifPresent(bids -> actions.add(Hotel.Action.bid(bids.low())));
    actions.removeIf(action -> action.text().equals(usual.text()));
    actions.add(0, usual);

    String[] texts = new String[actions.size()];
    int[] slots = new int[actions.size()];
    for (int i = 0; i < slots.length; i++) {
      texts[i] = actions.get(i).text();
      slots[i] = 1 + i;
    }
    game.engine().expand(Hotel.REAL, 1, texts);
    double[] wins = new double[slots.length];
    wins[0] = HEAD_START;
    int played = 0;
    while (played < PLAYOUTS && game.secondsLeft() >= stopAt) {
      long seed = position.turns() * PLAYOUTS + played;
      double[][] shares = game.engine().playouts(BATCH, seed, Hotel.Policy.SENSIBLE, slots);
      for (int i = 0; i < wins.length; i++) wins[i] += BATCH * shares[i][position.seat()];
      played += BATCH * slots.length;
    }
    game.note(played + " playouts");
    int best = 0;
    for (int i = 1; i < wins.length; i++) {
      if (wins[i] > wins[best]) best = i;
    }
    return actions.get(best);
  }
}
