from hotel_platform.challenges import conf
from hotel_platform.jobs.models import Job
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.periodic import make_matches, refit_ratings
from hotel_platform.matches.models import Match
from tests.platform.ladders.running import board, call, listed


def ask(arena, version, *opponents, by="ann", **more):
    ids = [opponent.pk for opponent in opponents]
    return call(arena, by, "post", "challenges", version=version.pk, opponents=ids, **more)


def test_a_challenge_is_played_and_changes_no_rating(arena):
    own, other = arena.ready(), arena.ready("bob")
    make_matches()
    form = {"version": own.pk, "opponent": other.pk, "third": arena.house("random")[0].pk, "ladder": "main"}
    page = arena.browser("ann").post("/challenges/", form).url
    match = Match.objects.get(pk=listed(arena, "challenges", "ann")[0]["match"])
    arena.worker.run(match.job_id)
    refit_ratings()
    assert (page, match.seats, match.games.count(), board(arena)) == (match.get_absolute_url(), 3, 6, [])
    assert not Season.objects.stale().exists()
    assert listed(arena, "challenges", "bob") == []


def test_a_challenge_is_with_ones_own_version_against_those_on_show(arena):
    own, retired, playing = arena.ready(), arena.ready("bob", mark="1"), arena.ready("bob", mark="2")
    make_matches()
    assert ask(arena, own, playing, by=None).status_code == 401
    for answer, complaint in [
        (ask(arena, playing, own), "not a version of yours"),
        (ask(arena, own, retired), "cannot be challenged"),
        (ask(arena, own, own), "no version twice"),
        (ask(arena, own), "1 to 3 opponents"),
        (ask(arena, own, playing, ladder="none"), "no ladder none"),
    ]:
        assert (answer.status_code, complaint in answer.json()["detail"]) == (400, True)


def test_challenges_have_a_daily_quota_and_a_short_queue(arena, monkeypatch):
    monkeypatch.setattr(conf, "CHALLENGES_PER_DAY", 4)
    own, [house] = arena.ready(), arena.house("random")
    assert [ask(arena, own, house).status_code for _ in range(4)] == [201, 201, 201, 429]
    Job.objects.update(state="done")
    assert ask(arena, own, house).status_code == 201
    assert "Try again in 1 day" in ask(arena, own, house).json()["detail"]
