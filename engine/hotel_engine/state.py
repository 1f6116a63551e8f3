"""A game in progress, as authors and the referee see it."""

from typing import Final, final

from hotel_engine import machine as stages
from hotel_engine import snapshots
from hotel_engine.actions import (
    Action,
    Bid,
    Buy,
    Claim,
    Decision,
    Die,
    Entrance,
    Facilities,
    HotelAction,
    Pass,
    Plan,
    Roll,
)
from hotel_engine.board import NOBODY, board_of, members_of
from hotel_engine.errors import HotelError, IllegalStepError
from hotel_engine.events import Event
from hotel_engine.machine import Machine
from hotel_engine.records import Auction, EndReason, Project, Result, Site, Snapshot, Stay
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS, Permit, Ruleset

_PASS: Final = Pass()
_CLAIM: Final = Claim()
_PIPS: Final = {die: [Roll(die, face) for face in range(1, 7)] for die in (Die.MOVE, Die.NIGHTS)}


@final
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

    @staticmethod
    def _of(game: Machine) -> "State":
        state = State.__new__(State)
        state._game = game
        return state

    def copy(self) -> "State":
        """An independent state in the same position."""
        game = self._game
        return State._of(Machine(game.board, game.seats, game))

    def save(self) -> Snapshot:
        """The position as plain values, for `restore`."""
        return snapshots.save(self._game)

    @staticmethod
    def restore(ruleset: Ruleset, snapshot: Snapshot) -> "State":
        """The saved position. Hotels that it does not list are the bank's. Raises `SnapshotError`."""
        return State._of(snapshots.restore(board_of(ruleset), snapshot))

    def __copy__(self) -> "State":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "State":
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        return State.restore, (self.ruleset, self.save())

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
        return tuple(self._game.position)

    @property
    def out(self) -> tuple[int, ...]:
        """The bankrupt seats, the first one out first."""
        return self._game.out

    @property
    def sites(self) -> tuple[Site, ...]:
        """Every hotel as it stands, in the ruleset's order."""
        return tuple([snapshots.site_of(self._game, hotel) for hotel in range(len(self._game.owner))])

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
        index = self.ruleset.index_of(hotel)
        return self._game.board.deeds[index].night[self._game.built[index]]

    def site_worth(self, hotel: str) -> int:
        """The printed cost of a site's land, phases and entrances."""
        game, index = self._game, self.ruleset.index_of(hotel)
        deed, entrances = game.board.deeds[index], int(game.entrances[index]).bit_count()
        return deed.land + deed.cost_of[game.built[index]] + deed.entrance * entrances

    def worth(self, seat: int) -> int:
        """Cash, plus the printed cost of all that the seat owns."""
        game = self._game
        owned = (deed.id for hotel, deed in enumerate(game.board.deeds) if game.owner[hotel] == seat)
        return game.cash[seat] + sum(self.site_worth(hotel) for hotel in owned)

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
        return self._game.waiting <= stages.PERMIT

    @property
    def is_over(self) -> bool:
        return self._game.waiting == stages.OVER

    @property
    def result(self) -> Result | None:
        """How the game ended, or None while it goes on."""
        if not self.is_over:
            return None
        seats, out = range(self.seats), self.out
        worth = tuple([0 if seat in out else self.worth(seat) for seat in seats])
        places = [
            self.seats - out.index(seat) if seat in out else 1 + sum(other > worth[seat] for other in worth)
            for seat in seats
        ]
        reason = EndReason.LAST_STANDING if len(out) == self.seats - 1 else EndReason.TURN_LIMIT
        return Result(reason, self.turns, tuple(places), self.cash, worth)

    def faces(self) -> list[Roll]:
        """The six equally likely faces of the die to be rolled. Empty unless this is a chance step."""
        die = self.die
        if die is Die.PERMIT:
            return [Roll(die, permit) for permit in self.ruleset.planning_die]
        return [] if die is None else _PIPS[die].copy()

    def chance_outcomes(self) -> list[tuple[Roll, float]]:
        """Each distinct roll that can come next, with its probability."""
        faces = self.faces()
        return [(roll, faces.count(roll) / 6) for roll in dict.fromkeys(faces)]

    def legal_actions(self) -> list[Action]:
        """`pass` first, then hotels in the ruleset's order, then by rising number. Empty unless deciding."""
        game = self._game
        waiting = game.waiting
        if waiting <= stages.PERMIT or waiting == stages.OVER:
            return []
        if waiting == stages.BID:
            return [_PASS, *game.board.bids(game.least_bid(), game.cash[game.seat])]
        if waiting == stages.CLAIM:
            return [_PASS, _CLAIM]
        actions: list[Action] = [] if waiting == stages.SELL else [_PASS]
        for hotel in range(len(game.owner)):
            if options := game.options(waiting, hotel):
                numbered = self._actions_for(hotel)
                for number in members_of(options):
                    actions.append(numbered[number])
        return actions

    def bid_range(self) -> range:
        """The amounts that may be bid now, without making an action of each. Empty outside an auction."""
        game = self._game
        if game.waiting != stages.BID:
            return range(0)
        return range(game.least_bid(), game.cash[game.seat] + 1, game.board.bid_step)

    def _actions_for(self, hotel: int) -> list[Action]:
        """The current decision's actions for one hotel, legal or not, indexed by their number."""
        waiting, deed = self._game.waiting, self._game.board.deeds[hotel]
        if waiting == stages.BUY:
            return deed.buy
        if waiting == stages.PLAN:
            return deed.plans
        if waiting == stages.FREE_PHASE:
            return deed.build
        if waiting == stages.FACILITIES:
            return deed.add_facilities
        return deed.sell if waiting == stages.SELL else deed.entrances

    def is_legal(self, step: Action | Roll) -> bool:
        """Whether `apply` would accept it."""
        game = self._game
        waiting = game.waiting
        if isinstance(step, Roll):
            if waiting == stages.PERMIT:
                permitted = isinstance(step.face, Permit) and step.face in game.board.ruleset.planning_die
                return permitted and step.die == Die.PERMIT
            pips = type(step.face) is int and 1 <= step.face <= 6
            return pips and waiting < stages.PERMIT and step.die == snapshots.DICE[waiting]
        if isinstance(step, Pass):
            return stages.PERMIT < waiting < stages.OVER and waiting != stages.SELL
        if isinstance(step, HotelAction) and isinstance(step.hotel, str):
            hotel, number = game.board.index.get(step.hotel, NOBODY), _number_of(step)
            return (
                hotel != NOBODY
                and type(number) is int
                and number >= 0
                and game.options(waiting, hotel) >> number & 1 == 1
                and type(self._actions_for(hotel)[number]) is type(step)
            )
        if isinstance(step, Bid):
            return type(step.amount) is int and step.amount in self.bid_range()
        return isinstance(step, Claim) and waiting == stages.CLAIM

    def price(self, action: Action) -> int:
        """What a legal action costs: for a plan its printed total, and for a bid what it pays if it wins."""
        if not self.is_legal(action):
            raise self._refusal(action)
        game = self._game
        if isinstance(action, Bid):
            return action.amount
        if not isinstance(action, HotelAction):
            return 0
        hotel = game.board.index[action.hotel]
        if isinstance(action, Buy):
            return game.land_price(hotel)
        if isinstance(action, Plan):
            return game.building_price(hotel, action.buildings)
        if isinstance(action, Facilities):
            return game.board.deeds[hotel].facilities
        return game.board.deeds[hotel].entrance if game.waiting == stages.TOWN_HALL else 0

    # Playing

    def apply(self, step: Action | Roll) -> None:
        """Take one step, and run on to the next decision or roll.

        Raises `IllegalStepError`, and changes nothing, if the step is not allowed here.
        """
        if not self.is_legal(step):
            raise self._refusal(step)
        game = self._game
        if isinstance(step, Roll):
            if not isinstance(step.face, int):
                game.rule_on_plan(step.face)
            elif game.waiting == stages.MOVE:
                game.drive(step.face)
            else:
                game.stay(step.face)
        elif isinstance(step, HotelAction):
            game.choose(game.board.index[step.hotel], _number_of(step))
        elif isinstance(step, Pass):
            game.decline()
        elif isinstance(step, Bid):
            game.bid(step.amount)
        else:
            game.claim()

    def trace(self, step: Action | Roll) -> list[Event]:
        """As `apply`, and tell what followed from the step: payments, buildings, bankruptcy."""
        journal: list[Event] = []
        self._game.journal = journal
        try:
            self.apply(step)
        finally:
            self._game.journal = None
        return journal

    def _next_in_words(self) -> str:
        if self.is_over:
            return "the game is over"
        if self.is_chance:
            return f"seat {self.seat} is to roll the {self.die} die"
        return f"seat {self.seat} is to decide {self.decision}"

    def _refusal(self, step: object) -> IllegalStepError:
        if not isinstance(step, Action | Roll):
            return IllegalStepError(f"{step!r} is not an action or a roll. Read text with parse_action().")
        if bids := self.bid_range():
            legal = f"pass, or a bid from {bids[0]} to {bids[-1]} in steps of {bids.step}"
        else:
            legal = ", ".join(map(str, self.legal_actions() or dict.fromkeys(self.faces()))) or "nothing"
        return IllegalStepError(f"{str(step)!r} is not legal: {self._next_in_words()}. Legal: {legal}.")


def _number_of(action: HotelAction) -> int:
    if isinstance(action, Plan):
        return action.buildings
    return action.space if isinstance(action, Entrance) else 0
