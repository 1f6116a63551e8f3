from django.db import models
from django.urls import reverse

from hotel_platform.bots.models import Version
from hotel_platform.challenges.models import Comparison
from hotel_platform.ladders.models import Ladder, Season
from hotel_platform.matches.models import Match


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


class Duel(models.Model):
    """A version's one test against a boss in a season. It rests whenever the two are not due to meet."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="duels", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="duels")
    boss = models.ForeignKey(Version, models.PROTECT, related_name="+")
    comparison = models.OneToOneField(Comparison, models.CASCADE, related_name="duel")
    match = models.OneToOneField(
        Match, models.SET_NULL, null=True, related_name="+", help_text="The match that is not counted yet."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["season", "version", "boss"], name="one_duel_per_pair")
        ]

    def __str__(self) -> str:
        return f"{self.version.full_name} against {self.boss.full_name}"

    def get_absolute_url(self) -> str:
        return reverse("duel", args=[self.pk])
