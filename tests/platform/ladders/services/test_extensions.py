import pytest
from django.utils import timezone

from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bots.models import Version
from hotel_platform.ladders.models import Extension
from hotel_platform.ladders.periodic import make_matches
from hotel_platform.matches.models import Entrant
from tests.platform.ladders.deadlines import (
    close_with,
    extend,
    fail_build,
    get_counting,
    get_entries,
    get_record,
    in_hours,
    play_until_revised,
    schedule,
    set_deadline,
    upload_for_team,
    wait,
    without_rank,
)
from tests.platform.ladders.helpers import (
    call_api,
    create_team,
    get_active_versions,
    get_list,
    get_standings,
    play_until_closed,
    run_ladders,
    season_step,
)


@pytest.fixture(autouse=True)
def _deadline(arena, settings):
    set_deadline(arena, settings)


def test_the_final_waits_for_an_extension_which_admits_only_its_holder(arena):
    _, bob = arena.ready(), arena.ready("bob")
    assert extend(arena, 4, user="ann").json()["late"] is False
    wait(3)
    make_matches()
    newer, other = arena.ready(mark="2"), arena.ready(name="other")
    arena.ready("bob", mark="late")
    assert call_api(arena, "bob", "put", f"ladders/main/places/{bob.bot_id}").status_code == 409
    assert call_api(arena, "ann", "put", f"ladders/main/places/{other.bot_id}").status_code == 200
    assert call_api(arena, "ann", "put", f"ladders/main/places/{newer.bot_id}").status_code == 200
    assert get_entries(arena, "ann")[-1]["version"] == newer.pk
    assert (get_list(arena, "ladders/main/extensions", "bob"), get_entries(arena, "bob")[0]["version"]) == (
        [],
        bob.pk,
    )
    make_matches()
    assert not arena.season.final_contest.matches.exists()
    wait(2)
    arena.ready(mark="too late")
    play_until_closed(arena)
    assert get_record(arena) == [(["bob"], bob.pk), (["ann"], newer.pk)]
    assert len(get_list(arena, "ladders/main/revisions")) == 1


def test_a_teams_extension_does_not_cover_someone_who_joins_after_the_deadline(arena):
    team = create_team(arena, "Owls", "bob")
    upload_for_team(arena, "bob", "Owls")
    assert "Give the extension to the team" in extend(arena, 3, user="bob").json()["detail"]
    wait(1.5)
    invitation = call_api(arena, "bob", "post", f"teams/{team}/invite", username=arena.user("cat").username)
    call_api(arena, "cat", "post", f"team-invitations/{invitation.json()['id']}/accept")
    extend(arena, 1, team="owls")
    newer = upload_for_team(arena, "bob", "Owls", mark="2")
    wait(2)
    make_matches()
    assert get_record(arena) == [(["bob"], newer.pk)]


def test_an_extension_into_the_past_admits_what_was_uploaded_by_then(arena):
    wait(1.2)
    slightly_late = arena.ready()
    wait(0.5)
    arena.ready(mark="very late")
    assert extend(arena, -0.4, user="ann").json()["ended"]
    assert get_active_versions(arena) == {slightly_late}


def test_sending_an_extension_again_makes_one_and_revoking_it_lets_the_final_start(arena):
    arena.ready()
    data = {"user": "ann", "deadline": in_hours(9)}
    for _ in range(2):
        assert arena.browser("organiser").post("/ladders/main/extensions/", data).status_code == 302
    wait(3)
    make_matches()
    revoke = f"/ladders/main/extensions/{Extension.objects.get().pk}/revoke/"
    assert [arena.browser("organiser").post(revoke).status_code for _ in range(2)] == [302, 302]
    play_until_closed(arena)


def test_a_late_extension_is_rated_against_the_sealed_field_under_that_seasons_rules(arena):
    bob, old = arena.ready("bob"), arena.ready()
    first = close_with(arena, bob, old)
    call_api(arena, "organiser", "patch", "ladders/main", seats=3, ruleset="le-grand")
    season_step(arena, "open")
    season_step(arena, "pause")
    response = arena.api("organiser").post(
        "/api/v1/ladders/main/extensions/?season=1", {"user": "ann", "deadline": in_hours(1)}
    )
    assert response.json()["late"]
    new = arena.ready(mark="2")
    wait(2)
    play_until_revised(arena, lambda version: 1000 if version == new else 1)

    second = get_standings(arena, season=1)
    [late] = [row for row in second if row["version"] == new.pk]
    assert (late["matches"], late["rating"] > first[-1]["rating"]) == (3, True)
    ratings = [round(row["rating"], 3) for row in second]
    assert ratings == sorted(ratings, reverse=True)
    others = [row for row in second if row != late]
    assert without_rank(others) == {pk: row for pk, row in without_rank(first).items() if pk != old.pk}
    assert get_standings(arena, season=1, revision=1) == first
    played = Entrant.objects.filter(version=new).values_list("match__seats", "match__ruleset__name")
    assert set(played) == {(2, "short")}
    entries = get_list(arena, "ladders/main/entries", "ann", season=1)
    assert [(entry["version"], entry["state"]) for entry in entries] == [
        (old.pk, "replaced"),
        (new.pk, "sealed"),
    ]


