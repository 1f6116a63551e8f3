import msgspec
from django.db import models

from hotel_platform.bots.models import Version
from hotel_platform.insights.tallies import Tally


class Habits(models.Model):
    """A version's statistics over its public matches."""

    version = models.OneToOneField(Version, models.CASCADE, primary_key=True, related_name="habits")
    data = models.JSONField(default=dict, help_text="A hotel_platform.insights.tallies.Tally.")

    def get_tally(self) -> Tally:
        return msgspec.convert(self.data, Tally)
