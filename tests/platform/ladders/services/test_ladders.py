import re

import msgspec
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from hotel_engine import load_ruleset, parse_ruleset
from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import get_or_create_user
from hotel_platform.jobs.models import Job
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.periodic import make_matches
from hotel_platform.matches.models import Match
from tests.platform.ladders.helpers import (
    call_api,
    get_list,
    get_standings,
    play_until_closed,
    run_ladders,
    season_step,
)

RULES = 'extends = "classic"\nname = "Café"\nmax_turns = 30\n'
FORM = {"name": "Club", "slug": "club", "ruleset": "classic", "seats": 3, "deals": 2, "bots_per_owner": 1}


def create(arena, by="organiser", **data):
    return call_api(arena, by, "post", "ladders", **{"slug": "club", "name": "Club"} | data)


def edit(arena, by="organiser", slug="club", **data):
    return call_api(arena, by, "patch", f"ladders/{slug}", **data)


def get_queued_matches(slug="club"):
    make_matches()
    return Match.objects.unfinished().filter(contest__slug=slug)


def test_a_new_ladder_plays_with_its_own_rules_seats_deals_and_limits(arena):
    version = arena.ready()
    created = create(arena, ruleset="le-grand", seats=2, deals=3, limits={"game_seconds": 0.5})
    assert (created.status_code, created.json()["organisers"]) == (201, ["organiser"])
    call_api(arena, "ann", "put", f"ladders/club/places/{version.bot_id}")
    spec = arena.worker.claim(get_queued_matches().first().job_id)
    assert (spec.ruleset["name"], len(spec.entrants), len(spec.seeds)) == ("le-grand", 2, 3)
    assert (spec.limits.game_seconds, spec.limits.memory_mib) == (0.5, 512)
    assert version.entries.filter(season__ladder__slug="club").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_uploaded_ruleset_is_played_and_can_be_downloaded(arena, encoding):
    file = SimpleUploadedFile("rules.toml", RULES.replace("\n", "\r\n").encode(encoding))
    created = arena.api("organiser").post("/api/v1/ladders/", {"slug": "club", "ruleset_file": file})
    assert created.json()["ruleset"] == "Café"
    assert get_queued_matches().first().ruleset.rules == parse_ruleset(RULES.encode())
    assert parse_ruleset(arena.api().get("/api/v1/ladders/club/ruleset/").content).max_turns == 30


def test_a_field_that_a_route_does_not_take_is_refused_and_nothing_is_done(arena):
    for unknown in ["table_size", "ruleset_toml", "limits.game_seconds"]:
        assert f"'{unknown}' cannot be set" in create(arena, **{unknown: 2}).json()["detail"]
    form = {"slug": "club", "limits.game_seconds": 0.5, "invited[0]": "organiser"}
    assert arena.api("organiser").post("/api/v1/ladders/", form | {"seat": 2}).status_code == 400
    created = arena.api("organiser").post("/api/v1/ladders/", form).json()
    assert (created["limits"]["game_seconds"], created["invited"]) == (0.5, ["organiser"])
    closing = call_api(arena, "organiser", "post", "ladders/club/seasons", step="close", matches=3)
    assert (closing.status_code, Ladder.objects.get(slug="club").latest_season().phase) == (400, "open")

    def patch(data):
        return arena.api("organiser").patch("/api/v1/ladders/club/", data, "application/json")

    assert patch(created | {"deals": 5}).json() == created | {"deals": 5}
    assert patch({"slug": "other"}).status_code == 400


def test_a_built_in_ruleset_can_be_downloaded_too(arena):
    create(arena, ruleset="eyes-open")
    assert parse_ruleset(arena.api().get("/api/v1/ladders/club/ruleset/").content) == load_ruleset(
        "eyes-open"
    )


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [("seats = [", "Not valid TOML"), (RULES.replace("Café", "classic"), "Give it another name")],
)
def test_a_bad_ruleset_is_refused_on_the_form_which_keeps_what_was_typed(arena, content, expected_error):
    file = SimpleUploadedFile("rules.toml", content.encode())
    page = arena.browser("organiser").post("/ladders/new/", FORM | {"ruleset_file": file}).text
    assert expected_error in page
    assert 'value="Club"' in page
    assert Ladder.objects.count() == 1


