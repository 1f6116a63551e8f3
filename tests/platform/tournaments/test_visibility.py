"""Nothing that others can fetch leaks held results or a private tournament."""

import io
import re
from datetime import timedelta
from itertools import product
from zipfile import ZipFile

import pytest
from django.db import transaction
from django.urls import URLPattern, reverse
from django.utils import timezone

from hotel_platform import urls
from hotel_platform.bots.models import Bot, Version
from hotel_platform.jobs.models import Worker
from hotel_platform.matches.models import Game, Match
from hotel_platform.tournaments.periodic import run_rounds
from hotel_platform.tournaments.selectors import history
from tests.platform.tournaments.driver import TournamentDriver, by_name

# Form tokens, and what depends on the time of asking.
NOISE = re.compile(
    rb'value="\w{64}"|"form_id" value=".*?"|<time.*?</time>|(?m:^(DTSTAMP|hotel_\w*_seconds\S* ).*)'
)
UNRELATED = re.compile(r"schema|docs/|worker/|guide|kit|practice|play/|log-?out|package|source|readyz")
ROUTES = [("", route) for route in urls.urlpatterns if isinstance(route, URLPattern)]
ROUTES += [("api:", route) for route in urls.api]


def list_paths(cup):
    """Of every app's routes, for this tournament, its bots and its rounds."""
    bots = [cup.entry(name).bot for name in ["bot-01", "bot-04"]]
    for prefix, route in ROUTES:
        text, names = str(route.pattern), list(route.pattern.converters)
        ids = {"bots": [bot.pk for bot in bots], "versions": [bot.current_id for bot in bots]}
        values = {
            "slug": [cup.slug if text.startswith("tournaments") else "main"],
            "pk": ids.get(text.partition("/")[0], []),
            "number": [2, 3, 4],
            "table": [1],
        }
        if not UNRELATED.search(text):
            for chosen in product(*(values.get(name, []) for name in names)):
                yield reverse(prefix + route.name, kwargs=dict(zip(names, chosen, strict=True)))
    for query in [
        f"bot={bots[0].pk}",
        "name=bot-04",
        "faults=true",
        "status=queued",
        f"tournament={cup.slug}",
    ]:
        yield f"/api/v1/matches/?{query}"
    yield from [f"{cup.page}?peek=true", f"{cup.route}archive/?peek=true", f"{cup.route}rounds/3/?peek=true"]


def fetch(client, path):
    response = client.get(path)
    if path.endswith(("/data.zip", "/me/data/")) and response.status_code == 200:
        with ZipFile(io.BytesIO(response.getvalue())) as data:  # The trail has the time of this download.
            return {name: data.read(name) for name in data.namelist() if not name.startswith("audit")}
    return response.status_code, NOISE.sub(b"", response.getvalue())


def list_match_paths(match, game):
    for prefix, route in ROUTES:
        pk = {"matches": match, "games": game}.get(str(route.pattern).partition("/")[0])
        if pk and list(route.pattern.converters) == ["pk"]:
            yield reverse(prefix + route.name, args=[pk])


