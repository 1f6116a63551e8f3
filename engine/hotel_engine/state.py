"""A game in progress, as authors and the referee see it."""

from typing import TYPE_CHECKING, final

from hotel_engine import action_codes, codes, playouts, policies, snapshots
from hotel_engine.actions import Action, Decision, Die, Policy, Roll
from hotel_engine.board import get_board
from hotel_engine.errors import HotelError, IllegalStepError
from hotel_engine.machine import Machine
from hotel_engine.native_types import i64, mypyc_attr
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS, Ruleset

if TYPE_CHECKING:
    from random import Random

    from hotel_engine.events import Event
    from hotel_engine.records import Auction, Project, Result, Site, Snapshot, Stay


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
        self._game = Machine(get_board(ruleset), seats)

    # Copying and saving

    def copy(self) -> "State":
        """An independent state in the same position."""
        return _wrap_machine(self._game.copy())

    def save(self) -> "Snapshot":
        """The position as plain values, for `restore`."""
        return snapshots.save(self._game)

    @staticmethod
    def restore(ruleset: Ruleset, snapshot: "Snapshot") -> "State":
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
        return f"<State {self.ruleset.name}, turn {self.turns}: {self._describe_next_step()}>"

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
    def sites(self) -> "tuple[Site, ...]":
        """The current state of every hotel, in the ruleset's order."""
        return snapshots.get_sites(self._game)

    def site(self, hotel: str) -> "Site":
        return snapshots.get_site(self._game, self.ruleset.index_of(hotel))

    @property
    def stay(self) -> "Stay | None":
        """The mover's stay, from its arrival until it is settled."""
        return snapshots.get_stay(self._game)

    @property
    def project(self) -> "Project | None":
        """The mover's plan, from its declaration until it is built, refused or cancelled."""
        return snapshots.get_project(self._game)

    @property
    def auction(self) -> "Auction | None":
        return snapshots.get_auction(self._game)

    def night_price(self, hotel: str) -> int:
        """What one night there costs now: 0 while nothing is built."""
        return self._game.night_price(self.ruleset.index_of(hotel))

    def site_worth(self, hotel: str) -> int:
        """The printed cost of a site's land, phases and entrances."""
        return self._game.site_worth(self.ruleset.index_of(hotel))

    def worth(self, seat: int) -> int:
        """Cash, plus the printed cost of all that the seat owns."""
        return self._game.worth(self._validate_seat(seat))

    def landing_odds(self, seat: int) -> dict[int, float]:
        """The chance of each space on the seat's next move roll, if no other car moves first."""
        stops = self._destinations(seat)
        return {space: stops.count(space) / 6 for space in stops}

    def rent_exposure(self, seat: int) -> float:
        """The rent to expect from the seat's next move roll, with the current cars and hotels."""
        game = self._game
        hosts = [game.host_at(space, seat) for space in self._destinations(seat)]
        return sum([int(game.night_price(host)) for host in hosts if host != codes.NOBODY]) * 3.5 / 6

    def _destinations(self, seat: int) -> list[int]:
        if self._validate_seat(seat) in self.out:
            return []
        return [self._game.destination(seat, pips) for pips in range(1, 7)]

    def _validate_seat(self, seat: int) -> i64:
        if not 0 <= seat < self.seats:
            raise HotelError(f"This game has seats 0 to {self.seats - 1}, not {seat}.")
        return seat

    # What comes next

    @property
    def decision(self) -> Decision | None:
        """What `seat` is asked, or None at a chance step and at the end."""
        return snapshots.DECISIONS.get(self._game.stage)

    @property
    def die(self) -> Die | None:
        """The die to be rolled, or None at a decision and at the end."""
        return snapshots.DICE.get(self._game.stage)

    @property
    def is_chance(self) -> bool:
        return self._game.stage <= codes.PERMIT

    @property
    def is_over(self) -> bool:
        return self._game.stage == codes.OVER

    @property
    def result(self) -> "Result | None":
        """How the game ended, or None while it goes on."""
        return snapshots.get_result(self._game) if self.is_over else None

    def faces(self) -> list[Roll]:
        """The six equally likely faces of the die to be rolled. Empty unless this is a chance step."""
        game = self._game
        return game.board.faces[game.stage].copy() if game.stage <= codes.PERMIT else []

    def chance_outcomes(self) -> list[tuple[Roll, float]]:
        """Each distinct roll that can come next, with its probability."""
        faces = self.faces()
        return [(roll, faces.count(roll) / 6) for roll in dict.fromkeys(faces)]

    def random_roll(self, rng: "Random") -> Roll:
        """A fair roll of the die that comes next, drawn from the caller's source. It is not applied."""
        game = self._game
        if game.stage > codes.PERMIT:
            raise HotelError(f"No die is to be rolled: {self._describe_next_step()}.")
        return game.board.faces[game.stage][int(rng.random() * 6)]

    def legal_actions(self) -> list[Action]:
        """`pass` first, then hotels in the ruleset's order, then by rising number. Empty unless deciding."""
        return action_codes.legal_actions(self._game)

    def bid_range(self) -> range:
        """The amounts that may be bid now, without making an action of each. Empty outside an auction."""
        game = self._game
        if game.stage != codes.BID:
            return range(0)
        return range(game.min_bid(), game.cash[game.seat] + 1, game.board.bid_step)

    def is_legal(self, step: Action | Roll) -> bool:
        """Whether `apply` would accept it."""
        return action_codes.encode_step(self._game, step) != codes.ILLEGAL

    def price(self, action: Action) -> int:
        """What a legal action costs: for a plan its printed total, and for a bid what it pays if it wins."""
        code = action_codes.encode_step(self._game, action)
        if code == codes.ILLEGAL:
            raise self._illegal_step_error(action)
        return action_codes.get_price(self._game, code)

    # Playing

    def apply(self, step: Action | Roll) -> None:
        """Take one step, and run on to the next decision or roll.

        Raises `IllegalStepError`, and changes nothing, if the step is not allowed here.
        """
        code = action_codes.encode_step(self._game, step)
        if code == codes.ILLEGAL:
            raise self._illegal_step_error(step)
        self._game.apply_code(code)

    def trace(self, step: Action | Roll) -> "list[Event]":
        """Like `apply`, but return the events that the step caused, such as payments and bankruptcy."""
        # Imported here because few bots trace, and defining the event classes would slow every bot start.
        from hotel_engine.event_recorder import EventRecorder

        recorder = self._game.recorder = EventRecorder(self.ruleset)
        try:
            self.apply(step)
        finally:
            self._game.recorder = None
        return recorder.events

    # Looking ahead

    def sensible_action(self) -> Action:
        """What `Policy.SENSIBLE` does at this decision."""
        if self.decision is None:
            raise HotelError(f"There is nothing to decide: {self._describe_next_step()}.")
        return action_codes.decode_action(self._game, policies.choose_sensible(self._game))

    def playout(self, seed: int, policy: Policy = Policy.SENSIBLE) -> "Result":
        """Simulate the rest of the game with all seats following `policy`. The state is unchanged.

        A seed gives each seat the same coming rolls in every position, so use one seed to compare actions.
        """
        return snapshots.get_result(playouts.Playouts(seed, policy).finish(self._game))

    def win_shares(self, count: int, seed: int, policy: Policy = Policy.SENSIBLE) -> tuple[float, ...]:
        """Each seat's share of the wins in `count` playouts. A shared first place is split."""
        if not 1 <= count <= playouts.MAX_PLAYOUTS:
            raise HotelError(f"Ask for 1 to {playouts.MAX_PLAYOUTS:,} playouts, not {count}.")
        return playouts.Playouts(seed, policy).win_shares(self._game, count)

    # Error messages

    def _describe_next_step(self) -> str:
        if self.is_over:
            return "the game is over"
        if self.is_chance:
            return f"seat {self.seat} is to roll the {self.die} die"
        return f"seat {self.seat} is to decide {self.decision}"

    def _illegal_step_error(self, step: object) -> IllegalStepError:
        if not isinstance(step, Action | Roll):
            return IllegalStepError(f"{step!r} is not an action or a roll. Read text with parse_action().")
        bids = self.bid_range()
        if bids:
            legal = f"pass, or a bid from {bids[0]} to {bids[-1]} in steps of {bids.step}"
        else:
            steps = [*self.legal_actions(), *dict.fromkeys(self.faces())]
            legal = ", ".join(map(str, steps)) or "nothing"
        return IllegalStepError(f"{str(step)!r} is not legal: {self._describe_next_step()}. Legal: {legal}.")


def _wrap_machine(game: Machine) -> State:
    state = State.__new__(State)
    state._game = game
    return state


def _restored(ruleset: Ruleset, snapshot: "Snapshot") -> State:
    # Pickles refer to this function, so keep its name. They cannot refer to a compiled static method.
    return _wrap_machine(snapshots.restore(get_board(ruleset), snapshot))
