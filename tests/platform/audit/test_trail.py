"""Reading and exporting the audit trail."""

import pytest
from auditlog.models import LogEntry
from django.template import Context, Template

from hotel_platform.accounts.services.users import delete_account, get_or_create_user, set_organiser
from hotel_platform.audit import selectors
from hotel_platform.classes.models import Classroom
from hotel_platform.core import audit
from hotel_platform.ladders.services.ladders import create_ladder, delete_ladder
from tests.platform.audit.helpers import make_operator
from tests.platform.classes.driver import ClassDriver, read_csv
from tests.platform.tournaments.driver import TournamentDriver


@pytest.fixture
def events(arena):
    """One of each kind, run by `organiser`, with an empty trail."""
    made = {
        "ladder": create_ladder("club", {"name": "Club"}, by=arena.user("organiser")),
        "tournament": TournamentDriver(arena).tournament,
        "classroom": ClassDriver(arena, "organiser").room,
    }
    make_operator(arena)
    LogEntry.objects.all().delete()
    return made


def read_every_way(arena, reader, prefix):
    """The page, the API's records, and the rows of the CSV file."""
    browser, api = arena.browser(reader), arena.api(reader)
    rows = read_csv(browser.get(f"{prefix}audit.csv"))
    assert read_csv(api.get(f"/api/v1{prefix}audit.csv", headers={"Accept": "text/csv"})) == rows
    return browser.get(f"{prefix}audit/").text, api.get(f"/api/v1{prefix}audit/").json()["results"], rows


def test_an_events_trail_says_who_did_what_to_whom_and_holds_no_other_events_records(arena, events):
    audit.record(None, "test.arena", "Act on the arena.")
    for key, event in events.items():
        audit.record(
            arena.user("organiser"), "test.act", f"Act on a {key}.", event=event, user=arena.user("zoë")
        )
    for key, event in events.items():
        page, [record], [row] = read_every_way(arena, "organiser", event.get_absolute_url())
        expected = {"actor": "organiser", "action": "test.act", "summary": f"Act on a {key}.", "user": "zoë"}
        assert record.items() >= expected.items()
        assert row.items() >= expected.items()
        time = LogEntry.objects.get(pk=record["id"]).timestamp
        assert record["time"].startswith(f"{time:%Y-%m-%dT%H:%M:%S}")
        assert row["time"] == f"{time:%Y-%m-%d %H:%M:%S}"
        assert (page.count("Act on"), "zoë" in page, f"{time:%H:%M:%S}" in page) == (1, True, True)


def test_only_current_organisers_read_an_events_trail_and_only_the_operator_the_arenas(arena, events):
    def statuses(reader, prefix):
        clients = {"": arena.browser(reader), "/api/v1": arena.api(reader)}
        ends = ("audit/", "audit.csv")
        return {
            client.get(root + prefix + end).status_code for root, client in clients.items() for end in ends
        }

    get_or_create_user("rival", organiser=True)
    assert (statuses("operator", "/"), statuses("organiser", "/")) == ({200}, {403})
    assert statuses(None, "/") == {302, 401}
    set_organiser(arena.user("organiser"), False, by=arena.user("operator"))
    arena.user = lambda name: get_or_create_user(name, organiser=False)
    for event in events.values():
        for reader in ("ann", "rival", "organiser"):
            assert statuses(reader, event.get_absolute_url()) <= {403, 404}


def test_no_method_changes_a_record(arena, events):
    audit.record(None, "test.act", "Something.")
    for client, path in [(arena.browser("operator"), "/audit/"), (arena.api("operator"), "/api/v1/audit/")]:
        for method in ("POST", "PUT", "PATCH", "DELETE"):
            assert client.generic(method, path).status_code == 405
    assert LogEntry.objects.get().changes_text == "Something."


def test_the_operator_still_reads_a_deleted_events_records(arena, events):
    delete_ladder(events["ladder"], by=arena.user("organiser"))
    page, [record], [row] = read_every_way(arena, "operator", "/")
    assert record["event"] == {"kind": "ladder", "name": "Club", "is_deleted": True}
    assert (row["event_name"], row["event_is_deleted"]) == ("Club", "True")
    assert "ladder Club (deleted)" in page


def test_an_event_that_gets_a_deleted_ones_id_does_not_get_its_trail(arena, events):
    """A restore sets each sequence to the highest id that still exists."""
    old = events["classroom"]
    audit.record(None, "test.act", "Something private.", event=old)
    Classroom.objects.filter(pk=old.pk).delete()
    new = Classroom.objects.create(pk=old.pk, name="Another", code=old.code)
    assert list(selectors.iter_records(new)) == []
    assert [record.event.is_deleted for record in selectors.iter_records(None)] == [True]


def test_a_deleted_accounts_name_is_gone_and_its_records_stay(arena, events):
    zelda = arena.user("zelda")
    set_organiser(zelda, True, by=arena.user("operator"))
    audit.record(zelda, "test.act", "Something.", event=events["ladder"], user=zelda)
    delete_account(zelda)
    page, records, rows = read_every_way(arena, "operator", "/")
    assert [record["user"] for record in records] == [f"deleted-{zelda.pk}"] * 3
    assert "zelda" not in f"{page} {records} {rows} {list(LogEntry.objects.values())}"


def test_a_long_trail_is_paged_and_exported_whole(arena, events, monkeypatch, django_assert_max_num_queries):
    monkeypatch.setattr(selectors, "_BATCH_SIZE", 7)
    for number in range(60):
        audit.record(arena.user(f"u{number}"), "test.act", str(number), event=events["ladder"])
    api = arena.api("organiser")
    with django_assert_max_num_queries(12):
        first = api.get("/api/v1/ladders/club/audit/").json()
    second = api.get(first["next"]).json()
    assert [int(each["summary"]) for each in first["results"] + second["results"]] == [*range(59, -1, -1)]
    page, _, rows = read_every_way(arena, "organiser", "/ladders/club/")
    assert ([int(row["summary"]) for row in rows], 'rel="next"' in page) == ([*range(60)], True)


def test_a_summary_stays_text(arena, events):
    audit.record(None, "test.act", "=1+1 <script>\0")
    page, [record], [row] = read_every_way(arena, "operator", "/")
    assert (record["summary"], row["summary"]) == ("=1+1 <script>\ufffd", "'=1+1 <script>\ufffd")
    assert "=1+1 &lt;script&gt;" in page


def test_the_manage_slots_and_the_operators_organise_page_link_to_the_trails(arena, events):
    for key, event in events.items():
        kind = key.removesuffix("room")
        context = Context({key: event, kind: event, "may_manage": True})
        slot = Template(f'{{% slot "manage-{kind}" %}}').render(context)
        assert f'href="{event.get_absolute_url()}audit/"' in slot
    assert 'href="/audit/"' in arena.browser("operator").get("/organise/").text
    assert 'href="/audit/"' not in arena.browser("organiser").get("/organise/").text
