"""Storing an open season's standings and their history."""

import math
from collections.abc import Iterable, Sequence
from typing import Final

from django.db import transaction
from django.db.models import QuerySet

from hotel_platform.ladders.models import Revision, Season, Snapshot, Standing
from hotel_platform.ladders.selectors.history import choose_anchors, snapshot_key

MAX_SNAPSHOTS: Final = 100
ROWS_PER_TRANSACTION: Final = 250
_FIGURES: Final = [*(name for name in Revision.COLUMNS if name != "version_id"), "discounted"]
_SHOWN: Final = ("version_id", "rank", "games", "matches", "provisional", "rating", "low", "high", "win_rate")


def store_standings(
    season: Season, revision: int, standings: Sequence[Standing], matches: int, **fields: object
) -> None:
    """Store a fit of this revision of the results, with the season's `fields`, unless a newer is first.

    The leaderboard changes in one transaction. The rows of past versions, which may be thousands, are written
    before it in short ones, and only if a figure that a page shows has changed. If this is interrupted the
    season stays stale, and so is refitted.
    """
    # From here on no older fit writes, so the rows that are read next stay as they are.
    if not _not_overtaken(season, revision).update(storing_revision=revision):
        return
    stored = {row[0]: row for row in season.standings.values_list(*_SHOWN)}
    ranked = {version for version, rank, *_ in stored.values() if rank}
    board = [row for row in standings if row.rank or row.version_id in ranked]
    past = [
        row
        for row in standings
        if not (row.rank or row.version_id in ranked)
        and _as_shown(getattr(row, name) for name in _SHOWN) != _as_shown(stored.get(row.version_id, ()))
    ]
    gone = stored.keys() - {row.version_id for row in standings}
    snapshot = _build_snapshot(season, standings)
    for start in range(0, len(past), ROWS_PER_TRANSACTION):
        with transaction.atomic():
            if not _not_overtaken(season, revision).update(storing_revision=revision):
                return
            _save(past[start : start + ROWS_PER_TRANSACTION])
    with transaction.atomic():
        if _not_overtaken(season, revision).update(fitted_revision=revision, **fields):
            season.standings.filter(version__in=gone).delete()
            _save(board)
            add_snapshot(season, matches, snapshot)


def _as_shown(row: Iterable[object]) -> list[object]:
    return [
        round(value, 6 if name == "win_rate" else 0) if isinstance(value, float) else value
        for name, value in zip(_SHOWN, row, strict=False)
    ]


def _not_overtaken(season: Season, revision: int) -> QuerySet[Season]:
    same = Season.objects.running().filter(contest=season.contest_id)
    return same.filter(fitted_revision__lt=revision, storing_revision__lte=revision)


def _save(rows: Sequence[Standing]) -> None:
    Standing.objects.bulk_create(
        rows,
        batch_size=500,
        update_conflicts=True,
        unique_fields=["season", "version"],
        update_fields=_FIGURES,
    )


def _build_snapshot(season: Season, standings: Iterable[Standing]) -> dict[str, list[float]]:
    bot_ids = dict(season.entries.values_list("version", "version__bot"))
    return {
        snapshot_key(bot_ids[row.version_id]): [row.version_id, round(row.rating, 1), round(row.margin, 1)]
        for row in standings
        if row.rank and row.version_id in bot_ids
    }


def add_snapshot(season: Season, matches: int, ratings: dict[str, list[float]]) -> None:
    if not ratings:
        return
    Snapshot.objects.update_or_create(
        season=season,
        matches=matches,
        defaults={"ratings": ratings, "anchors": choose_anchors(ratings.values())},
    )
    match_counts = list(season.snapshots.order_by("matches").values_list("matches", flat=True))
    if len(match_counts) > MAX_SNAPSHOTS:
        season.snapshots.filter(matches=_choose_snapshot_to_drop(match_counts)).delete()


def _choose_snapshot_to_drop(match_counts: Sequence[int]) -> int:
    """Choose the snapshot that leaves the smallest gap for its age, so recent history keeps more detail."""
    triples = zip(match_counts, match_counts[1:], match_counts[2:], strict=False)
    return min(triples, key=lambda near: (near[2] - near[0]) / math.sqrt(match_counts[-1] - near[1]))[1]
