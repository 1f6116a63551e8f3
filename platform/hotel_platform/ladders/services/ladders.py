"""Creating a ladder and changing its settings."""

import re
from collections.abc import Mapping, Sequence
from typing import Final, TypedDict

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.db.models import ProtectedError, Q
from django.db.models.functions import Lower
from django.utils import timezone

from hotel_bot.house import HOUSE_BOTS
from hotel_engine import BUILT_IN_RULESETS, RulesetError, load_ruleset
from hotel_engine.ruleset import MAX_SEATS, MIN_SEATS
from hotel_engine.ruleset_files import MAX_RULESET_BYTES
from hotel_engine.text import decode_text
from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.ladders.models import MAIN_SLUG, FeederReport, Ladder, Ruling, Season
from hotel_platform.ladders.permissions import require_ladder_creator, require_not_archived
from hotel_platform.ladders.rulesets import parse_custom_ruleset
from hotel_platform.ladders.selectors.ladders import get_queued_jobs, may_change_game, may_delete
from hotel_platform.ladders.services.places import cancel_queued_jobs, update_entries
from hotel_platform.ladders.services.seasons import lock_for_organiser, start_season
from hotel_platform.matches.models import Contest, Match
from hotel_platform.matches.services import store_ruleset

MAX_DEALS: Final = 100
MAX_BOTS_PER_OWNER: Final = 10
MAX_USERNAMES: Final = 2000
# The limits that a ladder may lower. Below these minimums hardly any bot could play.
MIN_LIMITS: Final = {
    "game_seconds": 0.05,
    "decision_seconds": 0,
    "startup_seconds": 1,
    "memory_mib": 64,
    # A bot that uses all its CPU time on a busy worker must not run out of wall time first.
    "wall_factor": 2,
    "wall_slack_seconds": 1,
}


class LadderChanges(TypedDict, total=False):
    """A setting that is left out keeps its value. A limit of None goes back to the arena's."""

    name: str
    description: str
    ruleset: str
    ruleset_file: "UploadedFile[bytes] | None"
    seats: int
    deals: int
    limits: dict[str, float | None]
    extra_house_bots: Sequence[str]
    bots_per_owner: int
    is_private: bool
    by_invitation: bool
    invited: Sequence[str]
    organisers: Sequence[str]
    run_by_all_organisers: bool
    enters_authors: bool


@transaction.atomic
def ensure_main_ladder() -> Ladder:
    if existing := Ladder.objects.filter(slug=MAIN_SLUG).first():
        return existing
    ladder = Ladder.objects.create(
        slug=MAIN_SLUG,
        name="Main ladder",
        ruleset=store_ruleset(load_ruleset()),
        seats=4,
        deals=settings.HOTEL_DEALS,
        takes_server_organisers=True,
        enters_authors=True,
    )
    # Before there is a site, only a command on the server can have made an organiser.
    ladder.organisers.set(User.objects.filter(is_organiser=True, is_superuser=False))
    start_season(ladder, 1)
    return ladder


def create_ladder(slug: str, changes: LadderChanges, *, paused: bool = False, by: User) -> Ladder:
    require_ladder_creator(by)
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,49}", slug) or slug == "new":
        raise RefusedError("A ladder's slug is 1 to 50 lower-case letters, digits, - and _, but not 'new'.")
    try:
        with transaction.atomic():
            ladder = Ladder(slug=slug, name=slug, seats=MAX_SEATS, deals=settings.HOTEL_DEALS)
            ladder.ruleset = store_ruleset(load_ruleset())
            _apply_changes(ladder, changes, by)
            ladder.organisers.add(by)
            season = start_season(ladder, 1, paused=paused)
            audit.record(by, "ladder.create", f"Created the ladder, with {_describe(ladder)}.", event=ladder)
            _record_people(ladder, {("organiser", by)}, by)
    except IntegrityError:
        raise ConflictError(f"There is already a ladder with the slug {slug}. Choose another.") from None
    update_entries(season)
    return ladder


