from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bots.models import Upload
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.jobs.models import Job
from hotel_platform.ladders.models import Extension, Ladder, Place, SealedEntry, Season
from hotel_platform.ladders.periodic import make_matches
from hotel_platform.matches.models import Entrant
from tests.platform.arena import make_bot_file
from tests.platform.ladders.helpers import (
    call_api,
    create_team,
    get_active_versions,
    get_list,
    get_message,
    get_standings,
    play_until_closed,
    post_ruling,
    run_ladders,
    season_step,
)


def in_hours(hours):
    return (timezone.now() + timedelta(hours=hours)).isoformat()


def wait(hours):
    """Move every stored time back, as if the hours had passed with no scheduler running."""
    times = {
        Season: ["deadline", "final_starts_at"],
        Extension: ["deadline"],
        SealedEntry: ["deadline", "uploaded_at"],
        Place: ["decided_at"],
        Upload: ["uploaded_at"],
    }
    for model, names in times.items():
        model.objects.update(**{name: F(name) - timedelta(hours=hours) for name in names})


def schedule(arena, **times):
    return call_api(arena, "organiser", "patch", "ladders/main/seasons/1", **times)


def extend(arena, hours, **holder):
    return call_api(arena, "organiser", "post", "ladders/main/extensions", deadline=in_hours(hours), **holder)


def get_entries(arena, who="organiser"):
    return get_list(arena, "ladders/main/entries", who)


def get_record(arena):
    return [(entry["people"], entry["version"]) for entry in get_entries(arena)]


def fail_build(version):
    Job.objects.filter(pk=version.job_id).update(state="done")


def upload_for_team(arena, member, team, mark=""):
    version = submit_version(
        "shared", make_bot_file(f"{team}{mark}"), team=team, by=arena.user(member)
    ).version
    arena.worker.run(version.job_id)
    return version


@pytest.fixture
def arena(arena, settings):
    """The deadline is in an hour, and the final run starts an hour later."""
    settings.HOTEL_LADDER_QUEUE = 10
    Ladder.objects.update(seats=2)
    assert (
        schedule(arena, deadline=in_hours(1), final_starts_at=in_hours(2), final_matches=3).status_code == 200
    )
    return arena


def test_the_scheduler_freezes_at_the_deadline_and_then_runs_the_final(arena):
    version = arena.ready()
    assert "data-countdown" in arena.browser().get("/ladders/main/").text
    phases = []
    for _ in range(3):
        make_matches()
        phases.append(arena.season.phase)
        wait(1)
    assert phases == ["open", "frozen", "final"]
    play_until_closed(arena)
    assert next(row for row in get_standings(arena) if row["version"] == version.pk)["matches"] >= 3


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ({"deadline": -1}, "in the past"),
        ({"deadline": 3}, "cannot start before it"),
        ({"deadline": None}, "needs a deadline"),
    ],
)
def test_an_impossible_schedule_is_refused(arena, times, cause):
    response = schedule(arena, **{name: hours and in_hours(hours) for name, hours in times.items()})
    assert (response.status_code, cause in response.json()["detail"]) == (400, True)


def test_a_deadline_that_has_passed_cannot_be_moved_though_the_scheduler_has_not_seen_it(arena):
    wait(1.5)
    assert schedule(arena, deadline=in_hours(0.1)).status_code == 409


def test_an_author_sees_beforehand_the_receipt_that_the_deadline_seals(arena):
    good, building = arena.ready(), arena.upload(mark="2")
    arena.ready("bob")
    [expected] = get_entries(arena, "ann")
    assert (expected["state"], expected["version"], expected["building"]) == (
        "expected",
        good.pk,
        [building.pk],
    )
    assert expected["digest"] == good.package_id
    for page in ("/ladders/main/", "/ladders/main/entries/", "/bots/mine/"):
        text = arena.browser("ann").get(page).text
        assert (good.package_id in text, "eager v2 came in time" in text) == (True, True), page
    season_step(arena, "freeze")
    [sealed] = get_entries(arena, "ann")
    assert sealed == expected | {"state": "sealed", "deadline": sealed["deadline"]}


@pytest.mark.parametrize("newest_works", [True, False])
def test_the_final_waits_for_queued_uploads_and_takes_the_newest_that_works(arena, newest_works):
    first, second = arena.upload(mark="1"), arena.upload(mark="2")
    wait(3)
    make_matches()
    assert "waiting for 1 unfinished build" in arena.browser().get("/ladders/main/").text
    assert "frozen" not in get_message(arena, second)
    arena.ready(mark="late")
    arena.worker.run(first.job_id)
    make_matches()
    assert not arena.season.final_contest.matches.exists()
    arena.worker.run(second.job_id) if newest_works else fail_build(second)
    assert get_active_versions(arena) == {second if newest_works else first}
    assert arena.season.final_contest.matches.exists()


def test_of_two_first_uploads_that_are_queued_at_the_deadline_only_one_is_entered(arena):
    broken, good, spare = (arena.upload(name=name) for name in "abc")
    wait(1.5)
    make_matches()
    fail_build(broken)
    for version in (good, spare):
        arena.worker.run(version.job_id)
    assert get_active_versions(arena) == {good}


def test_disqualifying_a_version_ends_the_wait_for_its_build(arena):
    good, stuck = arena.ready(), arena.upload(mark="2")
    wait(3)
    make_matches()
    assert post_ruling(arena, version=stuck.pk).status_code == 201
    play_until_closed(arena)
    assert get_record(arena) == [(["ann"], good.pk)]


