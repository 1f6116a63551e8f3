from django.db import models
from django.urls import reverse
from django.utils.crypto import salted_hmac

from hotel_platform.matches.models import StoredRuleset


class PracticeGame(models.Model):
    """A game between a visitor, at seat 0, and house bots. It affects no rating."""

    visitor = models.CharField(max_length=64, db_index=True, help_text="The digest of a browser's cookie.")
    ruleset = models.ForeignKey(StoredRuleset, models.PROTECT, related_name="+", db_index=False)
    opponents = models.JSONField(help_text="Names of house bots, from seat 1 on.")
    secret_seed = models.CharField(max_length=32, help_text="Shown only in the replay of a finished game.")
    steps = models.TextField(blank=True, help_text="One a line, in the rules' notation.")
    is_over = models.BooleanField(default=False)
    played_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"You against {', '.join(self.opponents)}"

    def get_absolute_url(self) -> str:
        return reverse("practice", args=[self.pk])

    @property
    def share_key(self) -> str:
        """Lets any browser watch the game once it is over. It reveals nothing about the seed."""
        return salted_hmac("practice share key", self.secret_seed, algorithm="sha256").hexdigest()[:24]