@transaction.atomic
def edit_ladder(ladder: Ladder, changes: LadderChanges, *, by: User) -> Ladder:
    season = lock_for_organiser(ladder, by)
    ladder = season.ladder
    require_not_archived(ladder)
    before, people = _get_settings(ladder), _get_people(ladder)
    game, match, staff = (ladder.ruleset_id, ladder.seats), (ladder.deals, ladder.limits), _get_staff(ladder)
    was_open, description = not ladder.by_invitation, ladder.description
    _apply_changes(ladder, changes, by)
    if was_open and ladder.is_private:
        _invite_entrants(ladder)
    if ladder.is_private != before["is_private"]:
        ladder.contests.update(is_private=ladder.is_private)
    if ladder.description != description:
        audit.record(by, "ladder.describe", "Changed the description.", event=ladder)
    if _get_staff(ladder) != staff:
        if ladder.enters_authors and not by.is_superuser:
            raise ForbiddenError(f"Only an operator can change who runs {ladder}: entry is automatic.")
        if not (by.is_superuser or by.pk in staff[1]):
            raise ForbiddenError(f"Only an operator or a named organiser can change who runs {ladder}.")
        if not (by.is_superuser or any(_get_staff(ladder))):
            raise RefusedError("A ladder needs an organiser. Name another before you leave.")
    if (game, match) != (
        (ladder.ruleset_id, ladder.seats),
        (ladder.deals, ladder.limits),
    ) and not season.final_contest:
        cancel_queued_jobs(get_queued_jobs(season))
    if game != (ladder.ruleset_id, ladder.seats):
        if not may_change_game(season):
            raise ConflictError(
                f"Authors have played in season {season.number}, or it is frozen, so its ruleset and seats "
                "are fixed. They can change once it has closed, before you open the next."
            )
        if not season.is_closed:
            _discard_results(season)
    Contest.objects.filter(season__ladder=ladder).update(title=ladder.name)
    update_entries(season)
    if changed := _describe(ladder, unless=before):
        audit.record(by, "ladder.settings", f"Set {changed}.", event=ladder)
    _record_people(ladder, people, by)
    return ladder


@transaction.atomic
def delete_ladder(ladder: Ladder, *, by: User) -> None:
    """Its house bots' matches stay, and count towards nothing."""
    season = lock_for_organiser(ladder, by)
    cancel_queued_jobs(get_queued_jobs(season))
    if not may_delete(ladder):
        reason = "is the arena's default ladder" if ladder.slug == MAIN_SLUG else "has authors' results"
        raise ConflictError(f"{ladder} {reason}, so it cannot be deleted. Archive it instead.")
    audit.record(by, "ladder.delete", "Deleted the ladder.", event=ladder)
    contests = ladder.contests
    # A match without a contest is public unless it is held, and a replay has the ladder's rules.
    Match.objects.filter(contest__in=contests).update(contest=None, is_held=ladder.is_private)
    Ruling.objects.filter(season__ladder=ladder).delete()
    try:
        ladder.seasons.all().delete()
        contests.delete()
        ladder.delete()
    except ProtectedError as error:
        raise ConflictError(
            f"{ladder} is used by {next(iter(error.protected_objects))}. Archive it instead."
        ) from None


@transaction.atomic
def set_archived(ladder: Ladder, is_archived: bool, *, by: User) -> Ladder:
    """An archived ladder plays no matches and takes no entries. Its results stay readable."""
    season = lock_for_organiser(ladder, by)
    ladder = season.ladder
    if ladder.is_archived == is_archived:
        return ladder
    if season.deadline and not season.is_closed:
        raise ConflictError(
            f"Season {season.number} has a deadline. Let it close, or remove the deadline first."
        )
    ladder.is_archived = is_archived
    ladder.save(update_fields=["is_archived"])
    cancel_queued_jobs(get_queued_jobs(season))
    verb = "archive" if is_archived else "restore"
    audit.record(by, f"ladder.{verb}", f"{verb.capitalize()}d the ladder.", event=ladder)
    return ladder


