"""A started tournament as the rules' own value, read from its rows and written back."""

from datetime import datetime
from functools import lru_cache

import msgspec

from hotel_platform.jobs.models import Job, JobState
from hotel_platform.jobs.services import cancel
from hotel_platform.matches.models import Match
from hotel_platform.tournaments.models import Round, Tournament
from hotel_scoring import tournaments as rules
from hotel_scoring.scores import GameScore


def load(tournament: Tournament) -> rules.Tournament:
    """All of it, whatever is held back."""
    earlier = _earlier_rounds(tournament.pk, tournament.created_at, tournament.paired)
    latest = tournament.played.filter(number=tournament.paired).values_list("data", flat=True)
    return rules.Tournament(
        plan=tournament.plan,
        entrants=msgspec.convert(tournament.field, tuple[rules.Entrant, ...]),
        rounds=(*earlier, *(msgspec.convert(data, rules.Round) for data in latest)),
        exits=msgspec.convert(tournament.exits, tuple[rules.Exit, ...]),
        lot=tournament.lot or None,
    )


@lru_cache(maxsize=16)
def _earlier_rounds(pk: int, created_at: datetime, before: int) -> tuple[rules.Round, ...]:
    """They never change. The time tells apart tournaments that share an id, as after a restore."""
    rows = Round.objects.filter(tournament=pk, number__lt=before).order_by("number")
    return tuple(msgspec.convert(data, rules.Round) for data in rows.values_list("data", flat=True))


def load_with_new_results(tournament: Tournament) -> rules.Tournament:
    """As `load`, with the matches that have ended since it was stored."""
    history = load(tournament)
    due = {place_of(match): match for match in history.open_matches()}
    ended = tournament.fixtures.filter(is_open=True, match__job__state=JobState.DONE)
    for fixture in ended.select_related("match"):
        if match := due.get(fixture.place):
            history = history.with_result(match, _result(tournament, fixture.match))
    return history


def _result(tournament: Tournament, match: Match) -> rules.MatchResult:
    bots = list(match.entrants.values_list("version__bot", flat=True))
    seeds = dict(tournament.entries.filter(bot__in=bots).values_list("bot", "seed"))
    games = []
    for game in match.games.defer("decisions"):
        faulted = {fault["seat"] for fault in game.faults}
        seats = enumerate(zip(game.places, game.points, strict=True))
        scores = tuple(GameScore(place, points, seat in faulted) for seat, (place, points) in seats)
        games.append((game.sitting, game.deal, scores))
    return rules.MatchResult.of_games([(seeds[bot] or 0) - 1 for bot in bots], games)


def store(tournament: Tournament, history: rules.Tournament) -> None:
    """Within `changing`. Matches for which no table waits any more are called off."""
    for number in range(max(tournament.paired, 1), len(history.rounds) + 1):
        data = msgspec.to_builtins(history.rounds[number - 1])
        if number > tournament.paired:
            Round.objects.create(tournament=tournament, number=number, data=data)
        else:
            tournament.played.filter(number=number).update(data=data)
    tournament.paired, tournament.exits = len(history.rounds), msgspec.to_builtins(history.exits)
    tournament.has_work = True
    call_off(tournament, but={place_of(match) for match in history.open_matches()})


def call_off(tournament: Tournament, but: set[tuple[int, int, int]]) -> None:
    over = [fixture.pk for fixture in tournament.fixtures.filter(is_open=True) if fixture.place not in but]
    if over:
        closed = tournament.fixtures.filter(pk__in=over)
        cancel(Job.objects.filter(pk__in=closed.values("match__job")))
        closed.update(is_open=False)


def place_of(match: rules.MatchDue) -> tuple[int, int, int]:
    return match.round, match.table, match.match
