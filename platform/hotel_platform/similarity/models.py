from datetime import datetime

import msgspec
from django.db import models

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import StoredPackage, Version
from hotel_platform.classes.models import Classroom
from hotel_platform.ladders.models import Ladder
from hotel_platform.tournaments.models import Tournament


class Teammate(models.Model):
    """Someone who shared a team with a version's authors when it was uploaded. Teams keep no history."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "user"], name="one_teammate_per_version")]


class Fingerprints(models.Model):
    """What was read from a package, kept so that a report reads only the uploads since the last one."""

    package = models.OneToOneField(StoredPackage, models.CASCADE, primary_key=True, related_name="+")
    method = models.CharField(max_length=64, help_text="`Published.method` when it was read.")
    data = models.BinaryField(help_text="Packed `Prints`.")


class StoredPair(msgspec.Struct):
    first: int
    second: int
    score: float
    shared: int
    is_identical: bool
    first_at: datetime
    second_at: datetime


class Findings(msgspec.Struct):
    """It names versions by their ids, and no people."""

    pairs: list[StoredPair] = []
    borrowings: list[tuple[int, str, str, str]] = []
    """A version, and the fields of a `Borrowing`."""
    unread: list[tuple[int, list[str]]] = []


class Report(models.Model):
    """An event's latest comparison. Each organiser has their own, of the sources that they may read."""

    organiser = models.ForeignKey(User, models.CASCADE, related_name="+")
    ladder = models.ForeignKey(Ladder, models.CASCADE, null=True, related_name="+")
    tournament = models.ForeignKey(Tournament, models.CASCADE, null=True, related_name="+")
    classroom = models.ForeignKey(Classroom, models.CASCADE, null=True, related_name="+")
    requested_at = models.DateTimeField(null=True, help_text="Set while it waits for the scheduler.")
    compared_at = models.DateTimeField(null=True)
    scope = models.CharField(max_length=64, blank=True, help_text="`Scope.digest` of what was compared.")
    findings = models.JSONField(default=dict, help_text="As `Findings`.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organiser", event], name=f"one_report_per_{event}")
            for event in ("ladder", "tournament", "classroom")
        ]

    @property
    def event(self) -> Ladder | Tournament | Classroom:
        event = self.ladder or self.tournament or self.classroom
        assert event is not None
        return event