def _invite_entrants(ladder: Ladder) -> None:
    """Otherwise making an open ladder private would take all its bots off it."""
    bots = Bot.objects.filter(pk__in=ladder.places.claimed().values("bot")).with_people()
    ladder.invited.add(*{person for bot in bots for person in bot.people})


def _discard_results(season: Season) -> None:
    """The house bots' results under the old rules say nothing about the new ones."""
    season.contest = season.ladder.create_contest()
    season.fitted_revision = season.storing_revision = 0
    season.scale_margin = season.matched_at = None
    season.save(
        update_fields=["contest", "fitted_revision", "storing_revision", "scale_margin", "matched_at"]
    )
    season.standings.all().delete()
    season.snapshots.all().delete()
    FeederReport.objects.filter(season=season).delete()


def _get_settings(ladder: Ladder) -> dict[str, object]:
    names = (
        "name",
        "seats",
        "deals",
        "extra_house_bots",
        "bots_per_owner",
        "is_private",
        "by_invitation",
        "run_by_all_organisers",
        "enters_authors",
    )
    ruleset = f"{ladder.ruleset.name} ({ladder.ruleset.digest[:8]})"
    return {name: getattr(ladder, name) for name in names} | {
        "ruleset": ruleset,
        "limits": dict(ladder.limits),
    }


def _describe(ladder: Ladder, unless: Mapping[str, object] | None = None) -> str:
    """List the settings, except those that have the same value in `unless`."""
    changed = {
        name: value for name, value in _get_settings(ladder).items() if (unless or {}).get(name) != value
    }
    return ", ".join(f"{name} = {value}" for name, value in changed.items())


def _get_people(ladder: Ladder) -> set[tuple[str, User]]:
    return {("organiser", user) for user in ladder.organisers.all()} | {
        ("invitee", user) for user in ladder.invited.all()
    }


def _get_staff(ladder: Ladder) -> tuple[bool, set[int]]:
    return ladder.run_by_all_organisers, set(ladder.organisers.values_list("pk", flat=True))


def _apply_changes(ladder: Ladder, changes: LadderChanges, by: User) -> None:
    enters_authors = changes.get("enters_authors", ladder.enters_authors)
    if enters_authors != ladder.enters_authors and not by.is_superuser:
        raise ForbiddenError("Only an operator can set enters_authors. Authors can join by themselves.")
    ladder.enters_authors = enters_authors
    ladder.name = " ".join(changes.get("name", ladder.name).split())
    if not 1 <= len(ladder.name) <= 100:
        raise RefusedError("A ladder's name must have 1 to 100 characters.")
    ladder.seats = changes.get("seats", ladder.seats)
    ladder.deals = changes.get("deals", ladder.deals)
    ladder.bots_per_owner = changes.get("bots_per_owner", ladder.bots_per_owner)
    _validate_range("seats", ladder.seats, MIN_SEATS, MAX_SEATS)
    _validate_range("deals", ladder.deals, 1, MAX_DEALS)
    _validate_range("bots_per_owner", ladder.bots_per_owner, 1, MAX_BOTS_PER_OWNER)
    ladder.description = changes.get("description", ladder.description)
    ladder.is_private = changes.get("is_private", ladder.is_private)
    if ladder.is_private and ladder.slug == MAIN_SLUG:
        raise RefusedError(
            "The main ladder cannot be private, because it is everyone's home page and default. "
            "Create a private ladder, or have the operator require a log-in for the whole arena."
        )
    ladder.by_invitation = ladder.is_private or changes.get("by_invitation", ladder.by_invitation)
    ladder.run_by_all_organisers = changes.get("run_by_all_organisers", ladder.run_by_all_organisers)
    _set_limits(ladder, changes.get("limits", {}))
    if "extra_house_bots" in changes:
        ladder.extra_house_bots = _clean_house_bots(changes["extra_house_bots"])
    _set_ruleset(ladder, changes.get("ruleset", ""), changes.get("ruleset_file"))
    ladder.save()
    if "invited" in changes:
        ladder.invited.set(_find_users(changes["invited"]))
    if "organisers" in changes:
        ladder.organisers.set(find_organisers(changes["organisers"]))


