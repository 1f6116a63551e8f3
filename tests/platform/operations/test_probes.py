import logging
import os
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services.lifecycle import requeue_expired
from hotel_platform.jobs.services.metrics import merge_deleted_worker_tallies
from hotel_platform.operations.health import record_tick
from hotel_platform.operations.models import SchedulerTick
from tests.deploy.test_alerts import RULES, SCALER
from tests.platform.fake_worker import make_match_report


def scrape(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_attempts_times_and_faults_are_counted_once(arena, client):
    job = arena.match(deals=1).job_id
    arena.worker.fail(job)
    arena.worker.fail(job, stopping=True)
    arena.worker.claim(job)
    Job.objects.update(lease_ends_at=timezone.now())
    requeue_expired()
    spec = arena.worker.claim(job)
    Job.objects.update(started_at=timezone.now() - timedelta(seconds=700))
    report = make_match_report(spec, lambda *_: [FaultReport(0, 0, FaultKind.TIMEOUT, "")])
    assert [arena.worker.report(job, spec, report).status_code for _ in range(2)] == [204, 204]
    values = scrape(client)
    for outcome in ("failed", "handed_back", "expired", "done"):
        assert values["hotel_attempts_total", "match", outcome, "w"] == 1
    assert values["hotel_faults_total", "timeout", "w"] == 2
    assert values["hotel_job_wait_seconds_count", "match"] == 4
    assert [values["hotel_job_seconds_bucket", "match", bound] for bound in ("640.0", "1280.0", "+Inf")] == [
        0,
        1,
        1,
    ]
    assert 700 <= values["hotel_job_seconds_sum", "match"] < 1280


def test_the_alerts_and_the_scaler_name_only_metrics_and_labels_that_exist(arena, client):
    job = arena.match(deals=1).job_id
    arena.worker.fail(job)
    arena.worker.claim(job)
    Job.objects.update(lease_ends_at=timezone.now())
    requeue_expired()
    spec = arena.worker.claim(job)
    arena.worker.report(
        job, spec, make_match_report(spec, lambda *_: [FaultReport(0, 0, FaultKind.TIMEOUT, "")])
    )
    arena.match(deals=1)
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [each for family in families for each in family.samples]
    for query in [SCALER["metadata"]["query"], *(rule["expr"] for rule in RULES)]:
        names = re.findall(r"\b(?<!:)hotel_\w+", query)
        assert set(names) <= {each.name for each in samples}
        # A rule that names no metric reads what other rules have recorded.
        labels = {pair for each in samples if each.name in names or not names for pair in each.labels.items()}
        for label, values in re.findall(r'(\w+)=~?"([^"]+)"', query):
            assert {(label, value) for value in values.split("|")} <= labels
        assert set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query)))) <= set(dict(labels))


def test_a_forgotten_workers_totals_are_kept_without_its_name(arena, client):
    for total in (1, 2):
        arena.worker.run(arena.match(deals=1).job_id)
        merge_deleted_worker_tallies()
        values = scrape(client)
        assert (
            values["hotel_attempts_total", "match", "done", ""]
            == values["hotel_jobs", "match", "done"]
            == total
        )
    arena.worker.hello()
    arena.worker.run(arena.match(deals=1).job_id)
    merge_deleted_worker_tallies()
    assert scrape(client)["hotel_attempts_total", "match", "done", "w"] == 1


def test_a_scrape_reads_no_match_and_no_finished_job(arena, client):
    with CaptureQueriesContext(connection) as queries:
        scrape(client)
    statements = [query["sql"] for query in queries]
    assert not [sql for sql in statements if "matches_" in sql]
    of_jobs = [sql for sql in statements if '"jobs_job"' in sql]
    assert of_jobs
    assert all('WHERE "jobs_job"."state"' in sql and "'done'" not in sql for sql in of_jobs)


def test_metrics_can_need_a_token(arena, client, settings):
    settings.HOTEL_METRICS_TOKEN = "right"
    responses = [
        client.get("/metrics", headers={"Authorization": h}) for h in ("", "Bearer é", "Bearer right")
    ]
    assert [response.status_code for response in responses] == [401, 401, 200]
    assert "HOTEL_METRICS_TOKEN" in responses[0].json()["detail"]


def test_readiness_names_each_failing_component(arena, client, settings, start_redis, socket_folder):
    def missing():
        response = client.get("/readyz")
        parts = [name for name, ok in response.json()["parts"].items() if not ok]
        assert response.status_code == (503 if parts else 200)
        return parts

    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/redis.sock"
    assert missing() == ["broker", "scheduler"]
    start_redis()
    record_tick()
    assert missing() == []
    SchedulerTick.objects.update(at=timezone.now() - timedelta(minutes=2))
    settings.MEDIA_ROOT = socket_folder / "unmounted" / "files"
    assert missing() == ["storage", "scheduler"]


@pytest.mark.parametrize(("field", "left"), [(4, 100), (7, 0)], ids=["blocks", "inodes"])
def test_readiness_fails_on_a_full_disk(arena, client, settings, monkeypatch, field, left):
    assert client.get("/readyz").json()["parts"]["disk"] is True
    settings.MEDIA_ROOT.mkdir()
    roomy = os.statvfs(settings.MEDIA_ROOT)
    full = [*roomy[:5], 1000, 1000, 1000, *roomy[8:]]
    full[field] = left
    disks = {settings.MEDIA_ROOT: os.statvfs_result(full)}
    monkeypatch.setattr(os, "statvfs", lambda folder: disks.get(folder, roomy))
    assert client.get("/readyz").json()["parts"]["disk"] is False
    page = arena.browser("organiser").get(reverse("operations")).text
    assert ("A disk is nearly full" in page, "the disk" in page) == (True, False)


def test_log_records_name_the_job_and_its_match(arena, caplog):
    arena.upload()
    match = arena.match(deals=1)
    with caplog.at_level(logging.INFO, "hotel_platform"):
        arena.worker.fail(match.job_id)
        arena.worker.run(match.job_id)
    assert [(r.job, r.match, r.attempt) for r in caplog.records] == [
        (match.job_id, match.pk, n) for n in (1, 1, 2, 2)
    ]
