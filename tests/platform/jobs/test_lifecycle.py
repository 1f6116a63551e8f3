import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from hotel_contracts.jobs import Claim, GiveUp, Heartbeat
from hotel_platform.core.scheduler import run_periodic_jobs
from hotel_platform.hooks import PeriodicJob
from hotel_platform.jobs.models import Job, WorkerToken
from hotel_platform.jobs.services.lifecycle import cancel, requeue_expired, retry
from hotel_platform.ladders.periodic import make_matches
from hotel_platform.matches.models import Game
from tests.platform.arena import make_worker
from tests.platform.fake_worker import make_match_report


def run_concurrently(function, times=4):
    ready = threading.Barrier(times)

    def run(_):
        try:
            ready.wait()
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(run, range(times)))


def expire_leases():
    past = timezone.now() - timedelta(hours=1)
    Job.objects.running().update(lease_ends_at=past)


def get_state(job):
    return Job.objects.values_list("state", "failures").get(pk=job.pk)


def test_of_workers_that_claim_at_once_one_wins(committed_arena):
    job = committed_arena.match().job
    responses = run_concurrently(
        lambda: committed_arena.worker.call(f"jobs/{job.pk}/claim", Claim("w")).status_code
    )
    assert sorted(responses) == [200, 409, 409, 409]


def test_workers_that_ask_at_once_get_different_jobs(committed_arena):
    jobs = [committed_arena.match().job_id for _ in range(3)]
    claims = run_concurrently(committed_arena.worker.claim_next)
    assert sorted(claimed.job for claimed in claims if claimed) == jobs


def test_a_report_that_comes_several_times_at_once_is_stored_once(committed_arena):
    worker, job = committed_arena.worker, committed_arena.match().job
    spec = worker.claim(job.pk)
    report = make_match_report(spec)
    assert run_concurrently(lambda: worker.report(job.pk, spec, report).status_code) == [204] * 4
    assert worker.report(job.pk, spec, report).status_code == 204
    assert Game.objects.count() == 4


def test_schedulers_that_run_at_once_fill_the_queue_once(committed_arena, settings):
    run_concurrently(make_matches)
    assert Job.objects.queued().count() == settings.HOTEL_LADDER_QUEUE


def test_uploads_of_one_content_at_once_make_one_version(committed_arena, settings):
    committed_arena.user("ann")
    assert len(set(run_concurrently(committed_arena.upload))) == 1
    assert len(list(settings.MEDIA_ROOT.glob("packages/*"))) == 1


def test_schedulers_that_run_at_once_count_one_failure(committed_arena):
    job = committed_arena.match().job
    committed_arena.worker.claim(job.pk)
    expire_leases()
    run_concurrently(requeue_expired)
    assert get_state(job) == ("queued", 1)


def test_a_heartbeat_renews_the_lease_and_shows_progress(arena, client):
    match = arena.match()
    arena.worker.claim(match.job_id)
    before = Job.objects.get().lease_ends_at
    assert arena.worker.call(f"jobs/{match.job_id}/1/heartbeat", Heartbeat(3)).status_code == 204
    requeue_expired()
    assert Job.objects.running().get().lease_ends_at > before
    assert "3 of 4 games played" in client.get(match.get_absolute_url()).text


def test_a_report_from_an_expired_attempt_changes_nothing(arena):
    job = arena.match().job
    spec = arena.worker.claim(job.pk)
    expire_leases()
    requeue_expired()
    second = arena.worker.claim(job.pk)
    assert arena.worker.report(job.pk, spec, make_match_report(spec)).status_code == 409
    assert not Game.objects.exists()
    assert arena.worker.report(job.pk, second, make_match_report(second)).status_code == 204
    assert arena.worker.report(job.pk, spec, make_match_report(spec)).status_code == 409


@pytest.mark.parametrize("loss", ["expired", "cancelled", "held by another token"])
def test_every_route_of_an_attempt_needs_its_lease(arena, loss):
    version = arena.ready()
    job = arena.match(version, *arena.house("random")).job
    spec, worker = arena.worker.claim(job.pk), arena.worker
    if loss == "expired":
        expire_leases()
    elif loss == "cancelled":
        cancel(Job.objects.all())
    else:
        worker = make_worker("another")
    calls = [
        ("heartbeat", Heartbeat(), "POST"),
        (f"packages/{version.program_id}", b"", "GET"),
        ("program", b"zip", "PUT"),
        ("report", make_match_report(spec), "POST"),
        ("give-up", GiveUp("no"), "POST"),
    ]
    assert {worker.call(f"jobs/{job.pk}/1/{route}", *rest).status_code for route, *rest in calls} == {409}