def test_bad_settings_are_refused_with_their_cause(arena):
    arena.user("ann")
    organiser = arena.api("organiser")
    for data, expected_error in [
        ({"slug": "main"}, "already a ladder"),
        ({"slug": "new"}, "slug is"),
        ({"slug": "A b"}, "slug is"),
        ({"name": "x" * 101}, "1 to 100"),
        ({"name": "a\0"}, "Null"),
        ({"seats": 5}, "seats must be from 2 to 4"),
        ({"deals": 10**30}, "deals must be from 1 to 100"),
        ({"bots_per_owner": 0}, "bots_per_owner must"),
        ({"ruleset": "rules.toml"}, "must be one of classic"),
        ({"limits": {"game_seconds": 1.5}}, "arena's limit"),
        ({"limits": {"game_seconds": "nan"}}, "game_seconds"),
        ({"limits": {"memory_mib": 513}}, "from 64 to 512"),
        ({"limits": {"tasks": 1}}, "is not one of"),
        ({"limits": [1]}, "limits"),
        ({"invited": ["ann", "nobody"]}, "Nobody is called nobody"),
        ({"organisers": ["ann"]}, "ann is not an organiser"),
    ]:
        response = organiser.post("/api/v1/ladders/", {"slug": "club"} | data, "application/json")
        assert response.status_code in (400, 409), data
        assert expected_error in response.json()["detail"]
    assert Ladder.objects.count() == 1


def test_a_ladders_limit_is_capped_when_the_arenas_is_lowered(arena, settings):
    create(arena, limits={"memory_mib": 400})
    settings.HOTEL_LIMITS = msgspec.structs.replace(settings.HOTEL_LIMITS, memory_mib=128)
    assert get_queued_matches().first().limits == {"memory_mib": 128}


def test_the_ruleset_and_seats_are_fixed_once_an_author_has_played(arena):
    create(arena)
    assert get_queued_matches().exists()
    assert edit(arena, ruleset="le-grand", seats=2).status_code == 200
    assert {(match.ruleset.name, match.seats) for match in get_queued_matches()} == {("le-grand", 2)}
    call_api(arena, "ann", "put", f"ladders/club/places/{arena.ready().bot_id}")
    run_ladders()
    run_ladders()
    assert [edit(arena, **data).status_code for data in ({"ruleset": "classic"}, {"seats": 3})] == [
        409,
        409,
    ]
    changed = edit(arena, name="Klub", ruleset="le-grand", deals=1).json()
    assert (changed["name"], changed["ruleset"], changed["seats"]) == ("Klub", "le-grand", 2)


def test_the_forms_create_and_edit_a_ladder(arena):
    browser = arena.browser("organiser")
    arena.user("ann"), arena.user("bob")
    assert browser.post("/ladders/new/", FORM | {"game_seconds": 0.25}).url == "/ladders/club/"
    call_api(arena, "ann", "put", f"ladders/club/places/{arena.ready().bot_id}")
    run_ladders(3)
    shown = browser.get("/ladders/club/edit/").context["form"].initial
    unchanged = {name: value for name, value in shown.items() if value and name not in ("ruleset", "seats")}
    browser.post("/ladders/club/edit/", unchanged | {"by_invitation": "on", "invited": "Ann;\r\nbob"})
    ladder = call_api(arena, "organiser", "get", "ladders/club").json()
    assert (ladder["seats"], ladder["limits"]["game_seconds"]) == (3, 0.25)
    assert sorted(ladder["invited"]) == ["ann", "bob"]
    assert "invited" not in call_api(arena, "ann", "get", "ladders/club").json()


