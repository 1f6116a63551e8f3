"""Who is in which of a class's teams, and what assigning them to others would do."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from itertools import chain, count

from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import RESERVED_PATTERN
from hotel_platform.bots.models import Bot
from hotel_platform.classes.models import MAX_NAME_LENGTH, Classroom, Member
from hotel_platform.teams import conf
from hotel_platform.teams import models as teams
from hotel_platform.teams.models import Membership, Team
from hotel_platform.teams.services import get_taken_names

_MAX_STEM_LENGTH = teams.MAX_NAME_LENGTH - len(" (9999)")


@dataclass
class TeamRow:
    """A team of the class, or one that an assignment would give it."""

    label: str
    name: str
    """Public, and unique in the arena."""
    team: Team | None = None
    has_bots: bool = False
    members: list[Member] = field(default_factory=list)
    awaited: list[Member] = field(default_factory=list)
    guests: list[User] = field(default_factory=list)
    """They are in the team by a member's invitation, but not in the class."""

    @property
    def has_ended(self) -> bool:
        """Nobody is left who could agree to share its bots."""
        return self.has_bots and not (self.members or self.guests)


def get_team_rows(classroom: Classroom) -> list[TeamRow]:
    own = classroom.teams.select_related("team").order_by("pk")
    rows = [TeamRow(each.label, each.team.name, each.team) for each in own]
    return [row for row in _fill(classroom, rows) if not row.has_ended]


def _fill(classroom: Classroom, rows: list[TeamRow]) -> list[TeamRow]:
    by_team = {row.team.pk: row for row in rows if row.team}
    members = {member.user_id: member for member in classroom.members.select_related("user").order_by("pk")}
    for team in Bot.objects.filter(team__in=by_team).values_list("team", flat=True):
        by_team[team].has_bots = True
    for membership in Membership.objects.filter(team__in=by_team).select_related("user").order_by("pk"):
        row, member = by_team[membership.team_id], members.get(membership.user_id)
        if member and member.has_joined:
            row.members.append(member)
        else:
            row.guests.append(membership.user)
    for member in members.values():
        if member.awaited_team_id in by_team:
            by_team[member.awaited_team_id].awaited.append(member)
    return rows


def get_other_teams(classroom: Classroom) -> dict[int, list[Team]]:
    """Return, by the user's id, the teams that the members have formed themselves."""
    found = defaultdict[int, list[Team]](list)
    rows = Membership.objects.filter(user__in=classroom.members.joined().values("user"), team__assigned=None)
    for membership in rows.select_related("team").order_by("pk"):
        found[membership.user_id].append(membership.team)
    return found


def group_by_member(rows: list[TeamRow]) -> dict[Hashable, list[TeamRow]]:
    """By the member's id. While teams are unlocked, a member can accept an invitation to a second one."""
    found = defaultdict[Hashable, list[TeamRow]](list)
    for row in rows:
        for member in (*row.members, *row.awaited):
            found[member.pk].append(row)
    return found


@dataclass
class Move:
    leaves: list[TeamRow]
    joins: TeamRow | None
    problem: str = ""
    is_in_already: bool = False

    @property
    def needs_consent(self) -> bool:
        return self.joins is not None and self.joins.has_bots and not self.is_in_already

    @property
    def remark(self) -> str:
        remarks = [f"They lose the bots of {row.label}." for row in self.leaves if row.has_bots]
        if self.joins and self.joins.name != self.joins.label:
            remarks.append(f"Its public name is {self.joins.name}.")
        if self.needs_consent:
            remarks.append("It has bots, so one of its members must let them in.")
        return " ".join(remarks)


def plan_moves(classroom: Classroom, wanted: Mapping[Hashable, str]) -> dict[Hashable, Move]:
    """`wanted` maps a member's id, or any other key for a newcomer, to a team's label, or "" for none.

    Those who are where they should be get no move.
    """
    rows = get_team_rows(classroom)
    current = group_by_member(rows)
    targets = {row.label.casefold(): row for row in rows}
    targets |= _draft_teams(
        classroom, {key: new for key, new in wanted.items() if new.casefold() not in targets}
    )
    moves, arrivals = {}, defaultdict[str, set[Hashable]](set)
    for key, label in wanted.items():
        target = targets[label.casefold()] if label else None
        leaves = [row for row in current[key] if row is not target]
        is_assigned = len(leaves) < len(current[key])
        if leaves or (target and not is_assigned):
            is_in = target is not None and key in {member.pk for member in target.members}
            moves[key] = Move(leaves, target, is_in_already=is_in or is_assigned)
            arrivals[label.casefold()].add(key)

    def get_staying(row: TeamRow, members: list[Member]) -> set[Hashable]:
        return {
            each.pk for each in members if wanted.get(each.pk, row.label).casefold() == row.label.casefold()
        }

    for move in moves.values():
        for row in move.leaves:
            if row.has_bots and not (row.guests or get_staying(row, row.members)):
                move.problem = (
                    f"{row.label} has bots, which would be lost with its last member. Keep one in it."
                )
        if joins := move.joins:
            people = get_staying(joins, [*joins.members, *joins.awaited]) | arrivals[joins.label.casefold()]
            if len(joins.label) > MAX_NAME_LENGTH:
                move.problem = f"A team's name has {MAX_NAME_LENGTH} characters at most."
            elif (size := len(people) + len(joins.guests)) > conf.TEAM_SIZE:
                move.problem = (
                    f"{joins.label} would have {size} people, and a team has {conf.TEAM_SIZE} at most."
                )
    return moves


def _draft_teams(classroom: Classroom, wanted: Mapping[Hashable, str]) -> dict[str, TeamRow]:
    """A team that students formed is taken over if it has the label's name, and they all get that label."""
    labels = {label.casefold(): label for label in reversed(list(wanted.values())) if label}
    if not labels:
        return {}
    free = [team for team in Team.objects.filter(assigned=None) if team.name.casefold() in labels]
    drafts, taken = {}, get_taken_names()
    for row in _fill(classroom, [TeamRow(labels[team.name.casefold()], team.name, team) for team in free]):
        if not row.guests and {wanted.get(each.pk, "").casefold() for each in row.members} == {
            row.name.casefold()
        }:
            drafts[row.name.casefold()] = row
    for key in sorted(labels.keys() - drafts.keys()):
        drafts[key] = TeamRow(labels[key], _choose_name(labels[key], taken))
        taken.add(drafts[key].name.casefold())
    return drafts


def _choose_name(label: str, taken: set[str]) -> str:
    words = re.sub(r"[^\w.+'()-]", " ", unicodedata.normalize("NFKC", label)).split()
    name = re.sub(r"^\W+", "", " ".join(words))[: teams.MAX_NAME_LENGTH].strip() or "Team"
    numbered = (f"{name[:_MAX_STEM_LENGTH].strip()} ({number})" for number in count(2))
    return next(
        each
        for each in chain([name], numbered)
        if each.casefold() not in taken and not RESERVED_PATTERN.fullmatch(each)
    )
