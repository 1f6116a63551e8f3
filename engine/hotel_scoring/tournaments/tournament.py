"""An immutable tournament. `due` says what comes next, and the `with_` methods record what happened."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

import msgspec
from msgspec.structs import replace

from hotel_scoring.tournaments import league, round_robin, swiss
from hotel_scoring.tournaments.brackets import Node
from hotel_scoring.tournaments.history import Exit, ExitKind, History, MatchResult, Round, Settlement, Table
from hotel_scoring.tournaments.knock_out import KnockOut
from hotel_scoring.tournaments.league import LeagueRow, Meeting
from hotel_scoring.tournaments.outcomes import Outcome, get_outcome
from hotel_scoring.tournaments.plan import Format, TournamentError


@dataclass(frozen=True)
class MatchDue:
    """A match that has no result yet. `round`, `table` and `match` identify it permanently."""

    round: int
    table: int
    match: int
    """0 for the table's own match, and 1 or more for extra deals after a tie."""
    entrants: tuple[int, ...]
    deals: int


@dataclass(frozen=True)
class PairRound:
    """Every table so far is decided. Record this round, as `with_round` does, and ask again."""

    number: int
    round: Round


@dataclass(frozen=True)
class PlayMatches:
    """The round waits for these. Create those that do not exist yet; if all do, there is nothing to do."""

    matches: tuple[MatchDue, ...]


@dataclass(frozen=True)
class Finished:
    """Nothing more is due."""


class Placing(msgspec.Struct, frozen=True):
    entrant: int
    place: int | None
    """None for an entrant who left. Entrants who went out in the same knock-out round share a place."""


Standing = Placing  # Its name in release 0.1.0.


