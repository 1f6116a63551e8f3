import pytest

from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bots.services.versions import bench, release
from hotel_platform.classes.services.membership import add_assistant
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.services.places import activate_bot
from hotel_platform.marks import conf
from hotel_platform.marks.models import BossTest
from hotel_platform.teams import services as teams
from tests.platform.classes.helpers import (
    close,
    disqualify,
    enter_team,
    extend,
    join_team,
    rate_late,
    step,
    withdraw,
)
from tests.platform.marks.driver import (
    CAP,
    DRAW,
    LOSE,
    WIN,
    MarksDriver,
    get_test_matches,
    play_tests,
    score,
    set_bosses,
    tick,
)

NO_RATING = {"rating_points": 0}


@pytest.fixture(autouse=True)
def _two_bosses(arena):
    set_bosses(arena, *arena.house("random", "builder"))


def test_only_a_verdict_earns_a_boss_and_nothing_that_follows_changes_a_mark(course, arena):
    for name in ("ann", "bob", "cyd", "dan", "idle"):
        course.join(name)
    own, shared, dans = arena.ready("ann"), enter_team(arena, "Owls", "bob", "cyd"), arena.ready("dan")
    course.save_scheme(rating_low=0)
    close(arena)
    assert course.points() == {"ann": None, "bob": None, "cyd": None, "dan": None, "idle": 0}
    assert course.export("canvas").status_code == 409
    tick()
    delete_account(arena.user("dan"))
    withdraw(arena, own)
    results = {own: (WIN, LOSE), shared: (WIN, WIN), dans: (LOSE, 1.05)}
    play_tests(lambda version, boss: results[version][boss.bot.house == "builder"])

    sheet = course.sheet()
    assert course.test_states("ann") == ["beaten", "not_beaten"]
    assert course.test_states("dan") == ["not_beaten", "undecided"]
    assert sheet["dan"]["bosses"][1]["deals"] == CAP
    assert [row["boss_points"] for row in sheet.values()] == [10, 20, 20, 0, 0]
    rating = arena.season.standings.get(version=own).rating
    assert sheet["ann"]["points"] == pytest.approx(40 + 10 + rating / 100, abs=0.006)
    assert [row["team"] for row in sheet.values()] == ["", "Owls", "Owls", "", ""]
    assert BossTest.objects.count() == 6
    matches = get_test_matches().count()
    assert not get_test_matches().public().exists()

    acts = {
        "join a team": lambda: join_team(arena, shared.bot.team, "idle"),
        "leave a team": lambda: teams.leave(shared.bot.team, by=arena.user("bob")),
        "upload": lambda: arena.ready("ann", mark="late"),
        "be benched": lambda: bench(own.pk, "It hangs."),
        "leave the class": lambda: course.leave("ann"),
        "change the bosses": lambda: set_bosses(arena, *arena.house("search")),
        "save the scheme again": lambda: course.save_scheme(rating_low=0),
        "remake the scheme": lambda: (course.call("delete", "scheme/"), course.save_scheme(rating_low=0)),
        "open the next season": lambda: step(arena, "open"),
    }
    for name, act in acts.items():
        act()
        play_tests()
        assert (course.sheet(), get_test_matches().count()) == (sheet, matches), name


def test_a_scheme_made_after_the_close_has_the_last_deadlines_terms_and_classes_share_tests(
    course, arena, monkeypatch
):
    other = MarksDriver(arena, "colleague", "Other")
    for each in (course, other):
        each.join("ann")
    arena.ready("ann")
    step(arena, "freeze")
    step(arena, "unfreeze")
    set_bosses(arena, *arena.house("builder"))
    Ladder.objects.update(limits={"game_seconds": 0.5})
    step(arena, "freeze")
    set_bosses(arena, *arena.house("search", "master"))
    Ladder.objects.update(limits={"game_seconds": 0.1})
    monkeypatch.setattr(conf, "MARK_DEALS", 1)
    close(arena)
    tick()
    assert not BossTest.objects.exists()

    scheme = course.save_scheme(**NO_RATING)
    assert (scheme["bosses"], scheme["max_deals"], scheme["total"]) == (["house:builder"], CAP, 50)
    assert f"at most <b>{CAP} deals</b>" in course.marks_page()
    play_tests()
    matches = list(get_test_matches())
    assert {match.limits["game_seconds"] for match in matches} == {0.5}
    other.save_scheme(working_points=1, **NO_RATING)
    play_tests(lambda version, boss: LOSE)
    assert (course.points(), other.points()) == ({"ann": 50}, {"ann": 11})
    assert list(get_test_matches()) == matches


