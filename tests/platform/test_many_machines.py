"""Web processes on PostgreSQL, Redis and S3, behind a proxy, while each of those comes and goes."""

import json
from types import SimpleNamespace

import psycopg
import pytest

from hotel_contracts.jobs import Claim, GiveUp
from hotel_platform.jobs.services.lifecycle import MAX_FAILURES
from tests.platform.arena import BOT_SOURCE
from tests.platform.fake_worker import FakeWorker, make_build_report
from tests.platform.processes import run_admin, run_hotel, run_web_server
from tests.services.postgres import Postgres

pytestmark = pytest.mark.slow

PROXY = {"Host": "arena.test", "X-Forwarded-Proto": "https", "X-Forwarded-For": "203.0.113.5"}


@pytest.fixture(scope="module")
def site(tmp_path_factory, s3):
    folder = tmp_path_factory.mktemp("site")
    with Postgres() as database:
        variables = s3.new_bucket() | {
            "HOTEL_DATA": folder / "data",
            "HOTEL_DATABASE_URL": database.new_database(),
            "HOTEL_BROKER_URL": f"redis+socket://{database.folder}/no-redis.sock",
            "HOTEL_URL": "https://arena.test",
            "HOTEL_TRUSTED_PROXIES": 1,
            "HOTEL_SECRET_KEY": "0123456789abcdef" * 4,
            "HOTEL_LOG_FORMAT": "json",
        }
        worker_token = json.loads(run_admin(variables, "setup", "--json"))["worker_token"]
        author = PROXY | {"Authorization": f"Token {run_admin(variables, 'token', 'ann')}"}
        with run_web_server(variables, folder / "web.log") as http:

            def send(method, path, body, headers):
                return http.request(method, path, content=body, headers=headers)

            def upload(name):
                files = {"package": ("bot.py", f"{BOT_SOURCE}# {name}")}
                return http.post("/api/v1/bots/", headers=author, data={"name": name}, files=files)

            def newest_job():
                with psycopg.connect(variables["HOTEL_DATABASE_URL"]) as connection:
                    return connection.execute("SELECT max(id) FROM jobs_job").fetchone()[0]

            worker = FakeWorker(send, worker_token)
            yield SimpleNamespace(**locals())


def test_the_deployment_check_is_clean(site):
    output = run_admin(site.variables, "check", "--deploy", "--fail-level", "WARNING")
    assert output == "System check identified no issues (0 silenced)."


def test_https_does_not_start_on_a_guess_about_proxies(site):
    refused = run_hotel(site.variables | {"HOTEL_TRUSTED_PROXIES": ""}, "web", "--fd", 99)
    assert (refused.returncode, "HOTEL_TRUSTED_PROXIES" in refused.stderr) == (2, True)


def test_people_are_sent_to_https_and_probes_are_not(site):
    plain = site.http.get("/matches/", headers=PROXY | {"X-Forwarded-Proto": "http"})
    assert (plain.status_code, plain.headers["Location"]) == (301, "https://arena.test/matches/")
    secure = site.http.get("/accounts/login/", headers=PROXY)
    assert "Secure" in secure.headers["Set-Cookie"]
    assert "max-age=2592000" in secure.headers["Strict-Transport-Security"]
    assert [site.http.get(path).status_code for path in ("/livez", "/healthz", "/metrics")] == [200] * 3


def test_a_storage_outage_of_any_length_fails_no_bot(site, s3):
    version, job = site.upload("patient").json()["id"], site.newest_job()
    assert not (site.folder / "data" / "files").exists()
    s3.stop()
    try:
        assert site.upload("late").status_code == 503
        assert site.http.get("/readyz").json()["parts"]["storage"] is False
        for _ in range(MAX_FAILURES):
            spec = site.worker.claim(job)
            fetched = site.worker.call(f"jobs/{job}/{spec.attempt}/packages/{spec.digest}", method="GET")
            assert fetched.status_code == 503
            assert site.worker.call(f"jobs/{job}/{spec.attempt}/give-up", GiveUp("503")).status_code == 204
    finally:
        s3.start()
    assert site.http.get("/readyz").json()["parts"]["storage"] is True
    spec = site.worker.claim(job)
    assert (
        site.worker.call(f"jobs/{job}/{spec.attempt}/packages/{spec.digest}", method="GET").content[:2]
        == b"PK"
    )
    assert site.worker.report(job, spec, make_build_report(spec)).status_code == 204
    assert site.http.get(f"/api/v1/versions/{version}/", headers=PROXY).json()["status"] == "ready"


def test_a_report_that_meets_a_database_outage_is_accepted_when_it_is_sent_again(site):
    version, job = site.upload("eager").json()["id"], site.newest_job()
    spec = site.worker.claim(job)
    report = make_build_report(spec)
    site.database.stop()
    try:
        assert site.worker.report(job, spec, report).status_code == 503
        assert site.worker.call(f"jobs/{job}/claim", Claim("w")).status_code == 503
        for path in ("/", "/api/v1/bots/", "/metrics", "/healthz", "/readyz"):
            assert site.http.get(path, headers=site.author).status_code == 503, path
        assert site.http.get("/livez").status_code == 200
    finally:
        site.database.start()
    assert site.worker.report(job, spec, report).status_code == 204
    assert site.http.get(f"/api/v1/versions/{version}/", headers=PROXY).json()["status"] == "ready"
    lines = [json.loads(line) for line in (site.folder / "web.log").read_text().splitlines()]
    assert [line["level"] for line in lines if line.get("job") == job] == ["INFO", "ERROR", "ERROR", "INFO"]
