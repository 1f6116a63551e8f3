"""Creating a tournament, changing its settings, and deleting it before it starts."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import count
from typing import Any, Final

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.text import Truncator, slugify

from hotel_engine import RulesetError, load_ruleset
from hotel_platform.accounts.models import Visitor
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.ladders.models import MAIN_SLUG, Ladder
from hotel_platform.ladders.rulesets import parse_custom_ruleset
from hotel_platform.ladders.services.ladders import find_organisers
from hotel_platform.matches.models import Contest, StoredRuleset
from hotel_platform.matches.services import store_ruleset
from hotel_platform.tournaments.models import BEFORE_START, Admission, Seeding, State, Tournament
from hotel_platform.tournaments.permissions import (
    require_creator,
    require_organiser,
    require_state,
    require_usable_ladder,
)
from hotel_platform.tournaments.selectors.history import refuse_rule_errors
from hotel_platform.tournaments.services.locking import lock_for_update, sync_contest
from hotel_platform.tournaments.services.organisers import set_organisers
from hotel_platform.tournaments.services.sealing import lock_and_catch_up

TIME_FIELDS: Final = ("opens_at", "closes_at", "starts_at")
DEAL_FIELDS: Final = ("league_deals", "knock_out_deals", "final_deals", "tie_deals", "tie_cap")
FORMAT_FIELDS: Final = ("format", "table_size", "rounds", "groups", "qualifiers")
ENTRY_FIELDS: Final = ("admission", "bots_per_owner", "seeding", "ladder")
ALWAYS_EDITABLE: Final = ("name", "description", "is_private", "held_from")
SETTINGS: Final = (*ALWAYS_EDITABLE, *FORMAT_FIELDS, *DEAL_FIELDS, *ENTRY_FIELDS, *TIME_FIELDS)


def get_editable_settings(tournament: Tournament) -> tuple[str, ...]:
    """The settings that can still be changed in the tournament's current state."""
    if tournament.state not in BEFORE_START:
        return ALWAYS_EDITABLE
    passed = TIME_FIELDS[: BEFORE_START.index(State(tournament.state))]
    return tuple(name for name in (*SETTINGS, "ruleset") if name not in passed)


def resolve_ruleset(built_in: str | None, toml: bytes | None) -> StoredRuleset | None:
    """Store and return the ruleset in `toml` if it is given, and otherwise the named built-in one."""
    try:
        if toml is not None:
            return store_ruleset(parse_custom_ruleset(toml))
    except RulesetError as error:
        raise RefusedError(f"The ruleset cannot be used. {error}") from None
    return store_ruleset(load_ruleset(built_in)) if built_in else None


def create_tournament(settings: Mapping[str, Any], *, by: Visitor) -> Tournament:
    """Create a draft. `settings` are `organisers` and model fields, each of which has been validated."""
    organiser, settings = require_creator(by), dict(settings)
    organisers = {organiser, *find_organisers(settings.pop("organisers", []))}
    tournament = Tournament(organiser=organiser, **{"ruleset": store_ruleset(load_ruleset()), **settings})
    tournament.slug = tournament.slug or _generate_slug(tournament.name)
    if tournament.slug == "new":
        raise RefusedError('slug cannot be "new", which is the address of another page.')
    _normalize_and_validate(tournament, settings)
    require_usable_ladder(tournament, organisers)
    try:
        with transaction.atomic():
            tournament.contest = Contest.objects.create(
                kind="tournament", slug=tournament.slug, title=tournament.name, is_private=True
            )
            tournament.save()
            given = ", ".join(f"{name} {_format(value)}" for name, value in _get_settings(tournament).items())
            audit.record(by, "tournament.create", f"Created the tournament, with {given}.", event=tournament)
            set_organisers(tournament, organisers, by=by)
    except IntegrityError:
        raise ConflictError(f"Another tournament has the slug {tournament.slug}. Choose another.") from None
    return tournament


