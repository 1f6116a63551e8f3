import json
from dataclasses import asdict
from itertools import combinations
from random import Random

import pytest

from benchmarks.ladder.season import simulated_play
from hotel_bot.house import HOUSE_BOTS, Builder
from hotel_engine import Bid, State
from hotel_scoring.collusion import Evidence, Payments, find_feeders, summarise_payments
from hotel_scoring.ratings import MatchResult
from tests.scoring.real_games import CLASSIC, play_game, play_match

FEEDER, PARTNER = 4, 2


class Feeder(Builder):
    """Bids all it has for its partner's lots. A real one would know the partner by a habit of play."""

    def __init__(self, partner):
        super().__init__()
        self.partner = partner

    def bid(self, state, lot):
        if self.partner.game.seat == state.mover:
            return Bid(state.bid_range()[-1])
        return super().bid(state, lot)


class Overbidder(Builder):
    def bid(self, state, lot):
        return Bid(state.bid_range()[-1])


def real_season(make_fifth):
    """Every three-seat table of five bots plays one match."""
    bots = [HOUSE_BOTS[name].make() for name in ("random", "tycoon", "builder", "builder")]
    season, rng = [], Random(0)
    for table in combinations(range(5), 3):
        result, games = play_match([*bots, make_fifth(bots[PARTNER], table)], table, 8, rng)
        season.append((result, summarise_payments(games)))
    return season


@pytest.fixture(scope="module")
def fed_season():
    return real_season(lambda partner, table: Feeder(partner) if PARTNER in table else Builder())


def test_a_planted_feeder_is_found_and_nobody_else(fed_season):
    (found,) = find_feeders(fed_season)
    assert (found.feeder, found.partner, found.evidence, found.matches) == (FEEDER, PARTNER, "payments", 3)
    assert found.observed > 5 * found.expected
    assert find_feeders(reversed(fed_season)) == [found]


def test_a_bot_that_overpays_everybody_is_not_accused():
    season = real_season(lambda partner, table: Overbidder())
    assert sum(record.overpaid for _, payments in season for record in payments if record.buyer == 2) > 50_000
    assert find_feeders(season) == []


def test_a_summary_is_small_and_survives_json(fed_season):
    _, payments = fed_season[0]
    stored = json.dumps([asdict(record) for record in payments])
    assert [Payments(**record) for record in json.loads(stored)] == payments
    assert 0 < len(stored) < 600


def test_the_summary_agrees_with_the_bids_of_the_game():
    replay = play_game([Overbidder(), Builder()], "2" * 32, Random(0))
    state, paid, overpaid = State(CLASSIC, 2), 0, 0
    for step in replay.steps:
        # With two seats the only bidder wins with its first bid.
        if step.seat == 0 and isinstance(step.what, Bid):
            paid += step.what.amount
            excess = max(0, step.what.amount - state.site_worth(state.auction.hotel))
            overpaid += 1000 * excess // state.cash[0]
        state.apply(step.what)
    assert overpaid > 0
    for sitting in 0, 1:
        (record,) = (one for one in summarise_payments([(sitting, replay)]) if one.buyer == sitting)
        assert (record.seller, record.paid, record.overpaid) == (1 - sitting, paid, overpaid)


def simulated_season(players, seats, matches, lift, seed):
    """No payments to see. With the feeder at the table, the partner gains `lift` points and it loses them."""
    rng = Random(seed)
    truth = [rng.gauss(1500, 80) for _ in range(players)]
    honest = simulated_play(truth, 0.7, seed)
    truth[PARTNER] += lift
    truth[FEEDER] -= lift
    rigged = simulated_play(truth, 0.7, seed + 1)
    tables = (rng.sample(range(players), seats) for _ in range(matches))
    return [((rigged if {FEEDER, PARTNER} <= set(table) else honest)(table), ()) for table in tables]


@pytest.mark.parametrize(("players", "seats"), [(5, 4), (8, 3)])
def test_a_lift_without_payments_shows_in_the_results_and_its_victims_are_not_accused(players, seats):
    (found,) = find_feeders(simulated_season(players, seats, 400, lift=150, seed=0))
    assert (found.feeder, found.partner, found.evidence) == (FEEDER, PARTNER, Evidence.RESULTS)
    assert 1 > found.observed > 1.3 * found.expected > 0


def test_honest_seasons_raise_no_alarm():
    assert [find_feeders(simulated_season(12, 4, 100, lift=0, seed=seed)) for seed in range(20)] == [[]] * 20


def test_two_seat_matches_are_not_examined():
    assert find_feeders(simulated_season(6, 2, 300, lift=300, seed=0)) == []


def test_a_season_with_nothing_to_compare_raises_no_alarm():
    assert find_feeders([]) == []
    assert find_feeders([(MatchResult((1, 2, 3), [(0, 0, 0)]), [Payments(0, 1, 9, 9000, 9000)])]) == []
