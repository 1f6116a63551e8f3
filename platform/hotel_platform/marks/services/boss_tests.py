"""The one test of each marked version against each boss.

Tests begin at the close, when submissions can no longer be reopened. The scheduler plays them as it does any
other comparison.
"""

from itertools import islice
from typing import Final

from django.db import transaction
from django.db.models import F, OuterRef, Q, Subquery, Sum

from hotel_platform.accounts.models import User
from hotel_platform.bosses.selectors import get_bosses
from hotel_platform.bosses.services.comparisons import MARGIN
from hotel_platform.challenges.models import Comparison, ComparisonOutcome
from hotel_platform.challenges.services import create_comparison
from hotel_platform.classes.models import SealedMember
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError
from hotel_platform.jobs.models import Worker
from hotel_platform.jobs.selectors import describe_missing_worker, list_live_runtimes
from hotel_platform.ladders.models import Revision, Season
from hotel_platform.marks import conf
from hotel_platform.marks.models import BossTest, Scheme, SealedBoss, SealedTerms
from hotel_platform.marks.selectors.sheets import Sheet
from hotel_platform.matches.models import Contest

_SPARE_TESTS: Final = 2


@transaction.atomic
def seal_terms(season: Season) -> SealedTerms:
    """Store the bosses, rules and cap as they are now, unless the season has its terms already."""
    game = season.game
    terms, is_new = SealedTerms.objects.get_or_create(
        season=season, defaults={"ruleset": game.ruleset, "limits": game.limits, "max_deals": conf.MARK_DEALS}
    )
    if is_new:
        bosses = get_bosses(season.ladder, season)
        SealedBoss.objects.bulk_create(SealedBoss(terms=terms, version=boss) for boss in bosses)
    return terms


def plan_tests() -> None:
    """Give tests to the versions of a new scheme, a new revision, or members who were added to a record."""
    revisions = Revision.objects.filter(season=OuterRef("season")).order_by("-number").values("number")[:1]
    is_recorded = Q(classroom=OuterRef("classroom"), season=OuterRef("season"))
    records = SealedMember.objects.filter(is_recorded).order_by("-pk").values("pk")[:1]
    schemes = Scheme.objects.filter(boss_points__gt=0, season__closed_at__isnull=False).annotate(
        revision=Subquery(revisions), record=Subquery(records)
    )
    for scheme in schemes.filter(Q(revision__gt=F("planned_revision")) | Q(record__gt=F("planned_record"))):
        # Only a season that was sealed before the arena had marks lacks its terms.
        bosses = list(seal_terms(scheme.season).bosses.order_by("pk"))
        versions = dict.fromkeys(mark.row.version for mark in Sheet(scheme).marks if mark.bosses)
        tests = [BossTest(boss=boss, version=version) for version in versions if version for boss in bosses]
        BossTest.objects.bulk_create(tests, batch_size=200, ignore_conflicts=True)
        planned = {"planned_revision": scheme.revision, "planned_record": scheme.record or 0}
        Scheme.objects.filter(pk=scheme.pk).update(**planned)


def start_tests() -> None:
    """Keep about as many tests running as there are slots, because each costs queries at every tick."""
    marked = Scheme.objects.filter(boss_points__gt=0).values("season")
    waiting = BossTest.objects.playable().filter(comparison=None, boss__terms__season__in=marked)
    if not waiting.exists():
        return
    slots = Worker.objects.live().aggregate(slots=Sum("slots"))["slots"] or 0
    running = BossTest.objects.filter(comparison__in=Comparison.objects.running()).select_related("version")
    workers = list_live_runtimes()

    def has_worker(test: BossTest) -> bool:
        runtimes = [*test.version.runtimes, *test.boss.version.runtimes]
        return not describe_missing_worker(runtimes, workers)

    # Tests that wait for a missing runtime must not hold up the others.
    room = _SPARE_TESTS + slots - sum(map(has_worker, running.select_related("boss__version")))
    ready = filter(has_worker, waiting.select_related("version", "boss__version").order_by("pk"))
    for test in islice(ready, room) if room > 0 else ():
        _start(test)


@transaction.atomic
def resume_tests(sheet: Sheet, *, by: User) -> int:
    """Continue the class's stopped tests from the deals that they have played. Return how many."""
    report, versions = sheet.report, [mark.row.version for mark in sheet.marks if mark.bosses]
    tests = BossTest.objects.of_season(report.season).playable().filter(version__in=versions)
    stopped = Comparison.objects.filter(pk__in=tests.values("comparison"), outcome=ComparisonOutcome.FAILED)
    comparisons = list(stopped.select_for_update(no_key=True).order_by("pk"))
    if not comparisons:
        raise ConflictError("No stopped test can be resumed. Release a benched version or boss first.")
    for comparison in comparisons:
        # The abandoned matches stay behind in the old contest, or they would stop the test again.
        contest = _create_contest(tests.get(comparison=comparison))
        comparison.matches.done().update(contest=contest)
        comparison.contest, comparison.outcome = contest, ComparisonOutcome.RUNNING
        comparison.save(update_fields=["contest", "outcome"])
    summary = f"Resumed {len(comparisons)} of the boss tests of {report.season}."
    audit.record(by, "marks.resume", summary, event=report.classroom)
    return len(comparisons)


@transaction.atomic
def _start(test: BossTest) -> None:
    if not BossTest.objects.select_for_update(no_key=True).filter(pk=test.pk, comparison=None).first():
        return
    terms = test.boss.terms
    test.comparison = create_comparison(
        test.version,
        test.boss.version,
        ruleset=terms.ruleset,
        limits=terms.limits,
        contest=_create_contest(test),
        margin=MARGIN,
        max_deals=terms.max_deals,
    )
    test.save(update_fields=["comparison"])


def _create_contest(test: BossTest) -> Contest:
    """It is not one of the ladder's, whose matches are shown to everyone who sees the ladder."""
    return Contest.objects.create(
        kind="boss-test", slug=str(test.pk), title="Boss test for marks", is_private=True
    )
