"""Keeping a class's teams right as its members come and go. Each caller holds the class's lock."""

from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.classes.models import Classroom, ClassTeam, Member
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.teams import services as teams
from hotel_platform.teams.models import Membership, Team, TeamInvitation


def set_awaited(member: Member, team: Team | None) -> None:
    if team or member.awaited_team_id:
        member.awaited_team, member.assigned_at = team, timezone.now() if team else None
        member.save(update_fields=["awaited_team", "assigned_at"])


def add_to_team(member: Member, team: Team) -> None:
    Membership.objects.get_or_create(team=team, user=member.user)
    TeamInvitation.objects.filter(team=team, user=member.user).delete()
    text = f"The class {member.classroom} has put you in the team {team}."
    hooks.notify.call([member.user_id], Notice(NoticeKind.INVITATION, text, team.get_absolute_url()))


def ask_consent(member: Member, team: Team) -> None:
    text = f"{member.classroom} has assigned someone to your team {team}. They wait to be let in."
    people = list(team.memberships.values_list("user", flat=True))
    hooks.notify.call(people, Notice(NoticeKind.INVITATION, text, reverse("team", args=[team.pk])))


def admit(member: Member, team: Team) -> None:
    set_awaited(member, None)
    add_to_team(member, team)
    teams.announce_change(team)


def enter_team(member: Member) -> None:
    """For a member who has just joined the class.

    Bots from after the assignment need no consent, because the team's page has named the member since then.
    """
    if (team := member.awaited_team) and member.assigned_at:
        teams.lock_row(team)
        is_abandoned = team.bots.exists() and not team.memberships.exists()
        if is_abandoned or team.bots.filter(created_at__lte=member.assigned_at).exists():
            ask_consent(member, team)
        else:
            admit(member, team)
    apply_lock(member.classroom)


def transfer_team(member: Member, old_user: User) -> None:
    """Give `member.user` the team of the account whose place they have just taken.

    It is the same student, so no consent is needed. The caller has called `hooks.before_author_action`.
    """
    for team in old_user.teams.filter(assigned__classroom=member.classroom).order_by("pk"):
        teams.lock_row(team)
        add_to_team(member, team)
        teams.remove_member(team, old_user)
    if member.has_joined:
        enter_team(member)


def leave_teams(member: Member) -> None:
    """For a member who is leaving the class. The last member of a team keeps it, as an ordinary team."""
    awaited = member.awaited_team
    set_awaited(member, None)
    if awaited:
        teams.end_if_empty(awaited)
    if not member.has_joined:
        return
    for team in member.user.teams.filter(assigned__classroom=member.classroom).order_by("pk"):
        teams.lock_row(team)
        if team.bots.exists() and not team.memberships.exclude(user=member.user).exists():
            _release(team)
        else:
            teams.remove_member(team, member.user)


def release_teams(classroom: Classroom) -> None:
    """For a class that is being deleted. Its teams go on as ordinary ones."""
    for team in Team.objects.filter(assigned__classroom=classroom).order_by("pk"):
        _release(team)


def _release(team: Team) -> None:
    team.memberships.update(is_locked=False)
    team.awaited_members.update(awaited_team=None, assigned_at=None)
    ClassTeam.objects.filter(team=team).delete()
    teams.end_if_empty(team)


def apply_lock(classroom: Classroom) -> None:
    """A lock binds only the class's own members, who have agreed to be in the class."""
    memberships = Membership.objects.filter(team__in=classroom.teams.values("team"))
    is_bound = Q(user__in=classroom.members.joined().filter(classroom__locks_teams=True).values("user"))
    memberships.filter(~is_bound, is_locked=True).update(is_locked=False)
    if memberships.filter(is_bound, is_locked=False).update(is_locked=True):
        TeamInvitation.objects.filter(team__in=memberships.filter(is_locked=True).values("team")).delete()
