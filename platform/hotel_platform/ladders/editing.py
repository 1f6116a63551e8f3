"""Creating a ladder, and changing its settings."""

import re
from collections.abc import Sequence
from typing import Final, TypedDict

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.db.models.functions import Lower

from hotel_engine import BUILT_IN_RULESETS, RulesetError, load_ruleset
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_engine.ruleset_files import MAX_RULESET_BYTES
from hotel_engine.text import decode_text
from hotel_platform.accounts.models import User
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.jobs.models import JobState
from hotel_platform.ladders.access import lock_ladder, require_organiser
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.rulesets import parse_own_ruleset
from hotel_platform.ladders.services import call_off, queued_jobs, start_season, update_entries
from hotel_platform.matches.models import Contest, Match
from hotel_platform.matches.services import store_ruleset

MAX_DEALS: Final = 100
MAX_BOTS_PER_OWNER: Final = 10
MAX_NAMES: Final = 2000
# The limits that a ladder may lower, each with the least under which hardly any bot could play.
LEAST_LIMITS: Final = {"game_seconds": 0.05, "decision_seconds": 0, "startup_seconds": 1, "memory_mib": 64}


class Changes(TypedDict, total=False):
    """What is left out stays as it is. A limit of None is the arena's."""

    name: str
    ruleset: str
    ruleset_file: "UploadedFile[bytes] | None"
    seats: int
    deals: int
    limits: dict[str, float | None]
    bots_per_owner: int
    by_invitation: bool
    invited: Sequence[str]
    organisers: Sequence[str]
    run_by_all_organisers: bool
    enters_authors: bool


def require_creator(user: User) -> None:
    if not (user.is_organiser or user.is_superuser):
        raise ForbiddenError("Only an organiser can create a ladder.")


def create_ladder(slug: str, changes: Changes, *, paused: bool = False, by: User) -> Ladder:
    require_creator(by)
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,49}", slug) or slug == "new":
        raise RefusedError("A ladder's slug is 1 to 50 small letters, digits, - and _, other than 'new'.")
    try:
        with transaction.atomic():
            ladder = Ladder(slug=slug, name=slug, seats=MAX_SEATS, deals=settings.HOTEL_DEALS)
            ladder.ruleset = store_ruleset(load_ruleset())
            _apply(ladder, changes, by)
            ladder.organisers.add(by)
            season = start_season(ladder, 1, paused=paused)
    except IntegrityError:
        raise ConflictError(f"There is already a ladder with the slug {slug}. Choose another.") from None
    update_entries(season)
    return ladder


@transaction.atomic
def edit_ladder(ladder: Ladder, changes: Changes, *, by: User) -> Ladder:
    require_organiser(ladder, by)
    season = lock_ladder(ladder.pk)
    ladder = season.ladder
    game, match, staff = (ladder.ruleset_id, ladder.seats), (ladder.deals, ladder.limits), _staff(ladder)
    _apply(ladder, changes, by)
    if _staff(ladder) != staff:
        if ladder.enters_authors and not by.is_superuser:
            raise ForbiddenError(f"{ladder} enters authors unasked, so only an operator says who runs it.")
        if not (by.is_superuser or by.pk in staff[1]):
            raise ForbiddenError(f"Only an operator, or an organiser named on {ladder}, says who runs it.")
        if not (by.is_superuser or any(_staff(ladder))):
            raise RefusedError("A ladder needs an organiser. Name another before you leave.")
    if (game, match) != ((ladder.ruleset_id, ladder.seats), (ladder.deals, ladder.limits)):
        call_off(queued_jobs(season))
    if game != (ladder.ruleset_id, ladder.seats) and has_been_played(ladder):
        raise ConflictError(
            f"{ladder} has been played, so its ruleset and seats are frozen. Create a new ladder instead."
        )
    Contest.objects.filter(season__ladder=ladder).update(title=ladder.name)
    update_entries(season)
    return ladder


def has_been_played(ladder: Ladder) -> bool:
    begun = Match.objects.filter(job__state__in=[JobState.RUNNING, JobState.DONE])
    return begun.filter(contest__kind="ladder", contest__slug=ladder.slug).exists()


