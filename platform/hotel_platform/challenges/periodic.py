from hotel_platform.challenges.models import Comparison
from hotel_platform.challenges.services import advance_comparison
from hotel_platform.hooks import PeriodicJob


def advance_comparisons() -> None:
    for comparison in Comparison.objects.running().select_related("new", "old"):
        advance_comparison(comparison)


JOBS = [PeriodicJob("advance comparisons", advance_comparisons)]
