from typing import Final, Self

from django.db import models
from django.urls import reverse

from hotel_platform.accounts.models import Visitor
from hotel_platform.bots.models import Version
from hotel_platform.challenges.models import Comparison, ComparisonOutcome
from hotel_platform.ladders.models import Ladder, Season
from hotel_platform.matches.models import Match

_OUTCOMES: Final[dict[str, tuple[str, str]]] = {
    ComparisonOutcome.RUNNING: (
        "no verdict yet",
        "The duel is played in the arena's spare time, while this version is active and this boss is next.",
    ),
    ComparisonOutcome.STRONGER: ("beaten", "This version has beaten the boss."),
    ComparisonOutcome.NO_GAIN: (
        "not beaten",
        "This version did not beat the boss. Upload a stronger one to try again.",
    ),
    ComparisonOutcome.UNDECIDED: (
        "too close",
        "The two were too close to tell apart, so the boss stands. Upload a stronger version to try again.",
    ),
    ComparisonOutcome.FAILED: (
        "failed",
        "The workers could not play the duel. Tell an organiser, or upload a new version to try again.",
    ),
}


class BossList(models.Model):
    """The bosses that an organiser chose. A ladder without a list has the default ones."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="boss_lists", db_index=False)
    first_season = models.PositiveIntegerField(help_text="It applies from this season until a later list.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ladder", "first_season"], name="one_list_per_season")]


class Boss(models.Model):
    boss_list = models.ForeignKey(BossList, models.CASCADE, related_name="bosses", db_index=False)
    position = models.PositiveSmallIntegerField(help_text="From 0, for the weakest.")
    version = models.ForeignKey(
        Version, models.PROTECT, related_name="+", help_text="A house bot's stands for its current revision."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["boss_list", "position"], name="one_boss_per_position")
        ]


class DuelQuerySet(models.QuerySet["Duel"]):
    def visible_to(self, user: Visitor) -> Self:
        """Return the duels of the user's versions, and those on the ladders that the user runs."""
        is_own = models.Q(
            version__in=Version.objects.owned_by(user), season__ladder__in=Ladder.objects.visible_to(user)
        )
        return self.filter(is_own | models.Q(season__ladder__in=Ladder.objects.run_by(user)))

    def for_display(self) -> Self:
        authors = [f"{side}__bot__{author}" for side in ("version", "boss") for author in ("owner", "team")]
        return self.select_related(*authors, "comparison", "season__ladder")


class Duel(models.Model):
    """A version's one test against a boss in a season. It rests whenever the two are not due to meet."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="duels", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="duels")
    boss = models.ForeignKey(Version, models.PROTECT, related_name="+")
    comparison = models.OneToOneField(Comparison, models.CASCADE, related_name="duel")
    match = models.OneToOneField(
        Match, models.SET_NULL, null=True, related_name="+", help_text="The match that is not counted yet."
    )

    objects = DuelQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["season", "version", "boss"], name="one_duel_per_pair")
        ]

    def __str__(self) -> str:
        return f"{self.version.full_name} against {self.boss.full_name}"

    def get_absolute_url(self) -> str:
        return reverse("duel", args=[self.pk])

    @property
    def label(self) -> str:
        return _OUTCOMES[self.comparison.outcome][0]

    @property
    def verdict(self) -> str:
        """What the outcome means for the author."""
        return _OUTCOMES[self.comparison.outcome][1]
