"""An upload counts from its arrival, even if it is stored after a deadline has been sealed."""

from datetime import datetime, timedelta

import pytest
from auditlog.models import LogEntry
from django.utils import timezone

from hotel_platform.bots.models import Bot
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.core.errors import RefusedError
from hotel_platform.ladders.idle import IdleGuard
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.periodic import make_matches
from hotel_platform.ladders.services.places import activate_bot, withdraw_bot
from hotel_platform.teams import services as teams
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.periodic import apply_schedules
from tests.platform.arena import make_bot_file
from tests.platform.classes.driver import ClassDriver
from tests.platform.classes.helpers import enter_team, join_team
from tests.platform.ladders.deadlines import extend, fail_build, get_counting, in_hours, schedule
from tests.platform.ladders.helpers import get_message, play_until_closed, run_ladders
from tests.platform.ladders.test_archive import download, finish, verify
from tests.platform.tournaments.driver import TournamentDriver


@pytest.fixture
def wait(monkeypatch):
    """Move the clock forward by some minutes."""

    class Clock(datetime):
        ahead = timedelta()

        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + cls.ahead

    def move(minutes):
        Clock.ahead += timedelta(minutes=minutes)

    # Replacing `timezone.now` itself would miss the models' defaults.
    monkeypatch.setattr(timezone, "datetime", Clock)
    return move


@pytest.fixture(autouse=True)
def _deadline(arena, settings):
    """The deadline is in an hour, and the final run is due at the same moment."""
    settings.HOTEL_UPLOAD_WAIT_SECONDS, settings.HOTEL_LADDER_QUEUE = 120, 10
    Ladder.objects.update(seats=2, deals=1)
    deadline = in_hours(1)
    schedule(arena, deadline=deadline, final_starts_at=deadline, final_matches=3, podium_share=0)


@pytest.fixture
def arrive(arena):
    """An upload arrives now. The function that is returned stores it, and by default builds it."""

    def arrive(owner, name="eager", mark="", team=""):
        file, arrived_at = make_bot_file(f"{owner} {name} {mark}"), timezone.now()

        def store(build=True):
            done = submit_version(name, file, team=team, arrived_at=arrived_at, by=arena.user(owner))
            assert done.upload.uploaded_at == arrived_at
            if build and done.is_new:
                arena.worker.run(done.version.job_id)
            return done.version

        return store

    return arrive


def has_final_matches(arena):
    return arena.season.final_contest.matches.exists()


def get_missed():
    return LogEntry.objects.filter(additional_data__action="upload.miss").count()


def test_the_final_run_the_marks_and_the_archive_have_what_arrived_in_time(arena, arrive, wait):
    course = ClassDriver(arena)
    for name in ("ann", "new"):
        course.join(name)
    arena.ready("ann")
    update, first = arrive("ann", mark="better"), arrive("new")
    wait(61)
    run_ladders(2)
    assert not has_final_matches(arena)
    assert "waiting for last-minute uploads" in arena.browser().get("/ladders/main/").text
    arena.ready("ann", mark="late")
    arena.ready("new", mark="late")
    arrive("late")()
    update, first = update(), first(build=False)
    assert "frozen" not in get_message(arena, first, "new")
    wait(2)
    run_ladders(2)
    assert not has_final_matches(arena)
    arena.worker.run(first.job_id)
    finish(arena)
    assert get_counting() == {update.pk: ["ann"], first.pk: ["new"]}
    rows = course.results()
    assert [(rows[name]["digest"], rows[name]["uploads"]) for name in ("ann", "new")] == [
        *((update.package_id, "2"), (first.package_id, "1"))
    ]
    assert course.folders() == ["Ann (ann)/eager v1", "Ann (ann)/eager v3", "New (new)/eager v2"]
    verify(download())


def test_an_idle_scheduler_starts_the_final_run_when_the_wait_ends(arena, wait, monkeypatch):
    arena.ready("ann")
    guard = IdleGuard()
    monkeypatch.setattr("hotel_platform.ladders.idle._MIN_REPEAT_SECONDS", 10_000)
    monkeypatch.setattr("hotel_platform.ladders.idle.time.monotonic", lambda: timezone.now().timestamp())
    for minutes, has_begun in ((61.5, False), (0.6, True)):
        wait(minutes)
        for _ in range(3):
            make_matches(guard)
        assert has_final_matches(arena) == has_begun


@pytest.mark.parametrize("minutes", [0, 61])
def test_uploads_keep_the_order_of_their_arrival(arena, arrive, wait, minutes):
    old = arena.ready("bob", mark="old")
    arena.ready("bob", mark="new")
    waiting = [arrive("ann", mark="1"), arrive("bob", mark="old"), arrive("bob", mark="new")]
    waiting += [arrive("bob", mark="old"), arrive("ann", mark="2")]
    wait(minutes)
    last, *_ = (store() for store in waiting[::-1])
    assert "frozen" not in get_message(arena, old, "bob")
    wait(61 - minutes)
    make_matches()
    assert get_counting() == {last.pk: ["ann"], old.pk: ["bob"]}
    assert {bot.current for bot in Bot.objects.filter(house="")} == {last, old}


