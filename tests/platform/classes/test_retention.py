from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from hotel_platform.accounts.services.users import delete_account
from hotel_platform.arena.services.erasure import erase_orphaned_versions
from hotel_platform.bots.models import Bot, BuildRecord, Version
from hotel_platform.classes import conf
from hotel_platform.classes.models import Member, SealedMember
from hotel_platform.classes.services.retention import erase_expired_records
from hotel_platform.ladders.models import Ladder, Season
from hotel_platform.teams import services as teams
from tests.platform.accounts.helpers import PASSWORD
from tests.platform.classes.driver import ClassDriver
from tests.platform.classes.helpers import close, enter_team, pick, step


def pass_days(days):
    ago = timedelta(days=days)
    Season.objects.update(deadline=F("deadline") - ago, closed_at=F("closed_at") - ago)
    erase_expired_records()
    erase_orphaned_versions()


def can_read(arena, name, version):
    api = arena.api(name)
    has_source = api.get(f"/api/v1/versions/{version.pk}/package/").status_code == 200
    has_logs = "trial_log" in api.get(f"/api/v1/versions/{version.pk}/").json()
    assert has_source == has_logs
    return has_source


def test_every_way_in_and_out_states_the_period_that_is_then_stored(course, arena, monkeypatch):
    monkeypatch.setattr(conf, "KEEP_MARKS_DAYS", 90)
    assert "<b>90 days</b>" in Client().get(f"/join/{course.room.code}/").text
    course.join("ann")
    invited = arena.browser("bob")
    (link,) = course.enrol("name,username\nAda,ada\nBob,bob\n")
    place = f"/accounts/classes/{course.member('bob').pk}/"
    assert (course.member("bob").keep_days, "<b>90 days</b>" in invited.get(place).text) == (None, True)
    invited.post(place)

    monkeypatch.setattr(conf, "KEEP_MARKS_DAYS", 400)
    assert "<b>90 days</b>" in Client().get(link).text
    Client().post(link, {"password": PASSWORD})
    invited.post(place, {"allows_reset": "on"})
    assert set(Member.objects.values_list("keep_days", flat=True)) == {90}
    for path in (place, "/accounts/delete/"):
        assert "<b>90 days</b>" in invited.get(path).text
    step(arena, "freeze")
    course.leave("bob")
    assert "for 90 days" in invited.get("/accounts/delete/").text


def test_a_deleted_accounts_entry_plays_the_final_run_and_is_erased_when_its_period_ends(course, arena):
    course.join("annabel", "Annabel Lee")
    ClassDriver(arena, "rival")
    old, version = arena.ready("annabel"), arena.ready("annabel", mark="2")
    step(arena, "freeze")
    assert can_read(arena, "organiser", version)
    delete_account(arena.user("annabel"))
    assert [can_read(arena, name, version) for name in ("teacher", "organiser", "rival")] == [
        True,
        False,
        False,
    ]
    assert Version.objects.get(pk=old.pk).package is None
    close(arena)
    pass_days(364)
    assert pick(course.results()["annabel"], "name", "status", "class_rank") == [
        "Annabel Lee",
        "working",
        "1",
    ]
    assert course.folders() == ["Annabel Lee (annabel)/eager v2"]

    pass_days(1)
    assert [pick(row, "name", "status", "rank") for row in course.results().values()] == [["", "erased", ""]]
    assert "annabel" not in f"{course.marks()} {course.page()} {SealedMember.objects.values()}".lower()
    version.refresh_from_db()
    assert (version.package, bool(version.benched_at), BuildRecord.objects.count()) == (None, True, 0)


def test_a_deleted_accounts_upload_is_still_built_and_plays_only_its_sealed_season(course, arena):
    course.join("ann")
    version = arena.upload("ann")
    step(arena, "freeze")
    delete_account(arena.user("ann"))
    erase_orphaned_versions()
    arena.worker.run(version.job_id)
    close(arena)
    assert course.results()["ann"]["class_rank"] == "1"
    step(arena, "open")
    assert (
        Bot.objects.get(pk=version.bot_id).current,
        arena.season.entries.filter(version=version).count(),
    ) == (None, 0)


