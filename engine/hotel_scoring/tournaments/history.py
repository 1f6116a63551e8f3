"""The stored facts of a tournament, from which all else is computed. `msgspec` reads and writes each as JSON.

Rounds count from 1. Entrants, tables, matches, groups, sittings and deals are indexes, from 0.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Final

import msgspec

from hotel_scoring.scores import GameScore, score_match
from hotel_scoring.tournaments.plan import Entrant, Plan, Stage, TournamentError, validate_entrants

TWELFTHS: Final = 12
"""Points are kept in twelfths, which represent any split among four exactly, so ties compare equal."""


class MatchResult(msgspec.Struct, frozen=True):
    """One played match. Make it with `of_games`."""

    order: tuple[int, ...]
    """The table's entrants in their order round the table, which the platform draws."""
    twelfths: tuple[tuple[int, ...], ...]
    """For each of `order`, for each deal: its points over all sittings, times 12."""
    places: tuple[int, ...]
    """For each of `order`: the sum of its places."""

    @staticmethod
    def of_games(
        order: Sequence[int], games: Iterable[tuple[int, int, tuple[GameScore, ...]]]
    ) -> "MatchResult":
        """From every game of the match, in any order, each as its sitting, its deal and its `score_game`."""
        size, played = len(order), sorted(games, key=lambda game: (game[1], game[0]))
        whole = [(sitting, deal) for deal in range(max(1, len(played) // size)) for sitting in range(size)]
        if [game[:2] for game in played] != whole:
            raise TournamentError("A match needs exactly one game for each sitting and deal.")
        deals = [
            score_match(size, [(sitting, scores) for sitting, _, scores in played[first : first + size]])
            for first in range(0, len(played), size)
        ]
        by_entrant = list(zip(*deals, strict=True))
        return MatchResult(
            order=tuple(order),
            twelfths=tuple(tuple(round(TWELFTHS * s.points) for s in own) for own in by_entrant),
            places=tuple(sum(round(s.mean_place * s.games) for s in own) for own in by_entrant),
        )

    @property
    def deals(self) -> int:
        return len(self.twelfths[0])

    def fits(self, entrants: tuple[int, ...], deals: int) -> bool:
        """Whether it has the shape of a match of this many deals at this table."""
        lengths = [len(by_deal) for by_deal in self.twelfths]
        seated = tuple(sorted(self.order)) == entrants and len(self.places) == len(entrants)
        return seated and deals > 0 and lengths == [deals] * len(entrants)


class Settlement(msgspec.Struct, frozen=True):
    """The organiser's ruling on a table that could not be played."""

    ranks: tuple[int, ...]
    """For each of the table's `entrants`: lower is better, and equal is a draw."""
    reason: str
    """Public, and not empty."""

    def fits(self, entrants: tuple[int, ...]) -> bool:
        return len(self.ranks) == len(entrants) and bool(self.reason.strip())


class Table(msgspec.Struct, frozen=True):
    entrants: tuple[int, ...]
    """In the order of their seeding."""
    stage: Stage
    slot: int = 0
    """In a league the group, and otherwise the index in `Tournament.bracket()`."""
    results: tuple[MatchResult, ...] = ()
    """The first match, then any extra ones for a tie."""
    settlement: Settlement | None = None


class Round(msgspec.Struct, frozen=True):
    tables: tuple[Table, ...]
    byes: tuple[int, ...] = ()
    """Entrants with no opponent. They score a point in Swiss, score nothing in a round robin, or advance."""

    def as_paired(self) -> "Round":
        """Without results and settlements."""
        return Round(tuple(Table(t.entrants, t.stage, t.slot) for t in self.tables), self.byes)


class ExitKind(StrEnum):
    WITHDRAWN = "withdrawn"
    DISQUALIFIED = "disqualified"


class Exit(msgspec.Struct, frozen=True):
    """An entrant left. Make it with `Tournament.with_exit`, which fills in `round` and `forfeit`."""

    entrant: int
    kind: ExitKind
    round: int
    """The latest round that had been paired, or 0. The entrant is in no later one."""
    forfeit: bool = False
    """Its table in that round was still open, so it is last there whatever the games say."""
    reason: str = ""


class History(msgspec.Struct, frozen=True):
    plan: Plan
    entrants: tuple[Entrant, ...]
    """In the order of their seeding, the top seed first."""
    rounds: tuple[Round, ...] = ()
    exits: tuple[Exit, ...] = ()
    lot: str | None = None
    """The seed given to `draw_lot`, if that made the seeding."""

    def __post_init__(self) -> None:
        self.plan.check_size(len(self.entrants))
        validate_entrants(self.entrants)

    def gone_before(self, number: int) -> set[int]:
        """The entrants who had left when this round was paired."""
        return {exit_.entrant for exit_ in self.exits if exit_.round < number}

    @property
    def league_rounds(self) -> tuple[Round, ...]:
        """The league's rounds, which come before any knock-out rounds."""
        return tuple(played for played in self.rounds if played.tables[0].stage is Stage.LEAGUE)

    def shared_owners(self, table: Table) -> tuple[str, ...]:
        """The owners with more than one bot at the table: pages mark these."""
        owners = Counter(self.entrants[entrant].owner for entrant in table.entrants)
        return tuple(owner for owner, bots in owners.items() if owner is not None and bots > 1)
