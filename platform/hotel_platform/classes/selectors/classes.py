"""Looking up classes and their members."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from hotel_platform.classes.models import Classroom, Member, MemberQuerySet
from hotel_platform.classes.usernames import is_exposed
from hotel_platform.core.tokens import normalize_code
from hotel_platform.ladders.models import Season


def get_own_class(request: HttpRequest, pk: int) -> Classroom:
    return get_object_or_404(Classroom.objects.run_by(request.user), pk=pk)


def get_staffed_class(request: HttpRequest, pk: int) -> Classroom:
    """Admits assistants too, so use it only to read."""
    return get_object_or_404(Classroom.objects.staffed_by(request.user), pk=pk)


def find_class_by_code(code: str) -> Classroom | None:
    return Classroom.objects.filter(code=normalize_code(code)).first()


def get_never_logged_in(classroom: Classroom) -> list[Member]:
    members = classroom.members.filter(user__last_login=None).with_users().order_by("pk")
    return [member for member in members if member.can_receive_link]


def get_exposed_members(classroom: Classroom) -> list[Member]:
    """Return the members whose public username gives away their address or student number."""
    return list(filter(is_exposed, classroom.members.with_users().order_by("pk")))


def get_unrecorded_members(classroom: Classroom, season: Season) -> MemberQuerySet:
    """Return the members who joined the class after this season's deadline, and have not been added."""
    recorded = classroom.sealed_members.filter(season=season, has_joined=True, user__isnull=False)
    late = classroom.members.joined().exclude(user__in=recorded.values("user"))
    late = late.exclude(pk__in=recorded.values("number"))  # Another account has taken over the place.
    return late.select_related("user").order_by("pk") if season.is_sealed else late.none()