def test_a_teams_sources_stay_for_a_student_when_its_last_member_deletes_their_account(course, arena):
    course.join("ann")
    shared = enter_team(arena, "Owls", "outsider", "ann")
    step(arena, "freeze")
    teams.leave(shared.bot.team, by=arena.user("ann"))
    delete_account(arena.user("outsider"))
    erase_orphaned_versions()
    assert (course.folders(), "outsider" in str(course.marks())) == (["Ann (ann)/shared v1"], False)
    assert [can_read(arena, name, shared) for name in ("teacher", "organiser")] == [True, False]


def test_the_period_runs_only_for_those_who_have_left(course, arena):
    for name in ("stays", "removed", "returns", "leaves-later"):
        course.join(name)
    sealed = arena.ready("removed")
    step(arena, "freeze")
    Ladder.objects.update(run_by_all_organisers=False)
    course.teacher.post(f"{course.path}members/{course.member('removed').pk}/remove/")
    later = arena.ready("removed", mark="2")
    course.leave("returns")
    course.join("returns")
    assert [can_read(arena, "teacher", version) for version in (sealed, later)] == [True, False]
    pass_days(365)
    assert list(course.results()) == ["leaves-later", "returns", "stays", ""]
    assert (can_read(arena, "teacher", sealed), can_read(arena, "removed", sealed)) == (False, True)
    course.leave("leaves-later")
    assert list(course.results()) == ["returns", "stays", ""]


@pytest.mark.parametrize("release", ["reopen", "delete the class"])
def test_a_retained_version_is_erased_with_its_record(course, arena, release):
    course.join("ann")
    version = arena.ready("ann")
    step(arena, "freeze")
    delete_account(arena.user("ann"))
    step(arena, "unfreeze") if release == "reopen" else course.teacher.post(f"{course.path}delete/")
    erase_orphaned_versions()
    assert (Version.objects.get(pk=version.pk).package, SealedMember.objects.count()) == (None, 0)


@pytest.mark.parametrize("way_out", ["leave", "delete"])
def test_a_member_who_was_promised_erasure_leaves_only_a_trace(course, arena, way_out):
    course.join("annabel"), course.join("barbara")
    versions = {name: arena.ready(name) for name in ("annabel", "barbara")}
    Member.objects.update(keep_days=None)
    close(arena)
    before = course.results()
    first, second = sorted(before, key=lambda name: before[name]["class_rank"])
    course.leave(first) if way_out == "leave" else delete_account(arena.user(first))
    rows = course.results()
    assert (list(rows), rows[""]["status"], rows[second]) == ([second, ""], "erased", before[second])
    assert first not in f"{course.marks()} {course.page()}".lower()
    assert course.sources()["MISSING.txt"] == "A former member: erased\n"
    assert (Version.objects.get(pk=versions[first].pk).package is None) == (way_out == "delete")
    if way_out == "leave":
        course.join(first)
        course.teacher.post(f"/api/v1{course.path}late-members/")
        assert course.results() == before | {"": rows[""]}


def test_a_member_who_was_promised_erasure_is_retained_only_once_they_agree(course, arena):
    ann = course.join("ann")
    Member.objects.update(keep_days=None)
    step(arena, "freeze")
    place = f"/accounts/classes/{course.member('ann').pk}/"
    assert all(place in ann.get(path).text for path in ("/accounts/", "/accounts/delete/", "/bots/mine/"))
    assert "erased from those records at once" in ann.get(place).text
    ann.post(place, {"allows_reset": "on"})
    course.join("ann")
    assert (course.member("ann").keep_days, "Have not agreed" in course.page()) == (None, True)
    ann.post(place, {"accepts_retention": "on"})
    assert "Have not agreed" not in course.page()
    course.leave("ann")
    assert list(course.results()) == ["ann"]
