"""Starting challenges and comparisons within their quotas, and running a comparison to its verdict."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Final

from django.db import transaction

from hotel_engine.ruleset import MAX_SEATS
from hotel_evaluator import find_model
from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.challenges import conf
from hotel_platform.challenges.models import DEALS_PER_MATCH, Challenge, Comparison, ComparisonOutcome
from hotel_platform.challenges.selectors import (
    count_faults,
    get_own_versions,
    get_possible_opponents,
    get_scored_deals,
)
from hotel_platform.core.errors import QuotaError, RefusedError
from hotel_platform.core.throttling import get_quota_wait
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.jobs.models import UNFINISHED, Category, Job, JobState
from hotel_platform.jobs.services.lifecycle import cancel
from hotel_platform.ladders.models import MAIN_SLUG, Ladder
from hotel_platform.ladders.selectors.ladders import lock_ladder
from hotel_platform.matches.models import Contest, Match, StoredRuleset
from hotel_platform.matches.services import create_match
from hotel_scoring.sequential import SequentialTest

MAX_PENDING_CHALLENGES: Final = 3
DEFAULT_MARGIN: Final = 0.05
MIN_MARGIN: Final = 0.01
MAX_MARGIN: Final = 0.5
_MATCHES_AHEAD: Final = 2
_MAX_ABANDONED_MATCHES: Final = 3


@transaction.atomic
def create_challenge(version: int, opponents: Sequence[int], ladder: str, *, by: User) -> Challenge:
    """Queue an unrated match between these versions, with the ladder's ruleset, deals and limits."""
    if not 1 <= len(opponents) < MAX_SEATS or len({version, *opponents}) <= len(opponents):
        raise RefusedError(f"Choose 1 to {MAX_SEATS - 1} opponents, and no version twice.")
    own, source = _get_own_version(version, by), _get_ladder(ladder, by)
    table = [own, *(_get_opponent(each, by) for each in opponents)]
    # A replay has the ladder's rules, so the match is no more public than the ladder.
    contest = (
        lock_ladder(source.pk).ladder.create_contest(f"{source}, unrated") if source.is_private else None
    )
    _lock_quotas(by)
    if wait := get_quota_wait(by.challenges.all(), conf.CHALLENGES_PER_DAY):
        raise QuotaError(
            f"You have requested {conf.CHALLENGES_PER_DAY} challenges in the last 24 hours, which is the "
            f"limit. Try again in {wait}; `hotel play` has no limit."
        )
    if by.challenges.filter(match__job__state__in=UNFINISHED).count() >= MAX_PENDING_CHALLENGES:
        raise QuotaError(f"{MAX_PENDING_CHALLENGES} of your challenges are unfinished. Wait for one to end.")
    match = create_match(
        table,
        ruleset=source.ruleset,
        deals=source.deals,
        contest=contest,
        limits=source.match_limits,
        category=Category.CHALLENGE,
        requested_by=by,
    )
    return Challenge.objects.create(match=match, by=by)


@transaction.atomic
def start_comparison(
    new: int, old: int, ladder: str = MAIN_SLUG, margin: float = DEFAULT_MARGIN, *, by: User
) -> Comparison:
    """Start a test between the versions with these ids, using the ladder's ruleset and limits."""
    if new == old:
        raise RefusedError("Choose two different versions.")
    if not MIN_MARGIN <= margin <= MAX_MARGIN:
        raise RefusedError(f"margin must be from {MIN_MARGIN} to {MAX_MARGIN}.")
    source, own, opponent = _get_ladder(ladder, by), _get_own_version(new, by), _get_opponent(old, by)
    _lock_quotas(by)
    if by.comparisons.filter(outcome=ComparisonOutcome.RUNNING).exists():
        raise QuotaError("You have a comparison running. Wait for its verdict, or cancel it.")
    if wait := get_quota_wait(by.comparisons.all(), conf.COMPARISONS_PER_DAY):
        raise QuotaError(
            f"You have started {conf.COMPARISONS_PER_DAY} comparisons in the last 24 hours, which is the "
            f"limit. Try again in {wait}; `hotel compare` runs the same test on your own machine."
        )
    contest = Contest.objects.create(kind="comparison", title="Comparison", is_private=True)
    comparison = create_comparison(
        own,
        opponent,
        ruleset=source.ruleset,
        limits=source.match_limits,
        contest=contest,
        margin=margin,
        max_deals=conf.COMPARISON_DEALS,
        by=by,
    )
    contest.slug = str(comparison.pk)
    contest.save(update_fields=["slug"])
    queue_matches(comparison)
    return comparison


def create_comparison(
    new: Version,
    old: Version,
    *,
    ruleset: StoredRuleset,
    limits: Mapping[str, float],
    contest: Contest,
    margin: float,
    max_deals: int,
    deals_per_match: int = DEALS_PER_MATCH,
    category: Category = Category.COMPARISON,
    by: User | None = None,
) -> Comparison:
    """Store a test that has no match yet. Without `by` it is the arena's, and is in no user's list."""
    return Comparison.objects.create(
        new=new,
        old=old,
        is_against_rival=not (by and get_own_versions(by).filter(pk=old.pk).exists()),
        by=by,
        category=category,
        ruleset=ruleset,
        limits=dict(limits),
        margin=margin,
        max_deals=max_deals,
        deals_per_match=deals_per_match,
        uses_luck=find_model(ruleset.rules, 2) is not None,
        contest=contest,
    )


