"""Recording results, pairing rounds, and creating matches for the workers."""

from collections import Counter
from collections.abc import Container

import msgspec

from hotel_platform.core import audit
from hotel_platform.jobs.models import UNFINISHED, Category, Job, JobState
from hotel_platform.jobs.services.lifecycle import cancel
from hotel_platform.matches.services import create_match
from hotel_platform.tournaments.models import IN_PROGRESS, Fixture, Round, State, Tournament
from hotel_platform.tournaments.selectors.estimates import count_worker_slots
from hotel_platform.tournaments.selectors.history import get_fixture_key, load_with_new_results
from hotel_platform.tournaments.services.locking import lock_for_update
from hotel_scoring import tournaments as rules


def _get_queue_limit() -> int:
    """Unfinished matches per tournament. With more, a pause would be slow and other matches would wait."""
    return 2 * count_worker_slots() + 2


def find_ready_to_advance() -> list[Tournament]:
    """Tournaments with a new result, or with work to do and room in the queue. It loads no rounds."""
    active = list(Tournament.objects.filter(state__in=IN_PROGRESS).values_list("pk", "state", "has_work"))
    if not active:
        return []
    jobs = list(Fixture.objects.filter(is_open=True).values_list("tournament", "match__job__state"))
    busy, limit = Counter(pk for pk, state in jobs if state in UNFINISHED), _get_queue_limit()
    ready = {pk for pk, state in jobs if state == JobState.DONE}
    ready |= {pk for pk, state, work in active if work and state == State.RUNNING and busy[pk] < limit}
    return list(Tournament.objects.filter(pk__in=ready, state__in=IN_PROGRESS))


def advance(tournament: Tournament) -> None:
    """Raises `ConcurrentChangeError` and saves nothing if another scheduler or a user changed it first."""
    history = load_with_new_results(tournament)
    due = history.due() if tournament.state == State.RUNNING else None
    if isinstance(due, rules.PairRound):
        history = history.with_round(due)
    with lock_for_update(tournament, if_unchanged=True):
        save_history(tournament, history)
        if due == rules.Finished():
            tournament.state, tournament.has_work = State.FINISHED, False
            audit.record(None, "tournament.finish", "Every match has been played.", event=tournament)
        elif due is not None:
            _create_matches(tournament, history)


def _create_matches(tournament: Tournament, history: rules.Tournament) -> None:
    waiting = tournament.fixtures.filter(is_open=True)
    existing = {fixture.key for fixture in waiting}
    missing = [due for due in history.open_matches() if get_fixture_key(due) not in existing]
    room = max(0, _get_queue_limit() - waiting.filter(match__job__state__in=UNFINISHED).count())
    for due in missing[:room]:
        entries = tournament.entries.filter(seed__in=[entrant + 1 for entrant in due.entrants])
        match = create_match(
            [entry.version for entry in entries.select_related("version__bot") if entry.version],
            ruleset=tournament.ruleset,
            deals=due.deals,
            contest=tournament.contest,
            held=tournament.is_round_held(due.round),
            category=Category.FINAL,
        )
        # A forfeit in a held round can revive a tie whose extra match was cancelled.
        tournament.fixtures.filter(round=due.round, table=due.table, leg=due.match).delete()
        tournament.fixtures.create(
            round=due.round, table=due.table, leg=due.match, match=match, commitment=match.commitment
        )
    tournament.has_work = len(missing) > room


def save_history(tournament: Tournament, history: rules.Tournament) -> None:
    """Cancels the matches that no table needs any more. Call it in `lock_for_update`."""
    for number in range(max(tournament.paired, 1), len(history.rounds) + 1):
        data = msgspec.to_builtins(history.rounds[number - 1])
        if number > tournament.paired:
            Round.objects.create(tournament=tournament, number=number, data=data)
        else:
            tournament.played.filter(number=number).update(data=data)
    tournament.paired, tournament.exits = len(history.rounds), msgspec.to_builtins(history.exits)
    tournament.has_work = True
    cancel_open_matches(tournament, keep={get_fixture_key(match) for match in history.open_matches()})


def cancel_open_matches(tournament: Tournament, keep: Container[tuple[int, int, int]] = ()) -> None:
    if ids := [each.pk for each in tournament.fixtures.filter(is_open=True) if each.key not in keep]:
        closed = tournament.fixtures.filter(pk__in=ids)
        cancel(Job.objects.filter(pk__in=closed.values("match__job")))
        closed.update(is_open=False)
