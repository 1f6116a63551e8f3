"""The counters for a version's games. A tally has a bounded size, however many games it covers."""

from collections import Counter
from collections.abc import Iterable
from typing import Final

import msgspec

from hotel_engine import Build, Buy, Entrance, Facilities, HotelAction, Plan, Replay

MAX_HOTELS: Final = 24
MAX_EXAMPLES: Final = 5


class HotelTally(msgspec.Struct):
    """The number of games with this hotel on the board, and of those in which the bot did each thing."""

    games: int = 0
    bought: int = 0
    developed: int = 0
    facilities: int = 0
    entrances: int = 0
    """The number of entrances placed, not a number of games."""


class FaultExample(msgspec.Struct, frozen=True, order=True):
    match: int
    deal: int
    sitting: int
    step: int


class FaultTally(msgspec.Struct):
    count: int = 0
    latest: list[FaultExample] = []


class MistakeTally(msgspec.Struct, array_like=True):
    """One kind of mistake in one game. A loss is a winning chance, from 0 to 1."""

    worst_loss: float
    worst_step: int
    count: int = 0
    loss: float = 0.0


class Tally(msgspec.Struct):
    games: int = 0
    hotels: dict[str, HotelTally] = {}
    """Keyed by name, so that rulesets which share a board share their rows."""
    faults: dict[str, FaultTally] = {}
    """Keyed by `FaultKind`."""

    def add(self, other: "Tally") -> None:
        self.games += other.games
        for name, added in other.hotels.items():
            if name in self.hotels or len(self.hotels) < MAX_HOTELS:
                total = self.hotels.get(name, HotelTally())
                pairs = zip(msgspec.structs.astuple(total), msgspec.structs.astuple(added), strict=True)
                self.hotels[name] = HotelTally(*map(sum, pairs))
        for kind, faults in other.faults.items():
            self.add_faults(kind, faults.count, faults.latest)

    def add_faults(self, kind: str, count: int, examples: Iterable[FaultExample]) -> None:
        total = self.faults.setdefault(kind, FaultTally())
        total.count += count
        total.latest = sorted([*total.latest, *examples], reverse=True)[:MAX_EXAMPLES]


def count_choices(replay: Replay, tallies: list[Tally]) -> None:
    """Add a game to each seat's tally. It reads the steps without replaying them, which is much faster."""
    chosen = Counter(
        (step.seat, step.what.hotel, type(step.what))
        for step in replay.steps
        if isinstance(step.what, HotelAction)
    )
    for seat, tally in enumerate(tallies):
        tally.games += 1
        for hotel in replay.ruleset.hotels:
            row = tally.hotels.setdefault(hotel.name, HotelTally())
            row.games += 1
            row.bought += (seat, hotel.id, Buy) in chosen
            row.developed += (seat, hotel.id, Plan) in chosen or (seat, hotel.id, Build) in chosen
            row.facilities += (seat, hotel.id, Facilities) in chosen
            row.entrances += chosen[seat, hotel.id, Entrance]
