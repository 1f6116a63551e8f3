"""Where a bot stands on each ladder, in words for its author."""

from collections import defaultdict
from dataclasses import dataclass

from django.conf import settings
from django.db.models import F, Q

from hotel_platform.bots.models import Bot, Version
from hotel_platform.ladders.models import Bench, Entry, Ladder, Place, Ruling, Season, SeasonPhase
from hotel_platform.teams.models import Membership


@dataclass(frozen=True)
class Participation:
    """One version's part in one ladder."""

    season: Season
    version: Version
    place: Place | None
    rivals: list[Bot]
    """The active bots that share a person with this one."""
    is_entered: bool
    bar: str
    """Why it is benched or disqualified."""

    @property
    def ladder(self) -> Ladder:
        return self.season.ladder

    @property
    def has_place(self) -> bool:
        return self.place is not None and self.place.is_active

    @property
    def awaits_joining(self) -> bool:
        return self.place is None and not self.ladder.enters_authors

    @property
    def chosen(self) -> Version | None:
        return self.place.version if self.place and self.place.is_active else None

    @property
    def is_active(self) -> bool:
        if self.is_frozen or self.season.is_closed:
            return self.is_entered and not self.season.is_closed
        playing = self.chosen == self.version if self.chosen else self.version.is_current
        return self.has_place and playing and not self.bar and not self.version.benched_at

    @property
    def is_frozen(self) -> bool:
        return self.season.phase in (SeasonPhase.FROZEN, SeasonPhase.FINAL)

    @property
    def obstacle(self) -> str:
        """Why it does not play, or will not once it is built, and the way out. Empty if nothing stops it."""
        bot, page = self.version.bot, settings.HOTEL_URL + self.version.get_absolute_url()
        if self.bar:
            return f"{self.bar} Upload a mended version, or choose an earlier one."
        if self.is_active or self.awaits_joining or (self.version.is_ready and not self.version.is_current):
            return ""
        if self.is_frozen:
            return "submissions are frozen, so it waits until they reopen."
        if self.chosen and self.chosen != self.version:
            return f'you have chosen v{self.chosen.number}. To switch, press "Make active" at {page}'
        if not self.has_place and len(self.rivals) >= self.ladder.bots_per_owner:
            names = " and ".join(map(str, self.rivals))
            return f'your place is taken by {names}. To switch, press "Make active" at {page}'
        if not self.has_place and (self.place or not bot.on_ladder):
            return f'{bot} is withdrawn. To enter it, press "Make active" at {page}'
        return ""


def participations(version: Version, *, playing: bool = False) -> list[Participation]:
    """For each ladder that admits its bot. With `playing`, of the version chosen there, if there is one."""
    bot = version.bot
    people = bot.people
    # A place outlasts its invitation, and its author must still be able to give it up.
    placed = bot.places.filter(is_active=True).values("ladder")
    admitting = Ladder.objects.filter(Q(by_invitation=False) | Q(invited__in=people) | Q(pk__in=placed))
    latest = Season.objects.filter(ladder__in=admitting).exclude(ladder__seasons__number__gt=F("number"))
    teams = Membership.objects.filter(user__in=people).values("team")
    related = Place.objects.filter(Q(bot__team=None, bot__owner__in=people) | Q(bot__team__in=teams))
    places = list(related.select_related("bot", "version__bot").order_by("pk"))
    entered = set(Entry.objects.filter(version__bot=bot).values_list("season", "version"))
    benches = Bench.objects.filter(version__bot=bot, released_at=None)
    rulings = Ruling.objects.filter(version__bot=bot, lifted_at=None)
    bars = {
        (ladder, barred): f"it is {what}. {reason}"
        for what, rows in (
            ("benched", benches.values_list("ladder", "version", "reason")),
            ("disqualified", rulings.values_list("season__ladder", "version", "reason")),
        )
        for ladder, barred, reason in rows
    }
    found = []
    for season in latest.select_related("ladder").order_by("ladder"):
        here = [place for place in places if place.ladder_id == season.ladder_id]
        own = next((place for place in here if place.bot_id == bot.pk), None)
        shown = own.version if playing and own and own.is_active and own.version else version
        rivals = [place.bot for place in here if place.is_active and place != own]
        bar = bars.get((season.ladder_id, shown.pk), "")
        found.append(Participation(season, shown, own, rivals, (season.pk, shown.pk) in entered, bar))
    return found


def why_not_active(version: Version) -> str:
    ladders_by_obstacle = defaultdict(list)
    for part in [] if version.bot.house else participations(version):
        if part.obstacle:
            ladders_by_obstacle[part.obstacle].append(part.ladder.name)
    return "\n".join(
        f"{version} is not active on {', '.join(ladders)}: {obstacle}"
        for obstacle, ladders in ladders_by_obstacle.items()
    )
