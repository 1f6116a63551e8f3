from django.db.models import F, Q, QuerySet

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, RetainedAccess, Version
from hotel_platform.classes.models import Classroom, ClassTeam, Member, SealedSource
from hotel_platform.classes.services.membership import delete_class, leave_class
from hotel_platform.core.errors import ConflictError
from hotel_platform.ladders.models import MAIN_SLUG, Ladder
from hotel_platform.teams.models import Membership, Team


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


def refuse_other_team(team: Team, user: User) -> None:
    """A team that another class has assigned follows that class's lock."""
    place = user.class_places.filter(has_joined=True, classroom__locks_teams=True).first()
    if place and not ClassTeam.objects.filter(team=team).exclude(classroom=place.classroom_id).exists():
        raise ConflictError(
            f"The class {place.classroom} has locked its members' teams, so you cannot start, join or add to "
            "a team. Ask its organisers to assign you, or to unlock the teams."
        )


def refuse_other_teams_bot(ladder: Ladder, bot: Bot) -> None:
    """On a class's ladders, a member who is locked into a team cannot be entered by a self-formed one."""
    if bot.team_id is None or ClassTeam.objects.filter(team=bot.team_id).exists():
        return
    plays_here = Q(ladders=ladder) | Q(ladders=None) if ladder.slug == MAIN_SLUG else Q(ladders=ladder)
    classes = Classroom.objects.filter(plays_here)
    locked = Membership.objects.filter(
        user__in=bot.people, is_locked=True, team__assigned__classroom__in=classes
    )
    if membership := locked.first():
        raise ConflictError(
            f"{membership.user} is locked into the team {membership.team}, so the bots of {bot.team} cannot "
            f"enter {ladder} until {membership.user} leaves {bot.team}."
        )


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
