"""Linked sign-ins are allauth's `SocialAccount`: `provider` is the issuer, and `uid` is the subject."""

from django.db import models

from hotel_platform.accounts.models import User
from hotel_platform.classes.models import Member


class DeclinedPlace(models.Model):
    """A place on a roster that is no longer offered to this user, although it has their address."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "member"], name="one_refusal_per_place")]
