"""Whatever students and organisers do, a sealed season's marks and sources change only by a recorded act."""

from contextlib import suppress
from random import Random

import pytest
from auditlog.models import LogEntry
from django.db.models import Q

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import delete_account
from hotel_platform.arena.services.erasure import erase_orphaned_versions
from hotel_platform.bots.models import Bot
from hotel_platform.classes.selectors import reports
from hotel_platform.classes.services import membership
from hotel_platform.classes.services.retention import erase_expired_records
from hotel_platform.core.errors import RefusedError
from hotel_platform.ladders.models import Ruling
from hotel_platform.ladders.services.ladders import edit_ladder
from hotel_platform.ladders.services.moderation import lift_ruling
from hotel_platform.ladders.services.places import activate_bot, withdraw_bot
from hotel_platform.teams import services as teams
from tests.platform.classes import helpers
from tests.platform.ladders.helpers import run_ladders

pytestmark = pytest.mark.slow

STUDENTS = ("ann", "bob", "cyd", "dan", "eve")
RULINGS = ("ruling.create", "ruling.lift", "extension.grant")
ACTS_PER_PHASE = 14


class Term:
    """A class whose first season has just been sealed. Each `act_` method is something that a user does."""

    def __init__(self, course, seed):
        self.course, self.arena, self.rng = course, course.arena, Random(seed)
        arena = self.arena
        for name in STUDENTS:
            course.join(name)
        self.team = helpers.enter_team(arena, "Owls", "ann", "bob").bot.team
        arena.ready("cyd"), arena.ready("dan")
        helpers.step(arena, "freeze")
        self.season, self.organiser, self.history = arena.season, arena.user("organiser"), []
        self.students = [arena.user(name).pk for name in (*STUDENTS, "newcomer")]
        self.revisions = {}

    def act_upload(self, user):
        self.arena.ready(user.username, mark=f"after {len(self.history)}")

    def act_upload_broken(self, user):
        helpers.fail_build(self.arena, self.arena.upload(user.username, mark=f"after {len(self.history)}"))

    def act_send_the_first_file(self, user):
        version = self.arena.upload(user.username)
        if not version.job.is_finished:
            self.arena.worker.run(version.job_id)

    def act_withdraw(self, user):
        for bot in Bot.objects.owned_by(user):
            withdraw_bot(self.season.ladder, bot, by=user)

    def act_activate(self, user):
        for bot in Bot.objects.owned_by(user):
            activate_bot(self.season.ladder, bot, by=user)

    def act_change_team(self, user):
        if teams.is_member(self.team, user):
            teams.leave(self.team, by=user)
        elif self.team.members.exists():
            helpers.join_team(self.arena, self.team, user.username)

    def act_change_class(self, user):
        if member := user.class_places.first():
            membership.leave_class(member)
        else:
            self.course.join(user.username, "Another Name")

    def act_delete_account(self, user):
        delete_account(user)

    def act_remove_member(self, user):
        if member := user.class_places.first():
            membership.remove_member(member, by=self.arena.user("teacher"))

    def act_change_ladder(self, user):
        edit_ladder(self.season.ladder, {"bots_per_owner": self.rng.choice([1, 2])}, by=self.organiser)

    def act_open_next_season(self, user):
        helpers.step(self.arena, "open")

    def act_rule(self, user):
        if ruling := Ruling.objects.filter(lifted_at=None).first():
            lift_ruling(ruling, by=self.organiser)
        elif entry := self.season.sealed_entries.filter(people=user).exclude(version=None).first():
            helpers.disqualify(self.arena, entry.version, season=1)

    def act_extend(self, user):
        holder = {"team": "Owls"} if teams.is_member(self.team, user) else {"user": user.username}
        helpers.extend(self.arena, self.season, **holder)
        helpers.rate_late(self.season)

    def run_phase(self):
        acts = sorted(name for name in dir(self) if name.startswith("act_"))
        marks = self.course.marks()
        for name in self.rng.sample(acts * 2, ACTS_PER_PHASE):
            user = self.rng.choice(User.objects.filter(pk__in=self.students, is_active=True).order_by("pk"))
            self.history.append(f"{user}: {name}")
            rulings = self._count_rulings()
            with suppress(RefusedError):
                getattr(self, name)(user)
            run_ladders(), erase_expired_records(), erase_orphaned_versions()
            before, marks = marks, self.course.marks()
            assert marks == before or self._count_rulings() > rulings, f"The seal broke: {self.history}"
            if (number := before[2][0]["revision"]) != marks[2][0]["revision"]:
                self.revisions[number] = before

    def _count_rulings(self):
        return LogEntry.objects.filter(additional_data__action__in=RULINGS).count()

    def run(self):
        self.run_phase()
        helpers.close(self.arena)
        self.run_phase()
        for number, marks in self.revisions.items():
            assert self.course.marks(revision=number) == marks, f"Revision {number} changed: {self.history}"


@pytest.mark.parametrize("seed", [0, *(pytest.param(each, marks=pytest.mark.sqlite_only) for each in (1, 2))])
def test_marks_and_sources_change_only_by_a_recorded_ruling_or_extension(course, seed):
    Term(course, seed).run()


def read_todays_rows(monkeypatch):
    monkeypatch.setattr(reports, "get_sealed_progress", lambda *args: reports.get_live_progress(*args[:2]))


def retain_no_sources(monkeypatch):
    monkeypatch.setattr(hooks.retained_versions, "call", lambda: [Q(pk=0)])


@pytest.mark.parametrize("break_seal", [read_todays_rows, retain_no_sources])
@pytest.mark.sqlite_only
def test_the_property_fails_if_the_seal_is_broken(course, monkeypatch, break_seal):
    break_seal(monkeypatch)
    with pytest.raises(AssertionError, match="The seal broke"):
        Term(course, 0).run()
