"""A user's classes, for the pages of other apps."""

from django import template
from django.db.models import Count, QuerySet

from hotel_platform.accounts.models import User
from hotel_platform.classes.models import Classroom, Member

register = template.Library()


@register.simple_tag
def classes_run_by(user: User) -> QuerySet[Classroom]:
    return Classroom.objects.run_by(user).annotate(size=Count("members")).order_by("-pk")


@register.simple_tag
def class_memberships(user: User) -> QuerySet[Member]:
    return user.class_places.select_related("classroom").order_by("-pk")
