from collections.abc import Callable, Iterable

from hotel_platform.hooks import PeriodicJob
from hotel_platform.tournaments.changes import OvertakenError
from hotel_platform.tournaments.life_cycle import due_by_the_clock, follow_the_clock
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.running import advance, with_news


def keep_times() -> None:
    _for_each(due_by_the_clock(), follow_the_clock)


def run_rounds() -> None:
    _for_each(with_news(), advance)


def _for_each(tournaments: Iterable[Tournament], step: Callable[[Tournament], None]) -> None:
    """One that fails holds up no other."""
    failure = None
    for tournament in tournaments:
        try:
            step(tournament)
        except OvertakenError:
            continue  # What is left of the work is found at the next tick.
        except Exception as error:
            error.add_note(f"In the tournament {tournament.slug}.")
            failure = error
    if failure:
        raise failure


JOBS = [PeriodicJob("keep tournaments' times", keep_times), PeriodicJob("run tournament rounds", run_rounds)]
