"""What holds for every page and every route of the API."""

import re
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from prometheus_client.parser import text_string_to_metric_families

from hotel_platform.accounts.services.users import create_api_token
from hotel_platform.matches.models import Game


def pages(version, game):
    return [
        *("/", "/ladders/main/", "/matches/", "/bots/mine/", "/bots/upload/"),
        *("/accounts/signup/", "/accounts/login/", "/accounts/tokens/"),
        *(each.get_absolute_url() for each in (version, version.bot, game, game.match)),
    ]


def routes(version, game):
    paths = ["bots", "versions", "matches", "games", "ladders", "ladders/main", "ladders/main/standings"]
    paths += [f"bots/{version.bot_id}", f"versions/{version.pk}", f"matches/{game.match_id}"]
    paths += [f"games/{game.pk}{part}" for part in ("", "/replay", "/logs")]
    return [f"/games/{game.pk}/viewer.json", "/metrics", *(f"/api/v1/{path}/" for path in paths)]


def play_match(arena, deals):
    version = arena.ready(mark=f"{deals} deals")
    arena.play_ladder()
    match = arena.match(version, *arena.house("random", "builder"), deals=deals)
    arena.worker.run(match.job_id)
    return version, Game.objects.filter(match=match).first()


@pytest.mark.sqlite_only
def test_the_number_of_queries_does_not_grow_with_the_data(arena):
    browser = arena.browser("ann")

    def queries(version, game):
        counts = []
        for path in pages(version, game) + routes(version, game):
            with CaptureQueriesContext(connection) as captured:
                assert browser.get(path).status_code == 200, path
            counts.append((re.sub(r"/\d+", "/N", path), len(captured)))
        return counts

    few = queries(*play_match(arena, deals=1))
    for owner, name in [("ann", "second"), ("bob", "third"), ("cyd", "fourth")]:
        arena.ready(owner, name)
        create_api_token(arena.user("ann"))
    arena.play_ladder(2)
    assert queries(*play_match(arena, deals=3)) == few


def test_pages_have_a_strict_policy_and_nothing_that_it_would_block(arena):
    browser = arena.browser("ann")
    for path in [*pages(*play_match(arena, deals=1)), "/nowhere/"]:
        response = browser.get(path)
        assert response["Content-Security-Policy"].startswith("default-src 'self';")
        assert "unsafe" not in response["Content-Security-Policy"]
        assert not re.search(
            r"<style|\sstyle=|\son\w+=|<script(?![^>]* src=)|(src|href)=\"(https?:)?//", response.text
        )


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("matches/?bot=x", 400),
        (f"matches/?version={10**30}", 400),
        ("matches/?status=lost", 400),
        ("matches/?ladder=%00", 400),
        ("matches/?after=-1", 400),
        ("matches/?after=²", 400),
        ("matches/?limit=501", 400),
        (f"matches/{10**30}/", 404),
        ("games/1/", 404),
        ("ladders/none/", 404),
        ("nowhere/", 404),
    ],
)
def test_a_bad_address_gets_a_page_or_a_detail(arena, client, path, status):
    page, route = client.get(f"/{path}"), client.get(f"/api/v1/{path}")
    assert (page.status_code, route.status_code) == (status, status)
    assert f"Error {status}" in page.text
    assert list(route.json()) == ["detail"]


def test_an_unknown_host_name_is_told_the_arenas_address(arena, client):
    response = client.get("/", headers={"Host": "elsewhere.test"})
    assert (response.status_code, "HOTEL_URL" in response.text) == (400, True)


def test_a_body_of_unstated_length_is_refused_and_not_taken_for_empty(arena):
    assert arena.api("ann").post("/api/v1/bots/", headers={"Transfer-Encoding": "chunked"}).status_code == 411


def test_health_follows_the_database(arena, client):
    def broken(*_):
        raise OperationalError

    assert client.get("/healthz").status_code == 200
    with connection.execute_wrapper(broken):
        assert client.get("/healthz").status_code == 503


def test_metrics_count_jobs_queues_and_workers(arena, client):
    arena.ready()
    arena.match()
    arena.worker.hello(slots=3)
    families = text_string_to_metric_families(client.get("/metrics").text)
    values = {
        (each.name, *each.labels.values()): each.value for family in families for each in family.samples
    }
    assert values["hotel_jobs", "build", "done"] == values["hotel_queue_depth", "match"] == 1
    assert values["hotel_jobs", "match", "done"] == 0
    assert values[("hotel_worker_slots",)] == 3


def test_the_schema_is_valid_and_served(arena, client):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=StringIO())
    assert "/api/v1/ladders/{slug}/standings/" in client.get("/api/v1/schema/?format=json").json()["paths"]


def test_the_migrations_match_the_models(db):
    output = StringIO()
    call_command("makemigrations", "--check", "--dry-run", stdout=output)
    assert "No changes" in output.getvalue()
