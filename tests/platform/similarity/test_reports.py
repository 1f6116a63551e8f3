"""The report as an organiser meets it."""

import pytest
from auditlog.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile

from hotel_platform.accounts.services.users import delete_account, get_or_create_user
from hotel_platform.bosses.services.lists import set_bosses
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.classes.services.membership import add_assistant, delete_class
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.services.ladders import create_ladder
from hotel_platform.ladders.services.places import activate_bot
from hotel_platform.similarity.comparison import prints, reader
from hotel_platform.similarity.models import Fingerprints, Report, Teammate
from hotel_platform.similarity.selectors.scope import get_published
from hotel_platform.similarity.services import make_requested_reports
from hotel_platform.teams import services as teams
from hotel_platform.teams.models import Team
from hotel_platform.tournaments.services.lifecycle import apply_action
from hotel_platform.tournaments.services.registration import enter_bots
from tests.platform.classes.driver import ClassDriver
from tests.platform.classes.helpers import join_team
from tests.platform.ladders.helpers import create_team, season_step
from tests.platform.similarity.disguises import disguise, get_starter, load_bots, zip_files
from tests.platform.tournaments.driver import TournamentDriver

BOTS = load_bots("tuning")
ORIGINAL, OTHER = BOTS["payback.py"], BOTS["branches.py"]
COPY = disguise("payback.py", ORIGINAL, 0)["bot.py"]
STARTER = get_starter(".py")


@pytest.fixture(autouse=True)
def files_read(monkeypatch):
    """Starting the reader is most of a test's time. `test_comparison.py` uses the real one."""
    read = []

    def fingerprint_files(files, names):
        read.extend(files)
        return [reader.fingerprint_file(path, text, names) for path, text in files]

    monkeypatch.setattr(prints, "fingerprint_files", fingerprint_files)
    return read


@pytest.fixture
def course(arena):
    course = ClassDriver(arena)
    for name in ("ann", "bob", "cy"):
        course.join(name)
    course.route = f"/api/v1{course.path}similarity/"
    return course


def upload(arena, user, code, *, name="bot", team=None, build=False):
    files = code if isinstance(code, dict) else {"bot.py": code}
    file = SimpleUploadedFile("bot.zip", zip_files(files).read())
    version = submit_version(name, file, team=team, by=arena.user(user)).version
    if build:
        arena.worker.run(version.job_id)
    return Version.objects.get(pk=version.pk)


def get_report(client, route):
    client.get(route)
    make_requested_reports()
    report = client.get(route).json()
    assert report["is_current"]
    return report


def list_pairs(report):
    return [(each["first"], each["second"]) for each in report["results"]]


def get_pairs(course):
    return list_pairs(get_report(course.api, course.route))


def test_a_get_asks_for_the_report_and_the_scheduler_makes_it(arena, course, files_read):
    for user, code in (("bob", ORIGINAL), ("cy", OTHER), ("ann", ORIGINAL), ("outsider", ORIGINAL)):
        upload(arena, user, code)
    first = course.api.get(course.route)
    assert (first.status_code, first.json()["results"], first.json()["is_current"]) == (200, [], False)
    assert "is being made" in course.teacher.get(f"{course.path}similarity/").text
    assert files_read == []
    [pair] = get_report(course.api, course.route)["results"]
    assert (pair["first"], pair["second"], pair["score"], pair["is_identical"]) == ("bob", "ann", 1, True)

    upload(arena, "cy", COPY)
    stale = course.api.get(course.route).json()
    assert (stale["is_current"], list_pairs(stale)) == (False, [("bob", "ann")])
    files_read.clear()
    report = get_report(course.api, course.route)
    assert [text for _, text in files_read] == [COPY]
    assert sorted(list_pairs(report)) == [("ann", "cy"), ("bob", "ann"), ("bob", "cy")]
    scores = [each["score"] for each in report["results"]]
    assert scores == sorted(scores, reverse=True)
    page = course.api.get(course.route, {"limit": 2}).json()
    rest = course.api.get(page["next"]).json()
    assert (page["results"] + rest["results"], rest["next"]) == (report["results"], None)


def test_nothing_is_read_or_written_unless_a_report_is_wanted(arena, course, django_assert_num_queries):
    assert get_pairs(course) == []
    course.api.get(course.route)
    upload(arena, "ann", ORIGINAL)
    with django_assert_num_queries(1):
        make_requested_reports()


def test_identical_uploads_show_however_small_unless_they_are_our_starter(arena, course):
    for user in ("ann", "bob", "cy"):
        upload(arena, user, STARTER)
        upload(arena, user, STARTER["bot.py"], name="single")
    assert get_pairs(course) == []
    for user in ("cy", "ann"):
        upload(arena, user, STARTER["bot.py"].replace("1500", "1234"))
    assert get_pairs(course) == [("cy", "ann")]
    assert "Little of it is new code" in course.teacher.get(f"{course.path}similarity/").text


