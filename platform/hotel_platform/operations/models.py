from django.db import models

from hotel_platform.matches.models import Match


class SchedulerTick(models.Model):
    """One row: when any scheduler last ran."""

    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"tick at {self.at}"


class Prunable(models.Model):
    """A played match that still has its replays, in the order of results. It spares retention any search."""

    match = models.OneToOneField(Match, models.CASCADE, related_name="+")
    log_bytes = models.PositiveBigIntegerField(help_text="As stored. 0 once the logs are pruned.")

    class Meta:
        indexes = [
            models.Index(fields=["id", "log_bytes"], condition=models.Q(log_bytes__gt=0), name="with_logs")
        ]

    def __str__(self) -> str:
        return f"replays of match {self.match_id}"
