"""No value in a form, a query or a JSON body makes the arena fail."""

import json
import os
from itertools import cycle, repeat
from urllib.parse import quote, urlencode

import pytest
from django.http import QueryDict

from tests.platform.trust.client import admitted, ask, filled, route_of
from tests.platform.trust.rows import API, File
from tests.platform.trust.table import TABLE

pytestmark = [pytest.mark.slow, pytest.mark.django_db, pytest.mark.timeout(1800)]

# The surrogate goes out as the bytes that UTF-8 would have for it, or as JSON's escape.
BAD = ["a\0b", "9" * 30, "x" * 5000, "\ud800", "²"]
IS_LONG_RUN = "HOTEL_TEST_EXAMPLES" in os.environ
FORM = "application/x-www-form-urlencoded"


def encoded(fields):
    return urlencode(fields, doseq=True, quote_via=quote, errors="surrogatepass")


def to_try(values):
    """For each field in turn: the next of the values, or with HOTEL_TEST_EXAMPLES all of them."""
    return repeat(values) if IS_LONG_RUN else ([value] for value in cycle(values))


@pytest.fixture
def names_read(monkeypatch):
    """The names that a view looks up in its query or form, so that no new field goes untried."""
    names = set()

    def noting(lookup):
        def noted(self, name, *rest):
            names.add(name)
            return lookup(self, name, *rest)

        return noted

    for lookup in ("__getitem__", "getlist"):
        monkeypatch.setattr(QueryDict, lookup, noting(getattr(QueryDict, lookup)))
    return names


def first_rows(world, wanted):
    return {
        (route_of(world, row), row.method): row for row in reversed(TABLE) if row.who and wanted(row)
    }.values()


def test_no_bad_value_in_a_pages_form_or_query_is_a_server_error(world, names_read):
    faults, tried, values = [], set(), to_try(BAD)
    for row in first_rows(world, lambda row: not row.path.startswith((API, "/readyz", "/kit/"))):
        role, path, body = admitted(row), filled(world, row.path).partition("?")[0], filled(world, row.body)
        names_read.clear()
        ask(world, role, row.method, path, body)
        # Each of these is read by one function, whatever the page.
        shared = {"limit", "after", "page", "peek", "on_stage", "form_id"}
        names = names_read - {"csrfmiddlewaretoken"} - (tried & shared)
        tried |= names
        plain = {name: value for name, value in body.items() if isinstance(value, str | int | float | list)}
        for name in sorted(names):
            for value in next(values):
                if row.method == "GET":
                    answer = ask(world, role, "GET", f"{path}?{encoded({name: value})}")
                else:
                    answer = ask(world, role, "POST", path, encoded(plain | {name: value}), FORM)
                if answer.status >= 500:
                    faults.append(f"{row.method} {row.path}: {name}={value[:40]!r}")
    assert not faults, "\n".join(faults)
    assert {"season", "reason", "description", "username", "after"} <= tried


def test_no_bad_value_in_a_json_body_is_a_server_error(world):
    faults, values = [], to_try([*BAD, 10**30])
    for row in first_rows(world, lambda row: row.path.startswith(API) and "raw" not in row.body):
        if any(isinstance(value, File) for value in row.body.values()):
            continue
        path, body = filled(world, row.path), filled(world, row.body)
        for name, usual in body.items():
            for value in next(values):
                sent = json.dumps(body | {name: [value] if isinstance(usual, list) else value})
                if ask(world, admitted(row), row.method, path, sent, "application/json").status >= 500:
                    faults.append(f"{row.method} {row.path}: {name}={value!r:.40}")
    assert not faults, "\n".join(faults)


def test_a_refusal_can_quote_half_a_surrogate_pair(world):
    answer = ask(world, "organiser", "POST", f"{API}/ladders/club/seasons/", {"step": "\ud800"})
    assert (answer.status, "\\ud800" in json.loads(answer.body)["detail"]) == (400, True)


@pytest.mark.parametrize("path", ["/teams/", f"{API}/teams/"])
@pytest.mark.parametrize(("charset", "is_read"), [("UTF-8", True), ("utf-7", False), ("rot13", False)])
def test_a_character_set_that_could_decode_to_anything_but_text_is_refused(world, path, charset, is_read):
    answer = ask(world, "owner", "POST", path, "name=New", f"{FORM}; charset={charset}")
    assert (answer.status == 415, bool(answer.changed)) == (not is_read, is_read)
