from typing import Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

from hotel_platform.bots.models import Version
from hotel_platform.matches.models import Contest, StoredRuleset

MAIN = "main"


class Ladder(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    ruleset = models.ForeignKey(StoredRuleset, models.PROTECT, related_name="+")
    seats = models.PositiveSmallIntegerField()
    deals = models.PositiveSmallIntegerField()
    limits = models.JSONField(default=dict, help_text="The limits in which it differs from the arena.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("ladder", args=[self.slug])

    def latest_season(self) -> "Season":
        return self.seasons.latest("number")


class SeasonQuerySet(models.QuerySet["Season"]):
    def running(self) -> Self:
        return self.filter(closed_at=None)

    def stale(self) -> Self:
        return self.filter(fitted_revision__lt=models.F("contest__revision"))


class Season(models.Model):
    """The results that are rated together."""

    ladder = models.ForeignKey(Ladder, models.PROTECT, related_name="seasons")
    number = models.PositiveIntegerField()
    contest = models.OneToOneField(Contest, models.PROTECT, related_name="season")
    opened_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)
    matched_at = models.DateTimeField(null=True, help_text="When its last match was made.")
    fitted_revision = models.PositiveBigIntegerField(
        default=0, help_text="Of the contest, at the last refit."
    )
    fitted_at = models.DateTimeField(null=True)
    scale_margin = models.FloatField(
        null=True, help_text="How far the whole board may move against house:random."
    )

    objects = SeasonQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ladder", "number"], name="one_season_per_number")]

    def __str__(self) -> str:
        return f"{self.ladder}, season {self.number}"


class Entry(models.Model):
    """A version that is active in a season: it is matched, and ranked."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="entries")
    version = models.ForeignKey(Version, models.PROTECT, related_name="entries")
    waiting_since = models.DateTimeField(
        default=timezone.now, help_text="Its entry, or its last match's making."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "version"], name="one_entry_per_version")]

    def __str__(self) -> str:
        return str(self.version)


class StandingQuerySet(models.QuerySet["Standing"]):
    def board(self) -> Self:
        return self.filter(rank__isnull=False).select_related("version__bot__owner").order_by("rank")


class Standing(models.Model):
    """What the last refit made of a version that has played in the season."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="standings")
    version = models.ForeignKey(Version, models.PROTECT, related_name="standings")
    rank = models.PositiveIntegerField(null=True, help_text="Null once the version is no longer active.")
    rating = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    provisional = models.BooleanField()
    tied_with_next = models.BooleanField(help_text="It cannot be told apart from the next in rank.")
    matches = models.PositiveIntegerField()
    games = models.PositiveIntegerField()
    win_rate = models.FloatField()
    mean_place = models.FloatField()
    fault_rate = models.FloatField()

    objects = StandingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "version"], name="one_standing_per_version")]

    def __str__(self) -> str:
        return f"{self.version}: {self.rating:.0f}"

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2