def test_a_replaced_copy_shows_and_the_earlier_version_tells_who_was_first(arena, course):
    upload(arena, "bob", ORIGINAL)
    copy = upload(arena, "ann", ORIGINAL + "# Tidied.\n")
    upload(arena, "ann", OTHER)
    upload(arena, "bob", ORIGINAL + "# Tidied.\n")
    [pair] = get_report(course.api, course.route)["results"]
    assert (pair["first"], pair["second_version"]["id"]) == ("bob", copy.pk)
    assert pair["first_at"] < pair["second_at"] < pair["first_version"]["uploaded_at"]


def test_teammates_are_left_out_even_after_they_part(arena, course):
    create_team(arena, "Crew", "ann", "bob")
    upload(arena, "ann", ORIGINAL, team="Crew", name="ours")
    upload(arena, "ann", OTHER)
    upload(arena, "bob", OTHER)
    assert get_pairs(course) == []
    teams.leave(Team.objects.get(), by=arena.user("bob"))
    upload(arena, "bob", COPY)
    assert get_pairs(course) == []
    upload(arena, "cy", ORIGINAL)
    results = get_report(course.api, course.route)["results"]
    assert {(each["first"], each["first_version"]["team"], each["second"]) for each in results} == {
        ("ann", "Crew", "cy"),
        ("bob", None, "cy"),
    }


@pytest.mark.parametrize("team", [None, "Crew"])
def test_forming_a_team_afterwards_hides_no_copy_unless_an_organiser_assigns_it(arena, course, team):
    create_team(arena, "Crew", "ann")
    upload(arena, "ann", ORIGINAL, team=team)
    upload(arena, "bob", COPY)
    join_team(arena, Team.objects.get(), "bob")
    upload(arena, "bob", COPY)
    upload(arena, "bob", ORIGINAL)
    [pair] = get_report(course.api, course.route)["results"]
    assert (pair["first"], pair["second"], pair["is_identical"]) == ("ann", "bob", False)
    course.enrol("username,team\nann,Crew\nbob,Crew")
    assert get_pairs(course) == []


def test_a_later_member_may_use_the_teams_bot_after_its_author_has_left(arena, course):
    create_team(arena, "Crew", "ann")
    upload(arena, "ann", ORIGINAL, team="Crew")
    join_team(arena, Team.objects.get(), "bob")
    teams.leave(Team.objects.get(), by=arena.user("ann"))
    upload(arena, "bob", COPY)
    assert get_pairs(course) == []


def test_a_student_who_leaves_is_gone_at_once(arena, course):
    ann, bob = (upload(arena, user, "import hotel_evaluator\n" + ORIGINAL) for user in ("ann", "bob"))
    main = arena.season.ladder
    main.organisers.add(arena.user("teacher"))  # They may still read it, but not as this class's work.
    assert len(get_report(course.api, course.route)["borrowed"]) == 2
    course.leave("bob")
    stale = course.api.get(course.route).json()
    assert (stale["results"], [each["user"] for each in stale["borrowed"]]) == ([], ["ann"])
    assert course.api.get(f"{course.route}{ann.pk}/{bob.pk}/").status_code == 404


def test_a_sealed_record_keeps_only_what_it_holds_of_a_deleted_account(arena, course):
    upload(arena, "ann", ORIGINAL, build=True)
    upload(arena, "cy", OTHER, build=True)
    upload(arena, "bob", OTHER, build=True)
    upload(arena, "bob", COPY, build=True)
    season_step(arena, "freeze")
    assert sorted(get_pairs(course)) == [("ann", "bob"), ("cy", "bob")]
    delete_account(arena.user("bob"))
    assert get_pairs(course) == [("ann", "bob")]


def test_nothing_outlives_an_account_or_stops_a_class_from_being_deleted(arena, course):
    create_team(arena, "Crew", "ann", "cy")
    gone = upload(arena, "ann", COPY)
    upload(arena, "cy", OTHER)
    upload(arena, "bob", ORIGINAL)
    assert get_pairs(course) == [("ann", "bob")]
    ann = arena.user("ann")
    delete_account(ann)
    assert Report.objects.get().findings == {}
    assert not Teammate.objects.filter(user=ann).exists()
    assert not Fingerprints.objects.filter(package=gone.package_id).exists()
    assert get_pairs(course) == []
    delete_class(course.room, by=arena.user("teacher"))
    assert not Report.objects.exists()


