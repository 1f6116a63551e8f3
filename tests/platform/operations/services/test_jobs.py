from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from hotel_contracts.jobs import Heartbeat, Hello
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.jobs.models import Job, WorkerToken
from hotel_platform.jobs.services.lifecycle import MAX_FAILURES
from hotel_platform.ladders.models import Season
from hotel_platform.matches.models import Contest, Match
from hotel_platform.tournaments.models import Tournament

PAGE = "/organise/operations/"


@pytest.fixture(autouse=True)
def staff(arena):
    for name in ("operator", "rival"):
        User.objects.filter(pk=arena.user(name).pk).update(is_organiser=True, is_superuser=name == "operator")


def abandon_job(arena, job=None):
    job = job or arena.match(rated=True).job_id
    arena.worker.fail(job, MAX_FAILURES)
    return job


def abandon_rivals_job(arena):
    contest = Contest.objects.create(kind="tournament", slug="cup", title="Secret cup")
    rules, rival = arena.short_rules, arena.user("rival")
    Tournament.objects.create(slug="cup", organiser=rival, contest=contest, ruleset=rules, format="swiss")
    match = arena.match()
    Match.objects.filter(pk=match.pk).update(contest=contest)
    return abandon_job(arena, match.job_id)


def list_job_ids(arena, name, query="?stuck=true"):
    return {job["id"] for job in arena.api(name).get(f"/api/v1/jobs/{query}").json()["results"]}


def post_action(arena, job, action, name="organiser"):
    return arena.api(name).post(f"/api/v1/jobs/{job}/{action}/")


def test_a_job_is_stuck_once_it_has_failed_or_taken_long(arena):
    fresh, running, waiting, slow, failing = (arena.match(rated=True).job_id for _ in range(5))
    for job in (running, slow):
        arena.worker.claim(job)
    arena.worker.fail(failing)
    long_ago = timezone.now() - timedelta(hours=1)
    Job.objects.filter(pk=waiting).update(queued_at=long_ago)
    Job.objects.filter(pk=slow).update(started_at=long_ago)
    lost = abandon_job(arena)
    assert list_job_ids(arena, "organiser") == {waiting, slow, failing, lost}
    assert list_job_ids(arena, "organiser", "?stuck=false") == {fresh, running}


def test_an_organiser_reaches_only_the_jobs_of_what_they_run(arena):
    ladders, cups, nobodys = (
        abandon_job(arena),
        abandon_rivals_job(arena),
        abandon_job(arena, arena.match().job_id),
    )
    assert list_job_ids(arena, "organiser") == {ladders}
    assert list_job_ids(arena, "rival") == {ladders, cups}
    assert list_job_ids(arena, "operator") == {ladders, cups, nobodys}
    assert ["Secret cup" in arena.browser(name).get(PAGE).text for name in ("organiser", "rival")] == [
        False,
        True,
    ]
    for action in ("retry", "cancel"):
        assert [
            post_action(arena, cups, action, name).status_code for name in (None, "ann", "organiser")
        ] == [
            401,
            403,
            404,
        ]
        responses = [
            arena.browser(name).post(f"/organise/jobs/{cups}/{action}/")
            for name in (None, "ann", "organiser")
        ]
        assert [response.status_code for response in responses] == [302, 403, 404]
    assert Job.objects.get(pk=cups).state == "abandoned"
    assert post_action(arena, cups, "retry", "rival").json()["status"] == "queued"
    for path in (PAGE, "/api/v1/jobs/", "/api/v1/workers/"):
        assert arena.browser("ann").get(path).status_code == 403


def test_a_retried_build_can_pass_and_then_is_left_alone(arena):
    version = arena.upload()
    assert post_action(arena, abandon_job(arena, version.job_id), "retry").json()["version"] == version.pk
    assert Version.objects.get(pk=version.pk).failure == ""
    arena.worker.run(version.job_id)
    assert Version.objects.get(pk=version.pk).is_ready
    assert [
        post_action(arena, version.job_id, action, "operator").status_code for action in ("retry", "cancel")
    ] == [
        409,
        409,
    ]


def test_a_cancelled_build_is_tried_again_by_the_same_upload(arena):
    assert post_action(arena, arena.upload().job_id, "cancel").json()["status"] == "cancelled"
    assert arena.upload().status == "queued"


def test_retrying_a_running_job_takes_it_from_its_worker(arena):
    job = arena.match(rated=True).job_id
    arena.worker.hello()
    arena.worker.claim(job)
    [worker] = arena.api("organiser").get("/api/v1/workers/").json()["results"]
    assert (worker["running"], worker["is_live"]) == (1, True)
    assert post_action(arena, job, "retry").json()["failures"] == 0
    assert arena.worker.call(f"jobs/{job}/1/heartbeat", Heartbeat()).status_code == 409


def test_a_closed_season_gets_no_late_result(arena):
    job = abandon_job(arena)
    Season.objects.update(closed_at=timezone.now())
    assert [post_action(arena, job, action).status_code for action in ("retry", "cancel")] == [409, 200]
    assert list_job_ids(arena, "organiser") == set()


@pytest.mark.parametrize(("prefix", "status"), [("/organise", 302), ("/api/v1", 204)])
def test_only_the_operator_lists_and_revokes_worker_tokens(arena, prefix, status):
    job = arena.match().job_id
    arena.worker.claim(job)
    revoke = f"{prefix}/worker-tokens/{WorkerToken.objects.get().pk}/revoke/"
    organiser, operator = arena.browser("organiser"), arena.browser("operator")
    assert [organiser.get("/api/v1/worker-tokens/").status_code, organiser.post(revoke).status_code] == [
        403,
        403,
    ]
    assert ["Worker tokens" in client.get(PAGE).text for client in (organiser, operator)] == [False, True]
    assert set(operator.get("/api/v1/worker-tokens/").json()["results"][0]) == {"id", "name", "created_at"}
    assert operator.post(revoke).status_code == status
    assert arena.worker.call("hello", Hello("w", [], 1)).status_code == 401
    assert Job.objects.get(pk=job).state == "queued"


def test_the_page_takes_no_more_queries_for_more_jobs_and_workers(arena):
    browser, counts = arena.browser("organiser"), []
    for name in "ab":
        arena.worker.hello(name=name)
        arena.worker.fail(arena.match(rated=True).job_id)
        arena.worker.fail(arena.upload(name).job_id)
        with CaptureQueriesContext(connection) as queries:
            assert f"{name}</b>" in browser.get(PAGE).text
        counts.append(len(queries))
    assert counts[0] == counts[1]
