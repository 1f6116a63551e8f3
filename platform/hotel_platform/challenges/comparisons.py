"""The sequential test between two of an author's versions, played as two-seat matches."""

from typing import Final

from django.db import transaction

from hotel_platform.accounts.models import User
from hotel_platform.challenges import conf
from hotel_platform.challenges.models import Comparison, ComparisonOutcome
from hotel_platform.challenges.services import lock_quotas, own_version, rules_of
from hotel_platform.core.errors import QuotaError, RefusedError
from hotel_platform.core.quotas import wait_for_quota
from hotel_platform.jobs.models import UNFINISHED, Job, JobState
from hotel_platform.jobs.services import cancel
from hotel_platform.ladders.models import MAIN
from hotel_platform.matches.models import Contest, Entrant, Match
from hotel_platform.matches.services import create_match
from hotel_scoring.sequential import SequentialTest

MARGIN: Final = 0.05
LEAST_MARGIN: Final = 0.01
MOST_MARGIN: Final = 0.5
# A build waits at most for a match that is being played, so a match is kept short.
DEALS_PER_MATCH: Final = 16
_MATCHES_AHEAD: Final = 2


@transaction.atomic
def compare(new: int, old: int, ladder: str = MAIN, margin: float = MARGIN, *, by: User) -> Comparison:
    """Start the test on the versions with these ids, under the ladder's ruleset and limits."""
    if new == old:
        raise RefusedError("Choose two different versions.")
    if not LEAST_MARGIN <= margin <= MOST_MARGIN:
        raise RefusedError(f"margin must be from {LEAST_MARGIN} to {MOST_MARGIN}.")
    rules, versions = rules_of(ladder), {"new": own_version(new, by), "old": own_version(old, by)}
    lock_quotas(by)
    if by.comparisons.filter(outcome=ComparisonOutcome.RUNNING).exists():
        raise QuotaError("You have a comparison running. Wait for its verdict, or cancel it.")
    if wait := wait_for_quota(by.comparisons.all(), conf.COMPARISONS_PER_DAY):
        raise QuotaError(
            f"You have started {conf.COMPARISONS_PER_DAY} comparisons in the last 24 hours, which is the "
            f"limit. Try again in {wait}; `hotel compare` runs the same test on your own machine."
        )
    contest = Contest.objects.create(kind="comparison", title="Comparison", is_private=True)
    comparison = Comparison.objects.create(
        **versions,
        by=by,
        ruleset=rules.ruleset,
        limits=rules.match_limits,
        margin=margin,
        max_deals=conf.COMPARISON_DEALS,
        contest=contest,
    )
    contest.slug = str(comparison.pk)
    contest.save(update_fields=["slug"])
    _queue_more(comparison)
    return comparison


def advance(comparison: Comparison) -> None:
    """Take in the new results, and either end the test or keep it supplied with matches."""
    matches = Match.objects.filter(contest=comparison.contest_id)
    differences, blocker = _differences(comparison)
    if len(differences) > comparison.deals:
        test = SequentialTest(margin=comparison.margin, max_deals=comparison.max_deals)
        for difference in differences:
            test.add(difference)
        now = test.summary()
        with transaction.atomic():
            row = Comparison.objects.running().filter(pk=comparison.pk, deals__lt=now.deals)
            row.update(deals=now.deals, difference=now.difference, low=now.low, high=now.high)
            if now.verdict:
                end(comparison, ComparisonOutcome(now.verdict.value))
    if blocker not in (None, *UNFINISHED) or comparison.new.benched_at or comparison.old.benched_at:
        end(comparison, ComparisonOutcome.FAILED)
    elif matches.unfinished().count() < _MATCHES_AHEAD:
        _queue_more(comparison)


@transaction.atomic
def end(comparison: Comparison, outcome: ComparisonOutcome) -> None:
    """Nothing happens to one that has ended already."""
    if Comparison.objects.running().filter(pk=comparison.pk).update(outcome=outcome):
        jobs = Match.objects.unfinished().filter(contest=comparison.contest_id).values_list("job", flat=True)
        cancel(Job.objects.filter(pk__in=list(jobs)))
    comparison.refresh_from_db()


def _differences(comparison: Comparison) -> tuple[list[float], str | None]:
    """Each deal's sample up to the first match without a result, and that match's state.

    They are in the order in which the deals were drawn: a game's length depends on who wins it.
    """
    entrants = Entrant.objects.filter(match__contest=comparison.contest_id)
    new_first = "version_id" if comparison.new_id < comparison.old_id else "-version_id"
    rows = list(entrants.order_by("match_id", new_first).values_list("match__job__state", "deal_points"))
    differences: list[float] = []
    for (state, new), (_, old) in zip(rows[::2], rows[1::2], strict=True):
        if state != JobState.DONE:
            return differences, state
        differences += [(own - other) / 2 for own, other in zip(new, old, strict=True)]
    return differences, None


@transaction.atomic
def _queue_more(comparison: Comparison) -> None:
    if not Comparison.objects.running().select_for_update(no_key=True).filter(pk=comparison.pk).first():
        return
    matches = Match.objects.filter(contest=comparison.contest_id)
    undrawn = comparison.max_deals - DEALS_PER_MATCH * matches.count()
    for _ in range(_MATCHES_AHEAD - matches.unfinished().count()):
        if undrawn > 0:
            create_match(
                [comparison.new, comparison.old],
                ruleset=comparison.ruleset,
                deals=min(DEALS_PER_MATCH, undrawn),
                contest=comparison.contest,
                limits=comparison.limits,
            )
        undrawn -= DEALS_PER_MATCH
