import json
from datetime import timedelta

import pytest
from auditlog.models import LogEntry
from django.db import connection
from django.test.utils import CaptureQueriesContext

from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bosses.models import Duel
from hotel_platform.bosses.services.comparisons import compare_with_boss
from hotel_platform.challenges.models import Comparison
from hotel_platform.classes.services.retention import erase_expired_records
from hotel_platform.jobs.models import Category
from hotel_platform.ladders.models import Season
from hotel_platform.marks.models import BossTest, Override, Scheme
from hotel_platform.marks.services.schemes import erase_orphaned_overrides
from hotel_platform.matches.models import Contest
from tests.platform.classes.helpers import close, step
from tests.platform.ladders.helpers import run_ladders
from tests.platform.marks.driver import tick
from tests.platform.privacy.helpers import download

ONLY_WORKING = {"boss_points": 0, "rating_points": 0}


def test_a_ratings_points_rise_without_a_step_and_stay_within_their_bounds():
    scheme = Scheme(rating_points=20, rating_low=1200, rating_high=1600)
    points = [scheme.score_rating(rating) for rating in (-50, 1200, 1201, 1300, 1599, 1600, 9000)]
    assert points == [0, 0, 0.05, 5, 19.95, 20, 20]


def test_the_preview_uses_live_ratings_and_leagues_says_so_and_is_never_a_mark(course, arena):
    course.join("ann")
    version, [boss] = arena.ready("ann"), arena.house("random")
    assert "no marking scheme" in course.marks_page()
    assert course.call("get", "").status_code == 404
    run_ladders(2)
    contest = Contest.objects.create(kind="ladder", slug="main", is_private=True)
    comparison = compare_with_boss(version, boss, arena.season, contest=contest, category=Category.BOSS)
    Duel.objects.create(season=arena.season, version=version, boss=boss, comparison=comparison)
    Comparison.objects.update(outcome="stronger")
    course.save_scheme(rating_low=0, is_released=True)
    expected = pytest.approx(50 + arena.season.standings.get(version=version).rating / 100, abs=0.006)
    for phase in ("open", "frozen"):
        row = course.sheet()["ann"]
        assert (row["mark_state"], row["points"]) == ("preview", expected), phase
        assert "This is a preview, from live ratings and leagues" in course.marks_page()
        assert "only a preview" in course.export("canvas", partial="true").json()["detail"]
        assert course.own_mark("ann") is None
        tick()
        assert not BossTest.objects.exists()
        step(arena, "freeze" if phase == "open" else "pause")
    close(arena)
    assert course.test_states("ann") == ["waiting"] * 4


def test_a_bad_scheme_or_override_is_refused_with_its_cause(course):
    course.join("ann")
    scheme = course.save_scheme()
    assert scheme["total"] == 100
    assert course.override("ann", 90).status_code == 200
    refusals = {
        "must be above": course.call("put", "scheme/", rating_low=2000),
        "boss_points: Ensure": course.call("put", "scheme/", boss_points=-1),
        "number": course.call("put", "scheme/", boss_points="nan"),
        "cannot be set": course.call("put", "scheme/", bosspoints=1),
        "override is above": course.call("put", "scheme/", working_points=10),
        "from 0 to 100": course.override("ann", 850),
        "reason": course.override("ann", 5, " "),
    }
    for cause, response in refusals.items():
        assert cause in response.json()["detail"]
    page = course.teacher.post(f"{course.path}marks/", scheme | {"rating_high": 7})
    assert "must be above" in page.text
    assert 'value="7"' in page.text
    assert course.save_scheme(**scheme) == scheme
    assert course.points() == {"ann": 90}


def test_an_override_is_audited_without_a_name_and_shown_to_its_student_only_once_released(course, arena):
    student = course.join("ann")
    course.join("bob")
    arena.ready("ann")
    course.save_scheme(**ONLY_WORKING)
    path = f"{course.path}marks/overrides/{course.member('ann').pk}/"
    course.teacher.post(path, {"points": "12.5", "reason": "Ann was <b>late</b>."})
    for name in ("freeze", "unfreeze"):
        step(arena, name)
    close(arena)
    assert course.points() == {"ann": 12.5, "bob": 0}
    assert "my-marks" in student.get(f"/accounts/classes/{course.member('ann').pk}/").text
    page = student.get(f"{course.path}my-marks/").text
    assert "out of <b>40</b>" in page
    assert ("12.5" not in page, course.own_mark("ann")) == (True, None)
    assert download(student).read("marks.json") == b"[]"

    course.save_scheme(is_released=True)
    assert [row["mark"]["points"] for row in json.loads(download(student).read("marks.json"))] == [12.5]
    assert "Ann was &lt;b&gt;late" in student.get(f"{course.path}my-marks/").text
    assert (course.own_mark("ann")["points"], course.own_mark("bob")["override"]) == (12.5, None)
    course.teacher.post(path, {"remove": ""})
    assert course.points()["ann"] == 40
    records = LogEntry.objects.filter(additional_data__action__endswith="override").order_by("pk")
    assert [(each.changes_text, each.additional_data["user"]) for each in records] == [
        (f"Overrode a mark for {arena.season} with 12.5 points.", arena.user("ann").pk),
        (f"Removed an override of 12.5 points for {arena.season}.", arena.user("ann").pk),
    ]


def test_an_override_lasts_exactly_as_long_as_its_students_row(course, arena):
    course.save_scheme(**ONLY_WORKING)
    for name in ("ann", "bob"):
        course.join(name)
        course.override(name, 5)
    delete_account(arena.user("bob"))
    assert Override.objects.count() == 1
    close(arena)
    delete_account(arena.user("ann"))
    assert course.points() == {"ann": 5}

    Season.objects.update(closed_at=arena.season.closed_at - timedelta(days=400))
    erase_expired_records()
    erase_orphaned_overrides()
    assert (course.points(), Override.objects.count()) == ({"": None}, 0)
    assert course.override("", 5).status_code == 404
    assert len(course.export("moodle").getvalue().splitlines()) == 1
    assert course.teacher.post(f"{course.path}delete/").status_code == 302
    assert not Scheme.objects.exists()


def test_the_pages_queries_do_not_grow_with_the_class(course, arena):
    course.save_scheme()
    counts = []
    for names in (["ann"], ["bob", "cyd", "dan"]):
        for name in names:
            course.join(name)
            arena.ready(name)
        with CaptureQueriesContext(connection) as queries:
            course.marks_page()
        counts.append(len(queries))
    assert counts[0] == counts[1]
