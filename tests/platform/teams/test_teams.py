from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bots.models import Version
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.periodic import make_matches
from hotel_platform.matches.models import Match
from hotel_platform.teams import conf
from hotel_platform.teams.models import Team, TeamInvitation
from tests.platform.arena import make_bot_file
from tests.platform.ladders.helpers import (
    call_api,
    create_team,
    get_active_versions,
    get_list,
    get_message,
    get_standings,
    run_ladders,
)


def send(arena, who, mark, name="shared", **more):
    return arena.api(who).post("/api/v1/bots/", {"name": name, "package": make_bot_file(mark), **more})


def team_bot(arena, who="ann", team="Owls"):
    version = Version.objects.get(pk=send(arena, who, "first", team=team).json()["id"])
    arena.worker.run(version.job_id)
    return Version.objects.get(pk=version.pk)


def test_one_joins_a_team_only_by_accepting_a_members_invitation(arena):
    arena.user("bob")
    team = create_team(arena, "Owls", "ann")
    assert call_api(arena, "cyd", "post", f"teams/{team}/invite", username="cyd").status_code == 403
    assert arena.browser("cyd").post(f"/teams/{team}/invite/", {"username": "cyd"}).status_code == 403
    arena.browser("ann").post(f"/teams/{team}/invite/", {"username": "BOB"})
    [invitation] = get_list(arena, "team-invitations", "bob")
    path = f"team-invitations/{invitation['id']}"
    assert get_list(arena, "team-invitations", "cyd") == []
    assert [call_api(arena, who, "post", f"{path}/accept").status_code for who in ("ann", "cyd")] == [
        403,
        403,
    ]
    assert call_api(arena, "cyd", "delete", path).status_code == 403
    assert call_api(arena, "cyd", "post", f"teams/{team}/leave").status_code == 403
    assert "You are invited" in arena.browser("bob").get("/bots/mine/").text
    arena.browser("bob").post(f"/{path}/accept/")
    assert sorted(call_api(arena, None, "get", f"teams/{team}").json()["members"]) == ["ann", "bob"]
    assert not TeamInvitation.objects.exists()


def test_a_bad_name_an_unknown_user_and_a_full_team_are_refused(arena, monkeypatch):
    monkeypatch.setattr(conf, "TEAM_SIZE", 2)
    arena.user("bob"), arena.user("cyd")
    team = create_team(arena, "Owls", "ann")
    names = ("owls", "bob", "<b>", "x" * 41)
    assert [call_api(arena, "ann", "post", "teams", name=name).status_code for name in names] == [
        409,
        409,
        400,
        400,
    ]
    invited = [
        call_api(arena, "ann", "post", f"teams/{team}/invite", username=name) for name in ("x", "bob", "cyd")
    ]
    assert [response.status_code for response in invited] == [400, 201, 409]
    assert call_api(arena, "bob", "delete", f"team-invitations/{invited[1].json()['id']}").status_code == 204
    assert call_api(arena, "ann", "post", f"teams/{team}/invite", username="cyd").status_code == 201


def test_teammates_share_bots_logs_and_the_upload_quota(arena, settings):
    settings.HOTEL_UPLOADS_PER_DAY = 3
    arena.user("bob")
    team = create_team(arena, "Owls", "ann", "bob")
    first = team_bot(arena)
    assert send(arena, "cyd", "x", team="Owls").status_code == 400
    assert send(arena, "bob", "first", "other name", team="owls").json()["id"] == first.pk
    second = send(arena, "bob", "second").json()
    assert (second["bot"], second["number"]) == (first.bot_id, 2)
    arena.browser("bob").post(
        "/bots/upload/", {"name": "more", "team": "Owls", "package": make_bot_file("3")}
    )
    assert [bot["owner"] for bot in get_list(arena, "bots", team=team)] == ["Owls", "Owls"]
    assert send(arena, "ann", "fourth").status_code == 429

    assert call_api(arena, "bob", "get", f"versions/{first.pk}").json()["trial_log"]
    call_api(arena, "ann", "post", f"teams/{team}/leave")
    assert "trial_log" not in call_api(arena, "ann", "get", f"versions/{first.pk}").json()


def test_ones_own_bot_and_ones_teams_do_not_hold_two_places(arena):
    own = arena.ready("bob")
    team = create_team(arena, "Owls", "ann")
    shared = team_bot(arena)
    assert get_active_versions(arena) == {own, shared}
    invitation = call_api(arena, "ann", "post", f"teams/{team}/invite", username="bob").json()
    call_api(arena, "bob", "post", f"team-invitations/{invitation['id']}/accept")
    assert get_active_versions(arena) == {shared}
    assert "taken by shared" in get_message(arena, own, "bob")
    run_ladders(2)
    assert [(row["owner"], row["team"]) for row in get_standings(arena) if row["owner"]] == [("Owls", team)]
    call_api(arena, "bob", "put", f"ladders/main/places/{own.bot_id}")
    assert get_active_versions(arena) == {own}


def test_ones_own_bot_and_ones_teams_get_no_new_match_together(arena, settings):
    settings.HOTEL_LADDER_QUEUE = 12
    Ladder.objects.update(bots_per_owner=2)
    own, team = arena.ready("bob"), create_team(arena, "Owls", "ann")
    shared = team_bot(arena)
    together = Match.objects.unfinished().of_version(own.pk).of_version(shared.pk)
    arena.match(own, shared, rated=True)
    make_matches()
    assert together.exists()
    invitation = call_api(arena, "ann", "post", f"teams/{team}/invite", username="bob").json()
    call_api(arena, "bob", "post", f"team-invitations/{invitation['id']}/accept")
    made = set(together.all())
    assert get_active_versions(arena) == {own, shared}
    run_ladders(3)
    # Cancelling those that were made before would let an author dodge an opponent by joining their team.
    assert set(Match.objects.done().of_version(own.pk).of_version(shared.pk)) == made
    assert Match.objects.done().count() == 36


def test_a_teams_bot_plays_on_until_its_last_member_has_gone(arena):
    arena.user("bob")
    create_team(arena, "Owls", "ann", "bob")
    create_team(arena, "Idle", "ann")
    shared = team_bot(arena)
    delete_account(arena.user("ann"))
    assert get_active_versions(arena) == {shared}
    delete_account(arena.user("bob"))
    assert (get_active_versions(arena), [team.name for team in Team.objects.all()]) == (set(), ["Owls"])
