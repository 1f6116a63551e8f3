from datetime import timedelta

import pytest
from django.utils import timezone

from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.classes.roster.parser import Choices, parse_roster
from hotel_platform.classes.services.teams import transfer_team
from hotel_platform.ladders.models import Season
from hotel_platform.teams.models import Team
from tests.platform.arena import make_bot_file
from tests.platform.classes.driver import ClassDriver
from tests.platform.ladders.helpers import call_api, create_team

ROSTER = "username,team\nann,Red\nbob,red\ncyd,Blue\ndan,Blue\n"


def get_teams():
    return {team.name: sorted(team.members.values_list("username", flat=True)) for team in Team.objects.all()}


def assign(course, locked=None, **labels):
    wanted = [{"member": course.member(name).pk, "team": label} for name, label in labels.items()]
    body = {"assign": wanted, "locked": locked}
    return course.api.post(f"/api/v1{course.path}teams/", body, "application/json")


def upload_for(arena, username, team):
    version = submit_version("ours", make_bot_file(team), team=team, by=arena.user(username)).version
    arena.worker.run(version.job_id)
    return version


def may_read(arena, username, version):
    return arena.api(username).get(f"/api/v1/versions/{version.pk}/package/").status_code == 200


def act(arena, who, team, action, **body):
    return call_api(arena, who, "post", f"teams/{Team.objects.get(name=team).pk}/{action}", **body)


CANVAS = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
MOODLE = "First name,Last name,Email address,Groups\n"
LAB = [f"S,{letter},{letter}@example.edu," for letter in "abcdefg"]


@pytest.mark.parametrize(
    ("text", "teams"),
    [
        (CANVAS + '"Lee, Ann",1,91,ann,CS 1,Owls,55,7\n"Ito, Bo",2,92,bo,CS 1,,,', ["Owls", ""]),
        (
            MOODLE + "\n".join(f'{row}"Lab A, T{n // 4}"' for n, row in enumerate(LAB)),
            ["T0"] * 4 + ["T1"] * 3,
        ),
        (MOODLE + "\n".join([*(f"{row}Lab A" for row in LAB), "S,h,h@example.edu,Lab B"]), [""] * 8),
        (MOODLE + LAB[0] + "No groups", [""]),
        ('Name;Team\r\nAnn;"Lee, Ito"\r\nBo; - ', ["Lee, Ito", ""]),
        ("Name,Team\nAnn,3.0\nBo,\nCy,3.1", ["3", "", "3.1"]),
    ],
)
def test_the_column_of_teams_is_found_and_tutorial_groups_are_not_teams(text, teams):
    assert [student.team for student in parse_roster(text.encode()).students] == teams


def test_a_chosen_column_says_which_groups_are_too_large():
    text = MOODLE + "\n".join([*(f"{row}Lab A" for row in LAB), "S,h,h@example.edu,Pair"])
    roster = parse_roster(text.encode(), choices=Choices.from_fields({"team_column": "4"}))
    assert roster.students[-1].team == "Pair"
    assert roster.notes == ["A team has 6 people at most, so these groups are ignored: Lab A."]


def test_a_roster_makes_teams_and_a_second_one_moves_only_those_whom_it_names(course):
    preview = course.preview(ROSTER)
    assert ("Joins the team <b>Blue</b>" in preview.text, get_teams()) == (True, {})
    course.confirm(preview)
    assert get_teams() == {"Red": ["ann", "bob"], "Blue": ["cyd", "dan"]}
    assert course.preview(ROSTER).context["counts"] == {"present": 4}
    preview = course.preview("username,team\nann,\ncyd,Red\ndan,Green\neve,Green")
    assert "Moves from Blue to the team <b>Red</b>" in preview.text
    course.confirm(preview)
    assert get_teams() == {"Red": ["ann", "bob", "cyd"], "Green": ["dan", "eve"]}


def test_a_label_never_means_a_strangers_team_or_another_classs(arena, course):
    create_team(arena, "Red", "stranger")
    other = ClassDriver(arena, "rival")
    other.enrol("username,team\nzoe,Blue\nyan,Section 2: <b>/\nxia,stranger")
    assert "Its public name is Red (2)." in course.preview(ROSTER).text
    course.enrol(ROSTER)
    course.enrol(ROSTER)
    assert get_teams() == {
        "Red": ["stranger"],
        "Blue": ["zoe"],
        "Section 2 b": ["yan"],
        "stranger (2)": ["xia"],
        "Red (2)": ["ann", "bob"],
        "Blue (2)": ["cyd", "dan"],
    }


def test_a_team_that_students_formed_can_be_taken_over_and_locked(arena, course):
    for name in ("ann", "bob"):
        course.join(name)
    create_team(arena, "Owls", "ann", "bob")
    version = upload_for(arena, "ann", "Owls")
    assign(course, True, ann="Owls", bob="Owls")
    assert get_teams() == {"Owls": ["ann", "bob"]}
    assert may_read(arena, "bob", version)
    assert act(arena, "bob", "Owls", "leave").status_code == 409


def test_a_move_shares_no_source_until_a_member_of_the_new_team_agrees(arena, course):
    course.enrol(ROSTER)
    red, blue, own = upload_for(arena, "ann", "Red"), upload_for(arena, "cyd", "Blue"), arena.ready("bob")
    assert "one of its members must let them in" in course.preview("username,team\nbob,Blue").text
    assign(course, True, bob="Blue")
    assert not may_read(arena, "bob", red)
    assert not may_read(arena, "bob", blue)
    assert "Let them into Blue" in arena.browser("dan").get("/bots/mine/").text
    let_in = f"awaited/{course.member('bob').pk}/let-in"
    assert [act(arena, who, "Blue", let_in).status_code for who in ("bob", "teacher", "dan")] == [
        403,
        403,
        204,
    ]
    assert may_read(arena, "bob", blue)
    assert not may_read(arena, "dan", own)
    assert act(arena, "bob", "Blue", "leave").status_code == 409


