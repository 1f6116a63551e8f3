"""Slow, silent and oversized clients. A stand-in application makes responses of any size."""

import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from hotel_contracts.limits import MIB
from tests.platform.waiting import wait_until
from tests.platform.web_server.clients import is_closed, read_response

UPLOAD = "POST /api/v1/bots/"


def application(environ, start_response):
    """Answers with as many bytes as the query says, or else with the size of the body."""
    size = int(environ["QUERY_STRING"] or 0)
    chunks = [bytes(MIB // 8)] * (8 * size // MIB) or [str(len(environ["wsgi.input"].read())).encode()]
    start_response("200 OK", [("Content-Length", str(sum(map(len, chunks))))])
    return (chunk for chunk in chunks)


def count_bytes_on_disk():
    """In this process's deleted files, which is what the buffers are."""
    total = 0
    for path in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            total += path.stat().st_size if str(path.readlink()).endswith("(deleted)") else 0
    return total


def test_two_hundred_slow_clients_hold_no_thread_and_still_finish(start_site):
    site = start_site(application)
    silent = [site.connect() for _ in range(70)]
    uploads = [site.send(UPLOAD, "Content-Length: 100000", body=bytes(70_000)) for _ in range(100)]
    downloads = [site.send(f"GET {path}?{MIB}") for path in ("/", "/versions/1/package/") * 15]
    for method, path in [("GET", "/"), ("POST", "/api/v1/bots/"), ("GET", "/versions/1/package/")]:
        assert site.http.request(method, path).text == "0"
    uploads[0].sendall(bytes(30_000))
    assert read_response(uploads[0]) == (200, b"100000")
    assert read_response(downloads[0]) == (200, bytes(MIB))
    assert not any(map(is_closed, silent))


def test_silent_trickling_and_stalled_clients_are_closed_and_a_slow_upload_is_not(start_site):
    site = start_site(application, first_request_seconds=1, request_seconds=1, idle_seconds=2)
    site.connect(), site.send(f"GET /?{4 * MIB}")
    in_headers, in_body = site.connect(), site.send(UPLOAD, "Content-Length: 1000000")
    steady, sent = site.send(UPLOAD, "Content-Length: 1000000", body=bytes(10_000)), 10_000
    wait_until(lambda: len(site.connections) == 5)
    while len(site.connections) > 1:
        for client, data in [(in_headers, b"G"), (in_body, b"x"), (steady, bytes(100))]:
            with suppress(ConnectionError):
                client.sendall(data)
        sent += 100
        assert sent < 100_000
        time.sleep(0.05)
    steady.sendall(bytes(1_000_000 - sent))
    assert read_response(steady) == (200, b"1000000")


def test_a_used_connection_outlives_a_silent_one(start_site):
    site = start_site(application, first_request_seconds=1)
    used = site.send("GET /")
    read_response(used)
    silent = site.connect()
    wait_until(lambda: is_closed(silent))
    used.sendall(b"GET / HTTP/1.1\r\n\r\n")
    assert read_response(used) == (200, b"0")


def test_at_the_connection_limit_the_longest_silent_make_room(start_site):
    site = start_site(application, connections=10)
    upload = site.send(UPLOAD, "Content-Length: 2", body=b"x")
    wait_until(lambda: any(each.buffered_bytes for each in site.connections))
    silent = [site.connect() for _ in range(150)]
    assert site.http.get("/").text == "0"
    wait_until(lambda: len(site.connections) <= 10)
    assert (is_closed(silent[0]), is_closed(silent[-1]), is_closed(upload)) == (True, False, False)


@pytest.mark.parametrize("kind", ["uploads", "downloads"])
def test_buffers_stay_within_their_budget_and_a_small_upload_is_spared(start_site, kind):
    site, before = start_site(application, buffer_bytes=16 * MIB), count_bytes_on_disk()
    small = site.send(UPLOAD, "Content-Length: 2", body=b"x")
    for _ in range(12):
        if kind == "uploads":
            site.send(UPLOAD, f"Content-Length: {8 * MIB}", body=bytes(5 * MIB))
        else:
            site.send(f"GET /?{5 * MIB}").recv(1)
    wait_until(lambda: len(site.connections) == 4 and count_bytes_on_disk() - before <= 16 * MIB)
    small.sendall(b"x")
    assert read_response(small) == (200, b"2")


def test_a_sent_response_is_not_kept_for_an_idle_connection(start_site):
    site, before = start_site(application), count_bytes_on_disk()
    client = site.send(f"GET /?{2 * MIB}")
    wait_until(lambda: count_bytes_on_disk() > before + MIB)
    read_response(client)
    wait_until(lambda: count_bytes_on_disk() < before + MIB)
    assert not is_closed(client)


def test_a_body_over_its_routes_limit_is_not_stored_and_gets_the_sites_own_error(start_site):
    site = start_site()
    client = site.send("POST /api/v1/me/", f"Content-Length: {MIB + 1}", body=bytes(MIB))
    wait_until(
        lambda: any(each.request and each.request.body_bytes_received == MIB for each in site.connections)
    )
    assert site.connections[0].buffered_bytes == 0
    client.sendall(b"x")
    asking = site.send("POST /api/v1/me/", f"Content-Length: {MIB}", "Expect: 100-continue")
    expected = 413, b'{"detail": "That is too large: at most 256 KiB can be sent here."}'
    assert read_response(client) == read_response(asking) == expected


@pytest.mark.parametrize(
    ("header", "body", "status"),
    [
        (f"Content-Length: {1 << 40}", b"", 413),
        ("Content-Length: " + "9" * 5000, b"", 400),
        ("Transfer-Encoding: chunked", b"1" * (256 * 1024 + 1), 411),
        ("Cookie: " + "a" * 40_000, b"", 431),
    ],
    ids=["huge body", "huge number", "endless chunk size", "huge header"],
)
def test_what_could_fill_the_memory_is_refused(start_site, header, body, status):
    client = start_site(application).send("POST /api/v1/worker/jobs/1/1/report/", header, body=body)
    assert read_response(client)[0] == status


def test_an_upload_that_finds_no_room_is_told_so(start_site, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    client = start_site(application).send(UPLOAD, "Content-Length: 65536", body=bytes(65_536))
    status, body = read_response(client)
    assert (status, b"no room" in body) == (503, True)


def test_head_gets_no_body_and_pipelined_requests_are_not_queued(start_site):
    client = start_site(application).send(f"HEAD /?{MIB}", body=b"GET / HTTP/1.1\r\n\r\n" * 50)
    with client.makefile("rb") as file:
        headers, _, rest = file.read().partition(b"\r\n\r\n")
    assert (f"Content-Length: {MIB}".encode() in headers, rest) == (True, b"")
