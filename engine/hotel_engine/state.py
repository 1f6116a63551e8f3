"""A game in progress, as authors and the referee see it."""

from typing import TYPE_CHECKING, final

from hotel_engine import answers, codes, playouts, policies, snapshots
from hotel_engine.actions import Action, Decision, Die, Roll
from hotel_engine.board import board_of
from hotel_engine.errors import HotelError, IllegalStepError
from hotel_engine.machine import Machine
from hotel_engine.records import Auction, Policy, Project, Result, Site, Snapshot, Stay
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS, Ruleset
from hotel_engine.words import i64, mypyc_attr

if TYPE_CHECKING:
    from random import Random

    from hotel_engine.events import Event


@final
@mypyc_attr(serializable=True)  # Lets `__new__` make a state without running `__init__`.
class State:
    """A position, and whatever comes next in it: a decision, a roll, or the end.

    A state draws no random numbers. At a chance step, apply one of its `chance_outcomes`. A decision with
    only one legal action is taken by the state itself, so whoever is asked always has a choice.
    """

    __slots__ = ("_game",)

    def __init__(self, ruleset: Ruleset, seats: int) -> None:
        """The start of a game."""
        if not MIN_SEATS <= seats <= MAX_SEATS:
            raise HotelError(f"Hotel is for {MIN_SEATS} to {MAX_SEATS} players, not {seats}.")
        self._game = Machine(board_of(ruleset), seats)

    # Copying and saving

    def copy(self) -> "State":
        """An independent state in the same position."""
        return _state_of(self._game.copy())

    def save(self) -> Snapshot:
        """The position as plain values, for `restore`."""
        return snapshots.save(self._game)

    @staticmethod
    def restore(ruleset: Ruleset, snapshot: Snapshot) -> "State":
        """The saved position. Hotels that it does not list are the bank's. Raises `SnapshotError`."""
        return _restored(ruleset, snapshot)

    def __copy__(self) -> "State":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "State":
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        return _restored, (self.ruleset, self.save())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self.ruleset == other.ruleset and self.save() == other.save()

    def __repr__(self) -> str:
        return f"<State {self.ruleset.name}, turn {self.turns}: {self._next_in_words()}>"

    # The position

    @property
    def ruleset(self) -> Ruleset:
        return self._game.board.ruleset

    @property
    def seats(self) -> int:
        """How many players began the game."""
        return self._game.seats

    @property
    def seat(self) -> int:
        """The seat that decides or rolls next. In a bot's `decide`, the bot's own."""
        return self._game.seat

    @property
    def mover(self) -> int:
        """The seat whose turn it is. Others decide in it too, when they bid or claim."""
        return self._game.mover

    @property
    def turns(self) -> int:
        """Move rolls so far."""
        return self._game.turns

    @property
    def cash(self) -> tuple[int, ...]:
        return tuple(self._game.cash)

    @property
    def positions(self) -> tuple[int, ...]:
        """Each seat's space, or 0 for a car in the car park or out of the game."""
        return tuple(self._game.cars)

    @property
    def out(self) -> tuple[int, ...]:
        """The bankrupt seats, the first one out first."""
        return self._game.out

    @property
    def sites(self) -> tuple[Site, ...]:
        """Every hotel as it stands, in the ruleset's order."""
        return snapshots.sites_of(self._game)

    def site(self, hotel: str) -> Site:
        return snapshots.site_of(self._game, self.ruleset.index_of(hotel))

    @property
    def stay(self) -> Stay | None:
        """The mover's stay, from its arrival until it is settled."""
        return snapshots.stay_of(self._game)

    @property
    def project(self) -> Project | None:
        """The mover's plan, from its declaration until it is built, refused or cancelled."""
        return snapshots.project_of(self._game)

    @property
    def auction(self) -> Auction | None:
        return snapshots.auction_of(self._game)

    def night_price(self, hotel: str) -> int:
        """What one night there costs now: 0 while nothing is built."""
        return self._game.night_price(self.ruleset.index_of(hotel))

    def site_worth(self, hotel: str) -> int:
        """The printed cost of a site's land, phases and entrances."""
        return self._game.site_worth(self.ruleset.index_of(hotel))

    def worth(self, seat: int) -> int:
        """Cash, plus the printed cost of all that the seat owns."""
        return self._game.worth(self._checked(seat))

    def landing_odds(self, seat: int) -> dict[int, float]:
        """The chance of each space on the seat's next move roll, if no other car moves first."""
        stops = self._stops(seat)
        return {space: stops.count(space) / 6 for space in stops}

    def rent_exposure(self, seat: int) -> float:
        """The rent that the seat's next move roll runs up on average, as cars and hotels stand now."""
        game = self._game
        hosts = [game.host_at(space, seat) for space in self._stops(seat)]
        return sum([int(game.night_price(host)) for host in hosts if host != codes.NOBODY]) * 3.5 / 6

    def _stops(self, seat: int) -> list[int]:
        if self._checked(seat) in self.out:
            return []
        return [self._game.destination(seat, pips) for pips in range(1, 7)]

    def _checked(self, seat: int) -> i64:
        if not 0 <= seat < self.seats:
            raise HotelError(f"This game has seats 0 to {self.seats - 1}, not {seat}.")
        return seat

    # What comes next

    @property
    def decision(self) -> Decision | None:
        """What `seat` is asked, or None at a chance step and at the end."""
        return snapshots.DECISIONS.get(self._game.waiting)

    @property
    def die(self) -> Die | None:
        """The die to be rolled, or None at a decision and at the end."""
        return snapshots.DICE.get(self._game.waiting)

    @property
    def is_chance(self) -> bool:
        return self._game.waiting <= codes.PERMIT

    @property
    def is_over(self) -> bool:
        return self._game.waiting == codes.OVER

    @property
    def result(self) -> Result | None:
        """How the game ended, or None while it goes on."""
        return snapshots.result_of(self._game) if self.is_over else None

    def faces(self) -> list[Roll]:
        """The six equally likely faces of the die to be rolled. Empty unless this is a chance step."""
        game = self._game
        return game.board.faces[game.waiting].copy() if game.waiting <= codes.PERMIT else []

    def chance_outcomes(self) -> list[tuple[Roll, float]]:
        """Each distinct roll that can come next, with its probability."""
        faces = self.faces()
        return [(roll, faces.count(roll) / 6) for roll in dict.fromkeys(faces)]

    def random_roll(self, rng: "Random") -> Roll:
        """A fair roll of the die that comes next, drawn from the caller's source. It is not applied."""
        game = self._game
        if game.waiting > codes.PERMIT:
            raise HotelError(f"No die is to be rolled: {self._next_in_words()}.")
        return game.board.faces[game.waiting][int(rng.random() * 6)]

    def legal_actions(self) -> list[Action]:
        """`pass` first, then hotels in the ruleset's order, then by rising number. Empty unless deciding."""
        return answers.legal_actions(self._game)

    def bid_range(self) -> range:
        """The amounts that may be bid now, without making an action of each. Empty outside an auction."""
        game = self._game
        if game.waiting != codes.BID:
            return range(0)
        return range(game.least_bid(), game.cash[game.seat] + 1, game.board.bid_step)

    def is_legal(self, step: Action | Roll) -> bool:
        """Whether `apply` would accept it."""
        return answers.answer_of(self._game, step) != codes.ILLEGAL

    def price(self, action: Action) -> int:
        """What a legal action costs: for a plan its printed total, and for a bid what it pays if it wins."""
        answer = answers.answer_of(self._game, action)
        if answer == codes.ILLEGAL:
            raise self._refusal(action)
        return answers.price_of(self._game, answer)

    # Playing

    def apply(self, step: Action | Roll) -> None:
        """Take one step, and run on to the next decision or roll.

        Raises `IllegalStepError`, and changes nothing, if the step is not allowed here.
        """
        answer = answers.answer_of(self._game, step)
        if answer == codes.ILLEGAL:
            raise self._refusal(step)
        self._game.take(answer)

    def trace(self, step: Action | Roll) -> "list[Event]":
        """As `apply`, and tell what followed from the step: payments, buildings, bankruptcy."""
        # Imported late: few bots trace, and every bot's start would pay for the events' classes.
        from hotel_engine.journal import Journal

        journal = self._game.journal = Journal(self.ruleset)
        try:
            self.apply(step)
        finally:
            self._game.journal = None
        return journal.events

    # Looking ahead

    def sensible_action(self) -> Action:
        """What `Policy.SENSIBLE` does at this decision."""
        if self.decision is None:
            raise HotelError(f"There is nothing to decide: {self._next_in_words()}.")
        return answers.action_of(self._game, policies.sensible_answer(self._game))

    def playout(self, seed: int, policy: Policy = Policy.SENSIBLE) -> Result:
        """How one imagined rest of the game ends, with all seats following `policy`. The state is unchanged.

        A seed gives each seat the same coming rolls in every position, so use one seed to compare actions.
        """
        return snapshots.result_of(playouts.Playouts(seed, policy).finish(self._game))

    def win_shares(self, count: int, seed: int, policy: Policy = Policy.SENSIBLE) -> tuple[float, ...]:
        """Each seat's share of the wins in `count` playouts. A shared first place is split."""
        if not 1 <= count <= playouts.MAX_PLAYOUTS:
            raise HotelError(f"Ask for 1 to {playouts.MAX_PLAYOUTS:,} playouts, not {count}.")
        return playouts.Playouts(seed, policy).win_shares(self._game, count)

    # Words for errors

    def _next_in_words(self) -> str:
        if self.is_over:
            return "the game is over"
        if self.is_chance:
            return f"seat {self.seat} is to roll the {self.die} die"
        return f"seat {self.seat} is to decide {self.decision}"

    def _refusal(self, step: object) -> IllegalStepError:
        if not isinstance(step, Action | Roll):
            return IllegalStepError(f"{step!r} is not an action or a roll. Read text with parse_action().")
        bids = self.bid_range()
        if bids:
            legal = f"pass, or a bid from {bids[0]} to {bids[-1]} in steps of {bids.step}"
        else:
            steps = [*self.legal_actions(), *dict.fromkeys(self.faces())]
            legal = ", ".join(map(str, steps)) or "nothing"
        return IllegalStepError(f"{str(step)!r} is not legal: {self._next_in_words()}. Legal: {legal}.")


def _state_of(game: Machine) -> State:
    state = State.__new__(State)
    state._game = game
    return state


def _restored(ruleset: Ruleset, snapshot: Snapshot) -> State:
    # Pickles name this function, because they cannot name a static method of a compiled class.
    return _state_of(snapshots.restore(board_of(ruleset), snapshot))
