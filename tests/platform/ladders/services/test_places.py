"""Which of an author's bots and versions is active."""

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.accounts.services.users import delete_account
from hotel_platform.bots.models import Bot
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.ladders.models import Standing
from hotel_platform.ladders.periodic import refit_ratings
from tests.platform.arena import make_bot_file
from tests.platform.ladders.helpers import (
    call_api,
    get_active_versions,
    get_message,
    get_standings,
    run_ladders,
)


def call_place_api(arena, bot, method="put", by="ann", **body):
    return call_api(arena, by, method, f"ladders/main/places/{bot.pk}", **body)


def test_a_second_bot_is_not_active_and_its_author_is_told_how_to_switch(arena):
    arena.worker.hello("python")
    first, second = arena.ready(name="first"), arena.upload(name="second")
    notice = "second v1 is not active on Main ladder: your place is taken by first. To switch, press"
    assert notice in get_message(arena, second)
    arena.worker.run(second.job_id)
    assert (get_message(arena, first), get_active_versions(arena)) == ("", {first})
    assert notice in get_message(arena, second)
    assert notice in arena.browser("ann").get(second.get_absolute_url()).text

    arena.browser("ann").post(f"/ladders/main/places/{second.bot_id}/activate/", {"version": ""})
    assert (get_message(arena, second), get_active_versions(arena)) == ("", {second})
    assert "taken by second" in get_message(arena, first)


def test_a_bot_that_failed_its_trial_takes_no_place(arena):
    arena.worker.run(arena.upload(name="broken").job_id, faults=[FaultReport(0, 0, FaultKind.CRASH, "")])
    working = arena.ready(name="sound")
    assert get_active_versions(arena) == {working}


def test_a_chosen_version_stays_until_its_author_follows_the_newest_again(arena):
    old, _ = arena.ready(mark="1"), arena.ready(mark="2")
    assert call_place_api(arena, old.bot, version=old.pk).json()["version"] == old.pk
    newest = arena.ready(mark="3")
    assert get_active_versions(arena) == {old}
    assert "you have chosen v1" in get_message(arena, newest)
    call_place_api(arena, old.bot)
    assert get_active_versions(arena) == {newest}


def test_only_its_author_places_a_bot_and_only_with_a_ready_version_of_it(arena):
    own, waiting, foreign = arena.ready(), arena.upload(mark="2"), arena.ready("bob")
    for who, status in ((None, 401), ("bob", 403), ("organiser", 403)):
        assert {call_place_api(arena, own.bot, method, who).status_code for method in ("put", "delete")} == {
            status
        }
    for button in ("activate", "withdraw"):
        assert arena.browser("bob").post(f"/ladders/main/places/{own.bot_id}/{button}/").status_code == 403
    for version in (waiting.pk, foreign.pk, 10**30, "one"):
        assert call_place_api(arena, own.bot, version=version).status_code == 400
    assert get_active_versions(arena) == {own, foreign}


def test_a_withdrawn_bot_leaves_the_board_and_its_results_stay_in_the_fit(arena):
    version, _ = arena.ready(), arena.ready(name="spare")
    run_ladders(3)
    before = {row["version"]: row["rating"] for row in get_standings(arena)}
    assert call_place_api(arena, version.bot, "delete").status_code == 204
    refit_ratings()
    del before[version.pk]
    assert {row["version"]: row["rating"] for row in get_standings(arena)} == before
    assert "is withdrawn" in get_message(arena, arena.ready(mark="newer"))
    assert get_active_versions(arena) == set()


def test_the_same_content_under_another_name_is_the_same_version_with_its_results(arena):
    first = arena.ready(name="first")
    run_ladders(2)
    games = Standing.objects.get(version=first).games
    again = submit_version("fresh start", make_bot_file("ann first "), by=arena.user("ann"))
    assert (again.version, again.is_new, Bot.objects.filter(house="").count()) == (first, False, 1)
    assert [row["games"] for row in get_standings(arena) if row["owner"] == "ann"] == [games]


def test_a_deleted_accounts_bot_leaves_and_its_results_stay(arena):
    version, _ = arena.ready(), arena.ready(name="spare")
    run_ladders(2)
    delete_account(arena.user("ann"))
    run_ladders()
    assert get_active_versions(arena) == set()
    assert Standing.objects.get(version=version).rank is None
