"""A version's status on each ladder, as shown to its author."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import F, Q, QuerySet

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Bot, Version
from hotel_platform.ladders.models import (
    Absence,
    Bench,
    Entry,
    Extension,
    Ladder,
    Place,
    Ruling,
    Season,
    SeasonPhase,
)
from hotel_platform.ladders.selectors.places import find_displaced_by_bot, get_related_places
from hotel_platform.ladders.selectors.record import get_running_extension


@dataclass(frozen=True)
class Participation:
    """One version's status on one ladder."""

    season: Season
    version: Version
    place: Place | None
    other_active_bots: list[Bot]
    """The ladder's other active bots that have an author in common with this one."""
    would_displace: list[Bot]
    """Those of them that making this bot active would displace."""
    is_entered: bool
    ban_reason: str
    """Why the version is benched or disqualified, if it is."""
    extension: Extension | None
    """The bot's extension, until that ends."""
    is_invited: bool
    """Whether one of the bot's authors is invited to the ladder, by name or with a class."""

    @property
    def is_locked(self) -> bool:
        return self.season.is_frozen and not self.extension

    @property
    def ladder(self) -> Ladder:
        return self.season.ladder

    @property
    def has_place(self) -> bool:
        return self.place is not None and self.place.is_active

    @property
    def is_displaced(self) -> bool:
        return self.place is not None and self.place.absence == Absence.DISPLACED

    @property
    def is_withdrawn(self) -> bool:
        return self.place.absence == Absence.WITHDRAWN if self.place else not self.version.bot.on_ladder

    @property
    def rivals(self) -> str:
        """The other active bots, each with its owner if that is not this bot's."""
        own = self.version.bot.byline
        names = (
            f"{bot}" if bot.byline == own else f"{bot} by {bot.byline}" for bot in self.other_active_bots
        )
        return " and ".join(names)

    @property
    def needs_joining(self) -> bool:
        return self.place is None and not self.ladder.enters_authors

    @property
    def pinned_version(self) -> Version | None:
        return self.place.version if self.place and self.place.is_active else None

    @property
    def is_active(self) -> bool:
        if (self.season.is_frozen and not self._is_extended_now()) or self.season.is_closed:
            return self.is_entered and not self.season.is_closed
        is_playing = self.pinned_version == self.version if self.pinned_version else self.version.is_current
        return self.has_place and is_playing and not self.ban_reason and not self.version.benched_at

    @property
    def inactive_reason(self) -> str:
        """Why the version does not play, or will not once built, and what to do. Empty if it plays."""
        bot, page = self.version.bot, settings.HOTEL_URL + self.version.get_absolute_url()
        if self.ban_reason:
            return f"{self.ban_reason} Upload a fixed version, or choose an earlier one."
        if self.is_active or (self.version.is_ready and not self.version.is_current):
            return ""
        if self.needs_joining:
            is_over = self.season.is_sealed and not self.extension
            if is_over or self.other_active_bots or not self.is_invited:
                return ""
            return f'you have not joined it. Once the bot is ready, press "Join" at {page}'
        if self.is_locked:
            return (
                "" if self._came_in_time() else "submissions are frozen, so it does not count in this season."
            )
        if self.pinned_version and self.pinned_version != self.version:
            return f'you have chosen v{self.pinned_version.number}. To switch, press "Make active" at {page}'
        switch = f'press "Make active" at {page}'
        if self.is_displaced:
            return (
                f"your place is taken by {self.rivals}. {bot} is displaced, "
                f"and returns when there is room. To switch now, {switch}"
            )
        if not self.has_place and len(self.other_active_bots) >= self.ladder.bots_per_owner:
            return f"your place is taken by {self.rivals}. To switch, {switch}"
        if self.is_withdrawn:
            return f"{bot} is withdrawn. To enter it, {switch}"
        if self.place and not self.has_place:
            return f"another bot had your place. To enter {bot}, {switch}"
        return ""

    def _is_extended_now(self) -> bool:
        return self.extension is not None and self.extension.season_id == self.season.pk

    def _came_in_time(self) -> bool:
        pending = self.season.sealed_entries.filter(bot=self.version.bot_id, is_pending=True)
        return pending.filter(
            bot__versions=self.version, bot__versions__uploads__uploaded_at__lte=F("deadline")
        ).exists()


def get_participations(version: Version, viewer: User, *, prefer_pinned: bool = False) -> list[Participation]:
    """Cover each ladder that is open to the bot, and that the viewer may see.

    With `prefer_pinned`, describe the version that is pinned there, if any.
    """
    bot = version.bot
    people = bot.people
    # A place remains after its invitation is removed, and the author must still be able to withdraw.
    placed = bot.places.filter(is_active=True).values("ladder")
    invited = set(Ladder.objects.inviting(people).values_list("pk", flat=True))
    is_admitted = Q(by_invitation=False) | Q(pk__in=invited) | Q(pk__in=placed)
    admitting = Ladder.objects.visible_to(viewer).filter(is_admitted)
    latest = Season.objects.filter(ladder__in=admitting, ladder__is_archived=False).latest_per_ladder()
    places = list(get_related_places(bot).select_related("version__bot").order_by("pk"))
    entered = set(Entry.objects.filter(version__bot=bot).values_list("season", "version"))
    benches = Bench.objects.filter(version__bot=bot, released_at=None)
    rulings = Ruling.objects.filter(version__bot=bot, lifted_at=None)
    bans = {
        (ladder, version_id): f"it is {what}. {reason}"
        for what, rows in (
            ("benched", benches.values_list("ladder", "version", "reason")),
            ("disqualified", rulings.values_list("season__ladder", "version", "reason")),
        )
        for ladder, version_id, reason in rows
    }
    found = []
    for season in latest.select_related("ladder").order_by("ladder"):
        here = [place for place in places if place.ladder_id == season.ladder_id]
        own = next((place for place in here if place.bot_id == bot.pk), None)
        shown = own.version if prefer_pinned and own and own.is_active and own.version else version
        others = [place.bot for place in here if place.is_active and place != own]
        ban_reason = bans.get((season.ladder_id, shown.pk), "")
        is_entered = (season.pk, shown.pk) in entered
        extension = get_running_extension(season.ladder, bot) if season.is_sealed else None
        displaced = find_displaced_by_bot(season.ladder, bot, here)
        is_invited = season.ladder_id in invited
        found.append(
            Participation(
                season, shown, own, others, displaced, is_entered, ban_reason, extension, is_invited
            )
        )
    return found


def get_ladders_to_join(user: Visitor) -> QuerySet[Ladder]:
    """The ladders that have invited the user and would take a bot now, but have none of theirs."""
    if not isinstance(user, User):
        return Ladder.objects.none()
    extended = Extension.objects.filter(people=user, has_ended=False).values("season")
    seasons = Season.objects.filter(Q(phase=SeasonPhase.OPEN) | Q(pk__in=extended))
    placed = Place.objects.claimed().filter(bot__in=Bot.objects.owned_by(user))
    ladders = Ladder.objects.inviting([user.pk]).filter(enters_authors=False, is_archived=False)
    return (
        ladders.filter(pk__in=seasons.values("ladder")).exclude(pk__in=placed.values("ladder")).order_by("pk")
    )