def advance_comparison(comparison: Comparison) -> None:
    """Add the new results to the test, and then either end it or queue more matches."""
    unfinished = count_results(comparison)
    if comparison.new.benched_at or comparison.old.benched_at:
        end_comparison(comparison, ComparisonOutcome.FAILED)
    elif unfinished < _MATCHES_AHEAD:
        queue_matches(comparison)


def count_results(comparison: Comparison) -> int:
    """Add the new results to the test, which may end it. Return how many of its matches were unfinished."""
    first = comparison.deals // comparison.deals_per_match
    uncounted = list(comparison.matches.order_by("pk").values_list("job__state", "is_awaiting_luck")[first:])
    if uncounted[:1] == [(JobState.DONE, False)]:
        _update_test(comparison)
    # A match without a result ends the test only when its turn comes, as the earlier ones may give a verdict.
    pending = next((state for state, awaits in uncounted if state != JobState.DONE or awaits), JobState.DONE)
    abandoned = Match.objects.filter(contest=comparison.contest_id, job__state=JobState.ABANDONED)
    if pending not in (JobState.DONE, *UNFINISHED) or (
        comparison.by_id is None and abandoned.count() >= _MAX_ABANDONED_MATCHES
    ):
        end_comparison(comparison, ComparisonOutcome.FAILED)
    return sum(state in UNFINISHED for state, _ in uncounted)


@transaction.atomic
def end_comparison(comparison: Comparison, outcome: ComparisonOutcome) -> None:
    """End the test and cancel its matches. Do nothing if it has already ended."""
    if Comparison.objects.running().filter(pk=comparison.pk).update(outcome=outcome):
        jobs = Match.objects.unfinished().filter(contest=comparison.contest_id).values_list("job", flat=True)
        cancel(Job.objects.filter(pk__in=list(jobs)))
        if comparison.by and outcome != ComparisonOutcome.CANCELLED:
            _notify_of_verdict(comparison, comparison.by, outcome)
    comparison.refresh_from_db()


def _notify_of_verdict(comparison: Comparison, by: User, outcome: ComparisonOutcome) -> None:
    row = Comparison.objects.filter(pk=comparison.pk)
    authors = User.objects.filter(pk__in=comparison.new.bot.people)
    people = {by.pk, *(user.pk for user in authors if row.visible_to(user).exists())}
    text = f"The comparison of {comparison.new} with {comparison.old} has ended: {outcome.label.lower()}."
    hooks.notify.call(people, Notice(NoticeKind.VERDICT, text, comparison.get_absolute_url()))


def _update_test(comparison: Comparison) -> None:
    test = SequentialTest(
        margin=comparison.margin, max_deals=comparison.max_deals, uses_luck=comparison.uses_luck
    )
    deals = get_scored_deals(comparison)
    if not deals:
        return  # An operator has put its abandoned first match back in the queue.
    for deal in deals:
        test.add((deal.new_points - deal.old_points) / 2, deal.luck if comparison.uses_luck else 0.0)
    summary = test.summary()
    counted = deals[: summary.deals]
    new_faults, old_faults = count_faults(comparison, last=counted[-1])
    with transaction.atomic():
        Comparison.objects.running().filter(pk=comparison.pk, deals__lt=summary.deals).update(
            deals=summary.deals,
            difference=summary.difference,
            low=summary.low,
            high=summary.high,
            new_wins=fmean(deal.new_points for deal in counted) / 2,
            old_wins=fmean(deal.old_points for deal in counted) / 2,
            new_faults=new_faults,
            old_faults=old_faults,
        )
        if summary.verdict:
            end_comparison(comparison, ComparisonOutcome(summary.verdict.value))


@transaction.atomic
def queue_matches(comparison: Comparison, ahead: int = _MATCHES_AHEAD) -> list[Match]:
    """Queue matches until this many are unfinished, within the test's cap. Return the new ones."""
    if not Comparison.objects.running().select_for_update(no_key=True).filter(pk=comparison.pk).first():
        return []
    matches, size = comparison.matches, comparison.deals_per_match
    deals_left = range(comparison.max_deals - size * matches.count(), 0, -size)
    return [
        create_match(
            [comparison.new, comparison.old],
            ruleset=comparison.ruleset,
            deals=min(size, left),
            contest=comparison.contest,
            limits=comparison.limits,
            category=Category(comparison.category),
            requested_by=comparison.by,
        )
        for left in deals_left[: max(0, ahead - matches.unfinished().count())]
    ]


def _get_own_version(version_id: int, user: User) -> Version:
    if version := get_own_versions(user).filter(pk=version_id).first():
        return version
    raise RefusedError(f"Version {version_id} is not a version of yours that is ready to play.")


def _get_opponent(version_id: int, user: User) -> Version:
    if version := get_possible_opponents(user).filter(pk=version_id).first():
        return version
    raise RefusedError(
        f"Version {version_id} cannot be challenged. Choose a house bot, one of your own, "
        "or one that is active on a ladder."
    )


def _get_ladder(slug: str, user: User) -> Ladder:
    if ladder := Ladder.objects.visible_to(user).filter(slug=slug).first():
        return ladder
    raise RefusedError(f"There is no ladder {slug[:50]} to take the rules from. The default is {MAIN_SLUG}.")


def _lock_quotas(user: User) -> None:
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
