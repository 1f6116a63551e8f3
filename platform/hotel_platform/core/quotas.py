"""Quotas over the last 24 hours."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.timesince import timeuntil

_DAY = timedelta(days=1)


def wait_for_quota(made: QuerySet[Any], most: int) -> str | None:
    """How long, in words, until fewer than `most` of these rows have a `created_at` within a day."""
    recent = made.filter(created_at__gt=timezone.now() - _DAY).order_by("-created_at")
    oldest = recent[most - 1 :].first()
    return oldest and timeuntil(oldest.created_at + _DAY + timedelta(minutes=1)).replace("\xa0", " ")
