"""Assigning a class's members to teams, and locking those teams.

A team's members read its bots, so an assignment alone never adds someone to a team that has any: one of its
members must let them in. Nobody's own bots ever become a team's.
"""

from collections.abc import Hashable, Mapping

from django.db import IntegrityError, transaction

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.classes.models import Classroom, ClassTeam, Member
from hotel_platform.classes.selectors.teams import Move, TeamRow, plan_moves
from hotel_platform.classes.services.membership import lock_class
from hotel_platform.classes.services.teams import add_to_team, admit, apply_lock, ask_consent, set_awaited
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, ForbiddenError, RefusedError
from hotel_platform.teams import services as teams
from hotel_platform.teams.models import Membership, Team


@transaction.atomic
def assign_teams(classroom: Classroom, labels: Mapping[int, str], *, by: User) -> None:
    """Put the members with these ids into the teams with these labels, or none of them. "" is no team."""
    hooks.before_author_action.call()
    lock_class(classroom)
    members = classroom.members.select_related("user").in_bulk()
    if unknown := labels.keys() - members.keys():
        raise RefusedError(f"This class has no member with the id {min(unknown)}.")
    # Uploads wait, so that no team gets its first bot between the plan and the move.
    list(
        Team.objects.filter(pk__in=classroom.teams.values("team"))
        .select_for_update(no_key=True)
        .order_by("pk")
    )
    moves = plan_moves(classroom, dict[Hashable, str](labels.items()))
    if problem := next((move.problem for move in moves.values() if move.problem), ""):
        raise ConflictError(f"Nobody was moved. {problem}")
    left = {row.team for move in moves.values() for row in move.leaves if row.team}
    teams.announce_change(*left)
    _save_teams(classroom, [move.joins for move in moves.values() if move.joins])
    for pk, member in members.items():
        if move := moves.get(pk):
            _move(member, move)
            summary = (
                f"Assigned a member to {move.joins.label}." if move.joins else "Took a member out of a team."
            )
            audit.record(by, "class.assign_team", summary, event=classroom, user=member.user)
    joined = {move.joins.team for move in moves.values() if move.joins and move.joins.team}
    teams.announce_change(*joined)
    for team in left - joined:
        teams.end_if_empty(team)
    apply_lock(classroom)


def _save_teams(classroom: Classroom, rows: list[TeamRow]) -> None:
    saved = set(classroom.teams.values_list("team", flat=True))
    for row in rows:
        try:
            row.team = row.team or Team.objects.create(name=row.name)
            if row.team.pk not in saved:
                saved.add(
                    ClassTeam.objects.create(classroom=classroom, team=row.team, label=row.label).team_id
                )
        except IntegrityError:
            raise ConflictError(f"Someone has just taken the team {row.name}. Try again.") from None


def _move(member: Member, move: Move) -> None:
    if move.leaves:
        Membership.objects.filter(user=member.user, team__in=[row.team for row in move.leaves]).delete()
    team = move.joins.team if move.joins else None
    if team and move.is_in_already and member.awaited_team_id == team.pk:
        return
    waits = team is not None and not move.is_in_already and (move.needs_consent or not member.has_joined)
    set_awaited(member, team if waits else None)
    if team and not waits and not move.is_in_already:
        add_to_team(member, team)
    elif team and waits and member.has_joined:
        ask_consent(member, team)


@transaction.atomic
def let_in(team: Team, member_id: int, *, by: User) -> None:
    """One of the team's members agrees to share its bots with someone who is assigned to it."""
    hooks.before_author_action.call()
    if classroom := Classroom.objects.filter(teams__team=team).first():
        lock_class(classroom)
    teams.lock_row(team)
    if not teams.is_member(team, by):
        raise ForbiddenError(f"Only a member of {team} can let someone in.")
    member = team.awaited_members.joined().filter(pk=member_id).first()
    if member is None:
        raise ConflictError(f"That student does not wait to join {team}.")
    admit(member, team)
    apply_lock(member.classroom)


@transaction.atomic
def lock_teams(classroom: Classroom, is_locked: bool, *, by: User) -> None:
    lock_class(classroom)
    classroom.locks_teams = is_locked
    if Classroom.objects.filter(pk=classroom.pk, locks_teams=not is_locked).update(locks_teams=is_locked):
        apply_lock(classroom)
        verb = "lock" if is_locked else "unlock"
        audit.record(by, f"class.{verb}_teams", f"{verb.capitalize()}ed the teams.", event=classroom)
