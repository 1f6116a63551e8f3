from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import msgspec

from hotel_engine import Replay
from hotel_platform.insights.models import Habits
from hotel_platform.insights.tallies import FaultExample, Tally, count_choices
from hotel_platform.matches.models import Match
from hotel_scoring.seatings import seating


def count_habits(match: Match, games: Sequence[tuple[int, Replay]]) -> Callable[[], None]:
    versions = list(match.entrants.values_list("version", flat=True))
    tallies: dict[int, Tally] = defaultdict(Tally)
    deals: Counter[int] = Counter()  # Each sitting's games come in the order of the deals.
    for sitting, replay in games:
        seated = [tallies[versions[position]] for position in seating(match.seats, sitting)]
        count_choices(replay, seated)
        for fault in replay.faults:
            example = FaultExample(match.pk, deals[sitting], sitting, fault.step)
            seated[fault.seat].add_faults(fault.kind.value, 1, [example])
        deals[sitting] += 1
    return partial(_save_tallies, match, tallies)


def _save_tallies(match: Match, tallies: dict[int, Tally]) -> None:
    if not Match.objects.public().filter(pk=match.pk).exists():
        return
    # Rows are always locked in the same order, so that two reports cannot deadlock.
    Habits.objects.bulk_create((Habits(version_id=pk) for pk in sorted(tallies)), ignore_conflicts=True)
    for habits in Habits.objects.select_for_update().filter(pk__in=tallies).order_by("pk"):
        total = habits.get_tally()
        total.add(tallies[habits.pk])
        habits.data = msgspec.to_builtins(total)
        habits.is_review_due |= bool(match.luck_model)
        habits.save(update_fields=["data", "is_review_due"])
