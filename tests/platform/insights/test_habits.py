import re

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.insights.models import Habits
from hotel_platform.insights.tallies import MAX_EXAMPLES, MAX_HOTELS, HotelTally, Tally
from hotel_platform.matches.models import Game, Match
from hotel_platform.matches.selectors import load_replay


def test_the_tally_is_what_the_replays_show(arena, client):
    version = arena.ready()
    for opponents in (["random"], ["random", "builder"]):
        arena.worker.run(arena.match(version, *arena.house(*opponents)).job_id)
    games = []
    for game in Game.objects.all():
        seat = [entrant.version for entrant in game.seated].index(version)
        games.append([str(step.what).split()[:2] for step in load_replay(game).steps if step.seat == seat])

    def games_with(hotel, *verbs):
        return sum(any([verb, hotel.id] in steps for verb in verbs) for steps in games)

    expected = {
        hotel.name: HotelTally(
            games=10,
            bought=games_with(hotel, "buy"),
            developed=games_with(hotel, "plan", "build"),
            facilities=games_with(hotel, "facilities"),
            entrances=sum(steps.count(["entrance", hotel.id]) for steps in games),
        )
        for hotel in arena.short_rules.rules.hotels
    }
    assert Habits.objects.get(version=version).get_tally() == Tally(10, expected)
    assert any(row.bought for row in expected.values())
    assert "in 10 public games" in client.get(version.bot.get_absolute_url()).text


def test_faults_are_counted_by_kind_and_link_to_the_latest_games_at_the_fault(arena, client):
    version = arena.ready()
    match = arena.match(version, *arena.house("random"), deals=4)

    def faults(sitting, deal):
        seat = [entrant.version for entrant in match.seated(sitting)].index(version)
        return [FaultReport(seat, 3, FaultKind.TIMEOUT if (sitting, deal) == (1, 2) else FaultKind.CRASH, "")]

    arena.worker.run(match.job_id, faults=faults)
    counted = Habits.objects.get(version=version).get_tally().faults
    assert {kind: (row.count, len(row.latest)) for kind, row in counted.items()} == {
        "crash": (7, MAX_EXAMPLES),
        "timeout": (1, 1),
    }
    assert Habits.objects.exclude(version=version).get().get_tally().faults == {}
    links = re.findall(r"/games/(\d+)/#step=3", client.get(version.get_absolute_url()).text)
    assert [Game.objects.get(pk=pk).faults[0]["kind"] for pk in links] == ["crash"] * 5 + ["timeout"]


def test_a_match_that_is_not_public_is_not_counted(arena):
    match = arena.match()
    Match.objects.update(is_held=True)
    arena.worker.run(match.job_id)
    assert not Habits.objects.exists()


def test_a_tally_stays_small_over_many_boards():
    total = Tally()
    for board in range(10):
        total.add(Tally(1, {f"hotel {board}.{number}": HotelTally(1) for number in range(8)}))
    assert (total.games, len(total.hotels)) == (10, MAX_HOTELS)
