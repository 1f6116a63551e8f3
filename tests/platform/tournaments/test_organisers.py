import pytest

from hotel_platform.accounts.services.users import delete_account, get_or_create_user
from hotel_platform.bots.permissions import may_manage
from hotel_platform.ladders.models import Ladder
from tests.platform.tournaments.driver import TournamentDriver, create_ready_bot


@pytest.fixture
def cup(arena):
    Ladder.objects.update(run_by_all_organisers=False)
    get_or_create_user("second", organiser=True)
    return TournamentDriver(arena, organisers=["second"])


def test_a_co_organiser_runs_it_and_reads_only_what_authors_entered(arena, cup):
    assert (cup.get(by="second")["organiser"], cup.get(by="second")["organisers"]) == (
        "organiser",
        ["organiser", "second"],
    )
    cup.send("open/", by="second")
    bots = {owner: create_ready_bot(arena, owner, owner) for owner in ("ann", "bob", "second")}
    for owner, by in [("ann", "ann"), ("bob", "second"), ("second", "second")]:
        cup.send("entries/", {"bot": bots[owner].pk}, by=by)
    cup.send("start/", by="second")
    assert [may_manage(bot.current, arena.user("second")) for bot in bots.values()] == [True, False, False]
    cup.send("", {"organisers": ["organiser"]}, method="patch")
    cup.send("pause/", by="second", status=403)
    assert not may_manage(bots["ann"].current, arena.user("second"))
    assert cup.trail()[-1] == ("organiser", "organiser", "Removed this user as an organiser.")


def test_it_always_has_an_organiser_of_the_arena(arena, cup):
    arena.user("ann")
    for names, cause in [
        ([], "needs an organiser"),
        (["ann"], "not an organiser"),
        (["x"], "Nobody is called"),
    ]:
        assert cause in cup.send("", {"organisers": names}, method="patch", status=400)["detail"]
    assert cup.send("", {"organisers": ["second"]}, method="patch")["organiser"] == "second"
    assert cup.organiser.get(cup.route).status_code == 404


def test_it_goes_on_when_its_first_organiser_deletes_their_account(arena, cup):
    cup.send("open/")
    delete_account(arena.user("organiser"))
    assert (cup.get()["state"], cup.get()["organisers"]) == ("registration", ["second"])
    delete_account(arena.user("second"))
    assert cup.get()["state"] == "cancelled"