def test_only_its_organisers_and_operators_run_a_ladder(arena):
    get_or_create_user("other", organiser=True)
    User.objects.create_superuser("operator")
    assert [create(arena, by=who).status_code for who in (None, "ann", "organiser")] == [401, 403, 201]
    for who in ("ann", "other"):
        browser = arena.browser(who)
        assert edit(arena, who, deals=1).status_code == 403
        assert call_api(arena, who, "post", "ladders/club/seasons", step="pause").status_code == 403
        assert call_api(arena, who, "post", "ladders/club/rulings", match=1, reason="x").status_code == 403
        assert call_api(arena, who, "delete", "ladders/club/benches/1").status_code == 403
        assert call_api(arena, who, "get", "ladders/club/feeders").status_code == 403
        assert {browser.get(f"/ladders/club/{page}/").status_code for page in ("edit", "manage")} == {403}
        for path in ("edit", "seasons", "rulings/new", "benches/1/release"):
            assert browser.post(f"/ladders/club/{path}/", {"step": "pause", "reason": "x"}).status_code == 403
    assert arena.browser("ann").post("/ladders/new/", FORM).status_code == 403
    assert edit(arena, "operator", deals=1).status_code == 200
    assert edit(arena, organisers=[]).status_code == 400
    assert edit(arena, organisers=["organiser", "other"]).status_code == 200
    assert edit(arena, "other", deals=2).status_code == 200


def test_an_organiser_made_by_command_runs_main_until_an_operator_says_otherwise(arena):
    call_command("token", "teacher", "--organiser")
    User.objects.create_superuser("operator")
    assert edit(arena, "teacher", "main", deals=3).status_code == 200
    assert edit(arena, "teacher", "main", run_by_all_organisers=False).status_code == 403
    assert edit(arena, "operator", "main", run_by_all_organisers=False).status_code == 200
    assert edit(arena, "teacher", "main", deals=4).status_code == 403


def test_an_invitation_only_ladder_admits_the_invited_and_its_organisers_manage_only_them(arena):
    Ladder.objects.update(run_by_all_organisers=False)
    ann, bob = arena.ready("ann"), arena.ready("bob")
    create(arena, by_invitation=True, invited=["ann"])
    assert call_api(arena, "bob", "put", f"ladders/club/places/{bob.bot_id}").status_code == 403
    assert call_api(arena, "ann", "put", f"ladders/club/places/{ann.bot_id}").status_code == 200
    assert [place["bot"] for place in get_list(arena, "ladders/club/places", "ann")] == [ann.bot_id]
    seen = [call_api(arena, "organiser", "get", f"versions/{version.pk}").json() for version in (ann, bob)]
    assert ["trial_log" in version for version in seen] == [True, False]
    edit(arena, invited=["bob"])
    call_api(arena, "bob", "put", f"ladders/club/places/{bob.bot_id}")
    assert (
        f"/ladders/club/places/{ann.bot_id}/withdraw/"
        in arena.browser("ann").get(f"/bots/{ann.bot_id}/").text
    )
    entries = Ladder.objects.get(slug="club").latest_season().entries
    assert [entry.version for entry in entries.filter(version__bot__house="")] == [bob]


def test_seats_change_while_only_house_bots_have_played_and_their_results_start_afresh(arena):
    run_ladders(2)
    old = Match.objects.done().first()
    arena.ready()
    make_matches()  # The author's match is queued, but has not started.
    assert call_api(arena, "organiser", "patch", "ladders/main", seats=2).status_code == 200
    assert get_standings(arena) == []
    assert arena.browser("organiser").get(old.get_absolute_url()).status_code == 200
    run_ladders()
    assert set(arena.season.contest.matches.values_list("seats", flat=True)) == {2}
    assert sum(row["matches"] for row in get_standings(arena)) == 2 * arena.season.contest.matches.count()
    assert call_api(arena, "organiser", "patch", "ladders/main", seats=3).status_code == 409


