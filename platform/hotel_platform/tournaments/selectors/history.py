"""Loads a started tournament's rows into a `hotel_scoring.tournaments.Tournament`, called its history."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache

import msgspec

from hotel_platform.core.errors import RefusedError
from hotel_platform.jobs.models import JobState
from hotel_platform.matches.models import Match
from hotel_platform.tournaments.models import Round, Tournament
from hotel_scoring import tournaments as rules
from hotel_scoring.scores import GameScore


def load_history(tournament: Tournament) -> rules.Tournament:
    """The whole history, including results that are held back."""
    earlier = _load_earlier_rounds(tournament.pk, tournament.created_at, tournament.paired)
    latest = tournament.played.filter(number=tournament.paired).values_list("data", flat=True)
    return rules.Tournament(
        plan=tournament.plan,
        entrants=msgspec.convert(tournament.field, tuple[rules.Entrant, ...]),
        rounds=(*earlier, *(msgspec.convert(data, rules.Round) for data in latest)),
        exits=msgspec.convert(tournament.exits, tuple[rules.Exit, ...]),
        lot=tournament.lot or None,
    )


@lru_cache(maxsize=16)
def _load_earlier_rounds(pk: int, created_at: datetime, before: int) -> tuple[rules.Round, ...]:
    """Earlier rounds never change. `created_at` is in the key because a restore can reuse an id."""
    rows = Round.objects.filter(tournament=pk, number__lt=before).order_by("number")
    return tuple(msgspec.convert(data, rules.Round) for data in rows.values_list("data", flat=True))


def load_with_new_results(tournament: Tournament) -> rules.Tournament:
    """Like `load_history`, plus the matches that have finished since it was saved."""
    history = load_history(tournament)
    due = {get_fixture_key(match): match for match in history.open_matches()}
    ended = tournament.fixtures.filter(is_open=True, match__job__state=JobState.DONE)
    for fixture in ended.select_related("match"):
        if match := due.get(fixture.key):
            history = history.with_result(match, _build_result(tournament, fixture.match))
    return history


def _build_result(tournament: Tournament, match: Match) -> rules.MatchResult:
    bots = list(match.entrants.values_list("version__bot", flat=True))
    seeds = dict(tournament.entries.filter(bot__in=bots).values_list("bot", "seed"))
    games = []
    for game in match.games.defer("decisions"):
        faulted = {fault["seat"] for fault in game.faults}
        seats = enumerate(zip(game.places, game.points, strict=True))
        scores = tuple(GameScore(place, points, seat in faulted) for seat, (place, points) in seats)
        games.append((game.sitting, game.deal, scores))
    return rules.MatchResult.of_games([(seeds[bot] or 0) - 1 for bot in bots], games)


def get_fixture_key(match: rules.MatchDue) -> tuple[int, int, int]:
    return match.round, match.table, match.match


def can_reveal(tournament: Tournament) -> bool:
    number = tournament.held_from
    if number is None or number > tournament.paired:
        return False
    return number < tournament.paired or not load_history(tournament).open_matches()


@contextmanager
def refuse_rule_errors() -> Iterator[None]:
    """Report what the tournament rules reject as an invalid request, not as a server error."""
    try:
        yield
    except rules.TournamentError as error:
        raise RefusedError(str(error)) from None
