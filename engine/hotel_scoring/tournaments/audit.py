"""Check that a recorded history is one that the rules could have produced."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from msgspec.structs import replace

from hotel_scoring.tournaments.history import Round, Table
from hotel_scoring.tournaments.outcomes import count_extra_deals, get_outcome
from hotel_scoring.tournaments.plan import draw_lot
from hotel_scoring.tournaments.tournament import PairRound, PlayMatches, Tournament


def audit(tournament: Tournament) -> list[str]:
    """List the problems with the seeding, exits, pairings and the shape of the results, if there are any.

    It stops at the first invalid round, because later ones depend on it. Scores are not checked.
    """
    if problems := list(_entrant_problems(tournament)):
        return problems
    for number, recorded in enumerate(tournament.rounds, 1):
        due = tournament.as_of(number - 1).due()
        if isinstance(due, PlayMatches):
            undecided = format_table(number - 1, due.matches[0].table)
            return [f"{undecided} is not decided, but the next round began."]
        if not isinstance(due, PairRound):
            return [f"Round {number} is recorded, but the tournament was over."]
        if problems := list(_pairing_problems(tournament, due, recorded)):
            return problems
        for index, table in enumerate(recorded.tables):
            if problem := _table_problem(tournament, number, table):
                problems.append(f"{format_table(number, index)} {problem}.")
        if problems:
            return problems
    return []


def format_table(number: int, index: int) -> str:
    return f"Round {number}, table {index + 1}"


def format_names(tournament: Tournament, entrants: Iterable[int]) -> str:
    """Quote the names, so that one cannot look like part of the message or carry control characters."""
    known = range(len(tournament.entrants))
    listed = [repr(tournament.entrants[e].name) if e in known else f"unknown entrant {e}" for e in entrants]
    return ", ".join(listed[:8]) + (" and more" if listed[8:] else "") or "nobody"


def _entrant_problems(tournament: Tournament) -> Iterator[str]:
    if tournament.lot is not None and draw_lot(tournament.entrants, tournament.lot) != tournament.entrants:
        yield "The seeding is not the one that the published lot gives."
    present = set(range(len(tournament.entrants)))
    for exit_ in tournament.exits:
        if exit_.entrant not in present or not 0 <= exit_.round <= len(tournament.rounds):
            yield f"{format_names(tournament, [exit_.entrant])} cannot have left in round {exit_.round}."
            return
        present.remove(exit_.entrant)


def _pairing_problems(tournament: Tournament, due: PairRound, recorded: Round) -> Iterator[str]:
    for index, (stated, actual) in enumerate(zip_longest(recorded.as_paired().tables, due.round.tables)):
        if stated != actual:
            seated = format_names(tournament, stated.entrants if stated else ())
            paired = format_names(tournament, actual.entrants if actual else ())
            where = " in another group or stage" if seated == paired else ""
            yield f"{format_table(due.number, index)} seats {seated}, but the rules pair {paired}{where}."
            if stated is None or actual is None:
                break
    if recorded.byes != due.round.byes:
        given, owed = format_names(tournament, recorded.byes), format_names(tournament, due.round.byes)
        yield f"Round {due.number} gives a bye to {given}, but the rules give it to {owed}."


def _table_problem(tournament: Tournament, number: int, table: Table) -> str | None:
    if table.settlement and not table.settlement.fits(table.entrants):
        return "is settled without a reason, or without a rank for each entrant"
    for match, result in enumerate(table.results):
        deals = count_extra_deals(tournament, match) if match else tournament.plan.deals(table.stage)
        if not result.fits(table.entrants, deals):
            return f"must have {deals} deals by its own entrants in match {match + 1}"
        if match and not _was_open(tournament, number, table, match):
            return f"played match {match + 1} though it was not tied"
    if table.settlement and not _was_open(tournament, number, table, len(table.results)):
        return "is settled though play had decided it"
    return None


def _was_open(tournament: Tournament, number: int, table: Table, matches: int) -> bool:
    """Whether the table was still undecided after this many matches, with or without its forfeits."""
    then = replace(table, results=table.results[:matches], settlement=None)
    forfeits = [exit_ for exit_ in tournament.exits if exit_.entrant in table.entrants]
    return any(
        get_outcome(replace(tournament, exits=tuple(forfeits[:count])), number, then).deals_due
        for count in range(len(forfeits) + 1)
    )
