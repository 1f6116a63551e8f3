"""One kind of request cannot hold up another."""

import threading
from contextlib import suppress

import pytest
from django.core.files.storage import FileSystemStorage
from django.core.handlers.wsgi import WSGIHandler
from django.http import StreamingHttpResponse
from django.urls import Resolver404, resolve

from hotel_platform.accounts.services.users import create_api_token
from hotel_platform.core import storage
from hotel_platform.core.downloads import is_download
from hotel_platform.guide.kit.distributions import list_distributions
from hotel_platform.jobs.models import Job, WorkerToken
from hotel_platform.jobs.services.workers import issue_worker_token
from hotel_platform.web_server.lanes import Lane
from tests.platform.arena import BOT_SOURCE
from tests.platform.core.test_middleware import list_all_paths
from tests.platform.fake_worker import FakeWorker
from tests.platform.waiting import wait_until
from tests.platform.web_server.clients import read_response

CROWDS = {
    Lane.PAGES: "GET /",
    Lane.PASSWORDS: "POST /accounts/login/",
    Lane.UPLOADS: "POST /api/v1/bots/",
    Lane.DOWNLOADS: "GET /api/v1/ladders/main/export/results.csv",
    Lane.MONITORING: "GET /metrics",
    Lane.TOKEN_CHECKS: "POST /api/v1/worker/jobs/1/1/heartbeat/",
}


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def site(committed_arena, start_site, release):
    """A request with the header Stuck holds its thread until `release`."""
    django = WSGIHandler()

    def application(environ, start_response):
        if "HTTP_STUCK" not in environ:
            return django(environ, start_response)
        release.wait()
        start_response("204 No Content", [])
        return (chunk for chunk in ())

    site = start_site(application)

    def send(method, path, body, headers):
        return site.http.request(method, path, content=body, headers=headers)

    site.worker = FakeWorker(send, issue_worker_token("remote"))
    return site


def count_stuck(site):
    return sum("STUCK" in request.headers for each in site.connections for request in each.requests)


def crowd(site, lane, count):
    expected = count_stuck(site) + count
    clients = [site.send(CROWDS[lane], "Stuck: yes") for _ in range(count)]
    wait_until(lambda: count_stuck(site) == expected)
    return clients


def test_a_worker_does_a_whole_job_while_visitors_hold_every_thread_that_they_can(committed_arena, site):
    version = committed_arena.upload()
    for lane in CROWDS:
        if lane is Lane.TOKEN_CHECKS:
            site.worker.hello()
        crowd(site, lane, lane.threads + 1)
    assert site.http.get("/livez").status_code == 200
    site.worker.hello()
    site.worker.run(version.job_id)
    assert Job.objects.get(pk=version.job_id).state == "done"


def test_a_crowd_of_exports_is_turned_away_and_pages_go_on(site, release):
    waiting = crowd(site, Lane.DOWNLOADS, Lane.DOWNLOADS.threads)
    wait_until(lambda: all(each.served_at for each in site.connections))
    waiting += crowd(site, Lane.DOWNLOADS, Lane.DOWNLOADS.max_waiting)
    refused = site.http.get("/api/v1/schema/")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert "too many downloads" in refused.json()["detail"]
    assert site.http.get("/").status_code == 200
    release.set()
    assert {read_response(client)[0] for client in waiting} == {204}


def test_a_revoked_token_is_refused_and_loses_the_workers_threads(site):
    site.worker.hello()
    WorkerToken.objects.all().delete()
    assert site.worker.call("hello", b"{}").status_code == 401
    assert not site.server.lanes._worker_authorizations


def test_a_hung_storage_fails_only_what_needs_it_and_recovers(committed_arena, site, monkeypatch, release):
    version = committed_arena.upload()
    author = {"Authorization": f"Token {create_api_token(committed_arena.user('ann'))}"}
    spec = site.worker.claim(version.job_id)
    attempt, path = f"jobs/{version.job_id}/{spec.attempt}", FileSystemStorage.path

    def use_storage():
        files = {"package": ("bot.py", BOT_SOURCE)}
        responses = [
            site.worker.call(f"{attempt}/packages/{spec.digest}", method="GET"),
            site.http.get(f"/api/v1/versions/{version.pk}/package/", headers=author),
            site.http.post("/api/v1/bots/", data={"name": "other"}, files=files, headers=author),
        ]
        return [each.status_code for each in responses], site.http.get("/readyz").json()["parts"]["storage"]

    with monkeypatch.context() as patch:
        patch.setattr(storage, "TIMEOUT_SECONDS", 1)
        patch.setattr(FileSystemStorage, "path", lambda *args: release.wait() and path(*args))
        assert use_storage() == ([503, 503, 503], False)
        assert site.worker.call(f"{attempt}/heartbeat", b'{"games_done": 0}').status_code == 204
        assert site.http.get("/").status_code == 200
        assert Job.objects.get(pk=version.job_id).excused
    release.set()
    wait_until(lambda: site.http.get("/readyz").json()["parts"]["storage"])
    assert use_storage() == ([200, 200, 201], True)


def test_the_kit_is_built_on_the_threads_of_downloads():
    assert all(is_download(resolve(f"/kit/{each.file_name}")) for each in list_distributions())
    assert not is_download(resolve("/kit/"))


def test_every_view_that_streams_counts_as_a_download():
    streaming = []
    for path in list_all_paths():
        with suppress(Resolver404):
            route = resolve(path)
            view = getattr(getattr(route.func, "view_class", None), "get", route.func)
            returned = getattr(view, "__annotations__", {}).get("return")
            if isinstance(returned, type) and issubclass(returned, StreamingHttpResponse):
                streaming.append(route)
    assert len(streaming) > 10
    # Workers have threads of their own, and the guide's images are small files in the package.
    others = {route.func.__module__ for route in streaming if not is_download(route)}
    assert others == {"hotel_platform.jobs.api", "hotel_platform.guide.views"}
