"""Hostile bodies, on every route."""

import io
import json
import re

from django.urls import URLResolver, get_resolver
from hypothesis import given
from hypothesis import strategies as st

from hotel_platform.core.json_census import JsonCensus

_TEXT = st.text('\\"[]{}a\x01é', max_size=6)
_JSON = st.recursive(_TEXT | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(_TEXT, inner))


def shape(value):
    """Containers, strings and depth."""
    if not isinstance(value, list | dict):
        return 0, int(isinstance(value, str)), 0
    inner = [shape(each) for each in ([*value, *value.values()] if isinstance(value, dict) else value)]
    containers, strings, depths = zip((0, 0, 0), *inner, strict=True)
    return 1 + sum(containers), sum(strings), 1 + max(depths)


@given(_JSON, st.integers(1, 9))
def test_a_census_agrees_with_decoding_wherever_the_text_is_cut(value, size):
    text, census = json.dumps(value).encode(), JsonCensus()
    for start in range(0, len(text), size):
        census.feed(text[start : start + size])
    assert (census.containers, census.strings, census.deepest) == shape(value)


def every_path(patterns=None, prefix="/"):
    samples = {"uuid": "00000000-0000-0000-0000-000000000001"}
    for pattern in patterns or get_resolver().url_patterns:
        path = prefix + re.sub(r"<(\w+)[^>]*>", lambda part: samples.get(part[1], "1"), str(pattern.pattern))
        yield from every_path(pattern.url_patterns, path) if isinstance(pattern, URLResolver) else [path]


def test_every_route_refuses_an_oversized_body_without_reading_it(arena):
    browser, paths = arena.browser("organiser"), list(every_path())
    assert len(paths) > 40
    for path in paths:
        body = io.BytesIO(b"unread")
        answer = browser.post(path, CONTENT_LENGTH=str(1 << 30), **{"wsgi.input": body})
        # A report's limit depends on its job, so there the token is asked for first.
        expected = 401 if re.fullmatch(r"/api/v1/worker/.*/report/", path) else 413
        assert (answer.status_code, body.tell()) == (expected, 0), path


def test_every_route_refuses_deeply_nested_json(arena):
    browser = arena.browser("organiser")
    for path in every_path():
        answer = browser.post(path, b'{"a":' + b"[" * 2000, content_type="application/json")
        assert (answer.status_code, "nested 32 deep" in answer.text) == (400, True), path
