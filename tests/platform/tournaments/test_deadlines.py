"""What the deadline seals, what the start waits for, extensions, and reopening registration."""

from datetime import timedelta

import pytest
from django.utils import timezone

from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.jobs.models import Category, Job
from hotel_platform.teams import services as teams
from hotel_platform.teams.models import Team, TeamInvitation
from hotel_platform.tournaments.models import Tournament
from hotel_platform.tournaments.periodic import apply_schedules
from tests.platform.arena import make_bot_file
from tests.platform.tournaments.driver import TournamentDriver

OTHERS = {"bot-01": 1, "bot-02": 1}


@pytest.fixture
def cup(arena):
    cup = TournamentDriver(arena, 2)
    cup.send("open/")
    return cup


@pytest.fixture
def wait(monkeypatch):
    """Move the clock forward by some minutes."""

    def move(minutes):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(minutes=minutes))

    return move


def in_minutes(minutes):
    return (timezone.now() + timedelta(minutes=minutes)).isoformat()


def enter(cup, version, by="ann", **more):
    return cup.send("entries/", {"bot": version.bot_id}, by=by, **more)


def break_build(version):
    Job.objects.filter(pk=version.job_id).update(state="done")


def extend(cup, name, until, **more):
    return cup.send(f"entries/{cup.entry(name).pk}/extension/", {"deadline": until}, method="put", **more)


@pytest.mark.parametrize("broken_first", [True, False])
def test_a_good_version_plays_if_it_and_a_broken_one_are_queued_at_the_deadline(arena, cup, broken_first):
    good, broken = arena.upload(mark="good"), arena.upload(mark="broken")
    enter(cup, good)
    assert "2 uploads from before the deadline" in cup.send("start/")["warning"]
    builds = [lambda: arena.worker.run(good.job_id), lambda: break_build(broken)]
    for finish_build in builds[::-1] if broken_first else builds:
        assert (cup.get()["state"], cup.receipt("eager")["state"]) == ("closed", "building")
        finish_build()
        apply_schedules()
    assert (cup.get()["state"], cup.playing()) == ("running", OTHERS | {"eager": 1})


def test_a_late_upload_does_not_slow_down_the_build_that_the_start_waits_for(arena, cup):
    in_time = arena.upload(mark="in time")
    enter(cup, in_time)
    Tournament.objects.update(closes_at=timezone.now())
    arena.upload(mark="late")
    assert Job.objects.get(pk=in_time.job_id).category == Category.BUILD


@pytest.mark.parametrize("scheduler_is_late", [True, False])
def test_sending_a_file_again_after_the_deadline_changes_nothing(arena, cup, scheduler_is_late):
    enter(cup, arena.ready(mark="one"))
    second = arena.ready(mark="two")
    lost = arena.upload(mark="lost")
    Job.objects.filter(pk=lost.job_id).update(state="abandoned")
    expected = cup.receipt("eager", "ann")
    Tournament.objects.update(closes_at=timezone.now())
    if not scheduler_is_late:
        apply_schedules()
    arena.ready(mark="lost")
    for mark in ["two", "one"]:
        arena.upload(mark=mark)
    assert cup.start().playing()["eager"] == 2
    assert cup.receipt("eager", "ann") == expected | {"state": "sealed", "deadline": cup.get()["closes_at"]}
    assert expected["version"] == {"id": second.pk, "number": 2, "digest": second.package_id}
    assert cup.entry("eager").uploaded_at == second.submitted_at


def test_an_author_keeps_a_version_until_the_deadline(arena, cup):
    first, second, browser = arena.ready(mark="one"), arena.ready(mark="two"), arena.browser("ann")

    def keep(version, by="ann", **more):
        return cup.send("entries/", {"bot": first.bot_id, "version": version}, by=by, **more)

    assert "no working version" in keep(cup.entry("bot-01").bot.current_id, status=400)["detail"]
    assert not cup.tournament.entries.filter(bot=first.bot).exists()
    assert keep(first.pk)["receipt"]["is_kept"]
    assert enter(cup, first)["receipt"]["version"]["number"] == 1
    assert keep(None)["receipt"]["version"]["number"] == 2
    keep(first.pk, by="organiser", status=403)
    browser.post(f"{cup.page}enter/", {"bot": first.bot_id, "version": first.pk})
    arena.ready(mark="three")
    assert first.package_id in browser.get(cup.page).text
    assert first.package_id not in arena.browser("owner-01").get(cup.page).text
    assert [cup.receipt("eager", by) for by in [None, "owner-01"]] == [None, None]
    Tournament.objects.update(closes_at=timezone.now())
    assert "deadline has passed" in keep(second.pk, status=409)["detail"]
    assert cup.start().playing()["eager"] == 1
    assert first.package_id in browser.get(f"{cup.page}entrants/").text


def test_the_start_waits_for_a_long_build_queue_until_the_organiser_starts_without(arena, cup, wait):
    enter(cup, arena.ready(mark="one"))
    slow = arena.upload(mark="two")
    cup.send("start/")
    wait(600)
    apply_schedules()
    assert cup.get()["waiting_for"] == "1 upload from before the deadline to be built"
    browser = arena.browser("organiser")
    assert "waits for you" in browser.get("/organise/").text
    assert "The build of <b>eager v2 by ann</b>" in browser.get(f"{cup.page}manage/").text
    assert cup.send("start-without-waiting/")["warning"] == "It did not wait for eager v2 to be built."
    arena.worker.run(slow.job_id)
    apply_schedules()
    assert (cup.playing()["eager"], cup.receipt("eager")["state"]) == (1, "sealed")
    assert "did not wait for eager v2" in cup.trail()[-1][2]


