"""Why a student's bot does not play on a ladder."""

from datetime import datetime

from hotel_platform.bots.models import Bot, BotQuerySet, Version
from hotel_platform.classes.models import Stage
from hotel_platform.classes.selectors.rows import Status
from hotel_platform.ladders.models import Absence, Ladder, Ruling, Season
from hotel_platform.ladders.selectors.ladders import get_admitted_bots


class Places:
    """The places of these bots on a ladder, loaded in a fixed number of queries."""

    def __init__(self, ladder: Ladder, bots: BotQuerySet) -> None:
        self._ladder = ladder
        self._places = {place.bot_id: place for place in ladder.places.filter(bot__in=bots)}
        self._admitted = set(get_admitted_bots(ladder).filter(pk__in=bots).values_list("pk", flat=True))

    def get_chosen_version(self, bot: Bot) -> int | None:
        """Return the id of the version that plays if the bot is entered."""
        place = self._places.get(bot.pk)
        return place.version_id if place and place.is_active and place.version_id else bot.current_id

    def explain_absence(self, bot: Bot) -> Status | None:
        """Return None if the bot has a place, or is about to be given one."""
        ladder, place = self._ladder, self._places.get(bot.pk)
        if bot.pk not in self._admitted:
            return Status(Stage.NOT_ENTERED, f"{ladder} is by invitation, and they have none.")
        if place is None:
            is_coming = ladder.enters_authors and bot.on_ladder
            return None if is_coming else Status(Stage.NOT_ENTERED, f"{bot} has not joined {ladder}.")
        if place.is_active:
            return None
        if place.absence != Absence.WITHDRAWN:
            return Status(Stage.DISPLACED, f"Another bot of one of its authors took the place of {bot}.")
        return Status(Stage.WITHDRAWN, f"{bot} was withdrawn from {ladder}.")

    def has_changed_since(self, bot: Bot, moment: datetime) -> bool:
        return bot.pk in self._places and self._places[bot.pk].decided_at > moment


class Bans:
    """The versions that are disqualified in a season, or benched on its ladder today."""

    def __init__(self, season: Season) -> None:
        self.disqualified = dict(Ruling.objects.in_force(season).values_list("version", "reason"))
        self._benched = dict(season.ladder.benches.filter(released_at=None).values_list("version", "reason"))

    def explain_ruling(self, version: Version) -> Status | None:
        reason = self.disqualified.get(version.pk)
        return Status(Stage.DISQUALIFIED, f"{version} is disqualified: {reason}") if reason else None

    def explain_bench(self, version: Version) -> Status | None:
        if version.pk in self._benched:
            return Status(Stage.BENCHED, self._benched[version.pk])
        return Status(Stage.BENCHED, version.bench_reason) if version.benched_at else None
