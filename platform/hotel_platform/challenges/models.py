from typing import Final, Self

from django.db import models
from django.urls import reverse

from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Version
from hotel_platform.jobs.models import UNFINISHED, Category, JobState
from hotel_platform.matches.models import Contest, Match, MatchQuerySet, StoredRuleset

# Matches are kept short, because the deals that are played after the verdict are wasted.
DEALS_PER_MATCH: Final = 16


class Challenge(models.Model):
    """An unrated match and the user who requested it."""

    match = models.OneToOneField(Match, models.PROTECT, related_name="challenge")
    by = models.ForeignKey(User, models.PROTECT, related_name="challenges")
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return self.match.get_absolute_url()


class ComparisonOutcome(models.TextChoices):
    """The test's three verdicts, and the states in which it has no verdict."""

    RUNNING = "running"
    STRONGER = "stronger"
    NO_GAIN = "no_gain", "No gain"
    UNDECIDED = "undecided"
    CANCELLED = "cancelled"
    FAILED = "failed"


class ComparisonQuerySet(models.QuerySet["Comparison"]):
    def running(self) -> Self:
        return self.filter(outcome=ComparisonOutcome.RUNNING)

    def visible_to(self, user: Visitor) -> Self:
        """Return the comparisons that the user started, and their teams'. A rival does not see one."""
        own = Version.objects.owned_by(user)
        of_team = models.Q(new__in=own) & (models.Q(old__in=own) | models.Q(is_against_rival=True))
        mine = self.filter(models.Q(by=user.pk or 0) | of_team).exclude(by=None)
        authors = [f"{side}__bot__{author}" for side in ("new", "old") for author in ("owner", "team")]
        return mine.select_related(*authors, "ruleset")


class Comparison(models.Model):
    """A test of whether `new` beats `old` head to head. The figures come from `hotel_scoring.sequential`."""

    by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="comparisons", help_text="Null if the arena started it."
    )
    category = models.CharField(max_length=20, choices=Category, default=Category.COMPARISON)
    new = models.ForeignKey(Version, models.PROTECT, related_name="+")
    old = models.ForeignKey(Version, models.PROTECT, related_name="+")
    is_against_rival = models.BooleanField(
        default=False, help_text="`old` is another author's, or a house bot."
    )
    ruleset = models.ForeignKey(StoredRuleset, models.PROTECT, related_name="+")
    limits = models.JSONField(default=dict)
    margin = models.FloatField()
    max_deals = models.PositiveIntegerField()
    deals_per_match = models.PositiveSmallIntegerField(default=DEALS_PER_MATCH)
    uses_luck = models.BooleanField(
        default=False,
        help_text="Whether it tests skill scores, not plain points. Fixed at the start.",
    )
    contest = models.OneToOneField(Contest, models.PROTECT, related_name="comparison")
    outcome = models.CharField(max_length=20, choices=ComparisonOutcome, default=ComparisonOutcome.RUNNING)
    deals = models.PositiveIntegerField(default=0)
    difference = models.FloatField(default=0)
    low = models.FloatField(default=-1)
    high = models.FloatField(default=1)
    new_wins = models.FloatField(null=True, help_text="Points per game. Null if it is not counted.")
    old_wins = models.FloatField(null=True)
    new_faults = models.PositiveIntegerField(null=True, help_text="Games with a fault. Null if not counted.")
    old_faults = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ComparisonQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=models.Q(outcome="running"), name="running_comparisons")
        ]

    def __str__(self) -> str:
        return f"{self.new.full_name} against {self.old.full_name}"

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.pk])

    @property
    def matches(self) -> MatchQuerySet:
        """The matches that the test reads. One that the arena started replaces those that gave no result."""
        matches = Match.objects.filter(contest=self.contest_id)
        return matches if self.by_id else matches.filter(job__state__in=[JobState.DONE, *UNFINISHED])

    @property
    def win_rates(self) -> list[float]:
        """The low end, the estimate and the high end of the difference, as shares of the games won."""
        return [(1 + figure) / 2 for figure in (self.low, self.difference, self.high)]

    @property
    def games_won(self) -> float:
        """The share of the games that `new` won. Release 0.1.0 stored only the difference in points."""
        return self.win_rates[1] if self.new_wins is None else self.new_wins
