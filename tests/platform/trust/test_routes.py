"""Who may use each route, and what they learn from it."""

from collections import defaultdict
from functools import cache

import pytest
from django.urls import get_resolver

from hotel_platform import hooks
from hotel_platform.bots.models import Version
from hotel_platform.bots.permissions import may_manage
from tests.platform.trust.client import admitted, ask, every_route, filled, route_of
from tests.platform.trust.rows import ANYONE, API, ASSISTANT, ORGANISERS
from tests.platform.trust.table import SECTIONS, TABLE

pytestmark = [pytest.mark.slow, pytest.mark.sqlite_only, pytest.mark.django_db, pytest.mark.timeout(1800)]

METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE"}
# Their forms offer only one's own versions, and show again for any other.
SHOWN_AGAIN = {
    "/challenges/": 200,
    "/comparisons/": 200,
    f"{API}/challenges/": 400,
    f"{API}/comparisons/": 400,
}
# Reading it orders the job that works the chances out.
WRITING_READS = ("chances.json",)
# A download of a class's results or sources is recorded in the audit trail.
WRITING_READS += tuple(f"room}}/{end}" for end in ("results.csv", "sources.zip", "results/", "sources/"))
# They change nothing: there is no mail server, the owner has a comparison running, and the last is a preview.
IDLE = {"/accounts/forgotten/", "/comparisons/", "/classes/{room}/roster/"}
TRAIL = "auditlog_logentry"
SOURCE_DOWNLOADS = ("/package/", "/sources/", "/sources.zip")


def is_refusal(row, answer):
    if answer.status == 302:
        return answer.location.startswith("/accounts/login/?next=")
    # 409 is the answer for a job that is not held, and for the archive of results that are held back.
    conflict = 409 if "/worker/" in row.path or "/held/archive/" in row.path else None
    invalid = SHOWN_AGAIN.get(row.path) if row.method == "POST" else None
    return answer.status in (401, 403, 404, conflict, invalid)


def violations(row, role, answer):
    if role not in row.who:
        if not is_refusal(row, answer):
            yield f"is not refused, but gets {answer.status}"
        if answer.changed:
            yield f"is refused, yet changes {answer.changed}"
    elif answer.location.startswith("/accounts/login/?") or (
        answer.status >= 400 and answer.status != row.also
    ):
        yield f"should be admitted, but gets {answer.status}: {answer.content[:200]}"
    elif row.method == "GET" and row.path.endswith(SOURCE_DOWNLOADS) and not row.changes:
        if answer.changed != ([TRAIL] if role in ORGANISERS | ASSISTANT else []):
            yield f"should add only an organiser's download to the audit trail, but changes {answer.changed}"
    elif row.method == "GET" and answer.changed and not (row.changes or row.path.endswith(WRITING_READS)):
        yield f"changes {answer.changed}"
    elif (
        row.method != "GET"
        and row.who <= ORGANISERS | ASSISTANT
        and answer.changed
        and TRAIL not in answer.changed
    ):
        yield f"changes {answer.changed}, but records nothing in the audit trail"


@cache
def survey(world, section):
    """What is wrong, and who saw each secret, when everyone tries each of the section's rows."""
    faults, seen = [], defaultdict(set)
    for row in SECTIONS[section]:
        path, has_effect = filled(world, row.path), False
        for role in sorted(ANYONE):
            answer = ask(world, role, row.method, path, filled(world, row.body))
            found = list(violations(row, role, answer))
            has_effect |= bool(answer.changed)
            for canary in world.canaries:
                # An address that was asked for may come back, as in a redirect to the log-in.
                if canary.text.encode() in answer.content and canary.text not in path:
                    seen[canary.text].add(role)
                    found += [] if role in canary.readers else [f"learns {canary.what}"]
            faults += [f"{row.method} {row.path}: {role} {fault}" for fault in found]
        may_idle = row.also or row.changes is False or row.path in IDLE
        if row.method != "GET" and row.who and not (has_effect or may_idle):
            faults.append(f"{row.method} {row.path} changes nothing for anyone")
    return faults, seen


@pytest.mark.parametrize("section", SECTIONS)
def test_each_route_admits_only_its_people_and_no_secret_reaches_anyone_else(world, section):
    faults, _ = survey(world, section)
    assert not faults, "\n".join(faults)


def test_each_secret_reaches_those_who_may_read_it(world):
    """Otherwise the test above could pass only because there was nothing to find."""
    seen = {
        canary.text: set().union(*(survey(world, section)[1][canary.text] for section in SECTIONS))
        for canary in world.canaries
    }
    assert [(each, seen[each.text]) for each in world.canaries if seen[each.text] != each.readers] == []


def test_every_route_is_in_the_table_and_other_methods_do_nothing(world):
    listed, example = defaultdict(set), {}
    for row in TABLE:
        route = route_of(world, row)
        listed[route].add(row.method)
        if row.who:
            example.setdefault(route, row)
    routes = dict(every_route(get_resolver().url_patterns))
    assert routes.keys() - listed.keys() == set(), "Add these routes to tests/platform/trust/table.py."
    for route, view in routes.items():
        if route.startswith("api/") and hasattr(view, "view_class"):
            assert {method for method in METHODS if hasattr(view.view_class, method.lower())} == listed[route]
            continue
        if (row := example.get(route)) is None:
            continue
        # A function takes every method, unless it says otherwise.
        for method in sorted({"GET", "POST", "DELETE"} - listed[route]):
            answer = ask(world, admitted(row), method, filled(world, row.path))
            assert (answer.status in (500, 403), answer.changed) == (False, []), (method, route)


def test_an_organiser_manages_a_version_only_through_events_that_can_record_it(world):
    for user in (world.users[role] for role in sorted(ORGANISERS)):
        for version in Version.objects.filter(bot__house=""):
            assert any(hooks.managing_events.call(user, version)) == may_manage(version, user), (
                user,
                version,
            )
