/** Run this with `javac -d .build BotTest.java`, and then `java -cp .build BotTest`. */
public class BotTest {
  static final String OFFER_OF_LAND = """
      position 0 0 1 buy
      cash %s 12000
      action 0 pass
      action 2500 buy royal
      go
      """;

  static void expectAnswer(long cash, String answer) {
    String output = Hotel.runScript(new Bot(), OFFER_OF_LAND.formatted(cash));
    if (!output.contains("@play " + answer + "\n")) {
      throw new AssertionError("Expected " + answer + ", but got: " + output);
    }
  }

  public static void main(String[] arguments) {
    expectAnswer(12000, "buy royal"); // It buys land that it can afford.
    expectAnswer(2600, "pass"); // It keeps its reserve.
    System.out.println("The tests pass.");
  }
}