@pytest.mark.sqlite_only
def test_a_visitor_and_an_entrant_fetch_the_same_under_different_hidden_outcomes(arena):
    cup = TournamentDriver(arena, 4, format="double_elimination", held_from=2)
    Version.objects.filter(bot__name="bot-04").update(language="cpp")  # Queues are named after languages.
    cup.start().play_round()
    readers, paths = [arena.browser(), arena.browser("owner-04")], list(list_paths(cup))
    assert {"/metrics", "/api/v1/games/", f"{cup.page}results.csv"} <= set(paths)

    def over():
        cup.finish()

    def under_way_after_upsets_a_tie_and_trouble():
        cup.play_round(lambda names: [])
        cup.play_round(lambda names: by_name(names)[::-1])
        cup.send(f"entries/{cup.entry('bot-02').pk}/disqualify/", {"reason": "Secret."})
        run_rounds()
        assert cup.queued_matches()

    seen, peeks = [], []
    for outcome in (over, under_way_after_upsets_a_tie_and_trouble):
        with transaction.atomic():
            outcome()
            # The workers stay live however long the requests take.
            Worker.objects.update(seen_at=timezone.now() + timedelta(days=1))
            fetched = {(n, path): fetch(reader, path) for n, reader in enumerate(readers) for path in paths}
            own = Game.objects.filter(
                match__is_held=True, match__entrants__version__bot__name="bot-04"
            ).first()
            hidden, missing = list_match_paths(own.match_id, own.pk), list_match_paths(10**9, 10**9)
            for path, nowhere in zip(hidden, missing, strict=True):
                assert fetch(readers[1], path) == fetch(readers[1], nowhere), path
            assert readers[1].get(f"/api/v1/games/?match={own.match_id}").json()["results"] == []
            cup.send(f"entries/{cup.entry('bot-04').pk}/withdraw/", by="owner-04", status=204)
            seen.append(fetched | {"after leaving": fetch(readers[1], f"{cup.route}standings/")})
            peeks.append(cup.get("standings/?peek=true", "organiser"))
            transaction.set_rollback(True)
        history._load_earlier_rounds.cache_clear()
    assert peeks[0] != peeks[1]
    assert [key for key in seen[0] if seen[0][key] != seen[1][key]] == []


def test_rounds_are_revealed_one_by_one_with_their_replays(arena):
    cup = TournamentDriver(arena, 4, held_from=1).start()
    assert "not decided" in cup.send("reveal/", status=409)["detail"]
    cup.send("", {"held_from": None}, method="patch", status=409)
    cup.finish()
    assert "Reveal round 1" in arena.browser("organiser").get(cup.page).text
    shown = []
    for _ in range(2):
        shown.append((cup.get()["state"], Match.objects.public().count(), cup.places()["bot-04"]))
        assert 'class="podium"' not in arena.browser("organiser").get(cup.page).text
        cup.send("reveal/")
    assert shown == [("running", 0, 1), ("running", 2, 3)]
    assert (cup.get()["state"], Match.objects.public().count()) == ("finished", 3)
    assert arena.api().get(f"{cup.route}archive/").status_code == 200


def test_a_reveal_that_is_sent_twice_shows_one_round(arena):
    cup, browser = TournamentDriver(arena, 4, held_from=1).start().finish(), arena.browser("organiser")
    button = re.search(r'action="(\S+/reveal/)".*?name="round" value="(\d+)"', browser.get(cup.page).text)
    assert "next round to reveal is 1" in cup.send("reveal/", {"round": 2}, status=409)["detail"]
    assert [browser.post(button[1], {"round": button[2]}).status_code for _ in range(2)] == [302, 302]
    assert cup.send("reveal/", {"round": 1})["held_from"] == 2
    assert Match.objects.public().count() == 2


def test_a_final_can_be_held_back_after_the_start_and_everything_revealed_at_once(arena):
    cup = TournamentDriver(arena, 4).start()
    cup.send("", {"held_from": 1}, method="patch", status=409)
    cup.send("", {"held_from": 2}, method="patch")
    assert cup.finish().get("bracket/")["results"][-1]["winner"] is None
    cup.send("reveal-all/")
    assert cup.get("bracket/")["results"][-1]["winner"] == cup.entry("bot-01").pk
    assert Match.objects.public().count() == 3


def test_a_private_tournament_is_for_its_organiser_entrants_and_guests(arena):
    cup = TournamentDriver(arena, 2, is_private=True, name="Hush").start().finish()
    cup.send("invitations/", {"usernames": [arena.user("guest").username]})
    paths = [
        cup.page,
        f"{cup.route}standings/",
        f"{cup.route}archive/",
        Game.objects.first().get_absolute_url(),
    ]
    lists = [
        "/",
        "/tournaments/",
        "/api/v1/tournaments/",
        "/matches/",
        Bot.objects.get(name="bot-01").get_absolute_url(),
    ]
    for name, status in [
        (None, 404),
        ("stranger", 404),
        ("guest", 200),
        ("owner-02", 200),
        ("organiser", 200),
    ]:
        browser = arena.browser(name)
        assert {browser.get(path).status_code for path in paths} == {status}
        assert any("Hush" in browser.get(path).text for path in lists) == (status == 200)
    assert not Match.objects.public().exists()