def update_tournament(tournament: Tournament, settings: Mapping[str, Any], *, by: Visitor) -> None:
    require_organiser(tournament, by)
    with lock_and_catch_up(tournament):
        before, settings = _get_settings(tournament), dict(settings)
        if (names := settings.pop("organisers", None)) is not None:
            set_organisers(tournament, find_organisers(names), by=by)
        changes = {name: value for name, value in settings.items() if getattr(tournament, name) != value}
        if locked := [name for name in changes if name not in get_editable_settings(tournament)]:
            raise ConflictError(f"It is too late to change {', '.join(locked)}.")
        if "held_from" in changes:
            _validate_held_from(tournament, changes["held_from"])
        for name, value in changes.items():
            setattr(tournament, name, value)
        _normalize_and_validate(tournament, changes)
        if tournament.state in BEFORE_START and changes.keys() & {"seeding", "ladder", "is_private"}:
            require_usable_ladder(tournament, tournament.organisers)
        tournament.problem = ""
        sync_contest(tournament)
        if changed := [
            "the description"
            if name == "description"
            else f"{name} from {_format(before[name])} to {_format(value)}"
            for name, value in _get_settings(tournament).items()
            if value != before[name]
        ]:
            audit.record(by, "tournament.update", f"Changed {'; '.join(changed)}.", event=tournament)


def _get_settings(tournament: Tournament) -> dict[str, object]:
    return {name: getattr(tournament, name) for name in (*SETTINGS, "ruleset")}


def _format(value: object) -> str:
    if isinstance(value, Ladder) and value.is_private:
        return "a private ladder"
    if value is None or isinstance(value, datetime):
        return audit.format_time(value)
    return str(value).lower() if isinstance(value, int) else f"“{Truncator(str(value)).chars(100)}”"


def delete_tournament(tournament: Tournament, *, by: Visitor) -> None:
    require_organiser(tournament, by)
    with transaction.atomic():
        with lock_for_update(tournament):
            require_state(tournament, [State.DRAFT], "delete it (only a draft can be deleted)")
        audit.record(by, "tournament.delete", "Deleted the draft.", event=tournament)
        tournament.delete()
        tournament.contest.delete()


def _validate_held_from(tournament: Tournament, held_from: int | None) -> None:
    if tournament.is_round_held(tournament.paired):
        raise ConflictError("Results are being held back. Reveal them instead of changing held_from.")
    if held_from is not None and held_from <= tournament.paired:
        raise ConflictError(f"Round {tournament.paired} is public already. Choose a later round.")


def _normalize_and_validate(tournament: Tournament, changes: Mapping[str, Any]) -> None:
    """Fill in the settings that follow from others, and reject inconsistent ones."""
    if tournament.is_private:
        tournament.admission = Admission.INVITED
    if tournament.seeding == Seeding.LADDER and tournament.ladder is None:
        tournament.ladder = Ladder.objects.get(slug=MAIN_SLUG)
    with refuse_rule_errors():
        tournament.plan.check_size(2)
    now = timezone.now()
    for name in TIME_FIELDS:
        moment = changes.get(name)
        if moment and not now - timedelta(minutes=2) < moment < now + timedelta(days=3653):
            label = Tournament._meta.get_field(name).verbose_name  # type: ignore[union-attr]
            raise RefusedError(f"The time for “{label}” ({name}) must be within the next ten years.")
    times = [moment for name in TIME_FIELDS if (moment := getattr(tournament, name))]
    if changes.keys() & set(TIME_FIELDS) and times != sorted(times):
        raise RefusedError("The times must be in order: registration opens, the deadline, the start.")


def _generate_slug(name: str) -> str:
    stem = slugify(name)[:40].strip("-_") or "tournament"
    taken = {"new", *Tournament.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    return next(slug for n in count(1) if (slug := stem if n == 1 else f"{stem}-{n}") not in taken)
