from django.db.models import F, Q, QuerySet

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import RetainedAccess, Version
from hotel_platform.classes.models import Classroom, Member, SealedSource
from hotel_platform.classes.services.membership import delete_class, leave_class
from hotel_platform.core.errors import ConflictError
from hotel_platform.teams.models import Membership


def on_user_deleted(user: User) -> None:
    for classroom in user.classes_run.all():
        if classroom.organisers.exclude(pk=user.pk).exists():
            classroom.organisers.remove(user)
        elif user.is_organiser:
            raise ConflictError(
                f"You are the only organiser of the class {classroom}. "
                "In its settings, add another or delete it. Then delete your account."
            )
        else:
            delete_class(classroom, by=user)
    user.classes_assisted.clear()
    for member in user.class_places.order_by("classroom"):
        leave_class(member)


def get_managed_versions(organiser: User) -> Q:
    return _filter_live_versions(organiser.classes_run.all())


def get_recorded_versions(organiser: User) -> Q:
    return _filter_recorded_versions(organiser.classes_run.all())


def get_assisted_versions(assistant: User) -> Q:
    return _filter_live_versions(assistant.classes_assisted.all())


def get_assisted_records(assistant: User) -> Q:
    return _filter_recorded_versions(assistant.classes_assisted.all())


def _filter_live_versions(classes: QuerySet[Classroom]) -> Q:
    students = Member.objects.joined().filter(classroom__in=classes).values("user")
    teams = Membership.objects.filter(user__in=students).values("team")
    return Q(bot__owner__in=students, bot__team=None) | Q(bot__team__in=teams)


def _filter_recorded_versions(classes: QuerySet[Classroom]) -> Q:
    sources = SealedSource.objects.filter(work__member__classroom__in=classes)
    return RetainedAccess(pk__in=sources.values("version"))


def get_ladder_invitations() -> QuerySet[Member]:
    return Member.objects.joined().annotate(ladder=F("classroom__ladders"))


def get_visible_ladders(user: User) -> Q:
    links = Classroom.ladders.through.objects.filter(classroom__in=Classroom.objects.staffed_by(user))
    return Q(pk__in=links.values("ladder"))


def get_retained_versions() -> Q:
    return Q(pk__in=SealedSource.objects.values("version"))


def get_managing_events(user: User, version: Version) -> list[Classroom]:
    through = Q(pk__in=Member.objects.joined().filter(user__in=version.bot.people).values("classroom"))
    through |= Q(pk__in=SealedSource.objects.filter(version=version).values("work__member__classroom"))
    return list(Classroom.objects.staffed_by(user).filter(through))
