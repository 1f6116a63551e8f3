"""What a season's deadline decided, and each revision of its final standings."""

from collections import defaultdict
from typing import Self

from django.db import models

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, Version
from hotel_platform.ladders.models.ladders import Season
from hotel_platform.ladders.models.results import Standing
from hotel_platform.matches.models import Contest
from hotel_platform.teams.models import Team


class Extension(models.Model):
    """A later deadline for one person's own bots, or for one team's."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="extensions")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+")
    people = models.ManyToManyField(
        User, related_name="+", help_text="Whom it covers. Joining later is no use."
    )
    deadline = models.DateTimeField()
    is_late = models.BooleanField(help_text="It was granted after the final run began, which does not wait.")
    has_ended = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"team {self.team}" if self.team else str(self.user)

    @property
    def bots(self) -> models.Q:
        """A filter for the bots that it covers."""
        return models.Q(team=self.team_id) if self.team_id else models.Q(team=None, owner=self.user_id)


class SealedEntryQuerySet(models.QuerySet["SealedEntry"]):
    def on_time(self) -> Self:
        """Return the field of the final run."""
        return self.filter(first_revision=1)

    def counting(self, revision: int | None = None) -> Self:
        """Return the entries that count in this revision of the standings, by default the latest."""
        if revision is None:
            return self.filter(first_revision__isnull=False, last_revision=None)
        return self.filter(first_revision__lte=revision).exclude(last_revision__lt=revision)

    def awaiting_rating(self) -> Self:
        return self.filter(first_revision=None)

    def people_by_version(self) -> defaultdict[int, set[int]]:
        people: defaultdict[int, set[int]] = defaultdict(set)
        for version, person in self.filter(version__isnull=False, people__isnull=False).values_list(
            "version", "people"
        ):
            people[version].add(person)
        return people

    def for_display(self) -> Self:
        return self.select_related(
            "season__ladder", "bot__owner", "bot__team", "version__bot"
        ).prefetch_related("people")


class SealedEntry(models.Model):
    """A bot that was entered at the deadline, with its authors and its version. No author can change it."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="sealed_entries")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="sealed_entries")
    people = models.ManyToManyField(User, related_name="sealed_entries")
    deadline = models.DateTimeField(help_text="The season's, or that of its extension.")
    extension = models.ForeignKey(Extension, models.CASCADE, null=True, related_name="entries")
    version = models.ForeignKey(
        Version, models.PROTECT, null=True, related_name="sealed_entries", help_text="Null if none works."
    )
    uploaded_at = models.DateTimeField(null=True)
    is_kept = models.BooleanField(default=False, help_text="Its author chose this version over the newest.")
    is_pending = models.BooleanField(
        default=False, help_text="A newer upload, in time, is still being built."
    )
    needs_place = models.BooleanField(
        default=False,
        help_text="A first upload, which is entered only if it works and its authors have room.",
    )
    first_revision = models.PositiveIntegerField(
        null=True, default=1, help_text="Null until a late one is rated."
    )
    last_revision = models.PositiveIntegerField(null=True, help_text="Set when a late entry replaces it.")
    contest = models.OneToOneField(
        Contest, models.PROTECT, null=True, related_name="late_entry", help_text="A late entry's own matches."
    )

    objects = SealedEntryQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["id"], condition=models.Q(first_revision=None), name="entries_awaiting_rating"
            )
        ]

    def __str__(self) -> str:
        return str(self.version or self.bot)


class Revision(models.Model):
    """A closed season's standings. Revision 1 is the final run's, and `Season.standings` holds the latest."""

    COLUMNS = (
        *("version_id", "rank", "rating", "low", "high", "provisional", "tied_with_next"),
        *("matches", "games", "win_rate", "mean_place", "fault_rate", "skill_score"),
    )

    season = models.ForeignKey(Season, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    reason = models.TextField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField()
    rows = models.JSONField(help_text="Each has COLUMNS. A disqualified or replaced version has no rank.")
    disqualified = models.JSONField(
        default=dict, help_text="Version id: reason, for rulings after the close."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"{self.season}, revision {self.number}"

    def get_absolute_url(self) -> str:
        return f"{self.season.get_absolute_url()}&revision={self.number}"

    def leaderboard(self) -> list[Standing]:
        """Return its ranked rows, best first, as unsaved objects."""
        standings = [Standing(season=self.season, **row) for row in self.rows if row["rank"]]
        versions = Version.objects.for_display().in_bulk([each.version_id for each in standings])
        for standing in standings:
            standing.version = versions[standing.version_id]
        return standings
