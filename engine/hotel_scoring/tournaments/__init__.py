"""Tournaments as pure functions of a plan, the seeded entrants and what has happened so far.

    tournament = Tournament(Plan(format=Format.SWISS), entrants)
    while (due := tournament.due()) != Finished():
        if isinstance(due, PairRound):
            tournament = tournament.with_round(due)
        else:
            for match in due.matches:
                tournament = tournament.with_result(match, MatchResult.of_games(*play(match)))
    tournament.podium()

Rounds count from 1. Entrants (by seeding), tables, matches, groups, sittings and deals are indexes from 0.
`Tournament` and its parts are stored with `msgspec.to_builtins`, and read with `msgspec.convert`.
docs/tournament-formats.md has the rules.
"""

from hotel_scoring.archives.members import ArchiveError
from hotel_scoring.archives.proofs import MatchProof
from hotel_scoring.tournaments.archive import archive_chunks, write_archive
from hotel_scoring.tournaments.audit import audit
from hotel_scoring.tournaments.brackets import Feed, Node, Side
from hotel_scoring.tournaments.forecast import Forecast, StageForecast, forecast
from hotel_scoring.tournaments.history import Exit, ExitKind, MatchResult, Round, Settlement, Table
from hotel_scoring.tournaments.league import Criterion, LeagueRow, Meeting
from hotel_scoring.tournaments.outcomes import DecidedBy, Outcome
from hotel_scoring.tournaments.plan import Entrant, Format, Plan, Stage, TournamentError, draw_lot
from hotel_scoring.tournaments.tournament import (
    Finished,
    MatchDue,
    PairRound,
    Placing,
    PlayMatches,
    Standing,
    Tournament,
)
from hotel_scoring.tournaments.verification import Verification, verify_archive

__all__ = [
    "ArchiveError",
    "Criterion",
    "DecidedBy",
    "Entrant",
    "Exit",
    "ExitKind",
    "Feed",
    "Finished",
    "Forecast",
    "Format",
    "LeagueRow",
    "MatchDue",
    "MatchProof",
    "MatchResult",
    "Meeting",
    "Node",
    "Outcome",
    "PairRound",
    "Placing",
    "Plan",
    "PlayMatches",
    "Round",
    "Settlement",
    "Side",
    "Stage",
    "StageForecast",
    "Standing",
    "Table",
    "Tournament",
    "TournamentError",
    "Verification",
    "archive_chunks",
    "audit",
    "draw_lot",
    "forecast",
    "verify_archive",
    "write_archive",
]
