"""The API against its OpenAPI schema. HOTEL_TEST_EXAMPLES=20 makes Schemathesis's run a long one."""

import os
import re
from urllib.parse import urlsplit

import hypothesis
import pytest
import requests
import schemathesis
from django.urls import get_resolver
from drf_spectacular.generators import SchemaGenerator
from schemathesis.checks import not_a_server_error
from schemathesis.errors import FailureGroup
from schemathesis.specs.openapi import checks

from tests.platform.trust.client import admitted, ask, every_route, filled, route_of
from tests.platform.trust.rows import API
from tests.platform.trust.table import TABLE

pytestmark = [pytest.mark.slow, pytest.mark.sqlite_only, pytest.mark.django_db, pytest.mark.timeout(1800)]

EXAMPLES = int(os.environ.get("HOTEL_TEST_EXAMPLES", "2"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def shape(path):
    """A route of Django's, or a path of the schema, without its parameters' names."""
    return re.sub(r"<.*?>|{.*?}", "*", path).removeprefix("/")


@pytest.fixture(scope="module")
def operations(world):
    schema = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(public=True))
    every = [result.ok() for result in schema.get_all_operations()]
    return {(each.method.upper(), shape(each.path)): each for each in every}


@pytest.fixture(scope="module")
def rows(world):
    """Workers' routes have their own contract, hotel_contracts.jobs."""
    public = [row for row in TABLE if row.path.startswith(API) and "/worker/" not in row.path and row.who]
    return [((row.method, shape(route_of(world, row))), row) for row in public]


def mismatches(case, request, answer):
    response = requests.Response()
    response.status_code, response.request, response._content = answer.status, request, answer.body
    response.headers["Content-Type"] = answer.content_type
    response.raw = requests.packages.urllib3.HTTPResponse(headers=dict(response.headers))
    try:
        case.validate_response(response, checks=CHECKS)
    except FailureGroup as group:
        sent = f"{request.method} {request.path_url[:300]} {request.body!r:.300}"
        return [f"{sent}: {failure.title} {failure.message:.300}" for failure in group.exceptions]
    return []


def test_the_schema_has_every_route_and_method_of_the_api(operations):
    served = {
        (method, shape(route))
        for route, view in every_route(get_resolver().url_patterns)
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
        if route.startswith("api/") and hasattr(getattr(view, "view_class", None), method.lower())
    }
    assert served == operations.keys()


def test_what_each_route_gives_when_it_is_rightly_asked_fits_the_schema(world, operations, rows):
    faults = []
    for key, row in rows:
        path = filled(world, row.path)
        answer = ask(world, admitted(row), row.method, path, filled(world, row.body))
        request = requests.Request(row.method, f"http://testserver{path}").prepare()
        case = operations[key].Case(
            path_parameters=dict.fromkeys(re.findall("{(.*?)}", operations[key].path), 1)
        )
        faults += mismatches(case, request, answer)
    assert not faults, "\n".join(faults)


def test_schemathesis_finds_no_server_error_and_no_mismatch(world, operations, rows):
    faults = []

    def try_out(operation, row):
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
        # A made-up id finds nothing, so most requests go to something that exists.
        real, roles = (
            filled(world, row.path).partition("?")[0],
            sorted({"organiser", "visitor", admitted(row)}),
        )

        @hypothesis.settings(
            max_examples=EXAMPLES, phases=["generate"], suppress_health_check=list(hypothesis.HealthCheck)
        )
        @hypothesis.given(hypothesis.strategies.one_of(modes), hypothesis.strategies.integers(0, 4))
        def run(case, lot):
            parts = case.as_transport_kwargs(base_url="http://testserver")
            kept = {name: parts.get(name) for name in ("params", "data", "json", "files")}
            kind = {name: text for name, text in parts["headers"].items() if name.lower() == "content-type"}
            request = requests.Request(case.method, parts["url"], kind, **kept).prepare()
            if lot < 4:
                request.url = urlsplit(request.url)._replace(path=real).geturl()
            for role in roles:
                kind = request.headers.get("Content-Type", "application/json")
                answer = ask(world, role, case.method, request.path_url, request.body, kind)
                faults.extend(f"{role}: {fault}" for fault in mismatches(case, request, answer))

        run()

    # The first row of each. The schema's own route takes too long to ask over and over.
    for key, row in dict(reversed(rows)).items():
        if not key[1].endswith("schema/"):
            try_out(operations[key], row)
    assert not faults, "\n".join(faults)
