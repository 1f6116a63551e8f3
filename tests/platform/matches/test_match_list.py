import re

import pytest

from hotel_platform.arena.selectors import get_featured_game
from hotel_platform.jobs.models import Job, JobState
from hotel_platform.ladders.models import Ruling
from hotel_platform.ladders.periodic import make_matches
from hotel_platform.matches.models import Match
from tests.platform.ladders.helpers import call_api, get_list, play_until_closed, post_ruling, season_step
from tests.platform.pages import get_text


def add_match(arena, ranks):
    """Store a rated match with these ranks, by version. If they are None, it stays queued."""
    match = arena.match(*ranks, rated=True)
    for version, rank in ranks.items():
        match.entrants.filter(version=version).update(rank=rank, games=4, mean_place=1, deal_points=[1, 1])
    if any(ranks.values()):
        Job.objects.filter(pk=match.job_id).update(state=JobState.DONE, finished_at=match.created_at)
    return match.pk


def list_on_page(arena, **query):
    return sorted(map(int, re.findall(r"Match (\d+)", get_text(arena.browser(), "/matches/", **query))))


def list_in_api(arena, **query):
    return sorted(match["id"] for match in get_list(arena, "matches", **query))


def list_void(arena):
    """Return the void matches, on which the list's page and the API must agree."""
    in_api = {match["id"] for match in get_list(arena, "matches", limit=500) if match["is_void"]}
    rows = re.split(r"Match (?=\d)", get_text(arena.browser(), "/matches/", limit=500))[1:]
    assert {int(row.split()[0]) for row in rows if " void " in row} == in_api
    return in_api


def test_matches_are_found_by_part_of_a_name_and_by_result(arena):
    ann, ann_2, bob = arena.ready("ann"), arena.ready("ann", mark="2"), arena.ready("bob")
    longer, [builder] = arena.ready("cyd", "eager-beaver"), arena.house("builder")
    a = add_match(arena, {ann: 1, builder: 2})
    b = add_match(arena, {ann_2: 2, bob: 1})
    c = add_match(arena, {bob: 1, builder: 1, longer: 3})
    d = add_match(arena, {longer: 1, builder: 2})
    e = add_match(arena, {ann_2: None, builder: None})
    for query, expected in [
        ({"name": "BUILDER"}, [a, c, d, e]),
        ({"name": " beav "}, [c, d]),
        ({"name": "eager by ann"}, [a, b, e]),
        ({"name": "eager v2 by Ann"}, [b, e]),
        ({"name": "%"}, []),
        ({"name": "eager v99999999999999999999"}, []),
        ({"name": "builder", "result": "lost"}, [a, d]),
        ({"name": "builder", "result": "drawn"}, [c]),
        ({"name": "builder", "result": "won"}, []),
        ({"bot": ann.bot_id, "result": "won"}, [a]),
        ({"bot": ann.bot_id, "result": "lost"}, [b]),
        ({"version": ann.pk, "result": "lost"}, []),
        ({"bot": longer.bot_id, "name": "builder", "result": "won"}, [d]),
    ]:
        assert list_on_page(arena, **query) == list_in_api(arena, **query) == expected, query
    assert list_on_page(arena, name="eager") == [a, b, c, d, e]
    assert list_in_api(arena, name="eager") == [a, b, c, e]


def test_the_list_says_whose_matches_it_shows(arena):
    ann, _ = arena.ready("ann"), arena.ready("bob")
    for query, sentence in [
        ({"bot": ann.bot_id}, "Of eager by ann."),
        ({"version": ann.pk}, "Of eager v1 by ann."),
        ({"name": "eag"}, "Of eager by ann, eager by bob."),
        ({"name": "<nobody>"}, "No bot has such a name."),
        ({"bot": 10**9}, "There is no such bot."),
        ({"result": "won"}, "Name a bot, to see the matches that it has won."),
    ]:
        assert sentence in get_text(arena.browser(), "/matches/", **query)
    refusal = arena.api().get("/api/v1/matches/?result=won")
    assert (refusal.status_code, "Name a bot" in refusal.json()["detail"]) == (400, True)


def test_a_void_match_is_marked_everywhere_until_the_ruling_is_lifted(arena):
    version, browser = arena.ready(), arena.browser()
    match = arena.match(version, *arena.house("random"), deals=1, rated=True)
    arena.worker.run(match.job_id)
    game = match.games.first()
    paths = [
        "/",
        "/ladders/main/",
        *(each.get_absolute_url() for each in (match, game, version, version.bot)),
    ]

    def observe():
        results = [list_in_api(arena, version=version.pk, result=each) for each in ("won", "lost", "drawn")]
        return {
            *(bool(re.search(r"\bvoid\b", get_text(browser, path))) for path in paths),
            list_void(arena) == {match.pk},
            browser.get(f"/api/v1/games/{game.pk}/").json()["is_void"],
            get_featured_game() is None,
            not any(results),
        }

    assert observe() == {False}
    ruling = post_ruling(arena, match=match.pk).json()["id"]
    assert observe() == {True}
    call_api(arena, "organiser", "post", f"ladders/main/rulings/{ruling}/lift")
    assert observe() == {False}


@pytest.mark.parametrize("is_before_close", [True, False])
def test_a_disqualification_voids_the_matches_that_the_ratings_leave_out(arena, is_before_close):
    ann, bob = arena.ready("ann"), arena.ready("bob")
    make_matches()
    rated = add_match(arena, {ann: 1, bob: 2})
    unrated = add_match(arena, {ann: 1, bob: 2})
    Match.objects.filter(pk=unrated).update(contest=None)
    if is_before_close:
        post_ruling(arena, version=ann.pk)
    season_step(arena, "close", final_matches=3, podium_share=0)
    play_until_closed(arena)
    if is_before_close:
        call_api(arena, "organiser", "post", f"ladders/main/rulings/{Ruling.objects.get().pk}/lift")
    else:
        assert post_ruling(arena, version=ann.pk).status_code == 201
    assert list_void(arena) & {rated, unrated} == ({rated} if is_before_close else set())


def test_a_queued_match_has_its_place_in_the_queue(arena):
    played, first, second = (arena.match() for _ in range(3))
    arena.worker.run(played.job_id)
    places = {
        match["id"]: match["queue"] and match["queue"]["position"] for match in get_list(arena, "matches")
    }
    assert places == {played.pk: None, first.pk: 1, second.pk: 2}
    assert call_api(arena, None, "get", f"matches/{second.pk}").json()["queue"]["position"] == 2
