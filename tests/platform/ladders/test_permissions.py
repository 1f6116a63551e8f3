import pytest

from hotel_platform.accounts.models import User
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.periodic import make_matches
from tests.platform.ladders.helpers import call_api, create_team, get_message
from tests.platform.tournaments.driver import TournamentDriver, create_ready_bot


@pytest.fixture(autouse=True)
def main_is_the_operators(arena):
    User.objects.create_superuser("operator")
    assert (
        call_api(arena, "operator", "patch", "ladders/main", run_by_all_organisers=False).status_code == 200
    )


def organiser_can_read(arena, version):
    make_matches()
    return "trial_log" in call_api(arena, "organiser", "get", f"versions/{version.pk}").json()


@pytest.mark.parametrize("admission", [{}, {"by_invitation": True, "invited": ["ann", "bob"]}])
def test_a_ladders_organiser_reads_a_bot_only_once_its_author_has_joined(arena, admission):
    arena.worker.hello("python")
    version, unbuilt, ann = arena.ready("ann"), arena.upload("bob"), arena.browser("ann")
    assert call_api(arena, "organiser", "post", "ladders", slug="club", **admission).status_code == 201
    assert (organiser_can_read(arena, version), organiser_can_read(arena, unbuilt)) == (False, False)
    assert ("you have not joined it" in get_message(arena, version)) == bool(admission)
    join = f"/ladders/club/places/{version.bot_id}/activate/"
    page = ann.get("/ladders/club/").text
    assert join in page
    assert "organiser and the operators can read the source and logs of that bot" in page
    assert "Entering lets its organisers read" in ann.get(version.bot.get_absolute_url()).text
    ann.post(join)
    assert (organiser_can_read(arena, version), organiser_can_read(arena, unbuilt)) == (True, False)


def test_only_the_operator_makes_a_ladder_enter_authors_and_says_who_runs_it_then(arena):
    version = arena.ready("ann")
    assert (
        call_api(arena, "organiser", "post", "ladders", slug="club", enters_authors=True).status_code == 403
    )
    call_api(arena, "organiser", "post", "ladders", slug="club")
    assert call_api(arena, "organiser", "patch", "ladders/club", enters_authors=True).status_code == 403
    assert call_api(arena, "operator", "patch", "ladders/club", enters_authors=True).status_code == 200
    assert organiser_can_read(arena, version)
    assert (
        call_api(arena, "organiser", "patch", "ladders/club", run_by_all_organisers=True).status_code == 403
    )


def test_the_upload_page_says_who_can_read_a_bot_on_main(arena):
    ann = arena.browser("ann")
    assert "so the operators can read its source" in ann.get("/bots/upload/").text
    Ladder.objects.update(run_by_all_organisers=True)
    assert "so every organiser of the arena and the operators can" in ann.get("/bots/upload/").text


def test_an_organiser_who_enters_a_teams_bot_and_leaves_the_team_reads_no_more_of_it(arena):
    cup, team = TournamentDriver(arena), create_team(arena, "Crew", "ann", "organiser")
    bot = create_ready_bot(arena, "ann", "shared", team_id=team)
    cup.add(bot)
    call_api(arena, "organiser", "post", f"teams/{team}/leave")
    cup.send("close/")
    assert (cup.entry("shared").version, organiser_can_read(arena, bot.current)) == (bot.current, False)


def test_the_upload_page_links_to_the_guide_on_who_can_read_a_bot(arena):
    assert "/guide/ladders/#who-can-read-your-bot" in arena.browser("ann").get("/bots/upload/").text
