"""Revising a closed season's standings. The final run's ratings never change: only who is ranked does."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.ladders.models import Revision, Ruling, Season, Standing
from hotel_scoring.ratings import get_sort_key

Row = dict[str, Any]


def store_first_revision(season: Season, standings: Iterable[Standing]) -> None:
    rows = sorted((_to_row(each) for each in standings if each.rank), key=lambda row: row["rank"])
    season.revisions.create(number=1, reason="The final run finished.", created_at=timezone.now(), rows=rows)


def revise_standings(
    season: Season, reason: str, *, added: Iterable[Standing] = (), by: User | None = None
) -> Revision:
    """Rank the entries that count now and are not disqualified. This needs the ladder's lock."""
    first, last = season.revisions.get(number=1), season.revisions.latest("number")
    rulings = Ruling.objects.after_close().filter(season=season, lifted_at=None)
    disqualified = dict(rulings.values_list("version", "reason"))
    versions = season.sealed_entries.values_list("version", flat=True)
    replaced = set(versions) - set(versions.filter(pk__in=season.sealed_entries.counting()))
    rows: list[Row] = [
        row | {"rank": None, "tied_with_next": False} for row in [*last.rows, *map(_to_row, added)]
    ]
    ranked = [row for row in rows if row["version_id"] not in {*replaced, *disqualified}]
    ranked.sort(key=lambda row: get_sort_key(row["version_id"], row["rating"], row["matches"]))
    for rank, row in enumerate(ranked, start=1):
        row["rank"] = rank
    known = {(a["version_id"], b["version_id"]): a["tied_with_next"] for a, b in pairwise(first.rows)}
    for above, below in pairwise(ranked):
        above["tied_with_next"] = known.get(
            (above["version_id"], below["version_id"]), _is_close(above, below)
        )
    rows = ranked + [row for row in rows if row["rank"] is None]
    season.standings.filter(version__in=[row["version_id"] for row in rows]).delete()
    Standing.objects.bulk_create((Standing(season=season, **row) for row in rows), batch_size=500)
    return season.revisions.create(
        number=last.number + 1,
        reason=reason,
        by=by,
        created_at=timezone.now(),
        rows=rows,
        disqualified=disqualified,
    )


def _to_row(standing: Standing) -> Row:
    return {name: getattr(standing, name) for name in Revision.COLUMNS}


def _is_close(above: Row, below: Row) -> bool:
    """The fit's covariance is not stored, so new neighbours' intervals are taken to be independent."""
    margin = math.hypot(above["high"] - above["low"], below["high"] - below["low"]) / 2
    return bool(above["rating"] - below["rating"] <= margin)
