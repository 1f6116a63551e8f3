"""A user's classes, for the pages of other apps."""

from django import template
from django.db.models import Count, QuerySet

from hotel_platform.accounts.models import User
from hotel_platform.classes import conf
from hotel_platform.classes.models import Classroom, Member, SealedMember

register = template.Library()


@register.simple_tag
def classes_run_by(user: User) -> QuerySet[Classroom]:
    return Classroom.objects.run_by(user).annotate(size=Count("members")).order_by("-pk")


@register.simple_tag
def class_memberships(user: User) -> QuerySet[Member]:
    return user.class_places.select_related("classroom").order_by("-pk")


@register.simple_tag
def awaited_teammates(user: User) -> QuerySet[Member]:
    waiting = Member.objects.joined().filter(awaited_team__members=user)
    return waiting.select_related("user", "awaited_team").order_by("pk")


@register.simple_tag
def sealed_records(user: User) -> QuerySet[SealedMember]:
    """The records that keep the user although they have left the class."""
    records = SealedMember.objects.filter(user=user).exclude(keep_days=None)
    return records.select_related("classroom", "season__ladder").order_by("pk")


@register.simple_tag
def keep_marks_days() -> int:
    """The period that someone who joins now agrees to."""
    return conf.KEEP_MARKS_DAYS