def test_extensions_late_members_and_rulings_follow_the_latest_revision(course, arena):
    course.join("ann")
    course.join("bob")
    first, bobs, _ = arena.ready("ann"), arena.ready("bob"), arena.ready("eve")
    course.save_scheme(**NO_RATING)
    close(arena)
    play_tests(lambda version, boss: LOSE if version == first else WIN)
    course.join("eve")
    assert course.points() == {"ann": 40, "bob": 60}
    assert "1 joined after the deadline" in course.marks_page()

    course.api.post(f"/api/v1{course.path}late-members/")
    assert course.points()["eve"] is None
    play_tests()
    assert course.points()["eve"] == 60

    arena.ready("ann", mark="better")
    extend(arena, user="ann")
    assert "extension" in course.sheet()["ann"]["why"]
    rate_late(arena.season)
    assert course.test_states("ann") == ["waiting", "waiting"]
    play_tests()
    ruling = disqualify(arena, bobs)
    assert course.points() == {"ann": 60, "bob": 0, "eve": 60}

    arena.api("organiser").post(f"/api/v1/ladders/main/rulings/{ruling.pk}/lift/")
    play_tests(lambda version, boss: LOSE)
    assert course.points()["bob"] == 60
    assert "latest revision" in course.export("moodle", revision=1).json()["detail"]


def test_a_student_with_several_entries_gets_one_try_with_the_best(course, arena):
    Ladder.objects.update(bots_per_owner=2)
    course.join("ann")
    versions = [arena.ready("ann"), arena.ready("ann", "spare")]
    activate_bot(arena.season.ladder, versions[1].bot, by=arena.user("ann"))
    course.save_scheme()
    close(arena)
    tick()
    best, _ = arena.season.standings.leaderboard().filter(version__in=versions)
    assert [test.version for test in BossTest.objects.all()] == [best.version] * 2
    assert course.sheet()["ann"]["version"] == best.version_id


def test_a_stopped_test_is_no_mark_and_resumes_from_the_deals_that_it_played(course, arena):
    set_bosses(arena, *arena.house("builder"))
    course.join("ann")
    version = arena.ready("ann")
    course.save_scheme(**NO_RATING)
    close(arena)
    tick()
    score(get_test_matches().first(), lambda version, boss: DRAW)
    for _ in range(3):
        tick()
        arena.worker.fail(get_test_matches().unfinished().first().job_id, times=5)
    play_tests()
    assert (course.test_states("ann"), course.points()) == (["stopped"], {"ann": None})
    assert "Resume the stopped tests" in course.marks_page()
    bench(version.pk, "It hangs.")
    assert "Release a benched version" in course.call("post", "resume/").json()["detail"]

    release(version, by=arena.user("teacher"))
    assert course.call("post", "resume/").json() == {"resumed": 1}
    play_tests()
    [result] = course.sheet()["ann"]["bosses"]
    assert course.points() == {"ann": 50}
    assert result["games_won"] == pytest.approx(1 - 8 / result["deals"])


def test_a_few_tests_run_at_once_and_a_boss_outlives_its_owner_only_until_they_end(course, arena):
    boss = arena.ready("maker", "guard")
    withdraw(arena, boss)
    set_bosses(arena, boss)
    for name in ("ann", "bob", "cyd", "dan"):
        course.join(name)
        arena.ready(name)
    course.save_scheme(**NO_RATING)
    close(arena)
    delete_account(arena.user("maker"))
    arena.worker.hello("python", slots=1)
    tick()
    assert BossTest.objects.filter(comparison=None).count() == 1
    assert boss in type(boss).objects.retained()
    play_tests()
    play_tests()
    assert set(course.points().values()) == {50}
    assert boss not in type(boss).objects.retained()


def test_only_the_staff_of_a_students_class_watch_their_tests_even_on_a_private_ladder(course, arena):
    other = MarksDriver(arena, "colleague", "Other")
    course.join("ann")
    other.join("bob")
    arena.ready("ann")
    add_assistant(course.room, arena.user("helper"), by=arena.user("teacher"))
    for each in (course, other):
        each.save_scheme()
    close(arena)
    play_tests()
    Ladder.objects.update(is_private=True)
    match = get_test_matches().first()
    page = match.contest.get_absolute_url()
    assert f'href="{page}"' in course.marks_page()
    assert page == f"/boss-tests/{course.sheet()['ann']['bosses'][0]['test']}/"
    assert match.get_absolute_url() in course.teacher.get(page).text
    for name, status in {"teacher": 200, "helper": 200, "colleague": 404, "ann": 404}.items():
        browser = arena.browser(name)
        assert [browser.get(path).status_code for path in (page, match.get_absolute_url())] == [status] * 2
    assert match.contest not in arena.season.ladder.contests  # Making the ladder public publishes those.
