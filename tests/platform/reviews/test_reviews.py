"""Winning chances: asked for by a reader, worked out by a worker, stored once."""

import pytest

from hotel_contracts.jobs import DUE_REVIEWS, Claim, MatchReport, ReviewReport
from hotel_engine import replay_from_dict
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services import MAX_FAILURES
from hotel_platform.matches.models import Game, Match
from hotel_platform.reviews import conf
from hotel_platform.reviews.models import Review
from hotel_platform.reviews.services import forget_pruned
from hotel_platform.reviews.turns import give_a_review_its_turn
from hotel_viewer.chances import analyse

REVIEWS = Job.objects.filter(kind="review").order_by("pk")


def played(arena, deals=1):
    match = arena.match(deals=deals)
    arena.worker.run(match.job_id)
    return [f"/games/{game.pk}/chances.json" for game in match.games.order_by("pk")]


def work(arena, job):
    order = arena.worker.claim(job.pk)
    report = ReviewReport(analyse(replay_from_dict(order.replay), effort=2000))
    assert arena.worker.report(job.pk, order, report).status_code == 204
    return order, report.chances


def due():
    give_a_review_its_turn()
    return list(REVIEWS.queued().filter(queue=DUE_REVIEWS))


def test_the_first_request_makes_one_job_whose_report_is_stored_once_and_served(arena, client):
    url = played(arena)[0]
    assert client.get(url.replace("chances", "viewer")).json()["chances_url"] == url
    assert not REVIEWS.exists()
    assert [client.get(url).status_code for _ in range(2)] == [202, 202]
    job = REVIEWS.get()
    order, chances = work(arena, job)
    assert arena.worker.report(job.pk, order, ReviewReport(chances | {"playouts": 7})).status_code == 204
    assert (job.queue, client.get(url).json()) == ("review", chances)


def test_a_report_that_does_not_fit_the_game_is_refused(arena, client):
    url = played(arena)[0]
    client.get(url)
    job = REVIEWS.get()
    order = arena.worker.claim(job.pk)
    for report, complaint in [(ReviewReport({"format": 1}), "curve"), (MatchReport([]), "is a review")]:
        answer = arena.worker.report(job.pk, order, report)
        assert (answer.status_code, complaint in answer.json()["detail"]) == (400, True)
    assert client.get(url).status_code == 202


def test_a_game_that_the_reader_may_not_see_gets_no_review(arena, client):
    url = played(arena)[0]
    Match.objects.update(is_held=True)
    assert client.get(url).status_code == 404
    assert not REVIEWS.exists()


def test_only_so_many_wait_and_the_next_gets_in_when_one_is_done(arena, client):
    urls = played(arena, deals=3)
    assert {client.get(url).status_code for url in urls} == {202}
    assert REVIEWS.count() == conf.MOST_WAITING < len(urls)
    work(arena, REVIEWS.first())
    client.get(urls[-1])
    assert REVIEWS.last().review.game == Game.objects.latest("pk")


def test_an_abandoned_review_says_so_and_is_not_made_again(arena, client):
    url = played(arena)[0]
    client.get(url)
    arena.worker.fail(REVIEWS.get().pk, MAX_FAILURES)
    answer = client.get(url)
    assert (answer.status_code, "gave up" in answer.json()["detail"], REVIEWS.count()) == (410, True, 1)


def test_a_removed_replay_gets_no_review_and_cancels_one_that_waits(arena, client):
    first, second = played(arena)
    client.get(first)
    Game.objects.update(decisions=b"")
    assert client.get(second).status_code == 410
    assert arena.worker.call(f"jobs/{REVIEWS.get().pk}/claim", Claim("w")).status_code == 409
    assert REVIEWS.get().state == "cancelled"


def test_a_review_is_removed_with_its_replay(arena, client):
    for url in played(arena):
        client.get(url)
    kept, pruned = Game.objects.all()
    Game.objects.filter(pk=pruned.pk).update(decisions=b"")
    forget_pruned()
    assert Review.objects.get().game == kept


def test_one_review_at_a_time_goes_ahead_of_the_matches_with_a_rest_between(arena, client, monkeypatch):
    for url in played(arena):
        client.get(url)
    first, second = REVIEWS.all()
    assert due() == due() == [first]
    work(arena, first)
    monkeypatch.setattr(conf, "REST_SECONDS", 3600)
    assert due() == []
    monkeypatch.setattr(conf, "REST_SECONDS", 0)
    assert due() == [second]


@pytest.fixture
def broker(start_redis, socket_folder, settings):
    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/redis.sock"
    return start_redis()


def test_a_due_review_is_announced_and_stale_messages_do_not_pile_up(arena, client, broker):
    client.get(played(arena)[0])
    broker.lpush("review", *["stale"] * 50)
    give_a_review_its_turn()
    assert (broker.llen(DUE_REVIEWS), broker.llen("review")) == (1, conf.MOST_WAITING)


def test_one_reader_can_order_only_so_many_in_an_hour(arena, client, broker, monkeypatch):
    monkeypatch.setattr(conf, "PER_HOUR", 1)
    first, second = played(arena)
    assert [client.get(url).status_code for url in (first, second, first)] == [202, 429, 202]
    assert arena.browser("ann").get(second).status_code == 202