def test_an_extension_during_the_final_run_does_not_hold_it_up(arena):
    arena.ready("bob")
    wait(3)
    make_matches()
    assert extend(arena, 1, user=arena.user("ann").username).json()["late"]
    late = arena.ready()
    play_until_closed(arena)
    assert late.pk not in without_rank(get_standings(arena))
    wait(2)
    play_until_revised(arena)
    assert late.pk in without_rank(get_standings(arena))


def test_a_late_extension_with_no_new_upload_revises_nothing(arena):
    first = close_with(arena, arena.ready())
    extend(arena, 1, user="ann")
    wait(2)
    run_ladders(2)
    assert (get_standings(arena), arena.season.revisions.count(), len(get_entries(arena))) == (first, 1, 1)


def test_a_late_entry_does_not_meet_an_erased_version(arena):
    gone = arena.ready("bob")
    close_with(arena, gone)
    delete_account(arena.user("bob"))
    played = Entrant.objects.filter(version=gone).count()
    arena.ready()
    extend(arena, 0, user="ann")
    play_until_revised(arena)
    assert Entrant.objects.filter(version=gone).count() == played


def test_moving_the_deadline_past_an_extension_does_not_shorten_its_holders_time(arena):
    arena.ready()
    extend(arena, 1.2, user="ann")
    schedule(arena, deadline=in_hours(1.8))
    wait(1.5)
    newer = arena.ready(mark="2")
    wait(1)
    assert get_active_versions(arena) == {newer}


def test_a_teams_extension_covers_its_members_at_the_deadline_though_it_had_no_entry(arena):
    team = create_team(arena, "Owls", "kim", "ned")
    close_with(arena)
    invitation = call_api(arena, "kim", "post", f"teams/{team}/invite", username=arena.user("lee").username)
    call_api(arena, "lee", "post", f"team-invitations/{invitation.json()['id']}/accept")
    call_api(arena, "ned", "post", f"teams/{team}/leave")
    version = upload_for_team(arena, "kim", "Owls")
    extend(arena, 0, team="Owls")
    play_until_revised(arena)
    assert get_counting() == {version.pk: ["kim", "ned"]}
    create_team(arena, "Latecomers", "zoe")
    assert "no members at the deadline" in extend(arena, 1, team="Latecomers").json()["detail"]


@pytest.mark.parametrize(("is_late", "works"), [(True, True), (False, False)])
def test_another_bot_that_is_queued_when_an_extension_ends_does_not_replace_the_entry(arena, is_late, works):
    sealed = arena.ready()
    close_with(arena) if is_late else wait(1.5)
    extend(arena, 0.1, user="ann")
    if not works:
        call_api(arena, "ann", "delete", f"ladders/main/places/{sealed.bot_id}")
    scratch = arena.upload(name="scratch")
    wait(0.2)
    run_ladders()
    arena.worker.run(scratch.job_id) if works else fail_build(scratch)
    run_ladders(3)
    assert get_counting() == {sealed.pk: ["ann"]}


def test_the_fix_for_a_benched_version_counts_if_it_is_queued_when_the_extension_ends(arena):
    broken = arena.ready()
    Version.objects.filter(pk=broken.pk).update(benched_at=timezone.now())
    wait(1.5)
    extend(arena, 0.1, user="ann")
    fixed = arena.upload(mark="fixed")
    wait(0.2)
    run_ladders()
    arena.worker.run(fixed.job_id)
    run_ladders(3)
    assert get_counting() == {fixed.pk: ["ann"]}


@pytest.mark.parametrize("method", ["delete", "put"])
def test_an_extension_into_the_past_ignores_what_its_holder_chose_afterwards(arena, method):
    old = arena.ready()
    wait(1.1)
    slightly_late = arena.ready(mark="2")
    close_with(arena)
    season_step(arena, "open")
    call_api(arena, "ann", method, f"ladders/main/places/{old.bot_id}", version=old.pk)
    arena.api("organiser").post(
        "/api/v1/ladders/main/extensions/?season=1", {"user": "ann", "deadline": in_hours(-2.9)}
    )
    play_until_revised(arena)
    assert get_counting() == {slightly_late.pk: ["ann"]}


def test_the_holder_of_a_late_extension_can_choose_while_a_later_season_is_frozen(arena):
    _, other = arena.ready(), arena.ready(name="other")
    close_with(arena)
    extend(arena, 1, user="ann")
    season_step(arena, "open")
    season_step(arena, "freeze")
    frozen = get_active_versions(arena)
    assert call_api(arena, "ann", "put", f"ladders/main/places/{other.bot_id}").status_code == 200
    wait(2)
    play_until_revised(arena)
    assert (get_counting(), get_active_versions(arena)) == ({other.pk: ["ann"]}, frozen)


def test_deleting_an_account_ends_its_extension_with_what_was_uploaded(arena):
    arena.ready()
    wait(1.5)
    extend(arena, 5, user="ann")
    newer = arena.ready(mark="2")
    delete_account(arena.user("ann"))
    assert (list(get_counting()), Extension.objects.get().has_ended) == ([newer.pk], True)
