"""The feeder report, which lists pairs of versions whose payments or results suggest collusion."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Final

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from hotel_platform.ladders.models import FeederReport, MatchPayments, Season, Suspicion
from hotel_platform.ladders.selectors.ladders import lock_ladder
from hotel_platform.ladders.selectors.results import Exclusions, get_matches, iter_batches, to_match_result
from hotel_platform.matches.models import Contest
from hotel_scoring.collusion import Payments, find_feeders
from hotel_scoring.ratings import MatchResult

# The search keeps all its matches in memory, so it reads only the most recent.
MAX_REPORT_MATCHES: Final = 20_000
_COOLDOWN_FACTOR: Final = 30
_QUICK_SEARCH_SECONDS: Final = 0.5


def update_feeder_report(season: Season) -> None:
    """Search again if there are new results and the cooldown after the last search has passed."""
    contests = Contest.objects.filter(pk__in=season.contest_ids)
    revision = contests.aggregate(sum=Sum("revision"))["sum"]
    last = FeederReport.objects.filter(season=season).first()
    if last and (last.revision >= revision or _is_cooling_down(last)):
        return
    started = time.thread_time()
    matches = list(_iter_recent_matches(season))
    found = find_feeders(matches)
    report = FeederReport(
        season=season,
        revision=revision,
        matches=len(matches),
        made_at=timezone.now(),
        seconds=time.thread_time() - started,
    )
    with transaction.atomic():
        lock_ladder(season.ladder_id)
        report.save()
        report.suspicions.all().delete()
        Suspicion.objects.bulk_create(
            Suspicion(report=report, feeder_id=row.pop("feeder"), partner_id=row.pop("partner"), **row)
            for row in map(asdict, found)
        )


def _is_cooling_down(last: FeederReport) -> bool:
    elapsed = (timezone.now() - last.made_at).total_seconds()
    return last.seconds >= _QUICK_SEARCH_SECONDS and elapsed < _COOLDOWN_FACTOR * last.seconds


def _iter_recent_matches(season: Season) -> Iterator[tuple[MatchResult, list[Payments]]]:
    matches, exclusions = get_matches(*season.contest_ids), Exclusions(season)
    too_old = matches.order_by("-pk").values_list("pk", flat=True)[MAX_REPORT_MATCHES:].first()
    for tables in iter_batches(matches, after=too_old or 0):
        stored = MatchPayments.objects.filter(match__in=[table[0].match_id for table in tables])
        payments = dict(stored.values_list("match", "rows"))
        for table in filter(exclusions.allow, tables):
            yield to_match_result(table), [Payments(*row) for row in payments.get(table[0].match_id, ())]