class Tournament(History, frozen=True):
    """`Tournament(plan, entrants)` is one that has not begun. Every method is a pure function of the fields.

    Either keep the value that the `with_` methods return, or rebuild it from stored rounds and exits.
    A stored history is trusted here: `audit` checks one. Mistakes raise `TournamentError`.
    """

    # What comes next

    def due(self) -> PairRound | PlayMatches | Finished:
        """The same history always gives the same answer, so asking twice or after a restart is safe."""
        if matches := self.open_matches():
            return PlayMatches(matches)
        paired = self._next_league_round()
        if paired is None and self.plan.has_bracket:
            paired = KnockOut(self).next_round
        return Finished() if paired is None else PairRound(len(self.rounds) + 1, paired)

    def open_matches(self) -> tuple[MatchDue, ...]:
        """Return the matches that the latest round waits for. Unlike `due`, it never pairs, so is fast."""
        number = len(self.rounds)
        return tuple(
            MatchDue(number, index, len(table.results), table.entrants, deals)
            for index, table in enumerate(self.rounds[-1].tables if self.rounds else ())
            if (deals := get_outcome(self, number, table).deals_due)
        )

    def _next_league_round(self) -> Round | None:
        if not self.plan.has_league or len(self.league_rounds) < len(self.rounds):
            return None
        return swiss.next_round(self) if self.plan.format is Format.SWISS else round_robin.next_round(self)

    # What happened

    def with_round(self, due: PairRound) -> Self:
        """Add the round that `due()` has just given."""
        if due.number != len(self.rounds) + 1:
            raise TournamentError(f"Round {due.number} is not next: {len(self.rounds)} have been paired.")
        return replace(self, rounds=(*self.rounds, due.round))

    def with_result(self, due: MatchDue, result: MatchResult) -> Self:
        """Add a match's result. Raises if the match is no longer due, for example after a forfeit."""
        outcome = self._get_open_outcome(due.round, due.table)
        table = outcome.table
        if due.match != len(table.results):
            raise TournamentError(f"The table waits for match {len(table.results)}, not {due.match}.")
        if not result.fits(table.entrants, outcome.deals_due):
            raise TournamentError(f"The result must be of {outcome.deals_due} deals by {table.entrants}.")
        return self._with_table(due.table, replace(table, results=(*table.results, result)))

    def with_settlement(self, number: int, index: int, settlement: Settlement) -> Self:
        """Decide an open table of the round with this number, without its match."""
        table = self._get_open_outcome(number, index).table
        if not settlement.fits(table.entrants):
            raise TournamentError(f"A settlement needs a reason, and {len(table.entrants)} ranks.")
        return self._with_table(index, replace(table, settlement=settlement))

    def with_exit(self, entrant: int, kind: ExitKind, reason: str = "", *, is_held: bool = False) -> Self:
        """The entrant leaves now. Store the last of `exits`, and cancel matches that are no longer due.

        A disqualification is possible even after the end, and moves the others up. With `is_held`, the
        latest round's results are secret, so the entrant leaves as if none of its tables were decided.
        """
        if entrant not in range(len(self.entrants)) or any(exit_.entrant == entrant for exit_ in self.exits):
            raise TournamentError(f"Entrant {entrant} is not in the tournament, or has left already.")
        if kind == ExitKind.WITHDRAWN and not is_held and self.due() == Finished():
            raise TournamentError("The tournament is over, so nobody can withdraw.")
        undecided = self.rounds[-1].tables if is_held and self.rounds else self.open_matches()
        forfeit = any(entrant in each.entrants for each in undecided)
        return replace(self, exits=(*self.exits, Exit(entrant, kind, len(self.rounds), forfeit, reason)))

    def _get_open_outcome(self, number: int, index: int) -> Outcome:
        outcome = self.outcome(number, index)
        if outcome.decided_by:
            raise TournamentError(f"Round {number}, table {index + 1} is decided already.")
        return outcome

    def _with_table(self, index: int, table: Table) -> Self:
        *earlier, last = self.rounds
        tables = (*last.tables[:index], table, *last.tables[index + 1 :])
        return replace(self, rounds=(*earlier, Round(tables, last.byes)))

    # Views

    def as_of(self, number: int, *, next_pairings: bool = False) -> Self:
        """Return the tournament as it was after this round (0 for the start), so later results cannot leak.

        `next_pairings` adds the next round's tables without their results. They follow from what is shown.
        """
        if number < 0:
            raise TournamentError(f"Rounds count from 1, and 0 is the start: there is no round {number}.")
        coming = [played.as_paired() for played in self.rounds[number : number + next_pairings]]
        exits = tuple(exit_ for exit_ in self.exits if exit_.round <= number)
        return replace(self, rounds=(*self.rounds[:number], *coming), exits=exits)

    def outcome(self, number: int, index: int) -> Outcome:
        """Return the outcome of table `index` in round `number`."""
        if not (1 <= number <= len(self.rounds) and 0 <= index < len(self.rounds[number - 1].tables)):
            raise TournamentError(f"Round {number} has no table {index + 1}.")
        return get_outcome(self, number, self.rounds[number - 1].tables[index])

    def groups(self) -> tuple[tuple[LeagueRow, ...], ...]:
        """Each group's standings with their tie-breaks. A round robin or Swiss has one; a knock-out none."""
        return league.rank_league(self, round_robin.get_groups(self)) if self.plan.has_league else ()

    def cross_table(self) -> dict[tuple[int, int], list[Meeting]]:
        """The league's meetings, by entrant and opponent. Pairs not yet paired have no key."""
        return league.cross_table(self)

    def bracket(self) -> tuple[Node, ...]:
        """Every node, from top to bottom within a side and column. Empty until any groups are over."""
        knock_out = self._get_knock_out()
        return tuple(knock_out.nodes) if knock_out else ()

    def _get_knock_out(self) -> KnockOut | None:
        in_league = len(self.league_rounds) == len(self.rounds)
        if not self.plan.has_bracket or (in_league and (self.open_matches() or self._next_league_round())):
            return None
        return KnockOut(self)

    def standings(self, groups: tuple[tuple[LeagueRow, ...], ...] | None = None) -> tuple[Placing, ...]:
        """Everyone, best first: by how far they have come in the knock-out, then by place in their group.

        Pass `groups()` if you already have it, to avoid computing it again.
        """
        sort_keys = {row.entrant: (2, row.place or 0, 0) for rows in groups or self.groups() for row in rows}
        if knock_out := self._get_knock_out():
            sort_keys |= dict.fromkeys(knock_out.entrants, (0, 0, 0))
            sort_keys |= {
                entrant: (1, -column, -rank) for entrant, (column, rank) in knock_out.eliminated.items()
            }
        gone = {exit_.entrant for exit_ in self.exits}
        ranked = sorted((sort_key, entrant) for entrant, sort_key in sort_keys.items() if entrant not in gone)
        keys = [sort_key for sort_key, _ in ranked]
        placed = [Placing(entrant, 1 + bisect_left(keys, sort_key)) for sort_key, entrant in ranked]
        return (*placed, *(Placing(entrant, None) for entrant in sorted(gone)))

    def podium(self) -> tuple[Placing, ...]:
        """Places 1 to 3, or nothing before the end. Beaten semi-finalists share a place."""
        if self.due() != Finished():
            return ()
        return tuple(placing for placing in self.standings() if placing.place in (1, 2, 3))
