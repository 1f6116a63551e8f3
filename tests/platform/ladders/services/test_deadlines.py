import pytest

from hotel_platform.jobs.models import Category, Job
from hotel_platform.ladders.models import SealedEntry
from hotel_platform.ladders.periodic import make_matches
from tests.platform.ladders.deadlines import (
    close_with,
    fail_build,
    get_entries,
    get_record,
    in_hours,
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
    get_message,
    get_standings,
    play_until_closed,
    post_ruling,
    season_step,
)


@pytest.fixture(autouse=True)
def _deadline(arena, settings):
    set_deadline(arena, settings)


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


def test_a_late_upload_does_not_slow_down_the_build_that_the_final_run_waits_for(arena):
    def get_prompt_builds():
        return {job.version for job in Job.objects.queued().filter(category=Category.BUILD)}

    _, second, third = (arena.upload(mark=mark) for mark in "123")
    wait(1.5)
    late = arena.upload(mark="late")
    assert get_prompt_builds() == {third, late}
    arena.worker.run(third.job_id, trial=None, program=None)
    assert get_prompt_builds() == {second, late}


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


def test_reopening_discards_the_record_and_the_deadline(arena):
    arena.ready()
    wait(1.5)
    late = arena.ready(mark="late")
    assert "admits everyone" in arena.browser("organiser").get("/ladders/main/manage/").text
    assert season_step(arena, "unfreeze").json()["deadline"] is None
    assert (get_active_versions(arena), SealedEntry.objects.count()) == ({late}, 0)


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
