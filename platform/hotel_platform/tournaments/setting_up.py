"""Creating a tournament, changing its settings, and deleting it before it starts."""

from collections.abc import Mapping
from datetime import timedelta
from itertools import count
from typing import Any, Final

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.text import slugify

from hotel_engine import RulesetError, load_ruleset
from hotel_platform.accounts.models import User, Visitor
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.ladders.models import MAIN, Ladder
from hotel_platform.ladders.rulesets import parse_own_ruleset
from hotel_platform.matches.models import Contest, StoredRuleset
from hotel_platform.matches.services import store_ruleset
from hotel_platform.tournaments.changes import (
    changing,
    refusing,
    require_organiser,
    require_state,
    update_contest,
)
from hotel_platform.tournaments.models import BEFORE_START, Admission, Seeding, State, Tournament

TIMES: Final = ("opens_at", "closes_at", "starts_at")
DEALS: Final = ("league_deals", "knock_out_deals", "final_deals", "tie_deals", "tie_cap")
SHAPE: Final = ("format", "table_size", "rounds", "groups", "qualifiers")
ENTERING: Final = ("admission", "bots_per_owner", "seeding", "ladder")
ALWAYS_OPEN: Final = ("name", "description", "is_private", "held_from")
SETTINGS: Final = (*ALWAYS_OPEN, *SHAPE, *DEALS, *ENTERING, *TIMES)


def open_settings(tournament: Tournament) -> tuple[str, ...]:
    """Those that can still be changed."""
    if tournament.state not in BEFORE_START:
        return ALWAYS_OPEN
    passed = TIMES[: BEFORE_START.index(State(tournament.state))]
    return tuple(name for name in (*SETTINGS, "ruleset") if name not in passed)


def chosen_ruleset(built_in: str | None, toml: bytes | None) -> StoredRuleset | None:
    """The one in the file if there is one, and otherwise the one of `BUILT_IN_RULESETS`."""
    try:
        if toml is not None:
            return store_ruleset(parse_own_ruleset(toml))
    except RulesetError as error:
        raise RefusedError(f"The ruleset cannot be used. {error}") from None
    return store_ruleset(load_ruleset(built_in)) if built_in else None


def require_creator(user: Visitor) -> User:
    if not (isinstance(user, User) and (user.is_organiser or user.is_superuser)):
        raise ForbiddenError("Only an organiser can create a tournament.")
    return user


def create_tournament(settings: Mapping[str, Any], *, by: Visitor) -> Tournament:
    """A draft. `settings` are fields of the model, each valid by itself."""
    organiser = require_creator(by)
    tournament = Tournament(organiser=organiser, **{"ruleset": store_ruleset(load_ruleset()), **settings})
    tournament.slug = tournament.slug or _free_slug(tournament.name)
    if tournament.slug == "new":
        raise RefusedError('slug cannot be "new", which is the address of another page.')
    _complete(tournament, settings)
    try:
        with transaction.atomic():
            tournament.contest = Contest.objects.create(
                kind="tournament",
                slug=tournament.slug,
                title=tournament.name,
                is_private=True,
            )
            tournament.save()
    except IntegrityError:
        raise ConflictError(f"Another tournament has the slug {tournament.slug}. Choose another.") from None
    return tournament


def edit_tournament(tournament: Tournament, settings: Mapping[str, Any], *, by: Visitor) -> None:
    require_organiser(tournament, by)
    with changing(tournament):
        changes = {name: value for name, value in settings.items() if getattr(tournament, name) != value}
        if fixed := [name for name in changes if name not in open_settings(tournament)]:
            raise ConflictError(f"It is too late to change {', '.join(fixed)}.")
        if "held_from" in changes:
            _move_hold(tournament, changes["held_from"])
        for name, value in changes.items():
            setattr(tournament, name, value)
        _complete(tournament, changes)
        tournament.problem = ""
        update_contest(tournament)


def delete_tournament(tournament: Tournament, *, by: Visitor) -> None:
    require_organiser(tournament, by)
    with transaction.atomic():
        with changing(tournament):
            require_state(tournament, [State.DRAFT], "delete it, only cancel it,")
        tournament.delete()
        tournament.contest.delete()


def _move_hold(tournament: Tournament, held_from: int | None) -> None:
    if tournament.holds_back(tournament.paired):
        raise ConflictError("Results are being held back. Reveal them instead of changing held_from.")
    if held_from is not None and held_from <= tournament.paired:
        raise ConflictError(f"Round {tournament.paired} is public already. Hold back from a later one.")


def _complete(tournament: Tournament, changes: Mapping[str, Any]) -> None:
    """Fill in what follows from other settings, and refuse those that do not go together."""
    if tournament.is_private:
        tournament.admission = Admission.INVITED
    if tournament.seeding == Seeding.LADDER and tournament.ladder is None:
        tournament.ladder = Ladder.objects.get(slug=MAIN)
    with refusing():
        tournament.plan.check_size(2)
    now = timezone.now()
    for name in TIMES:
        moment = changes.get(name)
        if moment and not now - timedelta(minutes=2) < moment < now + timedelta(days=3653):
            label = Tournament._meta.get_field(name).verbose_name  # type: ignore[union-attr]
            raise RefusedError(f"The time for “{label}” ({name}) must lie within the next ten years.")
    times = [moment for name in TIMES if (moment := getattr(tournament, name))]
    if changes.keys() & set(TIMES) and times != sorted(times):
        raise RefusedError("The times must be in order: registration opens, the deadline, the start.")


def _free_slug(name: str) -> str:
    stem = slugify(name)[:40].strip("-_") or "tournament"
    taken = {"new", *Tournament.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    return next(slug for n in count(1) if (slug := stem if n == 1 else f"{stem}-{n}") not in taken)
