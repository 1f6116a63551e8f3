"""Every page tells apart two bots of one name, and two versions of one bot."""

import csv
import re
from html import unescape

import pytest
from django.utils.html import strip_tags

from hotel_platform.bots.models import Version
from hotel_platform.matches.models import Game
from tests.platform.ladders.helpers import create_team, run_ladders
from tests.platform.pages import get_text
from tests.platform.tournaments.driver import TournamentDriver, create_ready_bot


def test_a_match_and_its_games_name_each_entrant_in_full(arena):
    first, second, rival = arena.ready("ann"), arena.ready("ann", mark="2"), arena.ready("bob")
    match = arena.match(first, second, rival, *arena.house("random"), deals=1)
    arena.worker.run(match.job_id)
    names = {"eager v1 by ann", "eager v2 by ann", "eager v1 by bob", "house:random"}
    game, browser = Game.objects.first(), arena.browser()
    for path in ["/", "/matches/", *(each.get_absolute_url() for each in (match, game, first, rival.bot))]:
        text = get_text(browser, path)
        assert {name for name in names if name in text} == names, path

    cells = re.findall(r'<a class="game".*?</a>', browser.get(match.get_absolute_url()).text, re.DOTALL)
    for cell, each in zip(cells, match.games_by_deal()[0], strict=True):
        shown = {name for name in names if name in unescape(strip_tags(cell))}
        assert shown == {winner.version.full_name for winner in each.winners}

    viewer = browser.get(f"/games/{game.pk}/viewer.json").json()
    players = browser.get(f"/api/v1/games/{game.pk}/").json()["players"]
    assert viewer["table"]["players"] == [player["full_name"] for player in players]
    assert {rotation["label"] for rotation in viewer["rotations"]} == {f"{name} starts" for name in names}
    assert {(player["name"], player["number"], player["owner"]) for player in players} == {
        *[("eager", 1, "ann"), ("eager", 2, "ann"), ("eager", 1, "bob"), ("house:random", 1, None)]
    }


def test_a_later_revision_of_a_house_bot_has_its_number(arena):
    [old] = arena.house("miser")
    assert (old.full_name, Version(bot=old.bot, number=2).full_name) == ("house:miser", "house:miser v2")


def test_a_ladders_waiting_list_and_chart_name_the_author(arena):
    arena.ready("ann"), arena.ready("bob")
    run_ladders(3, lambda version: 1 if version.bot.house else 9)
    legend = get_text(arena.browser(), "/ladders/main/").partition("matches in the season")[2]
    assert re.search(r"eager v1 by ann \d+", legend.partition("A ring marks")[0])
    newest = arena.ready("bob", mark="2")
    arena.season.entries.get_or_create(version=newest)
    assert "Waiting for a first result eager v2 by bob" in get_text(arena.browser(), "/ladders/main/")


@pytest.mark.parametrize(("format_", "tab"), [("knock_out", "bracket"), ("swiss", "cross-table")])
def test_a_tournaments_pages_name_each_entrant_in_full(arena, format_, tab):
    team = create_team(arena, "Porters", "cyd")
    cup, browser = TournamentDriver(arena, format=format_), arena.browser("organiser")
    cup.add(*(create_ready_bot(arena, owner, "eager") for owner in ("ann", "bob")))
    cup.add(create_ready_bot(arena, "cyd", "keen", team_id=team))
    cup.start().finish(lambda names: ["keen"])
    for view in [tab, "standings", "rounds/1", "entrants", "manage"]:
        text = get_text(browser, f"{cup.page}{view}/")
        names = ["eager v1 by ann", "eager v1 by bob", "keen v1 by team Porters"]
        assert ([name for name in names if name not in text], "eager #" in text) == ([], False), view

    ann = arena.user("ann")
    ann.username = "deleted-1"
    ann.save()
    assert "by ann" not in get_text(browser, f"{cup.page}{tab}/")


@pytest.mark.parametrize(("format_", "byes"), [("swiss", 3), ("round_robin", 3), ("knock_out", 1)])
def test_the_results_file_has_a_row_for_each_bye_and_none_from_a_hidden_round(arena, format_, byes):
    cup = TournamentDriver(arena, 3, format=format_, held_from=1).start().finish()

    def download():
        content = b"".join(arena.browser().get(f"{cup.page}results.csv").streaming_content)
        return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))

    assert len(download()) == 3
    cup.send("reveal-all/")
    rows = download()
    first_round = [(row["bot"], row["owner"], row["version"]) for row in rows[:3]]
    assert sorted(first_round) == [(f"bot-0{n}", f"owner-0{n}", "1") for n in (1, 2, 3)]
    found = [(row["table"], row["rank"], row["games"]) for row in rows if row["decided_by"] == "bye"]
    assert found == [("", "", "0")] * byes
