"""Winning chances: requested by a user, computed by a worker, stored once."""

import pytest

from hotel_contracts.jobs import Claim, MatchReport, ReviewReport
from hotel_engine import replay_from_dict
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services.lifecycle import MAX_FAILURES
from hotel_platform.matches.models import Game, Match
from hotel_platform.reviews import conf
from hotel_platform.reviews.models import Review
from hotel_platform.reviews.periodic import delete_pruned_reviews
from hotel_viewer.chances import analyse

REVIEWS = Job.objects.filter(kind="review").order_by("pk")


def play_match(arena, deals=1):
    match = arena.match(deals=deals)
    arena.worker.run(match.job_id)
    return [f"/games/{game.pk}/chances.json" for game in match.games.order_by("pk")]


def run_review(arena, job):
    spec = arena.worker.claim(job.pk)
    report = ReviewReport(analyse(replay_from_dict(spec.replay), effort=2000))
    assert arena.worker.report(job.pk, spec, report).status_code == 204
    return spec, report.chances


def test_the_first_request_makes_one_job_whose_report_is_stored_once_and_served(arena, client):
    url = play_match(arena)[0]
    assert client.get(url.replace("chances", "viewer")).json()["chances_url"] == url
    assert not REVIEWS.exists()
    assert [client.get(url).status_code for _ in range(2)] == [202, 202]
    job = REVIEWS.get()
    spec, chances = run_review(arena, job)
    assert arena.worker.report(job.pk, spec, ReviewReport(chances | {"playouts": 7})).status_code == 204
    assert (job.queue, client.get(url).json()) == ("review", chances)


def test_a_report_that_does_not_fit_the_game_is_refused(arena, client):
    url = play_match(arena)[0]
    client.get(url)
    job = REVIEWS.get()
    spec = arena.worker.claim(job.pk)
    for report, message in [(ReviewReport({"format": 1}), "curve"), (MatchReport([]), "is a review")]:
        response = arena.worker.report(job.pk, spec, report)
        assert (response.status_code, message in response.json()["detail"]) == (400, True)
    assert client.get(url).status_code == 202


def test_a_game_that_the_user_may_not_see_gets_no_review(arena, client):
    url = play_match(arena)[0]
    Match.objects.update(is_held=True)
    assert client.get(url).status_code == 404
    assert not REVIEWS.exists()


def test_the_queue_is_limited_and_the_next_gets_in_when_one_is_done(arena, client):
    urls = play_match(arena, deals=3)
    assert {client.get(url).status_code for url in urls} == {202}
    assert REVIEWS.count() == conf.MAX_PENDING < len(urls)
    run_review(arena, REVIEWS.first())
    client.get(urls[-1])
    assert REVIEWS.last().review.game == Game.objects.latest("pk")


def test_an_abandoned_review_says_so_and_is_not_made_again(arena, client):
    url = play_match(arena)[0]
    client.get(url)
    arena.worker.fail(REVIEWS.get().pk, MAX_FAILURES)
    response = client.get(url)
    assert (response.status_code, "gave up" in response.json()["detail"], REVIEWS.count()) == (410, True, 1)


def test_a_removed_replay_gets_no_review_and_cancels_one_that_waits(arena, client):
    first, second = play_match(arena)
    client.get(first)
    Game.objects.update(decisions=b"")
    assert client.get(second).status_code == 410
    assert arena.worker.call(f"jobs/{REVIEWS.get().pk}/claim", Claim("w")).status_code == 409
    assert REVIEWS.get().state == "cancelled"


def test_a_review_is_removed_with_its_replay(arena, client):
    for url in play_match(arena):
        client.get(url)
    kept, pruned = Game.objects.all()
    Game.objects.filter(pk=pruned.pk).update(decisions=b"")
    delete_pruned_reviews()
    assert Review.objects.get().game == kept


@pytest.fixture
def broker(start_redis, socket_folder, settings):
    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/redis.sock"
    return start_redis()


def test_one_user_can_request_only_so_many_in_an_hour(arena, client, broker, monkeypatch):
    monkeypatch.setattr(conf, "MAX_PER_HOUR", 1)
    first, second = play_match(arena)
    assert [client.get(url).status_code for url in (first, second, first)] == [202, 429, 202]
    assert arena.browser("ann").get(second).status_code == 202