def test_the_teammates_are_those_of_the_deadline_however_late_the_scheduler(arena, cup):
    team, (ann, bea, late) = Team.objects.create(name="Reds"), map(arena.user, ["ann", "bea", "owner-01"])
    team.members.add(ann, bea)
    version = submit_version("red", make_bot_file(), team="Reds", by=ann).version
    arena.worker.run(version.job_id)
    entry = enter(cup, version)
    Tournament.objects.update(closes_at=timezone.now())
    teams.accept(TeamInvitation.objects.create(team=team, user=late), by=late)
    teams.leave(team, by=bea)
    cup.send(f"entries/{entry['id']}/withdraw/", by="owner-01", status=403)
    extend(cup, "red", timezone.now().isoformat())
    assert len({entrant["owner"] for entrant in cup.start().tournament.field}) == 3
    assert (cup.receipt("red", "bea")["people"], cup.receipt("red", "owner-01")) == (["ann", "bea"], None)


def test_the_start_waits_for_an_extension_which_serves_one_entrant(arena, cup, wait):
    enter(cup, arena.ready())
    enter(cup, arena.ready("bea", "other"), by="bea")
    assert "no deadline" in extend(cup, "eager", in_minutes(60), status=409)["detail"]
    cup.send("", {"closes_at": in_minutes(10), "starts_at": in_minutes(20)}, method="patch")
    for refused in [in_minutes(5), "9999-12-31T23:59Z", "soon"]:
        extend(cup, "eager", refused, status=400)
    form = {"entry": cup.entry("eager").pk, "deadline": in_minutes(60)}
    for _ in range(2):
        assert arena.browser("organiser").post(f"{cup.page}extend/", form).status_code == 302
    wait(30)
    apply_schedules()
    assert cup.get()["waiting_for"].startswith("1 extension, until ")
    arena.ready(mark="two")
    arena.ready("bea", "other", "two")
    assert [cup.receipt(name)["state"] for name in ["eager", "other"]] == ["expected", "sealed"]
    wait(31)
    arena.ready(mark="three")
    cup.send(f"entries/{form['entry']}/extension/", method="delete", status=409)
    apply_schedules()
    assert cup.playing() == OTHERS | {"eager": 2, "other": 1}
    extend(cup, "other", in_minutes(5), status=409)
    assert [action for _, action, _ in cup.trail()[-4:]] == ["extend", "close", "end_extension", "start"]


@pytest.mark.parametrize(("is_revoked", "number"), [(True, 1), (False, 2)])
def test_an_extension_is_revoked_or_cut_short(arena, cup, is_revoked, number):
    entry = enter(cup, arena.ready())
    cup.send("close/")
    extend(cup, "eager", in_minutes(60))
    arena.ready(mark="two")
    assert cup.send("start/")["state"] == "closed"
    if is_revoked:
        cup.send(f"entries/{entry['id']}/extension/", method="delete")
        apply_schedules()
    else:
        assert "cut short the extension of eager" in cup.send("start-without-waiting/")["warning"]
    assert cup.playing()["eager"] == number


def test_reopening_and_closing_again_say_whose_late_work_they_admit(arena, cup):
    enter(cup, arena.ready())
    assert cup.send("close/")["warning"] == ""
    arena.ready(mark="late")
    page = arena.browser("organiser").get(f"{cup.page}manage/").text
    assert "discards the deadline" in page
    assert "would admit <b>eager v2 by ann</b>." in page
    assert (
        "is discarded, so later uploads count. So far that admits eager v2 by ann."
        in cup.send("open/")["warning"]
    )
    assert "eager v2 by ann" in cup.send("close/")["warning"]
    assert [(action, "eager v2" in summary) for _, action, summary in cup.trail()[-3:]] == [
        ("close", False),
        ("reopen", True),
        ("close", True),
    ]
    assert cup.start().playing()["eager"] == 2


def test_a_discarded_deadline_can_be_restored(arena, cup):
    enter(cup, arena.ready())
    cup.send("restore-deadline/", status=409)
    deadline, sealed = cup.send("close/")["closes_at"], cup.receipt("eager")
    arena.ready(mark="late")
    cup.send("open/")
    assert "Restore the deadline" in arena.browser("organiser").get(f"{cup.page}manage/").text
    assert (cup.send("restore-deadline/")["closes_at"], cup.receipt("eager")) == (deadline, sealed)


def test_a_deadline_that_has_passed_cannot_be_moved_before_the_scheduler_sees_it(cup):
    Tournament.objects.update(closes_at=timezone.now())
    assert "too late" in cup.send("", {"closes_at": in_minutes(60)}, method="patch", status=409)["detail"]


def test_a_bot_that_the_organiser_adds_late_is_held_to_the_deadline_if_it_had_a_version(arena, cup):
    early = arena.ready()
    cup.send("close/")
    arena.ready(mark="late")
    cup.add(early.bot, arena.ready("bea", "new").bot)
    assert [summary for _, _, summary in cup.trail()[-2:]] == [
        "Entered eager after the deadline.",
        "Entered new after the deadline, with an extension until now.",
    ]
    assert cup.start().playing() == OTHERS | {"eager": 1, "new": 1}
