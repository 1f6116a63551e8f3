"""Unrated matches, within a quota."""

from collections.abc import Sequence
from typing import Final

from django.db import transaction
from django.db.models import Q

from hotel_engine.ruleset import MAX_SEATS
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, Version, VersionQuerySet
from hotel_platform.challenges import conf
from hotel_platform.challenges.models import Challenge
from hotel_platform.core.errors import QuotaError, RefusedError
from hotel_platform.core.quotas import wait_for_quota
from hotel_platform.jobs.models import UNFINISHED
from hotel_platform.ladders.models import MAIN, Entry, Ladder
from hotel_platform.matches.services import create_match

MOST_WAITING: Final = 3


def own_versions(user: User) -> VersionQuerySet:
    return Version.objects.owned_by(user).filter(is_ready=True, benched_at=None).for_display()


def possible_opponents(user: User) -> VersionQuerySet:
    """Another author's version only while it is active on a ladder: the rest are not on show."""
    active = Entry.objects.filter(season__closed_at=None).values("version")
    house = Q(current_of__isnull=False) & ~Q(bot__house="")
    on_offer = Q(pk__in=active) | house | Q(bot__in=Bot.objects.owned_by(user))
    return Version.objects.filter(on_offer, is_ready=True, benched_at=None).for_display()


def own_version(version_id: int, user: User) -> Version:
    if version := own_versions(user).filter(pk=version_id).first():
        return version
    raise RefusedError(f"Version {version_id} is not a version of yours that is ready to play.")


def rules_of(slug: str) -> Ladder:
    if ladder := Ladder.objects.filter(slug=slug).first():
        return ladder
    raise RefusedError(f"There is no ladder {slug[:50]} to take the rules from. The default is {MAIN}.")


def lock_quotas(user: User) -> None:
    User.objects.select_for_update(no_key=True).get(pk=user.pk)


@transaction.atomic
def challenge(version: int, opponents: Sequence[int], ladder: str = MAIN, *, by: User) -> Challenge:
    """Queue a match of these versions with the ladder's ruleset, deals and limits. It changes no rating."""
    if not 1 <= len(opponents) < MAX_SEATS or len({version, *opponents}) <= len(opponents):
        raise RefusedError(f"Choose 1 to {MAX_SEATS - 1} opponents, and no version twice.")
    own, rules, found = own_version(version, by), rules_of(ladder), possible_opponents(by).in_bulk(opponents)
    if missing := [each for each in opponents if each not in found]:
        raise RefusedError(
            f"Version {missing[0]} cannot be challenged. Choose a house bot, one of your own, "
            "or one that is active on a ladder."
        )
    lock_quotas(by)
    if wait := wait_for_quota(by.challenges.all(), conf.CHALLENGES_PER_DAY):
        raise QuotaError(
            f"You have asked for {conf.CHALLENGES_PER_DAY} challenges in the last 24 hours, which is the "
            f"limit. Try again in {wait}; `hotel play` has no limit."
        )
    if by.challenges.filter(match__job__state__in=UNFINISHED).count() >= MOST_WAITING:
        raise QuotaError(f"{MOST_WAITING} of your challenges are still to be played. Wait for one to end.")
    table = [own, *found.values()]
    match = create_match(table, ruleset=rules.ruleset, deals=rules.deals, limits=rules.match_limits)
    return Challenge.objects.create(match=match, by=by)
