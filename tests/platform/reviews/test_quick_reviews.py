"""Reviews by the evaluator, which the web process computes itself."""

import pytest

from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services.lifecycle import enqueue
from hotel_platform.matches.models import Game, Match
from hotel_platform.matches.periodic import measure_waiting_matches
from hotel_platform.reviews import cache, conf, services
from hotel_platform.reviews.models import Review


@pytest.fixture
def urls(arena):
    match = arena.match(deals=2, ruleset="classic")
    arena.worker.run(match.job_id)
    return [f"/games/{game.pk}/chances.json" for game in match.games.filter(sitting=0).order_by("pk")]


def test_a_review_comes_at_once_and_has_the_luck_that_is_recorded_later(urls, client):
    before = client.get(urls[0]).json()
    measure_waiting_matches()
    game = Game.objects.earliest("pk")
    assert (client.get(urls[0]).json(), before["model"]) == (before, game.match.luck_model)
    assert [row["luck"] for row in before["split"]] == [round(1000 * luck) for luck in game.luck]
    assert not Job.objects.filter(kind="review").exists()
    Match.objects.update(luck_model="")
    Game.objects.update(luck=None)
    cache.reviews.clear()
    assert client.get(urls[0]).json() == before


def test_a_review_is_computed_once_and_not_served_after_its_game_is_hidden_or_pruned(
    urls, client, monkeypatch
):
    first = client.get(urls[0]).json()
    assert client.get(urls[1]).json() != first
    monkeypatch.delattr(services, "review_game")
    assert client.get(urls[0]).json() == first
    Game.objects.update(decisions=b"")
    assert client.get(urls[0]).status_code == 410
    Match.objects.update(is_held=True)
    assert client.get(urls[0]).status_code == 404


def test_a_busy_process_serves_what_it_has_and_asks_the_others_to_come_back(urls, client):
    client.get(urls[0])
    with cache.computing:
        assert [client.get(url).status_code for url in urls] == [200, 202]
    assert client.get(urls[1]).status_code == 200


def test_a_stored_review_is_still_served_and_an_unfinished_one_is_not_waited_for(urls, client):
    for game, chances in zip(
        Game.objects.filter(sitting=0).order_by("pk"), [{"playouts": 400}, None], strict=True
    ):
        Review.objects.create(game=game, job=enqueue("review", []), chances=chances)
    assert [client.get(url).json()["playouts"] for url in urls] == [400, 0]


def test_only_new_reviews_count_against_a_visitors_limit(
    urls, arena, client, start_redis, socket_folder, settings, monkeypatch
):
    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/redis.sock"
    start_redis()
    monkeypatch.setattr(conf, "MAX_QUICK_PER_MINUTE", 1)
    assert [client.get(url).status_code for url in (*urls, urls[0])] == [200, 429, 200]
    assert arena.browser("ann").get(urls[1]).status_code == 200