def test_a_failed_upload_leaves_the_entry_and_a_good_one_follows_a_failed_one(arena, arrive, wait):
    good = arena.ready("ann")
    fail_build(arena.upload("bob"))
    broken, fixed = arrive("ann", mark="broken"), arrive("bob", mark="fixed")
    wait(61)
    fail_build(broken(build=False))
    fixed = fixed()
    make_matches()
    assert get_counting() == {good.pk: ["ann"], fixed.pk: ["bob"]}


def test_nothing_that_an_author_does_after_the_deadline_gains_anything(arena, arrive, wait):
    ladder = arena.season.ladder
    kept, withdrawn, first = arena.ready("keeper"), arena.ready("leaver"), arena.ready("switcher")
    shared = enter_team(arena, "Owls", "ann", "bob")
    larks = teams.create_team("Larks", by=arena.user("cyd"))
    activate_bot(ladder, kept.bot, kept.pk, by=arena.user("keeper"))
    withdraw_bot(ladder, withdrawn.bot, by=arena.user("leaver"))
    waiting = [arrive(name, mark="2") for name in ("keeper", "leaver")] + [arrive("switcher", "second")]
    owls, new_team = arrive("ann", "shared"), arrive("cyd", "shared", team="Larks")
    outsider = arrive("dan", "shared", team="Owls")
    wait(61)
    for name, version in (("keeper", kept), ("leaver", withdrawn), ("switcher", first)):
        withdraw_bot(ladder, version.bot, by=arena.user(name))
    teams.leave(shared.bot.team, by=arena.user("bob"))
    join_team(arena, shared.bot.team, "dan")
    join_team(arena, larks, "eve")
    for store in waiting:
        store()
    owls, new_team = owls(), new_team()
    with pytest.raises(RefusedError, match="in no team called Owls"):
        outsider()
    make_matches()
    assert get_counting() == {
        kept.pk: ["keeper"],
        first.pk: ["switcher"],
        owls.pk: ["ann", "bob"],
        new_team.pk: ["cyd"],
    }


def test_a_first_bot_needs_an_author_who_was_invited_at_the_deadline(arena, arrive, wait):
    Ladder.objects.update(by_invitation=True)
    arena.season.ladder.invited.set([arena.user("ann"), arena.user("bob")])
    larks = teams.create_team("Larks", by=arena.user("cyd"))
    invited, uninvited = arrive("ann"), arrive("cyd", team="Larks")
    wait(61)
    join_team(arena, larks, "bob")
    uninvited()
    invited = invited()
    make_matches()
    assert get_counting() == {invited.pk: ["ann"]}


@pytest.mark.parametrize("is_late", [False, True])
def test_the_end_of_an_extension_counts_what_arrived_by_then(arena, arrive, wait, is_late):
    course = ClassDriver(arena)
    course.join("new")
    own = arena.ready("bob")
    arena.ready("ann")
    if is_late:
        wait(63)
        play_until_closed(arena)
    for name in ("ann", "new"):
        assert extend(arena, 2, user=name).status_code == 201
    wait(119)
    waiting = arrive("ann", mark="2"), arrive("new"), arrive("bob", mark="2")
    wait(2)
    run_ladders(2)
    update, first, _ = (store() for store in waiting)
    arena.ready("ann", mark="late")
    wait(2)
    run_ladders(8)
    assert arena.season.is_closed
    assert get_counting() == {update.pk: ["ann"], first.pk: ["new"], own.pk: ["bob"]}
    assert course.folders() == ["New (new)/eager v1"]


def test_an_upload_that_misses_the_final_run_is_reported_and_can_be_admitted(arena, arrive, wait):
    old, stuck = arena.ready("ann"), arrive("ann", mark="stuck")
    wait(63)
    make_matches()
    stuck = stuck()
    assert "does not count" in get_message(arena, stuck)
    play_until_closed(arena)
    assert (get_counting(), get_missed()) == ({old.pk: ["ann"]}, 1)
    extend(arena, -2.9 / 60, user="ann")
    run_ladders(4)
    assert get_counting() == {stuck.pk: ["ann"]}


@pytest.mark.parametrize("is_extended", [False, True])
def test_a_tournament_waits_for_what_arrived_in_time(arena, arrive, wait, is_extended):
    cup = TournamentDriver(arena, 2)
    cup.send("open/")
    cup.send("entries/", {"bot": arena.ready("ann").bot_id}, by="ann")
    Tournament.objects.update(starts_at=in_hours(0.25 if is_extended else 0.5))
    if is_extended:
        cup.send(f"entries/{cup.entry('eager').pk}/extension/", {"deadline": in_hours(0.5)}, method="put")
    wait(29)
    update, stuck = arrive("ann", mark="2"), arrive("ann", mark="stuck")
    wait(2)
    apply_schedules()
    assert cup.get()["waiting_for"] == "last-minute uploads to be stored"
    assert "Last-minute uploads" in arena.browser("organiser").get(f"{cup.page}manage/").text
    update = update()
    arena.ready("ann", mark="late")
    wait(2)
    apply_schedules()
    stuck()
    assert (cup.get()["state"], cup.playing()["eager"], get_missed()) == ("running", 2, 1)
    assert cup.receipt("eager", "ann")["version"]["digest"] == update.package_id
