"""This app's part of the table of who may use each route."""

from unittest.mock import patch

from hotel_platform.bosses.models import Duel
from hotel_platform.bosses.periodic import play_duels
from hotel_platform.bosses.services.lists import set_bosses
from hotel_platform.ladders.models import Ladder
from tests.platform.trust.rows import ANYONE, API, STAFF, TEAM, USERS, Row, api, both, call, form, page

ROWS = [
    *both(ANYONE, "/ladders/club/bosses/"),
    *form(STAFF, "/ladders/club/bosses/edit/", boss_1="house:miser"),
    *call(STAFF, "PUT", "/ladders/club/bosses/", bosses=["house:miser"]),
    *api(USERS, "/ladders/club/league/", "/ladders/club/duels/"),
    *both(ANYONE, "/versions/{boss}/"),
    # The operator's download is recorded, and its author's is not.
    Row("GET", API + "/versions/{boss}/package/", STAFF, changes=True),
    *page(TEAM | STAFF, "/duels/{duel}/"),
    *both(TEAM | STAFF, "/matches/{duel_match}/", "/games/{duel_game}/"),
    *api(TEAM | STAFF, "/games/{duel_game}/logs/"),
]


def extend_world(world):
    """The team's bot has played a match against the organiser's own boss."""
    boss, club = world.built("organiser", "guard", STAFF), Ladder.objects.get(slug="club")
    world.plant("a boss's note", f"note {boss.package_id}", STAFF)
    world.ids.boss = boss.pk
    set_bosses(club, [str(boss.pk)], by=world.users["organiser"])
    world.arena.worker.hello("python", slots=20)  # On a busy machine, its first greeting has expired by now.
    with patch("hotel_platform.bosses.services.duels.is_first_rank_awaited", return_value=False):
        play_duels()
    duel = Duel.objects.get(season__ladder=club)
    world.arena.worker.run(duel.match.job_id)
    world.ids.duel, world.ids.duel_match, world.ids.duel_game = (
        duel.pk,
        duel.match_id,
        duel.match.games.first().pk,
    )