def test_seats_change_between_seasons_and_the_closed_season_keeps_its_own(arena):
    arena.ready()
    season_step(arena, "close", final_matches=3)
    assert call_api(arena, "organiser", "patch", "ladders/main", seats=2).status_code == 409
    play_until_closed(arena)
    assert (
        call_api(arena, "organiser", "patch", "ladders/main", seats=2, ruleset="le-grand").status_code == 200
    )
    season_step(arena, "open")
    seasons = get_list(arena, "ladders/main/seasons")
    assert [(each["seats"], each["ruleset"]) for each in seasons] == [(2, "le-grand"), (4, "short")]
    assert 'name = "short"' in arena.api().get("/api/v1/ladders/main/ruleset/?season=1").text


def test_a_ladder_is_deleted_until_an_author_has_played_and_archived_after_that(arena):
    version = arena.ready()
    for slug in ("unused", "used"):
        call_api(arena, "organiser", "post", "ladders", slug=slug, seats=2)
    run_ladders()
    call_api(arena, "ann", "put", f"ladders/used/places/{version.bot_id}")
    run_ladders(2)
    house_match = Match.objects.done().filter(contest__slug="unused").first()
    make_matches()
    statuses = [
        call_api(arena, "organiser", "delete", f"ladders/{slug}").status_code
        for slug in ("unused", "used", "main")
    ]
    assert statuses == [204, 409, 409]
    assert arena.browser().get(house_match.get_absolute_url()).status_code == 200
    assert call_api(arena, "organiser", "post", "ladders", slug="unused").status_code == 201

    standings = get_standings(arena, "used")
    assert call_api(arena, "organiser", "patch", "ladders/used", archived=True).json()["archived"]
    run_ladders()
    assert get_standings(arena, "used") == standings
    assert call_api(arena, "ann", "put", f"ladders/used/places/{version.bot_id}").status_code == 409
    assert [
        "/ladders/used/" in arena.browser().get(f"/ladders/{query}").text for query in ("", "?archived")
    ] == [False, True]
    arena.browser("organiser").post("/ladders/used/archived/", {"archived": "false"})
    make_matches()
    assert Match.objects.unfinished().filter(contest__slug="used").exists()


def test_an_organiser_enters_a_house_bot_and_a_final_run_keeps_its_field(arena):
    def enter(*names):
        response = call_api(arena, "organiser", "patch", "ladders/main", extra_house_bots=names)
        return response.json(), arena.season.entries.filter(version__bot__house="search").exists()

    assert "There is no house bot 'oracle'" in enter("oracle")[0]["detail"]
    ladder, is_entered = enter("house:search", "random")
    assert (ladder["extra_house_bots"], is_entered) == (["search"], True)
    assert re.search(
        r'value="search"[^>]* checked', arena.browser("organiser").get("/ladders/main/edit/").text
    )
    assert not enter()[1]
    form = {"name": "Main", "ruleset": "short", "seats": 4, "deals": 2, "bots_per_owner": 1}
    form |= {"run_by_all_organisers": True, "extra_house_bots": "search"}
    assert arena.browser("organiser").post("/ladders/main/edit/", form).status_code == 302
    season_step(arena, "close")
    assert enter()[1]


def test_a_tighter_wall_time_is_shown_to_authors_and_sent_to_workers(arena):
    def set_limits(**limits):
        return call_api(arena, "organiser", "patch", "ladders/main", limits=limits)

    assert [set_limits(wall_factor=factor).status_code for factor in (1, 11, 2.5)] == [400] * 3
    assert set_limits(wall_factor=3, wall_slack_seconds=1.5).status_code == 200
    assert "3 times the CPU time plus 1.5 s" in arena.browser().get("/ladders/main/").text
    make_matches()
    limits = arena.worker.claim(Job.objects.queued().first().pk).limits
    assert (limits.wall_factor, limits.wall_slack_seconds) == (3, 1.5)