def _validate_range(name: str, value: float, minimum: float, maximum: float, suffix: str = "") -> None:
    if not minimum <= value <= maximum:
        raise RefusedError(f"{name} must be from {minimum:g} to {maximum:g}{suffix}.")


def _set_limits(ladder: Ladder, limits: dict[str, float | None]) -> None:
    for name, value in limits.items():
        if value is not None:
            maximum = getattr(settings.HOTEL_LIMITS, name)
            minimum = min(MIN_LIMITS[name], maximum)
            _validate_range(name, value, minimum, maximum, ", which is the arena's limit")
    ladder.limits = {name: value for name, value in (ladder.limits | limits).items() if value is not None}


def _clean_house_bots(names: Sequence[str]) -> list[str]:
    """Return their keys, without those that play on every ladder."""
    keys = {name.removeprefix("house:") for name in names}
    if unknown := sorted(keys - HOUSE_BOTS.keys()):
        raise RefusedError(f"There is no house bot {unknown[0][:40]!r}. Choose from {', '.join(HOUSE_BOTS)}.")
    return sorted(key for key in keys if not HOUSE_BOTS[key].on_ladder)


def _set_ruleset(ladder: Ladder, name: str, file: "UploadedFile[bytes] | None") -> None:
    """A file takes priority over a name. Giving the current ruleset's name changes nothing."""
    if file is not None:
        data = file.read(MAX_RULESET_BYTES + 1)
        try:
            ruleset = parse_custom_ruleset(data)
        except RulesetError as error:
            raise RefusedError(f"{file.name}: {error}") from None
        ladder.ruleset, ladder.ruleset_source = store_ruleset(ruleset), decode_text(data)
    elif name and name != ladder.ruleset.name:
        if name not in BUILT_IN_RULESETS:
            raise RefusedError(f"ruleset must be one of {', '.join(BUILT_IN_RULESETS)}. Or upload a file.")
        ladder.ruleset, ladder.ruleset_source = store_ruleset(load_ruleset(name)), ""


def find_organisers(names: Sequence[str]) -> list[User]:
    """Refuses a name that is not an organiser's."""
    organisers = _find_users(names)
    if others := [user.username for user in organisers if not (user.is_organiser or user.is_superuser)]:
        raise RefusedError(f"{others[0]} is not an organiser. The arena's operator can make them one.")
    return organisers


def _find_users(names: Sequence[str]) -> list[User]:
    if len(names) > MAX_USERNAMES:
        raise RefusedError(f"A list can have at most {MAX_USERNAMES} names.")
    normalised = [User.normalize_username(name) for name in names]
    # Also match the exact name, because SQLite's LOWER handles only ASCII.
    known = User.objects.filter(is_active=True).annotate(key=Lower("username"))
    found = known.filter(Q(key__in=[name.lower() for name in normalised]) | Q(username__in=normalised))
    keys = {user.username.lower() for user in found}
    if unknown := [name[:40] for name in normalised if name.lower() not in keys]:
        raise RefusedError(f"Nobody is called {', '.join(unknown[:10])}. People must sign up first.")
    return list(found)


def notify_invited(ladder: Ladder, user_ids: Sequence[int]) -> None:
    text, key = f"You are invited to the ladder {ladder}.", f"ladder:{ladder.slug}:{timezone.localdate()}"
    hooks.notify.call(user_ids, Notice(NoticeKind.INVITATION, text, ladder.get_absolute_url(), key))


def _record_people(ladder: Ladder, before: set[tuple[str, User]], by: User) -> None:
    people = _get_people(ladder)
    notify_invited(ladder, [user.pk for role, user in people - before if role == "invitee"])
    for role, user in sorted(people ^ before, key=lambda pair: (pair[0], pair[1].pk)):
        verb = "Removed" if (role, user) in before else "Added"
        audit.record(by, f"ladder.{role}", f"{verb} this user as an {role}.", event=ladder, user=user)
