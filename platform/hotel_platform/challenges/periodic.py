from hotel_platform.challenges.models import Comparison
from hotel_platform.challenges.services import advance_comparison
from hotel_platform.hooks import PeriodicJob
from hotel_platform.jobs.models import Category


def advance_comparisons() -> None:
    # Low-priority tests take turns, so whoever starts one also queues its matches.
    running = Comparison.objects.running().exclude(category=Category.BOSS)
    for comparison in running.select_related("new", "old"):
        advance_comparison(comparison)


JOBS = [PeriodicJob("advance comparisons", advance_comparisons)]
