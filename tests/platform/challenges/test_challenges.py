import html
import re

import pytest

from hotel_platform.challenges import conf, forms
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
    assert "It is next in the queue" in arena.browser("ann").get(page).text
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


@pytest.fixture
def rivals(arena, monkeypatch):
    monkeypatch.setattr(forms, "RIVALS_PER_PAGE", 2)
    versions = [arena.ready(owner, f"rival-{owner[0]}") for owner in ("bob", "cat", "dan")]
    make_matches()
    return versions


def test_opponents_are_searched_and_paged(arena, rivals):
    browser = arena.browser("ann")

    def find(path="/challenges/", **query):
        return sorted(set(re.findall(r"rival-(\w)", browser.get(path, query).text)))

    assert find() == find("/comparisons/") == []  # The house bots come first.
    assert (find(q="RIVAL"), find(q="rival", page=2), find(q="cat")) == (["b", "c"], ["d"], ["c"])
    assert find(q="\0", page="9" * 30, opponent="9" * 30, third="x") == []
    assert find("/comparisons/", old=rivals[2].pk) == ["d"]


def test_opponents_from_different_searches_play_in_one_challenge(arena, rivals):
    own, browser, kept = arena.ready(), arena.browser("ann"), {}
    for author in ("dan", "bob"):
        page = browser.get("/challenges/", {**kept, "q": author}).text
        [query] = re.findall(r'href="(\?[^"]*)" aria-label="Choose', page)
        page = browser.get(f"/challenges/{html.unescape(query)}").text
        kept = dict(re.findall(r'type="hidden" name="([a-z]{1,8})" value="(\d+)"', page))
    assert re.findall(r'value="(\d+)" selected', page) == [str(rivals[2].pk), str(rivals[0].pk)]
    url = browser.post("/challenges/", {**kept, "version": own.pk, "ladder": "main"}).url
    match = Match.objects.get(challenge__isnull=False)
    assert (url, {each.version for each in match.entrants.all()}) == (
        match.get_absolute_url(),
        {own, rivals[0], rivals[2]},
    )
