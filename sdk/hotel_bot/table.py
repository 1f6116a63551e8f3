"""One game in progress, with its dice. The referee, `win_rates` and the RL environments all play on it."""

import hashlib
from random import Random

from hotel_bot.bot import Bot, Game
from hotel_engine import Action, Dice, Roll, Ruleset, State, Step, load_ruleset, parse_action


def resolve_ruleset(ruleset: str | Ruleset) -> Ruleset:
    return load_ruleset(ruleset) if isinstance(ruleset, str) else ruleset


class Table:
    def __init__(self, ruleset: Ruleset, seats: int, seed: str) -> None:
        self.seed = seed
        self.state = State(ruleset, seats)
        self.steps: list[Step] = []
        self.dice = Dice(seed)
        self._notation: list[str] = []

    def apply(self, what: Action | Roll) -> None:
        step = Step(self.state.seat, what)
        self.state.apply(what)
        self.steps.append(step)

    def advance(self) -> bool:
        """Roll the dice up to the next decision. Return False if the game is over."""
        while self.state.is_chance:
            self.apply(self.dice.roll(self.state))
        return not self.state.is_over

    def format_steps(self, first: int) -> list[str]:
        """Return the notation of the steps from `first` on. Each is formatted once, for all the seats."""
        self._notation += map(str, self.steps[len(self._notation) :])
        return self._notation[first:]

    def points(self) -> tuple[float, ...]:
        """By seat: 1 for a win, split if shared, and 0 until the game is over."""
        # A playout of a finished game is its result.
        return self.state.win_shares(1, 0) if self.state.is_over else (0.0,) * self.state.seats

    def seat_bot(self, bot: Bot, seat: int, rng: Random | None = None) -> None:
        """Start the game for a bot that runs in this process."""
        # The seed is hashed, so that the bot's choices can be repeated but reveal nothing about the dice.
        digest = hashlib.sha256(f"house:{self.seed}:{seat}".encode()).digest()
        bot.game = Game(seat, rng or Random(int.from_bytes(digest[:16])), self.steps)
        bot.start_game(State(self.state.ruleset, self.state.seats))

    def ask_bot(self, bot: Bot) -> Action:
        action = bot.decide(self.state.copy())
        return parse_action(action) if isinstance(action, str) else action
