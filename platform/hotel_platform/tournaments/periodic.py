from collections.abc import Callable, Iterable

from hotel_platform.hooks import PeriodicJob
from hotel_platform.tournaments.models import BEFORE_START, Tournament
from hotel_platform.tournaments.services.lifecycle import apply_schedule, find_due_by_schedule
from hotel_platform.tournaments.services.locking import ConcurrentChangeError
from hotel_platform.tournaments.services.rounds import advance, find_ready_to_advance


def apply_schedules() -> None:
    # Building the full query is costly, and most arenas have no tournament to prepare.
    if Tournament.objects.filter(state__in=BEFORE_START).exists():
        _for_each(find_due_by_schedule(), apply_schedule)


def run_rounds() -> None:
    _for_each(find_ready_to_advance(), advance)


def _for_each(tournaments: Iterable[Tournament], step: Callable[[Tournament], None]) -> None:
    """A failure in one tournament does not block the others."""
    failure = None
    for tournament in tournaments:
        try:
            step(tournament)
        except ConcurrentChangeError:
            continue  # The next tick finds any work that remains.
        except Exception as error:
            error.add_note(f"In the tournament {tournament.slug}.")
            failure = error
    if failure:
        raise failure


JOBS = [PeriodicJob("update tournaments", apply_schedules), PeriodicJob("run tournament rounds", run_rounds)]
