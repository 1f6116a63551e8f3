"""A withdrawal counts as of what the public can see, however far the tournament has got in secret."""

import io

import pytest

from hotel_platform.accounts.services.users import delete_account
from hotel_scoring.tournaments import Format, verify_archive
from tests.platform.tournaments.driver import TournamentDriver


def verify(cup):
    archive = cup.arena.api().get(f"{cup.route}archive/").getvalue()
    assert verify_archive(io.BytesIO(archive)).problems == ()


@pytest.mark.parametrize("format_", list(Format))
def test_a_bot_that_is_withdrawn_after_the_secret_end_does_not_win(arena, format_):
    cup = TournamentDriver(arena, 4, format=format_, held_from=1).start().finish()
    public = [cup.get(route) for route in ["", "standings/", "bracket/", "rounds/1/", "entries/"]]
    for _ in range(2):
        cup.send(f"entries/{cup.entry('bot-01').pk}/withdraw/", {"reason": "Ill."}, by="owner-01")
    assert [cup.get(route) for route in ["", "standings/", "bracket/", "rounds/1/", "entries/"]] == public
    assert cup.receipt("bot-01", "owner-01")["withdrawn_at"]
    assert "Withdrawn" in arena.browser("owner-01").get(f"{cup.page}entrants/").text
    assert cup.send("reveal-all/")["state"] == "finished"
    places = cup.places()
    assert (places["bot-01"], places["bot-02"]) == (None, 1)
    assert cup.get("standings/")["results"][-1]["exit"]["reason"] == "Ill."
    assert [node["winner"] for node in cup.get("bracket/")["results"][-1:]] in ([], [cup.entry("bot-02").pk])
    verify(cup)


def test_a_tie_that_the_forfeit_leaves_in_the_final_is_played_off(arena):
    cup = TournamentDriver(arena, 3, table_size=3, held_from=1).start().finish()
    cup.send(f"entries/{cup.entry('bot-01').pk}/withdraw/", by="owner-01")
    assert cup.get()["state"] == cup.tournament.state == "running"
    cup.finish(lambda names: ["bot-03"]).send("reveal-all/")
    assert cup.places() == {"bot-03": 1, "bot-02": 2, "bot-01": None}
    verify(cup)


def test_deleting_the_account_after_the_secret_end_withdraws_the_bot(arena):
    cup = TournamentDriver(arena, 2, held_from=1).start().finish()
    delete_account(arena.user("owner-01"))
    cup.send("reveal/")
    assert cup.places() == {"bot-02": 1, "bot-01": None}
    verify(cup)
