from django.db import models

from hotel_platform.matches.models import Match


class SchedulerTick(models.Model):
    """A single row that records when any scheduler last ran."""

    at = models.DateTimeField()


class Prunable(models.Model):
    """A finished match that still has its replays. The rows are in finishing order, so pruning is cheap."""

    match = models.OneToOneField(Match, models.CASCADE, related_name="+")
    log_bytes = models.PositiveBigIntegerField(help_text="As stored. 0 once the logs are pruned.")

    class Meta:
        indexes = [
            models.Index(fields=["id", "log_bytes"], condition=models.Q(log_bytes__gt=0), name="with_logs")
        ]