def test_a_job_reaches_only_its_own_packages(arena):
    own, other = arena.upload("ann"), arena.ready("bob")
    match = arena.match()
    for job_id, digest, status in [(own.job_id, own.package_id, 200), (match.job_id, own.package_id, 404)]:
        arena.worker.claim(job_id)
        fetch = f"jobs/{job_id}/1/packages/{{}}"
        response = arena.worker.call(fetch.format(digest), method="GET")
        assert (response.status_code, response.getvalue().startswith(b"PK")) == (status, status == 200)
        assert arena.worker.call(fetch.format(other.package_id), method="GET").status_code == 404


def test_worker_tokens_are_hashed_and_no_use_as_user_tokens(arena, client):
    assert arena.worker.token not in str(WorkerToken.objects.values())
    for scheme in ("Token", "Worker"):
        headers = {"Authorization": f"{scheme} {arena.worker.token}"}
        assert client.get("/api/v1/me/", headers=headers).status_code == 401
    assert arena.api("organiser").post("/api/v1/worker/hello/").status_code == 401


@pytest.mark.parametrize(
    "body", [b"", b"{", b'{"worker": 1}', b'{"worker": "\xff"}', b'{"x":' + b"[" * 100_000]
)
def test_a_malformed_message_is_refused(arena, body):
    job = arena.match().job
    assert arena.worker.call(f"jobs/{job.pk}/claim", body).status_code == 400
    assert arena.worker.call("claim", body).status_code == 400
    assert get_state(job) == ("queued", 0)


def test_five_failed_attempts_abandon_a_match_visibly(arena):
    match = arena.match()
    arena.worker.fail(match.job_id, 4)
    arena.worker.fail(match.job_id, 3, stopping=True)
    assert get_state(match.job) == ("queued", 4)
    arena.worker.fail(match.job_id)
    assert get_state(match.job) == ("abandoned", 5)
    public = arena.browser().get(match.get_absolute_url()).text
    assert "after 5 failed attempts" in public
    assert "disk is full" not in public
    assert "disk is full" in arena.browser("organiser").get(match.get_absolute_url()).text


def test_replacing_a_token_frees_its_leases_without_a_failure(arena):
    own, other = arena.match().job, arena.match().job
    arena.worker.claim(own.pk)
    make_worker("another").claim(other.pk)
    make_worker("test")
    assert (get_state(own), get_state(other)) == (("queued", 0), ("running", 0))


def test_a_periodic_job_continues_after_errors_and_logs_an_outage_once(db, settings, caplog):
    settings.HOTEL_TICK_SECONDS = 0.001
    errors, stop = [OperationalError("gone"), OperationalError("gone"), ValueError("bug")], threading.Event()

    def flaky():
        if errors:
            raise errors.pop(0)
        stop.set()

    run_periodic_jobs([PeriodicJob("wait", stop.wait), PeriodicJob("flake", flaky)], stop)
    assert [(record.args[0], bool(record.exc_info)) for record in caplog.records] == [
        ("flake", False),
        ("flake", True),
    ]


def test_a_cancelled_build_can_be_retried_and_a_cancelled_match_cannot(arena):
    build, match = arena.upload().job, arena.match().job
    cancel(Job.objects.all())
    assert (retry(build), retry(match)) == (True, False)
    assert (get_state(build), get_state(match)) == (("queued", 0), ("cancelled", 0))


def test_a_log_record_names_the_job_and_its_match(arena, caplog):
    build, match = arena.upload().job, arena.match()
    with caplog.at_level("INFO", "hotel_platform"):
        arena.worker.claim(build.pk)
        arena.worker.claim(match.job_id)
    ids = [(record.job, record.attempt, record.match) for record in caplog.records]
    assert ids == [(build.pk, 1, None), (match.job_id, 1, match.pk)]
