from hotel_platform.challenges import conf
from hotel_platform.jobs.models import Job
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.periodic import make_matches, refit_ratings
from hotel_platform.matches.models import Match
from tests.platform.ladders.helpers import call_api, get_list, get_standings


def post_challenge(arena, version, *opponents, by="ann", **more):
    ids = [opponent.pk for opponent in opponents]
    return call_api(arena, by, "post", "challenges", version=version.pk, opponents=ids, **more)


def test_a_challenge_is_played_and_changes_no_rating(arena):
    own, other = arena.ready(), arena.ready("bob")
    make_matches()
    form = {"version": own.pk, "opponent": other.pk, "third": arena.house("random")[0].pk, "ladder": "main"}
    page = arena.browser("ann").post("/challenges/", form).url
    match = Match.objects.get(pk=get_list(arena, "challenges", "ann")[0]["match"])
    arena.worker.run(match.job_id)
    refit_ratings()
    assert (page, match.seats, match.games.count(), get_standings(arena)) == (
        match.get_absolute_url(),
        3,
        6,
        [],
    )
    assert not Season.objects.stale().exists()
    assert get_list(arena, "challenges", "bob") == []


def test_a_challenge_needs_an_own_version_and_available_opponents(arena):
    own, retired, playing = arena.ready(), arena.ready("bob", mark="1"), arena.ready("bob", mark="2")
    make_matches()
    assert post_challenge(arena, own, playing, by=None).status_code == 401
    for response, expected_error in [
        (post_challenge(arena, playing, own), "not a version of yours"),
        (post_challenge(arena, own, retired), "cannot be challenged"),
        (post_challenge(arena, own, own), "no version twice"),
        (post_challenge(arena, own), "1 to 3 opponents"),
        (post_challenge(arena, own, playing, ladder="none"), "no ladder none"),
    ]:
        assert (response.status_code, expected_error in response.json()["detail"]) == (400, True)


def test_challenges_have_a_daily_quota_and_a_short_queue(arena, monkeypatch):
    monkeypatch.setattr(conf, "CHALLENGES_PER_DAY", 4)
    own, [house] = arena.ready(), arena.house("random")
    assert [post_challenge(arena, own, house).status_code for _ in range(4)] == [201, 201, 201, 429]
    Job.objects.update(state="done")
    assert post_challenge(arena, own, house).status_code == 201
    assert "Try again in 1 day" in post_challenge(arena, own, house).json()["detail"]
