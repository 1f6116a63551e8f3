from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bots.services.versions import bench
from hotel_platform.jobs.models import Job
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.periodic import rate_late_entries
from hotel_platform.ladders.services.seasons import apply_schedule
from hotel_platform.teams import services as teams
from tests.platform.classes.driver import ClassDriver
from tests.platform.classes.helpers import (
    close,
    disqualify,
    enter_team,
    extend,
    fail_build,
    join_team,
    pick,
    rate_late,
    step,
    withdraw,
)
from tests.platform.ladders.helpers import run_ladders


def test_nothing_that_happens_after_the_close_changes_marks_or_sources(course, arena):
    for name in ("ann", "bob", "cyd", "dan", "idle"):
        course.join(name)
    own, shared, dans = arena.ready("ann"), enter_team(arena, "Owls", "bob", "cyd"), arena.ready("dan")
    close(arena)
    marks = rows, _, _ = course.marks()
    assert pick(rows["bob"], "teammates", "digest", "season", "revision", "basis") == [
        *("cyd", shared.package_id, "1", "1", "final")
    ]
    assert rows["ann"]["uploaded_at"] == f"{own.submitted_at:%Y-%m-%d %H:%M:%S}"
    assert pick(rows["idle"], "status", "rank", "uploaded_at") == ["no_upload", "", ""]
    assert course.folders() == [
        *("Ann (ann)/eager v1", "Bob (bob)/shared v1", "Cyd (cyd)/shared v1", "Dan (dan)/eager v1")
    ]
    acts = {
        "join a team": lambda: join_team(arena, shared.bot.team, "idle"),
        "leave a team": lambda: teams.leave(shared.bot.team, by=arena.user("bob")),
        "send the same file": lambda: arena.upload("ann"),
        "upload": lambda: arena.ready("ann", mark="late"),
        "withdraw": lambda: withdraw(arena, own),
        "be benched": lambda: bench(dans.pk, "It hangs."),
        "leave the class": lambda: course.leave("ann"),
        "join the class": lambda: course.join("eve"),
        "delete a teammate's account": lambda: delete_account(arena.user("cyd")),
        "delete the account": lambda: delete_account(arena.user("dan")),
        "open the next season": lambda: (step(arena, "open"), run_ladders()),
    }
    for name, act in acts.items():
        act()
        assert course.marks() == marks, name

    assert course.marks(season=1) == marks
    assert {row["basis"] for row in course.results(season=2).values()} == {"live"}
    download = course.teacher.get(f"{course.path}results.csv")
    assert "algorithms-main-season-1-revision-1-results.csv" in download["Content-Disposition"]
    assert "season 1, revision 1" in course.sources()["SEASON.txt"]
    assert "Has left. Kept until" in course.page()


def test_there_are_no_marks_between_the_deadline_and_the_close(course, arena):
    course.join("ann")
    version = arena.ready("ann")
    run_ladders(2)
    assert course.results()["ann"]["rating"]
    for name in ("freeze", "close"):
        step(arena, name)
        withdraw(arena, version)
        row = course.results()["ann"]
        assert pick(row, "status", "rating", "rank", "class_rank", "basis") == [
            "working",
            "",
            "",
            "",
            "sealed",
        ]
        assert "no mark until" in row["why"]
        assert "There are no marks until the final run has finished" in course.page()


def test_an_upload_in_time_counts_if_its_build_ends_after_the_deadline(course, arena):
    for name in ("ann", "bob", "cyd"):
        course.join(name)
    arena.ready("ann")
    good, broken = arena.upload("ann", mark="2"), arena.upload("ann", mark="3")
    hopeless, first = arena.upload("bob"), arena.upload("cyd")
    step(arena, "freeze")
    assert [row["status"] for row in course.results().values()] == ["working", "building", "building"]
    fail_build(arena, broken), fail_build(arena, hopeless)
    arena.worker.run(good.job_id), arena.worker.run(first.job_id)
    close(arena)
    assert [pick(row, "status", "version") for row in course.results().values()] == [
        *(["working", "2"], ["failed", "1"], ["working", "1"])
    ]
    assert {"Ann (ann)/eager v2", "Cyd (cyd)/eager v1"} < set(course.folders())


def test_a_disqualification_after_the_close_makes_a_revision_and_the_first_stays_readable(course, arena):
    course.join("ann"), course.join("bob")
    versions = {name: arena.ready(name) for name in ("ann", "bob")}
    close(arena)
    before = course.marks()
    winner, second = sorted(versions, key=lambda name: before[0][name]["class_rank"])
    disqualify(arena, versions[winner])
    rows = course.results()
    assert pick(rows[winner], "status", "class_rank", "rating", "revision") == ["disqualified", "", "", "2"]
    assert rows[second]["class_rank"] == "1"
    assert course.marks(revision=1) == before
    assert ("Copied." in course.page(), "A later revision" in course.page(revision=1)) == (True, True)


def test_an_extension_takes_its_holders_work_again_and_nobody_elses(course, arena):
    course.join("ann"), course.join("bob")
    arena.ready("bob")
    step(arena, "freeze")
    extend(arena, user="ann", days=1)
    assert "An extension runs until" in course.results()["ann"]["why"]
    arena.ready("ann"), arena.ready("bob", mark="late")
    extend(arena, user="ann")
    arena.ready("ann", mark="too late")
    assert course.folders() == ["Ann (ann)/eager v1", "Bob (bob)/eager v1"]
    assert pick(course.results()["ann"], "status", "uploads") == ["working", "1"]


