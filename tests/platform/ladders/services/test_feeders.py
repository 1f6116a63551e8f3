from itertools import combinations
from random import Random

from hotel_bot.house import Builder
from hotel_contracts.jobs import GameReport, MatchReport, SeatLog
from hotel_engine import load_ruleset
from hotel_platform.ladders.periodic import update_feeder_reports
from hotel_platform.matches.services import create_match, store_ruleset
from hotel_scoring.seatings import seating
from tests.platform.ladders.helpers import call_api, get_list
from tests.scoring.real_games import play_game
from tests.scoring.test_collusion import Feeder


def play(arena, bots, rng):
    """Play a real match with a bot for each version, and report it as a worker would."""
    match = create_match(
        list(bots), ruleset=store_ruleset(load_ruleset()), deals=16, contest=arena.season.contest
    )
    spec, table = arena.worker.claim(match.job_id), [bots[each.version] for each in match.entrants.all()]
    games = []
    for sitting in range(3):
        for deal, seed in enumerate(spec.seeds):
            replay = play_game([table[position] for position in seating(3, sitting)], seed, rng)
            games.append(GameReport(sitting, deal, list(map(str, replay.steps)), [], [SeatLog()] * 3))
    assert arena.worker.report(match.job_id, spec, MatchReport(games)).status_code == 204


def test_a_planted_feeder_is_reported_to_the_organisers_alone(arena, monkeypatch):
    rng = Random(0)
    monkeypatch.setattr("secrets.token_hex", lambda size: rng.randbytes(size).hex())
    monkeypatch.setattr("secrets.SystemRandom", lambda: rng)
    feeder, partner = arena.ready("ann", "generous"), arena.ready("bob", "lucky")
    for others in combinations([partner, *arena.house("builder", "miser")], 2):
        bots = {version: Builder() for version in (feeder, *others)}
        if partner in bots:
            bots[feeder] = Feeder(bots[partner])
        play(arena, bots, rng)
    update_feeder_reports()

    [found] = get_list(arena, "ladders/main/feeders", "organiser")
    assert (found["feeder"]["id"], found["partner"]["id"]) == (feeder.pk, partner.pk)
    assert (found["evidence"], found["matches"]) == ("payments", 2)
    assert "Overpays by" in arena.browser("organiser").get("/ladders/main/manage/").text
    assert [call_api(arena, who, "get", "ladders/main/feeders").status_code for who in (None, "ann")] == [
        401,
        403,
    ]

    call_api(arena, "organiser", "post", "ladders/main/rulings", version=feeder.pk, reason="It feeds lucky.")
    monkeypatch.setattr("hotel_platform.ladders.services.feeders._COOLDOWN_FACTOR", 0)
    update_feeder_reports()
    assert get_list(arena, "ladders/main/feeders", "organiser") == []
