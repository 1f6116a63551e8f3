from django.db import models

from hotel_platform.jobs.models import Job
from hotel_platform.matches.models import Game


class Review(models.Model):
    """A game's winning chances by playouts, created on the first request if the ruleset has no model."""

    game = models.OneToOneField(Game, models.CASCADE, related_name="review")
    job = models.OneToOneField(Job, models.PROTECT, related_name="review")
    chances = models.JSONField(null=True, help_text="See hotel_viewer.chances. Null until the job is done.")
