/** A Hotel bot that buys the most expensive thing that it can safely afford. */
public class Bot implements Hotel.Bot {
  static final boolean SEARCH = false; // Set this to true to play the example in Searcher.java.
  static final long RESERVE = 1500; // Cash kept back for nights in other players' hotels.
  static final int MAX_SITES = 3; // Land earns nothing until it is built on.

  @Override
  public Hotel.Action decide(Hotel.Game game, Hotel.Position position) {
    if (position.next() == Hotel.Next.CLAIM) return Hotel.Action.claim();
    if (position.next() == Hotel.Next.BID) return bid(position);
    // There is a debt to pay, so passing is not allowed.
    if (position.next() == Hotel.Next.SELL) return position.actions().get(0);
    var best = Hotel.Action.pass();
    int wanted = 0;
    for (var action : position.actions()) {
      if (!wants(position, action)) continue;
      wanted++;
      if (wanted == 1 || action.price() > best.price()) best = action;
    }
    game.note(wanted + " to choose from"); // Shown in the replay, only to you.
    return best;
  }

  static boolean wants(Hotel.Position position, Hotel.Action action) {
    if (action.verb() == Hotel.Verb.PASS) return false;
    long owned = position.sites().stream().filter(site -> site.ownedBy(position.seat())).count();
    if (action.verb() == Hotel.Verb.BUY && owned >= MAX_SITES) return false;
    // The permit die can double the bill for a plan.
    long risk = action.price() * (action.verb() == Hotel.Verb.PLAN ? 2 : 1);
    return risk == 0 || risk <= position.cash().get(position.seat()) - RESERVE;
  }

  /** One bid, of up to half of what the lot cost. */
  static Hotel.Action bid(Hotel.Position position) {
    var bids = position.bids().orElseThrow();
    var lot = position.site(position.auction().orElseThrow().hotel());
    long spare = position.cash().get(position.seat()) - RESERVE;
    long limit = Math.min(Math.min(lot.worth() / 2, spare), bids.high());
    if (limit < bids.low()) return Hotel.Action.pass();
    return Hotel.Action.bid(limit - (limit - bids.low()) % bids.step());
  }

  public static void main(String[] arguments) {
    Hotel.run(SEARCH ? new Searcher() : new Bot());
  }
}