def test_a_late_entry_counts_from_its_own_revision(course, arena):
    course.join("ann")
    arena.ready("ann")
    close(arena)
    before = course.marks()
    arena.ready("ann", mark="late")
    extend(arena, user="ann")
    assert pick(course.results()["ann"], "version", "why") == ["1", "A late entry is waiting to be rated."]
    rate_late(arena.season)
    assert pick(course.results()["ann"], "version", "uploads", "class_rank") == ["2", "2", "1"]
    assert course.folders() == ["Ann (ann)/eager v1", "Ann (ann)/eager v2"]
    assert course.marks(revision=1) == before
    later = ClassDriver(arena, "colleague")
    later.join("ann")
    later.teacher.post(f"/api/v1{later.path}late-members/")
    assert (later.marks(revision=1)[:2], later.marks()[:2]) == (before[:2], course.marks()[:2])


def test_a_late_extension_that_admits_nothing_changes_no_revision(course, arena):
    course.join("ann")
    arena.ready("ann")
    close(arena)
    before = course.marks()
    Job.objects.filter(pk=arena.upload("ann", mark="broken").job_id).update(state="done")
    extend(arena, user="ann")
    rate_late_entries()
    assert course.marks() == before


def test_reopening_submissions_discards_the_record(course, arena):
    course.join("ann")
    step(arena, "freeze")
    step(arena, "unfreeze")
    course.join("bob")
    assert {row["basis"] for row in course.results().values()} == {"live"}
    arena.ready("ann")
    step(arena, "freeze")
    assert [row["status"] for row in course.results().values()] == ["working", "no_upload"]


@pytest.mark.parametrize("act", ["join", "accept", "roster", "leave"])
def test_a_late_scheduler_changes_nothing_about_who_was_in_the_class(course, arena, act):
    course.join("ann")
    arena.user("bob")
    course.enrol("username\nbob\n")
    Season.objects.update(deadline=timezone.now() - timedelta(microseconds=1))
    {
        "join": lambda: course.join("cyd"),
        "accept": lambda: arena.browser("bob").post(f"/accounts/classes/{course.member('bob').pk}/"),
        "roster": lambda: course.enrol("name\nAda Lovelace\n"),
        "leave": lambda: course.leave("ann"),
    }[act]()
    apply_schedule(arena.season.ladder_id)
    assert [pick(row, "username", "status") for row in course.results().values()] == [
        *(["ann", "no_upload"], ["bob", "invited"])
    ]


def test_someone_who_joins_after_the_deadline_is_added_only_by_an_organiser(course, arena):
    in_time = arena.ready("ann")
    arena.ready("bob")
    course.enrol("username\nbob\n")
    close(arena)
    arena.upload("ann"), arena.ready("ann", mark="late"), arena.ready("cyd")
    for name in ("ann", "bob", "cyd"):
        course.join(name)
    assert (list(course.results()), course.results()["bob"]["rank"], course.folders()) == (["bob"], "", [])
    assert "Joined after the deadline" in course.page()
    api = f"/api/v1{course.path}late-members/"
    assert [row["username"] for row in course.teacher.get(api).json()["results"]] == ["bob", "ann", "cyd"]

    for _ in range(2):
        course.teacher.post(f"{course.path}late-members/?season=1", {"members": [course.member("ann").pk]})
    assert pick(course.results()["ann"], "class_rank", "uploads", "digest") == ["1", "1", in_time.package_id]
    assert [row["username"] for row in course.teacher.post(api).json()["added"]] == ["bob", "cyd"]
    assert [row["status"] for row in course.results().values()] == ["working", "working", "no_upload"]
    assert course.folders() == ["Ann (ann)/eager v1", "Bob (bob)/eager v1"]
    assert "Joined after the deadline" not in course.page()


def test_a_season_revision_or_member_that_does_not_exist_is_named(course, arena):
    api = f"/api/v1{course.path}"
    for query, text in [("season=2", "no season 2"), ("revision=1", "no revision 1"), ("season=x", "number")]:
        response = course.teacher.get(f"{api}results/?{query}")
        assert (response.status_code, text in response.text) == (400, True)
    assert course.teacher.post(f"{api}late-members/").status_code == 409
    step(arena, "freeze")
    assert "the id 99" in course.teacher.post(f"{api}late-members/", {"members": [99]}).text
    for members in ([], ["x"], ["9" * 30]):
        page = course.teacher.post(f"{course.path}late-members/", {"members": members}, follow=True)
        assert "Nobody was added" in page.text


def test_a_record_is_paged_and_its_queries_do_not_grow_with_the_class(course, arena):
    def count_queries(*names):
        for name in names:
            course.join(name)
            arena.ready(name)
        step(arena, "freeze")
        with CaptureQueriesContext(connection) as captured:
            course.marks(), course.page()
        return len(captured)

    few = count_queries("ann")
    step(arena, "unfreeze")
    assert count_queries("bob", "cyd") == few
    first = course.teacher.get(f"/api/v1{course.path}members/?limit=2").json()
    rows = first["results"] + course.teacher.get(first["next"]).json()["results"]
    assert [row["username"] for row in rows] == ["ann", "bob", "cyd"]
