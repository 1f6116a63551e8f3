"""Who is in which league, and what each change of a ladder does to that."""

import re
from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from hotel_bot.house import HOUSE_BOTS
from hotel_platform import hooks
from hotel_platform.accounts.services.users import delete_account, get_or_create_user
from hotel_platform.bosses.models import Duel
from hotel_platform.bosses.periodic import play_duels
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.versions import sync_house_bots
from hotel_platform.hooks import NoticeKind
from tests.platform.arena import make_bot_file
from tests.platform.bosses.helpers import (
    enter,
    get_boss_matches,
    get_boss_names,
    get_leagues,
    get_progress,
    give_rank,
    play,
    put_bosses,
)
from tests.platform.ladders.helpers import call_api, get_list, play_until_closed, post_ruling, season_step

DEFAULT = ["house:random", "house:builder", "house:search", "house:master"]


def upload_boss(arena):
    boss = arena.ready("organiser", "guard")
    call_api(arena, "organiser", "delete", f"ladders/main/places/{boss.bot_id}")
    return boss


def test_an_author_climbs_until_a_boss_holds_and_is_told_of_each_league(arena, monkeypatch):
    version, notices = enter(arena), []
    monkeypatch.setattr(hooks.notify, "call", lambda *sent: notices.append(sent))
    assert (get_boss_names(arena), get_leagues(arena)) == (DEFAULT, {"ann": 1})
    play(["random", "builder", "master"])
    assert get_leagues(arena) == {"ann": 3}
    assert "League 3</span>" in arena.browser().get("/ladders/main/").text
    assert [(set(users), notice.kind, notice.text.split(" on ")[0]) for users, notice in notices] == [
        (
            {version.bot.owner_id},
            NoticeKind.LEAGUE,
            f"eager v1 has beaten {boss}. You are in league {new} of 5",
        )
        for boss, new in (("house:random", 2), ("house:builder", 3))
    ]
    progress = get_progress(arena)
    duel = progress["duel"]
    assert (progress["next_boss"]["name"], duel["outcome"], duel["wins"]) == ("house:search", "no_gain", 0)
    page = arena.browser("ann").get(reverse("my-bots")).text
    assert "League 3 of 5" in page
    assert f"It won 0% of the games in {duel['deals']} deals" in page
    assert "did not beat the boss" in page
    assert get_list(arena, "comparisons", "ann") == []


def test_a_new_version_keeps_the_league_and_meets_only_its_boss(arena):
    enter(arena)
    play()
    second = enter(arena, mark="2")
    play(["builder", "search", "master"])
    assert [str(duel.boss.bot) for duel in second.duels.order_by("pk")] == DEFAULT[1:]
    progress = get_progress(arena)
    assert (progress["league"], progress["top_league"], progress["next_boss"]) == (5, 5, None)


def test_wins_outlast_changes_of_the_list(arena):
    enter(arena)
    play(["random", "builder"])
    for bosses, league in [
        (["house:builder", "house:random"], {"ann": 3}),
        (["house:random", "house:miser", "house:builder"], {"ann": 2}),
        ([], {}),
        (DEFAULT, {"ann": 3}),
    ]:
        assert put_bosses(arena, *bosses).status_code == 200
        assert (get_boss_names(arena), get_leagues(arena)) == (bosses, league)
    play_duels()
    assert not get_boss_matches()


def test_a_new_revision_of_a_house_bot_takes_over_and_keeps_the_wins(arena, monkeypatch):
    enter(arena)
    put_bosses(arena, "house:random", "house:builder")
    play()
    for name in ("random", "builder"):
        monkeypatch.setitem(HOUSE_BOTS, name, replace(HOUSE_BOTS[name], revision=2))
    sync_house_bots()
    play_duels()
    progress = get_progress(arena)
    assert (progress["league"], progress["duel"]["boss"]["name"]) == (2, "house:builder v2")


def test_a_disqualified_versions_wins_count_again_when_the_ruling_is_lifted(arena):
    first = enter(arena)
    play()
    enter(arena, mark="2")
    ruling = post_ruling(arena, version=first.pk).json()["id"]
    assert get_leagues(arena) == {"ann": 1}
    call_api(arena, "organiser", "post", f"ladders/main/rulings/{ruling}/lift")
    assert get_leagues(arena) == {"ann": 2}


