import msgspec
from django.db import models

from hotel_platform.bots.models import Version
from hotel_platform.insights.tallies import MistakeTally, Tally
from hotel_platform.matches.models import Game


class Habits(models.Model):
    """A version's statistics over its public matches."""

    version = models.OneToOneField(Version, models.CASCADE, primary_key=True, related_name="habits")
    data = models.JSONField(default=dict, help_text="A hotel_platform.insights.tallies.Tally.")
    is_review_due = models.BooleanField(
        default=False, help_text="It may have games that belong in its sample of `ReviewedGame`s."
    )

    class Meta:
        indexes = [
            models.Index(fields=["version"], condition=models.Q(is_review_due=True), name="habits_review_due")
        ]

    def get_tally(self) -> Tally:
        return msgspec.convert(self.data, Tally)


class ReviewedGame(models.Model):
    """A version's mistakes in one game of its sample."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="+", db_index=False)
    game = models.ForeignKey(Game, models.CASCADE, related_name="+")
    data = models.JSONField(help_text="A MistakeTally for each MistakeKind that occurred.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "game"], name="one_review_per_version_and_game")
        ]

    def get_tallies(self) -> dict[str, MistakeTally]:
        return msgspec.convert(self.data, dict[str, MistakeTally])