def _staff(ladder: Ladder) -> tuple[bool, set[int]]:
    return ladder.run_by_all_organisers, set(ladder.organisers.values_list("pk", flat=True))


def _apply(ladder: Ladder, changes: Changes, by: User) -> None:
    enters_authors = changes.get("enters_authors", ladder.enters_authors)
    if enters_authors != ladder.enters_authors and not by.is_superuser:
        raise ForbiddenError("Only an operator sets enters_authors. Authors can join the ladder themselves.")
    ladder.enters_authors = enters_authors
    ladder.name = " ".join(changes.get("name", ladder.name).split())
    if not 1 <= len(ladder.name) <= 100:
        raise RefusedError("A ladder's name has 1 to 100 characters.")
    ladder.seats = changes.get("seats", ladder.seats)
    ladder.deals = changes.get("deals", ladder.deals)
    ladder.bots_per_owner = changes.get("bots_per_owner", ladder.bots_per_owner)
    _check_range("seats", ladder.seats, MIN_SEATS, MAX_SEATS)
    _check_range("deals", ladder.deals, 1, MAX_DEALS)
    _check_range("bots_per_owner", ladder.bots_per_owner, 1, MAX_BOTS_PER_OWNER)
    ladder.by_invitation = changes.get("by_invitation", ladder.by_invitation)
    ladder.run_by_all_organisers = changes.get("run_by_all_organisers", ladder.run_by_all_organisers)
    _set_limits(ladder, changes.get("limits", {}))
    _set_ruleset(ladder, changes.get("ruleset", ""), changes.get("ruleset_file"))
    ladder.save()
    if "invited" in changes:
        ladder.invited.set(_users(changes["invited"]))
    if "organisers" in changes:
        organisers = _users(changes["organisers"])
        if lay := [user.username for user in organisers if not (user.is_organiser or user.is_superuser)]:
            raise RefusedError(f"{lay[0]} is not an organiser. The arena's operator can make them one.")
        ladder.organisers.set(organisers)


def _check_range(name: str, value: float, least: float, most: float, why: str = "") -> None:
    if not least <= value <= most:
        raise RefusedError(f"{name} must be from {least:g} to {most:g}{why}.")


def _set_limits(ladder: Ladder, given: dict[str, float | None]) -> None:
    for name, value in given.items():
        if value is not None:
            most = getattr(settings.HOTEL_LIMITS, name)
            _check_range(name, value, min(LEAST_LIMITS[name], most), most, ", which is the arena's limit")
    ladder.limits = {name: value for name, value in (ladder.limits | given).items() if value is not None}


def _set_ruleset(ladder: Ladder, name: str, file: "UploadedFile[bytes] | None") -> None:
    """A file goes before a name. The name that the ladder's ruleset has already changes nothing."""
    if file is not None:
        data = file.read(MAX_RULESET_BYTES + 1)
        try:
            ruleset = parse_own_ruleset(data)
        except RulesetError as error:
            raise RefusedError(f"{file.name}: {error}") from None
        ladder.ruleset, ladder.ruleset_source = store_ruleset(ruleset), decode_text(data)
    elif name and name != ladder.ruleset.name:
        if name not in BUILT_IN_RULESETS:
            raise RefusedError(f"ruleset must be one of {', '.join(BUILT_IN_RULESETS)}. Or upload a file.")
        ladder.ruleset, ladder.ruleset_source = store_ruleset(load_ruleset(name)), ""


def _users(names: Sequence[str]) -> list[User]:
    if len(names) > MAX_NAMES:
        raise RefusedError(f"A list has {MAX_NAMES} names at most.")
    wanted = [User.normalize_username(name) for name in names]
    # By the name as given too, since SQLite lowers only ASCII.
    known = User.objects.filter(is_active=True).annotate(key=Lower("username"))
    found: list[User] = [
        *known.filter(key__in=[name.lower() for name in wanted]),
        *known.filter(username__in=wanted),
    ]
    keys = {user.username.lower() for user in found}
    if unknown := [name[:40] for name in wanted if name.lower() not in keys]:
        raise RefusedError(f"Nobody is called {', '.join(unknown[:10])}. People must sign up first.")
    return found
