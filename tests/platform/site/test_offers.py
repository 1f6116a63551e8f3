"""A page offers a button only when it works, and says only what is true."""

from hotel_platform.ladders.models import Ladder, Ruling
from hotel_platform.ladders.periodic import make_matches
from hotel_platform.matches.models import Game
from tests.platform.ladders.helpers import call_api, play_until_closed, post_ruling, run_ladders, season_step
from tests.platform.pages import get_text
from tests.platform.tournaments.driver import TournamentDriver


def test_a_bots_page_shows_the_habits_of_the_version_that_plays(arena):
    first, second = arena.ready(), arena.ready(mark="2")
    arena.worker.run(arena.match(first, second, deals=1).job_id)
    make_matches()
    browser, page = arena.browser("ann"), first.bot.get_absolute_url()
    assert "v2, in 2 public games" in get_text(browser, page)
    browser.post(f"/ladders/main/places/{first.bot_id}/activate/", {"version": first.pk})
    assert "v1, in 2 public games" in get_text(browser, page)
    season_step(arena, "close", final_matches=3, podium_share=0)
    play_until_closed(arena)
    assert "v1, in 2 public games" in get_text(browser, page)


def test_a_challenge_is_offered_for_exactly_the_versions_that_accept_one(arena):
    own = arena.ready("ann")
    rivals = [arena.ready("bob"), arena.ready("bob", mark="2"), arena.ready("bob", "spare")]
    rivals += arena.house("search")
    make_matches()
    offered = ["Challenge it" in get_text(arena.browser("ann"), each.get_absolute_url()) for each in rivals]
    accepted = [
        call_api(arena, "ann", "post", "challenges", version=own.pk, opponents=[each.pk]).status_code == 201
        for each in rivals
    ]
    assert offered == accepted == [False, True, False, True]


def test_rulings_are_offered_and_lifted_only_where_they_can_be(arena):
    ann, _, browser = arena.ready("ann"), arena.ready("bob"), arena.browser("organiser")
    run_ladders()
    head_to_head = f"/ladders/main/head-to-head/{ann.pk}/"
    assert "Disqualify this" in get_text(browser, head_to_head)
    post_ruling(arena, match=arena.season.contest.matches.first().pk)
    post_ruling(arena, version=ann.pk)
    assert "Disqualify this" not in get_text(browser, head_to_head)
    text = get_text(browser, "/ladders/main/rulings/")
    assert (text.count("Lift"), "eager v1 by ann is disqualified" in text) == (2, True)

    season_step(arena, "close", final_matches=3, podium_share=0)
    play_until_closed(arena)
    text = get_text(browser, "/ladders/main/rulings/")
    assert (text.count("Lift"), "Lift for later seasons" in text) == (1, True)
    for ruling in Ruling.objects.all():
        response = call_api(arena, "organiser", "post", f"ladders/main/rulings/{ruling.pk}/lift")
        assert (response.status_code == 200) == ruling.can_be_lifted
    assert "Lift" not in get_text(browser, "/ladders/main/rulings/")


def test_a_frozen_ladder_does_not_invite_entries(arena):
    Ladder.objects.update(enters_authors=False)
    arena.ready()

    def list_offers():
        text = get_text(arena.browser("ann"), "/ladders/main/")
        return [offer for offer in ("Enter a bot", "Join with eager") if offer in text]

    assert len(list_offers()) == 2
    season_step(arena, "freeze")
    assert list_offers() == []


def test_a_tournament_speaks_of_held_results_only_while_it_has_some(arena):
    cup, browser = TournamentDriver(arena, 4, held_from=2), arena.browser("organiser")

    def observe():
        return {
            "results are held back" in get_text(browser, cup.page),
            "Peek" in get_text(browser, cup.page),
            "seeing results that are held back" in get_text(browser, cup.page, peek="true"),
            "Reveal everything" in get_text(browser, f"{cup.page}manage/"),
        }

    assert observe() == {False}
    cup.start()
    assert observe() == {False}
    cup.finish()
    assert observe() == {True}
    cup.send("reveal/")
    assert observe() == {False}


def test_a_match_without_replays_does_not_offer_to_show_them(arena):
    match = arena.match(deals=1)
    arena.worker.run(match.job_id)
    assert "Watch the first game" in get_text(arena.browser(), match.get_absolute_url())
    Game.objects.update(decisions=b"")
    text = get_text(arena.browser(), match.get_absolute_url())
    assert ("Watch the first game" in text, "replays were removed" in text) == (False, True)
