"""Making matches."""

import hashlib
import json
import secrets
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import F

from hotel_engine import Ruleset, ruleset_to_dict
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_platform.bots.models import Version
from hotel_platform.core.errors import RefusedError
from hotel_platform.jobs.services import enqueue
from hotel_platform.matches.models import Contest, Entrant, Match, StoredRuleset


def store_ruleset(ruleset: Ruleset) -> StoredRuleset:
    data = ruleset_to_dict(ruleset)
    digest = hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
    return StoredRuleset.objects.get_or_create(digest=digest, defaults={"name": ruleset.name, "data": data})[
        0
    ]


@transaction.atomic
def create_match(
    versions: Sequence[Version],
    *,
    ruleset: StoredRuleset,
    deals: int,
    contest: Contest | None = None,
    limits: Mapping[str, float] | None = None,
    held: bool = False,
) -> Match:
    """Queue a match on fresh deals. The order round the table is drawn by lot."""
    if not MIN_SEATS <= len(versions) <= MAX_SEATS or deals < 1:
        raise RefusedError(f"A match has {MIN_SEATS} to {MAX_SEATS} bots, and at least one deal.")
    if waiting := [str(version) for version in versions if not version.is_ready]:
        raise RefusedError(f"Only a version that has passed its trial game can play, unlike {waiting[0]}.")
    match = Match.objects.create(
        job=enqueue("match", [version.language for version in versions if version.language]),
        contest=contest,
        is_held=held,
        ruleset=ruleset,
        seats=len(versions),
        secret_seeds=[secrets.token_hex(16) for _ in range(deals)],
        limits=dict(limits or {}),
    )
    order = secrets.SystemRandom().sample(versions, len(versions))
    Entrant.objects.bulk_create(
        Entrant(match=match, position=position, version=version) for position, version in enumerate(order)
    )
    return match


def mark_changed(contest_id: int) -> None:
    """Have the contest's standings worked out afresh. Call it in the transaction that makes the change."""
    Contest.objects.filter(pk=contest_id).update(revision=F("revision") + 1)
