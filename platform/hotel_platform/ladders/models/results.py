"""Standings, and what organisers rule and are told about results."""

from datetime import UTC, datetime
from typing import Final, Self

from django.db import models
from django.db.models import OuterRef
from django.db.models.functions import Coalesce

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.ladders.models.ladders import Season
from hotel_platform.matches.models import Entrant, Match

_NEVER: Final = datetime(9000, 1, 1, tzinfo=UTC)


class StandingQuerySet(models.QuerySet["Standing"]):
    def leaderboard(self) -> Self:
        ranked = self.filter(rank__isnull=False).order_by("rank")
        return ranked.select_related("version__bot__owner", "version__bot__team")


class Standing(models.Model):
    """The rating and statistics of a version that has played in the season, as of the last refit."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="standings")
    version = models.ForeignKey(Version, models.PROTECT, related_name="standings")
    rank = models.PositiveIntegerField(null=True, help_text="Null once the version is no longer active.")
    rating = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    provisional = models.BooleanField()
    tied_with_next = models.BooleanField(help_text="It cannot be told apart from the next in rank.")
    discounted = models.BooleanField(
        default=False,
        help_text="It is placed lower, since it may only be the luckiest of its authors' versions.",
    )
    matches = models.PositiveIntegerField()
    games = models.PositiveIntegerField()
    win_rate = models.FloatField()
    skill_score = models.FloatField(
        null=True, help_text="Points less luck, for each game. Null if no luck was measured in its games."
    )
    mean_place = models.FloatField()
    fault_rate = models.FloatField()

    objects = StandingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "version"], name="one_standing_per_version")]

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


class Snapshot(models.Model):
    """The leaderboard's ratings at one moment, stored for the history charts."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="snapshots", db_index=False)
    matches = models.PositiveIntegerField(help_text="Played in the season by then.")
    taken_at = models.DateTimeField(auto_now=True)
    ratings = models.JSONField(help_text='"b<bot id>": [version id, rating, margin]')
    anchors = models.JSONField(default=list, help_text="The best-known of `ratings`, which give its scale.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "matches"], name="one_snapshot_per_moment")]


class PodiumTable(models.Model):
    """A table drawn for a round of the podium run. It is deleted after the round unless its match counts."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="podium_tables")
    round = models.PositiveIntegerField()
    versions = models.JSONField()
    match = models.OneToOneField(Match, models.CASCADE, null=True, related_name="+")


class RulingQuerySet(models.QuerySet["Ruling"]):
    def in_force(self, season: Season) -> Self:
        """Disqualifications carry into later seasons. A closed season keeps the rulings it closed with."""
        return self._in_force(season.ladder_id, season.number, season.closed_at or _NEVER)

    def _in_force(self, ladder: object, number: object, closed_at: object) -> Self:
        made = self.filter(season__ladder=ladder, season__number__lte=number, created_at__lte=closed_at)
        return made.filter(models.Q(lifted_at=None) | models.Q(lifted_at__gt=closed_at))

    def void_matches_filter(self) -> models.Q:
        """A filter for the matches that a ruling in force voids, or in which a disqualified version plays."""
        match = OuterRef(OuterRef("pk"))
        seated = Entrant.objects.filter(match=OuterRef(match)).values("version")
        closed_at = Coalesce(OuterRef("closed_at"), _NEVER, output_field=models.DateTimeField())
        rulings = self._in_force(OuterRef("ladder"), OuterRef("number"), closed_at).filter(
            models.Q(match=match) | models.Q(version__in=seated)
        )
        is_own = models.Q(contest=OuterRef("contest")) | models.Q(final_contest=OuterRef("contest"))
        return models.Q(models.Exists(Season.objects.filter(is_own, models.Exists(rulings))))

    def affecting(self, season: Season) -> Self:
        """Return those that stand today, of the rulings in force and of those made after the close."""
        return (self.in_force(season) | self.filter(season=season)).filter(lifted_at=None)

    def after_close(self) -> Self:
        """Return the disqualifications that revised a closed season. They change only its ranks."""
        return self.filter(created_at__gt=models.F("season__closed_at"))

    def for_display(self) -> Self:
        return self.select_related("season", "by", "version__bot__owner", "version__bot__team")


class Ruling(models.Model):
    """An organiser's public decision to void a match or to disqualify a version."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="rulings")
    match = models.ForeignKey(Match, models.PROTECT, null=True, related_name="ladder_rulings")
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="ladder_rulings")
    reason = models.TextField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    lifted_at = models.DateTimeField(null=True)

    objects = RulingQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Match {self.match_id} is void" if self.match_id else f"{self.version} is disqualified"

    @property
    def title(self) -> str:
        """For pages. Unlike `str`, it names the version's author, so it must not be stored."""
        return f"{self.version.full_name} is disqualified" if self.version else str(self)

    @property
    def can_be_lifted(self) -> bool:
        """A closed season's ratings never change, so its void matches stay void."""
        return self.lifted_at is None and not (self.match_id and self.season.is_closed)

    @property
    def predates_close(self) -> bool:
        """Whether its season has closed with it in force, so that lifting it changes only later seasons."""
        return self.season.closed_at is not None and self.created_at <= self.season.closed_at


class MatchPayments(models.Model):
    """What a match's entrants paid each other at auction, stored for the feeder report."""

    match = models.OneToOneField(Match, models.CASCADE, primary_key=True, related_name="+")
    rows = models.JSONField(help_text="Each has the fields of hotel_scoring.collusion.Payments, in order.")


class FeederReport(models.Model):
    season = models.OneToOneField(Season, models.CASCADE, primary_key=True, related_name="feeder_report")
    revision = models.PositiveBigIntegerField(help_text="The sum of its contests' revisions.")
    matches = models.PositiveIntegerField()
    made_at = models.DateTimeField()
    seconds = models.FloatField(help_text="The CPU time that it took.")


class Suspicion(models.Model):
    """A stored `hotel_scoring.collusion.Suspicion`."""

    report = models.ForeignKey(FeederReport, models.CASCADE, related_name="suspicions")
    feeder = models.ForeignKey(Version, models.PROTECT, related_name="+")
    partner = models.ForeignKey(Version, models.PROTECT, related_name="+")
    evidence = models.CharField(max_length=20, help_text="payments or results")
    matches = models.PositiveIntegerField()
    observed = models.FloatField()
    expected = models.FloatField()
    p_value = models.FloatField()