def test_a_closed_season_keeps_its_bosses_and_leagues_and_the_next_starts_afresh(arena):
    version = enter(arena)
    play(rounds=2)
    season_step(arena, "close", final_matches=3)
    play_duels()
    assert not get_boss_matches()
    play_until_closed(arena)
    put_bosses(arena, "house:miser")
    season_step(arena, "open")
    give_rank(arena, version)
    assert (get_boss_names(arena, season=1), get_leagues(arena, season=1)) == (DEFAULT, {"ann": 2})
    assert (get_boss_names(arena), get_leagues(arena)) == (["house:miser"], {"ann": 1})


def test_an_own_boss_is_one_version_that_need_not_play_and_leaves_with_its_account(arena):
    boss = upload_boss(arena)
    enter(arena)
    put_bosses(arena, boss.pk, "house:builder", "house:search")
    arena.ready("organiser", "guard", mark="2")
    play(["guard", "builder"])
    assert Duel.objects.earliest("pk").boss == boss
    assert (get_boss_names(arena)[0], get_leagues(arena)) == ("guard v1 by organiser", {"ann": 3})
    delete_account(arena.user("organiser"))
    assert (get_boss_names(arena), get_leagues(arena)) == (DEFAULT[1:3], {"ann": 2})


def test_a_fellow_organiser_can_reorder_a_boss_but_not_add_one_of_anothers(arena):
    boss, other = upload_boss(arena), arena.user("olga")
    other.is_organiser = True
    other.save()
    assert put_bosses(arena, boss.pk, by="olga").status_code == 400
    put_bosses(arena, boss.pk, "house:random")
    answer = arena.browser("olga").post(
        "/ladders/main/bosses/edit/", {"boss_2": "house:random", "boss_5": boss.pk}
    )
    assert (answer.status_code, get_boss_names(arena)) == (302, ["house:random", "guard v1 by organiser"])


def test_a_list_that_cannot_be_played_is_refused_and_the_old_one_stays(arena):
    rival, waiting = arena.ready(), arena.upload("organiser")
    for bosses, cause in [
        (["house:nobody"], "cannot be a boss"),
        ([rival.pk], "cannot be a boss"),
        ([waiting.pk], "ready to play"),
        (["house:random", arena.house("random")[0].pk], "listed twice"),
        (["house:random"] * 9, "no more than 8"),
    ]:
        answer = put_bosses(arena, *bosses)
        assert (answer.status_code, cause in answer.text) == (400, True), answer.text
    assert get_boss_names(arena) == DEFAULT


def test_a_new_ladder_has_the_default_bosses_and_can_be_deleted_with_its_list(arena):
    call_api(arena, "organiser", "post", "ladders", slug="club", name="Club")
    assert get_boss_names(arena, "club") == DEFAULT
    put_bosses(arena, "house:miser", ladder="club")
    assert call_api(arena, "organiser", "delete", "ladders/club").status_code == 204


@pytest.mark.parametrize("path", ["/ladders/main/", "/api/v1/ladders/main/standings/"])
def test_the_boards_queries_do_not_grow_with_its_authors(arena, path):
    counts = []
    for names in (["ann"], ["bob", "cy"]):
        for name in names:
            enter(arena, name)
        play()
        with CaptureQueriesContext(connection) as queries:
            arena.browser().get(path)
        counts.append(len(queries))
    assert get_leagues(arena) == {"ann": 2, "bob": 2, "cy": 2}
    assert counts[1] <= counts[0]


def test_a_boss_can_be_uploaded_without_entering_main_and_one_that_was_entered_is_pointed_out(arena):
    get_or_create_user("maker", organiser=True)
    call_api(arena, "maker", "post", "ladders", slug="club")
    browser, page = arena.browser("maker"), "/ladders/club/bosses/edit/"
    link = re.search(r'href="([^"]+)">Upload a boss', browser.get(page).text)[1]
    assert re.search(r'name="off_ladders"[^>]* checked', browser.get(link).text)
    browser.post(link, {"name": "guard", "package": make_bot_file(), "off_ladders": "on"})
    arena.api("maker").post(
        "/api/v1/bots/", {"name": "gate", "package": make_bot_file("2"), "off_ladders": "true"}
    )
    bosses = list(Version.objects.owned_by(arena.user("maker")))
    for boss in bosses:
        assert boss not in Version.objects.inspectable_by(arena.user("organiser"))
        arena.worker.run(boss.job_id)
        assert not boss.bot.places.exists()
    saved = browser.post(page, {"boss_1": bosses[0].pk, "boss_2": bosses[1].pk})
    assert saved.url == "/ladders/club/bosses/"
    saved = browser.post(page, {"boss_1": arena.ready("maker").pk}, follow=True)
    assert "is also entered in Main ladder" in saved.text