def test_a_kept_version_is_sealed_though_a_newer_one_works(arena):
    kept, _ = arena.ready(), arena.ready(mark="2")
    call_api(arena, "ann", "put", f"ladders/main/places/{kept.bot_id}", version=kept.pk)
    wait(1.5)
    assert (get_active_versions(arena), get_entries(arena)[0]["kept"]) == ({kept}, True)


LATE_ACTS = {
    "upload": lambda arena, ann: arena.ready(mark="late"),
    "send the same file again": lambda arena, ann: arena.upload(mark="2"),
    "go back to an older file": lambda arena, ann: arena.upload(mark="1"),
    "first upload": lambda arena, ann: arena.ready("newcomer"),
    "withdraw": lambda arena, ann: call_api(arena, "ann", "delete", f"ladders/main/places/{ann.bot_id}"),
    "leave a team": lambda arena, ann: call_api(
        arena, "cat", "post", f"teams/{arena.user('cat').teams.get().pk}/leave"
    ),
    "join a team": lambda arena, ann: call_api(
        arena, "ann", "post", f"team-invitations/{arena.user('ann').team_invitations.get().pk}/accept"
    ),
}


@pytest.mark.parametrize("scheduler_is_late", [False, True])
@pytest.mark.parametrize("act", LATE_ACTS)
def test_nothing_that_an_author_does_after_the_deadline_changes_the_record(arena, act, scheduler_is_late):
    _, ann = arena.ready(mark="1"), arena.ready(mark="2")
    team = create_team(arena, "Owls", "bob", "cat")
    owls = upload_for_team(arena, "bob", "Owls")
    call_api(arena, "bob", "post", f"teams/{team}/invite", username="ann")
    wait(1.5)
    expected = [entry | {"state": "sealed"} for entry in get_entries(arena)]
    if not scheduler_is_late:
        make_matches()
    assert getattr(LATE_ACTS[act](arena, ann), "status_code", 204) == 204
    assert get_active_versions(arena) == {ann, owls}
    assert get_entries(arena) == expected
    assert get_record(arena) == [(["ann"], ann.pk), (["bob", "cat"], owls.pk)]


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


def test_reopening_discards_the_record_and_the_deadline(arena):
    arena.ready()
    wait(1.5)
    late = arena.ready(mark="late")
    assert "admits everyone" in arena.browser("organiser").get("/ladders/main/manage/").text
    assert season_step(arena, "unfreeze").json()["deadline"] is None
    assert (get_active_versions(arena), SealedEntry.objects.count()) == ({late}, 0)


def close_with(arena, *versions):
    """The first version is the strongest."""
    wait(3)
    play_until_closed(
        arena, lambda version: 4 ** (len(versions) - versions.index(version)) if version in versions else 1
    )
    return get_standings(arena)


def without_rank(rows):
    return {row["version"]: row | {"rank": None, "tied_with_next": None} for row in rows}


def test_a_disqualification_after_the_close_is_a_revision_and_the_earlier_one_stays(arena):
    copier, honest = arena.ready(), arena.ready("bob")
    first = close_with(arena, copier, honest)
    results = arena.api().get("/api/v1/ladders/main/export/results.csv").getvalue()
    season_step(arena, "open")
    ruling = post_ruling(arena, version=copier.pk, season=1, reason="Copied.").json()
    assert post_ruling(arena, version=copier.pk, season=1).status_code == 409

    second = get_standings(arena, season=1)
    assert [row["version"] for row in second] == [
        row["version"] for row in first if row["version"] != copier.pk
    ]
    assert [row["rank"] for row in second] == list(range(1, len(first)))
    assert without_rank(second).items() <= without_rank(first).items()
    assert get_standings(arena, season=1, revision=1) == first
    assert get_standings(arena, season=1, revision=1, after=1, limit=2) == first[1:3]
    assert arena.api().get("/api/v1/ladders/main/export/results.csv?season=1").getvalue() == results
    assert get_active_versions(arena) == {honest}
    assert "Copied." in arena.browser().get("/ladders/main/?season=1").text
    assert "has replaced" in arena.browser().get("/ladders/main/?season=1&revision=1").text

    for _ in range(2):
        call_api(arena, "organiser", "post", f"ladders/main/rulings/{ruling['id']}/lift")
    assert (get_standings(arena, season=1), get_standings(arena, season=1, revision=2)) == (first, second)
    revisions = get_list(arena, "ladders/main/revisions", season=1)
    assert [(each["number"], each["by"]) for each in revisions] == [
        (3, "organiser"),
        (2, "organiser"),
        (1, None),
    ]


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
    assert (second[0]["version"], second[0]["matches"]) == (new.pk, 3)
    assert without_rank(second[1:]) == {pk: row for pk, row in without_rank(first).items() if pk != old.pk}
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


def play_until_revised(arena, strength=lambda version: 1):
    run_ladders(3, strength)
    assert Season.objects.get(number=1).revisions.count() == 2


def test_moving_the_deadline_past_an_extension_does_not_shorten_its_holders_time(arena):
    arena.ready()
    extend(arena, 1.2, user="ann")
    schedule(arena, deadline=in_hours(1.8))
    wait(1.5)
    newer = arena.ready(mark="2")
    wait(1)
    assert get_active_versions(arena) == {newer}


def get_counting():
    entries = Season.objects.get(number=1).sealed_entries.counting()
    return {entry.version_id: sorted(map(str, entry.people.all())) for entry in entries}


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