def test_the_pair_is_shown_as_text_with_its_matches_marked_and_is_recorded(arena, course):
    bob = upload(arena, "bob", "\n\n# <script>alert(1)</script>\n" + ORIGINAL)
    ann = upload(arena, "ann", {"bot.py": STARTER["bot.py"], "<b>.py": COPY})
    path = f"{course.path}similarity/{ann.pk}/{bob.pk}/"
    assert course.teacher.get(path).status_code == 409
    get_pairs(course)
    assert not LogEntry.objects.filter(additional_data__action="source.download").exists()
    page = course.teacher.get(path).text
    assert "<h1>bob and ann</h1>" in page
    assert "a reason to look, not proof" in page
    assert "<script>alert" not in page
    assert "<b>.py" not in page
    records = LogEntry.objects.filter(additional_data__action="source.download", object_repr="Algorithms")
    assert {each.additional_data["user"] for each in records} == {ann.bot.owner_id, bob.bot.owner_id}

    sides = course.api.get(f"/api/v1{path}").json()
    assert records.all().count() == 4
    [file], [copied] = sides["first"]["files"], sides["second"]["files"]
    assert "\n".join(each["text"] for each in file["passages"]).endswith(f"</script>\n{ORIGINAL.rstrip()}")
    marked = "\n".join(each["text"] for each in file["passages"] if each["match"])
    assert "if space.left == hotel or space.right == hotel:" in marked
    assert "amounts = [amount for amount" not in marked  # It is the starter's.
    assert {each["match"] for each in file["passages"]} <= {each["anchor"] for each in copied["passages"]} | {
        ""
    }


def test_an_assistant_is_refused(arena, course):
    add_assistant(course.room, arena.user("helper"), by=arena.user("teacher"))
    ann, bob = upload(arena, "ann", ORIGINAL), upload(arena, "bob", ORIGINAL)
    get_pairs(course)
    for route in (course.route, f"{course.route}{ann.pk}/{bob.pk}/"):
        assert arena.api("helper").get(route).status_code in (403, 404)
    assert "Similar code" in course.page()
    assert "Similar code" not in arena.browser("helper").get(course.path).text


def test_an_organisers_boss_is_never_matched_for_another_organiser(arena):
    owner, colleague = (get_or_create_user(name, organiser=True) for name in ("owner", "colleague"))
    club = create_ladder("club", {}, by=owner)
    club.organisers.add(colleague)
    boss = upload(arena, "owner", ORIGINAL, build=True)
    set_bosses(club, [str(boss.pk)], by=owner)
    entered = [upload(arena, user, code, build=True) for user, code in (("ann", ORIGINAL), ("bob", COPY))]
    for version in entered:
        activate_bot(club, version.bot, by=version.bot.owner)
    client, route = arena.api("colleague"), "/api/v1/ladders/club/similarity/"
    report = get_report(client, route)
    assert (list_pairs(report), report["borrowed"], report["versions"]) == ([("ann", "bob")], [], 2)
    assert client.get(f"{route}{boss.pk}/{entered[0].pk}/").status_code == 404
    assert "Similar code" in arena.browser("colleague").get("/ladders/club/manage/").text


def test_a_tournament_covers_only_the_bots_that_their_authors_entered(arena):
    cup, host = TournamentDriver(arena), arena.user("organiser")
    host.ladders.clear()
    Ladder.objects.update(run_by_all_organisers=False)
    apply_action(cup.tournament, "open", by=host)
    for user in ("ann", "bob", "cy"):
        bot = upload(arena, user, ORIGINAL, build=True).bot
        enter_bots(cup.tournament, [bot], by=host if user == "cy" else bot.owner)
    apply_action(cup.tournament, "close", by=host)
    client, route = cup.organiser, f"{cup.route}similarity/"
    report = get_report(client, route)
    assert list_pairs(report) == [("ann", "bob")]
    assert f"{cup.page}similarity/" in arena.browser("organiser").get(f"{cup.page}manage/").text


def test_a_lost_package_is_named_and_the_rest_are_compared(arena, course):
    lost = upload(arena, "cy", OTHER)
    lost.package.file.storage.delete(lost.package.file.name)
    upload(arena, "ann", ORIGINAL)
    upload(arena, "bob", COPY)
    report = get_report(course.api, course.route)
    assert (list_pairs(report), [each["user"] for each in report["unread"]]) == ([("ann", "bob")], ["cy"])


def test_fingerprints_are_taken_again_after_an_upgrade(arena, course, files_read, monkeypatch):
    upload(arena, "ann", ORIGINAL)
    get_pairs(course)
    monkeypatch.setattr(get_published(), "method", "newer")
    monkeypatch.setattr("hotel_platform.similarity.selectors.scope._get_release", lambda: "9.0")
    assert not course.api.get(course.route).json()["is_current"]
    get_pairs(course)
    assert (len(files_read), Fingerprints.objects.get().method) == (2, "newer")
