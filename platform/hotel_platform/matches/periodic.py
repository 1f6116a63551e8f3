from typing import Final

from hotel_platform.hooks import PeriodicJob
from hotel_platform.matches.luck import measure_match
from hotel_platform.matches.models import Match

_MATCHES_PER_RUN: Final = 50


def measure_waiting_matches() -> None:
    waiting = Match.objects.awaiting_luck()
    for pk in list(waiting.order_by("pk").values_list("pk", flat=True)[:_MATCHES_PER_RUN]):
        # Each is loaded at its turn, because another scheduler may have measured it by then.
        if match := waiting.filter(pk=pk).for_display().defer(None).first():
            measure_match(match)


JOBS = [PeriodicJob("measure luck", measure_waiting_matches, keeps_up=True)]
