"""An author's choices: which bot is active on a ladder, and which version of it."""

from django.db import transaction
from django.utils import timezone

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Bot, BotQuerySet
from hotel_platform.bots.services import require_owner
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.ladders.access import lock_ladder
from hotel_platform.ladders.lineup import admitted_bots, crowded_out, holders, place_newcomers
from hotel_platform.ladders.models import Ladder, Place, Ruling, SeasonPhase
from hotel_platform.ladders.services import update_entries


def joinable_bots(ladder: Ladder, user: Visitor) -> BotQuerySet:
    """The user's working bots that the ladder admits, and that have no place on it."""
    placed = ladder.places.filter(is_active=True).values("bot")
    return admitted_bots(ladder).owned_by(user).exclude(current=None).exclude(pk__in=placed).order_by("name")


def activate(ladder: Ladder, bot: Bot, version_id: int | None = None, *, by: User) -> Place:
    """Give the bot a place, at the cost of its people's others. With no version, its newest upload plays."""
    require_owner(bot, by)
    playing = bot.versions.filter(pk=version_id or bot.current_id or 0, is_ready=True).first()
    if playing is None:
        raise RefusedError(f"Choose a version of {bot} that has passed its trial game.")
    with transaction.atomic():
        season = lock_ladder(ladder.pk)
        if not admitted_bots(season.ladder).filter(pk=bot.pk).exists():
            raise ForbiddenError(f"{ladder} is by invitation. Ask its organisers for one.")
        if season.phase in (SeasonPhase.FROZEN, SeasonPhase.FINAL):
            raise ConflictError(f"Submissions to {ladder} are frozen. Try again when they reopen.")
        if Ruling.objects.in_force(season).filter(version=playing).exists():
            raise ConflictError(f"{playing} is disqualified from {ladder}. Choose another version.")
        choice = {"is_active": True, "version_id": version_id, "decided_at": timezone.now()}
        place, _ = Place.objects.update_or_create(ladder=ladder, bot=bot, defaults=choice)
        ladder.places.filter(bot__in=crowded_out(season.ladder, holders(ladder))).update(is_active=False)
        update_entries(season)
    Bot.objects.filter(pk=bot.pk).update(on_ladder=True)
    return place


def withdraw(ladder: Ladder, bot: Bot, *, by: User) -> None:
    """Its results stay in the fit. Once it is active nowhere, new ladders leave it alone too."""
    require_owner(bot, by)
    with transaction.atomic():
        season = lock_ladder(ladder.pk)
        place_newcomers(season.ladder)  # Or another of the author's bots could slip into the vacancy.
        choice = {"is_active": False, "version": None, "decided_at": timezone.now()}
        Place.objects.update_or_create(ladder=ladder, bot=bot, defaults=choice)
        update_entries(season)
    Bot.objects.filter(pk=bot.pk).exclude(places__is_active=True).update(on_ladder=False)
