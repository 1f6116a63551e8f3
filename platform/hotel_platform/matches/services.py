"""Creating matches, and benching a bot whose matches keep being abandoned."""

import hashlib
import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import Final

from django.db import transaction
from django.db.models import F

from hotel_engine import Ruleset, ruleset_to_dict
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_evaluator import find_model
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version, get_queue_owner
from hotel_platform.bots.services.versions import bench
from hotel_platform.core.errors import RefusedError
from hotel_platform.jobs.models import Category, JobState
from hotel_platform.jobs.services.lifecycle import enqueue
from hotel_platform.matches.models import Contest, Entrant, Match, StoredRuleset

MIN_ABANDONED_MATCHES: Final = 3


def store_ruleset(ruleset: Ruleset) -> StoredRuleset:
    data = ruleset_to_dict(ruleset)
    digest = hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
    stored, _ = StoredRuleset.objects.get_or_create(
        digest=digest, defaults={"name": ruleset.name, "data": data}
    )
    return stored


@transaction.atomic
def create_match(
    versions: Sequence[Version],
    *,
    ruleset: StoredRuleset,
    deals: int,
    contest: Contest | None = None,
    limits: Mapping[str, float] | None = None,
    held: bool = False,
    category: Category = Category.LADDER,
    requested_by: User | None = None,
) -> Match:
    """Queue a match with new deals and a random order round the table.

    Each bot's owner is charged for the slot time that it uses, unless the match is `requested_by` a user.
    """
    if not MIN_SEATS <= len(versions) <= MAX_SEATS or deals < 1:
        raise RefusedError(f"A match has {MIN_SEATS} to {MAX_SEATS} bots, and at least one deal.")
    if waiting := [str(version) for version in versions if not version.is_ready]:
        raise RefusedError(f"{waiting[0]} cannot play, because it has not passed its trial game.")
    # The model is fixed before the dice are drawn, which is what makes luck unbiased.
    model = find_model(ruleset.rules, len(versions))
    seeds = [secrets.token_hex(16) for _ in range(deals)]
    order = secrets.SystemRandom().sample(versions, len(versions))
    runtimes = [runtime for version in versions for runtime in version.runtimes]
    owners = [get_queue_owner(requested_by.pk) if requested_by else each.bot.queue_owner for each in order]
    match = Match.objects.create(
        job=enqueue("match", runtimes, category=category, owners=owners),
        contest=contest,
        is_held=held,
        ruleset=ruleset,
        seats=len(versions),
        secret_seeds=seeds,
        limits=dict(limits or {}),
        luck_model=model.id if model else "",
    )
    Entrant.objects.bulk_create(
        Entrant(match=match, position=position, version=version) for position, version in enumerate(order)
    )
    return match


def mark_standings_stale(contest_id: int) -> None:
    """Have the contest's standings recomputed. Call this in the transaction that makes the change."""
    Contest.objects.filter(pk=contest_id).update(revision=F("revision") + 1)


def bench_suspects(versions: Iterable[Version]) -> None:
    """Bench the version of an abandoned match that was in the most such matches, if that is three or more.

    A bot should not be able to make an attempt fail. This is the safeguard in case one does.
    """
    counts = {version.pk: _count_abandoned_matches(version) for version in versions if not version.bot.house}
    for version_id, count in counts.items():
        if count >= max(MIN_ABANDONED_MATCHES, *counts.values()):
            bench(
                version_id,
                f"Workers could not finish {count} of its matches, each against different opponents. "
                "It waits for an organiser's review.",
            )


def _count_abandoned_matches(version: Version) -> int:
    """Count the same opponents only once, and skip matches that include a benched version."""
    # Benching is public, and would reveal who plays in a round that is held back.
    matches = Match.objects.filter(job__state=JobState.ABANDONED, is_held=False).of_version(version.pk)
    if version.released_at:
        matches = matches.filter(job__finished_at__gt=version.released_at)
    tables = [
        [entrant.version for entrant in match.entrants.all()]
        for match in matches.prefetch_related("entrants__version")
    ]
    return len({frozenset(table) for table in tables if not any(each.benched_at for each in table)})