def test_an_invited_account_enters_its_team_on_accepting_unless_the_team_had_bots_before(arena, course):
    for name in ("bob", "eve"):
        arena.user(name)
    course.enrol(ROSTER)
    assert get_teams()["Red"] == ["ann"]
    upload_for(arena, "ann", "Red")
    course.enrol("username,team\neve,Red")
    for name in ("bob", "eve"):
        arena.browser(name).post(f"/accounts/classes/{course.member(name).pk}/")
    assert get_teams()["Red"] == ["ann", "bob"]


def test_nobody_is_moved_if_a_team_would_be_too_large_or_lose_its_bots(arena, course):
    course.enrol(ROSTER + "eve,\nfay,\ngus,")
    upload_for(arena, "ann", "Red")
    before = get_teams()
    refusal = assign(course, True, ann="Pink", bob="Pink").json()["detail"]
    assert "Red has bots, which would be lost" in refusal
    assert course.preview("username,team\nann,Pink\nbob,Pink").context["counts"] == {"error": 2}
    refusal = assign(course, **dict.fromkeys(["cyd", "dan", "bob", "eve", "fay", "gus", "ann"], "X")).json()
    assert "X would have 7 people" in refusal["detail"]
    assert (get_teams(), course.room.locks_teams) == (before, False)


def test_a_lock_binds_the_classs_members_but_not_a_guest(arena, course):
    course.enrol(ROSTER)
    offers = [
        act(arena, "ann", "Red", "invite", username=arena.user(name).username) for name in ("gil", "hal")
    ]
    accept = [f"team-invitations/{offer.json()['id']}/accept" for offer in offers]
    call_api(arena, "gil", "post", accept[0])
    course.teacher.post(f"{course.path}teams/lock/")
    assert call_api(arena, "hal", "post", accept[1]).status_code == 404
    assert act(arena, "gil", "Red", "invite", username="hal").status_code == 409
    assert [act(arena, who, "Red", "leave").status_code for who in ("ann", "gil")] == [409, 204]
    course.teacher.post(f"{course.path}teams/lock/", {"unlock": ""})
    assert act(arena, "ann", "Red", "leave").status_code == 204


def test_a_lock_stops_other_teams_from_forming_and_from_entering_the_classs_ladder(arena, course):
    course.enrol(ROSTER + "eve,")
    create_team(arena, "Side", "ann", "cyd")
    create_team(arena, "Out", "gil")
    bot = upload_for(arena, "ann", "Side").bot
    offer = act(arena, "gil", "Out", "invite", username="eve").json()
    for slug in ("ours", "other"):
        call_api(arena, "teacher", "post", "ladders", slug=slug)
    call_api(arena, "teacher", "post", "ladders/ours/classes", id=course.pk)
    assign(course, True)
    refusals = [
        call_api(arena, "bob", "post", "teams", name="New"),
        call_api(arena, "eve", "post", f"team-invitations/{offer['id']}/accept"),
        act(arena, "ann", "Side", "invite", username="gil"),
        call_api(arena, "ann", "put", f"ladders/ours/places/{bot.pk}"),
    ]
    assert [(each.status_code, "locked" in each.text) for each in refusals] == [(409, True)] * 4
    assert sorted(get_teams()) == ["Blue", "Out", "Red", "Side"]
    assert course.teacher.get(f"{course.path}teams/").text.count("which students formed") == 2
    for slug, entered in (("other", bot), ("ours", upload_for(arena, "ann", "Red").bot)):
        assert call_api(arena, "ann", "put", f"ladders/{slug}/places/{entered.pk}").status_code < 300
    assign(course, False)
    assert call_api(arena, "bob", "post", "teams", name="New").status_code == 201


def test_a_lock_traps_nobody_who_leaves_the_class_or_the_arena(arena, course):
    course.enrol(ROSTER + "eve,Green")
    version = upload_for(arena, "ann", "Red")
    assign(course, True)
    course.leave("ann")
    course.leave("bob")
    assert (may_read(arena, "ann", version), may_read(arena, "bob", version)) == (False, True)
    delete_account(arena.user("cyd"))
    delete_account(arena.user("eve"))
    assert get_teams() == {"Red": ["bob"], "Blue": ["dan"]}
    assert [team.name for team in Team.objects.all() if team.is_locked] == ["Blue"]
    course.teacher.post(f"{course.path}delete/")
    assert act(arena, "dan", "Blue", "leave").status_code == 204


def test_a_move_after_the_deadline_is_not_in_the_record_even_if_the_scheduler_is_late(arena, course):
    course.enrol(ROSTER)
    upload_for(arena, "ann", "Red")
    Season.objects.update(deadline=timezone.now() - timedelta(microseconds=1))
    assign(course, bob="Blue")
    assert get_teams()["Red"] == ["ann"]
    assert (course.results()["bob"]["bot"], course.results()["ann"]["teammates"]) == ("ours", "bob")


def test_an_account_that_takes_a_place_takes_its_team_and_its_lock(arena, course):
    course.enrol(ROSTER)
    upload_for(arena, "ann", "Red")
    assign(course, True)
    member = course.member("bob")
    old, member.user = member.user, arena.user("robert")
    member.save()
    transfer_team(member, old)
    assert get_teams()["Red"] == ["ann", "robert"]
    assert act(arena, "robert", "Red", "leave").status_code == 409
