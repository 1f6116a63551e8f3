"""The scheduler's part: taking results in, pairing rounds, and feeding matches to the workers."""

from collections import Counter

from django.db.models import Sum

from hotel_platform.jobs.models import UNFINISHED, JobState, Worker
from hotel_platform.matches.services import create_match
from hotel_platform.tournaments.changes import changing
from hotel_platform.tournaments.history import load_with_new_results, place_of, store
from hotel_platform.tournaments.models import UNDER_WAY, Fixture, State, Tournament
from hotel_scoring import tournaments as rules


def live_slots() -> int:
    return Worker.objects.live().aggregate(slots=Sum("slots"))["slots"] or 0


def _window() -> int:
    """A tournament's most unfinished matches. With more, a pause would be slow and other matches wait."""
    return 2 * live_slots() + 2


def with_news() -> list[Tournament]:
    """Those that have a new result, or work to do and room for it. It reads no round."""
    under_way = list(Tournament.objects.filter(state__in=UNDER_WAY).values_list("pk", "state", "has_work"))
    if not under_way:
        return []
    jobs = list(Fixture.objects.filter(is_open=True).values_list("tournament", "match__job__state"))
    busy, window = Counter(pk for pk, state in jobs if state in UNFINISHED), _window()
    news = {pk for pk, state in jobs if state == JobState.DONE}
    news |= {pk for pk, state, work in under_way if work and state == State.RUNNING and busy[pk] < window}
    return list(Tournament.objects.filter(pk__in=news, state__in=UNDER_WAY))


def advance(tournament: Tournament) -> None:
    """Raises `OvertakenError`, and changes nothing, if another scheduler or a user came first."""
    history = load_with_new_results(tournament)
    due = history.due() if tournament.state == State.RUNNING else None
    if isinstance(due, rules.PairRound):
        history = history.with_round(due)
    with changing(tournament, as_read=True):
        store(tournament, history)
        if due == rules.Finished():
            tournament.state, tournament.has_work = State.FINISHED, False
        elif due is not None:
            _feed(tournament, history)


def _feed(tournament: Tournament, history: rules.Tournament) -> None:
    waiting = tournament.fixtures.filter(is_open=True)
    made = {fixture.place for fixture in waiting}
    missing = [due for due in history.open_matches() if place_of(due) not in made]
    room = max(0, _window() - waiting.filter(match__job__state__in=UNFINISHED).count())
    for due in missing[:room]:
        entries = tournament.entries.filter(seed__in=[entrant + 1 for entrant in due.entrants])
        match = create_match(
            [entry.version for entry in entries.select_related("version") if entry.version],
            ruleset=tournament.ruleset,
            deals=due.deals,
            contest=tournament.contest,
            held=tournament.holds_back(due.round),
        )
        tournament.fixtures.create(
            round=due.round, table=due.table, leg=due.match, match=match, commitment=match.commitment
        )
    tournament.has_work = len(missing) > room
