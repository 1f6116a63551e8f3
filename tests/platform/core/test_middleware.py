"""The limits on request bodies, and the response to an outage."""

import io
import json
import re

import pytest
from django.db import OperationalError, connection
from django.urls import URLResolver, get_resolver


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
@pytest.mark.parametrize(("depth", "status"), [(32, 204), (33, 400)])
def test_json_may_be_nested_32_deep_and_brackets_in_strings_do_not_count(
    arena, opening, closing, depth, status
):
    nested = opening * (depth - 1) + json.dumps('é"' + "[{" * 40, ensure_ascii=False) + closing * (depth - 1)
    body = f'{{"worker": "w", "runtimes": [], "slots": 1, "unknown": {nested}}}'
    assert arena.worker.call("hello", body.encode()).status_code == status


def test_an_outage_is_logged_once_with_its_cause_and_without_the_path(arena, client, caplog):
    def fail(*_):
        raise OperationalError("gone")

    with connection.execute_wrapper(fail):
        assert client.get("/accounts/signup/secret/").status_code == 503
    assert caplog.messages == [
        "The database failed for /accounts/signup/<slug:token>/: OperationalError('gone')"
    ]


def list_all_paths(patterns=None, prefix="/"):
    samples = {"uuid": "00000000-0000-0000-0000-000000000001"}
    for pattern in patterns or get_resolver().url_patterns:
        path = prefix + re.sub(r"<(\w+)[^>]*>", lambda part: samples.get(part[1], "1"), str(pattern.pattern))
        yield from list_all_paths(pattern.url_patterns, path) if isinstance(pattern, URLResolver) else [path]


def test_every_route_refuses_an_oversized_body_without_reading_it(arena):
    browser, paths = arena.browser("organiser"), list(list_all_paths())
    assert len(paths) > 40
    for path in paths:
        body = io.BytesIO(b"unread")
        response = browser.post(path, CONTENT_LENGTH=str(1 << 30), **{"wsgi.input": body})
        # A report's limit depends on its job, so there the token is asked for first.
        expected = 401 if re.fullmatch(r"/api/v1/worker/.*/report/", path) else 413
        assert (response.status_code, body.tell()) == (expected, 0), path


def test_every_route_refuses_deeply_nested_json(arena):
    browser = arena.browser("organiser")
    for path in list_all_paths():
        response = browser.post(path, b'{"a":' + b"[" * 2000, content_type="application/json")
        assert (response.status_code, "nested 32 deep" in response.text) == (400, True), path
