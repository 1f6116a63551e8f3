from collections.abc import Callable
from functools import partial

from hotel_platform.matches.models import Match
from hotel_platform.operations.retention import note_prunable


def for_retention(match: Match, played: object) -> Callable[[], object]:
    return partial(note_prunable, match)
