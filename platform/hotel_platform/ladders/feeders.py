"""The organisers' report of pairs whose payments, or results together, are out of line."""

import time
from collections.abc import Iterator
from typing import Final

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from hotel_platform.ladders.access import lock_ladder
from hotel_platform.ladders.models import FeederReport, MatchPayments, Season, Suspicion
from hotel_platform.ladders.results import Exclusions, as_result, matches_of, pieces
from hotel_platform.ladders.standings import cooldown_elapsed
from hotel_platform.matches.models import Contest
from hotel_scoring.collusion import Payments, find_feeders
from hotel_scoring.ratings import MatchResult

# The search holds its matches in memory.
MOST_MATCHES: Final = 20_000
_REST: Final = 30


def update_report(season: Season) -> None:
    """Search again if there are new results, and the last search has been paid for in rest."""
    contests = Contest.objects.filter(pk__in=season.contest_ids)
    revision = contests.aggregate(sum=Sum("revision"))["sum"]
    last = FeederReport.objects.filter(season=season).first()
    if last and (last.revision >= revision or not cooldown_elapsed(last.made_at, last.seconds, _REST)):
        return
    started = time.thread_time()
    matches = list(_recent_matches(season))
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
            Suspicion(
                report=report,
                feeder_id=each.feeder,
                partner_id=each.partner,
                evidence=each.evidence,
                matches=each.matches,
                observed=each.observed,
                expected=each.expected,
                p_value=each.p_value,
            )
            for each in found
        )


def suspicions_of(season: Season) -> QuerySet[Suspicion]:
    """The strongest first."""
    authors = [f"{who}__bot__{author}" for who in ("feeder", "partner") for author in ("owner", "team")]
    return Suspicion.objects.filter(report=season.pk).select_related(*authors).order_by("pk")


def _recent_matches(season: Season) -> Iterator[tuple[MatchResult, list[Payments]]]:
    matches, out = matches_of(*season.contest_ids), Exclusions(season)
    too_old = matches.order_by("-pk").values_list("pk", flat=True)[MOST_MATCHES:].first()
    for tables in pieces(matches, after=too_old or 0):
        stored = MatchPayments.objects.filter(match__in=[table[0].match_id for table in tables])
        payments = dict(stored.values_list("match", "rows"))
        for table in filter(out.spare, tables):
            yield as_result(table), [Payments(*row) for row in payments.get(table[0].match_id, ())]
