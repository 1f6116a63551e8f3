import pytest
from django.test import Client

from hotel_engine import HotelError
from hotel_platform.teams.services import create_team
from tests.platform.accounts.helpers import PASSWORD, can_log_in, log_in_with_password


def rename(browser, name):
    return browser.patch("/api/v1/me/", {"username": name}, content_type="application/json")


def test_a_new_name_shows_beside_old_bots_and_the_first_still_logs_in(arena):
    browser, script = log_in_with_password(arena, "ada.l"), arena.api("ada.l")
    path = f"/bots/{arena.upload('ada.l').bot_id}/"
    browser.post("/accounts/name/", {"username": "Countess"})
    page = Client().get(path).text
    assert ("Countess" in page, "ada.l" in page) == (True, False)
    assert script.get("/api/v1/me/").json() == {"username": "Countess"}
    assert (can_log_in("ada.l", PASSWORD), can_log_in("countess", PASSWORD)) == (True, True)


def test_a_name_that_is_taken_reserved_or_made_to_look_like_another_is_refused(arena):
    create_team("Crew", by=arena.user("Émile"))
    browser = arena.api("ann")
    for name in ["éMILE", "crew", "House", "deleted-3", "\u0410da", "two words", "", "x" * 41, "a\0"]:
        assert rename(browser, name).status_code == 400, name
    assert browser.get("/api/v1/me/").json() == {"username": "ann"}


def test_old_names_stay_their_owners_and_are_few(arena):
    browser, other = log_in_with_password(arena, "ann"), arena.api("bob")
    assert [rename(browser, f"ann{number}").status_code for number in range(6)] == [200] * 5 + [429]
    assert [rename(other, name).status_code for name in ("ANN", "ann2")] == [400, 400]
    assert (
        "had it before" in Client().post("/accounts/signup/", {"username": "ann2", "password": PASSWORD}).text
    )
    with pytest.raises(HotelError, match="already called"):
        create_team("ann", by=arena.user("bob"))
    assert [rename(browser, name).json()["username"] for name in ("ann2", "Ann")] == ["ann2", "Ann"]
    browser.post("/accounts/delete/", {"current": PASSWORD})
    assert rename(other, "ann2").status_code == 200
