import math
import subprocess
import sys
from random import Random
from statistics import fmean

import pytest

from benchmarks.ladder.coverage import check_intervals
from benchmarks.ladder.season import Season, simulated_play
from hotel_bot import Bot
from hotel_bot.house import HOUSE_BOTS
from hotel_scoring.ratings import REFERENCE_RATING, MatchResult, fit_ratings, rank
from tests.scoring.real_games import play_match


def make_duels(one, other, won, split, lost, matches=1):
    """Matches with this many deals won twice, split, and lost twice by `one`."""
    return [MatchResult((one, other), [(2, 0)] * won + [(1, 1)] * split + [(0, 2)] * lost)] * matches


def simulate_matches(truth, seats, matches, seed=0):
    rng, play = Random(seed), simulated_play(truth, 0.7, seed)
    return [play(rng.sample(range(len(truth)), seats)) for _ in range(matches)]


def order(ratings, players=None):
    return [standing.player for standing in rank(ratings, players)]


def test_ten_times_the_wins_is_400_points_above_the_reference():
    ratings = fit_ratings(make_duels(7, 3, won=9, split=2, lost=0, matches=200), reference=3)
    assert ratings[3].rating == REFERENCE_RATING
    assert ratings[7].rating == pytest.approx(REFERENCE_RATING + 400, abs=0.5)


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_known_strengths_are_recovered(seats):
    truth = [1000, 1100, 1250, 1300, 1400, 1420]
    ratings = fit_ratings(simulate_matches(truth, seats, 1500), reference=0)
    assert [ratings[player].rating for player in range(6)] == pytest.approx(truth, abs=20)


def test_the_margin_is_that_of_the_mean_over_deals():
    # A deal's share of the points has a deviation of 0.25 here, and near even odds a logit is 4 shares.
    by_hand = 1.96 * 400 / math.log(10) * 4 * 0.25 / math.sqrt(8 * 500)
    ratings = fit_ratings(make_duels(1, 2, won=1, split=6, lost=1, matches=500), reference=1)
    assert ratings.difference(1, 2).margin == pytest.approx(by_hand, rel=0.01)


def test_the_same_wins_say_less_when_they_come_in_whole_deals():
    steady, streaky = (
        fit_ratings(make_duels(1, 2, *deals, matches=100), 1) for deals in [(1, 6, 1), (4, 0, 4)]
    )
    assert streaky[2].margin == pytest.approx(2 * steady[2].margin, rel=0.03)


def test_no_order_of_matches_deals_or_entrants_changes_a_single_bit():
    truth = [1000 + 40 * player for player in range(9)]
    matches = simulate_matches(truth, 4, 40) + simulate_matches(truth, 3, 40)
    matches += [MatchResult((1, 2, 3), [(1 / 3, 4 / 3, 4 / 3), (0.5, 1.5, third / 3)]) for third in range(4)]
    expected, rng = rank(fit_ratings(matches, 0)), Random(1)
    for _ in range(5):
        shuffled = []
        for match in rng.sample(matches, len(matches)):
            chairs = rng.sample(range(len(match.entrants)), len(match.entrants))
            deals = [[deal[chair] for chair in chairs] for deal in rng.sample(match.deals, len(match.deals))]
            shuffled.append(MatchResult([match.entrants[chair] for chair in chairs], deals))
        assert rank(fit_ratings(iter(shuffled), 0)) == expected


def test_the_unbeaten_winless_new_and_unconnected_are_finite_and_wide():
    unbeaten, winless, new, apart, also_apart = 10, 11, 12, 13, 14
    matches = simulate_matches([1000, 1100, 1200], 2, 200)
    matches += make_duels(unbeaten, 2, 8, 0, 0, matches=500) + make_duels(winless, 0, 0, 0, 8, matches=500)
    matches += make_duels(apart, also_apart, 3, 4, 1, matches=500)
    ratings = fit_ratings(matches, 0, players=[new])
    for player in unbeaten, winless, new, apart, also_apart:
        assert -2000 < ratings[player].low < ratings[player].high < 4000
        assert ratings[player].margin > 150
        assert ratings[player].provisional
    assert not any(ratings[player].provisional for player in range(3))
    assert ratings.difference(apart, also_apart).is_clear
    assert not ratings.difference(apart, 1).is_clear


def test_a_long_chain_of_whitewashes_converges():
    matches = [match for player in range(40) for match in make_duels(player + 1, player, 8, 0, 0, matches=50)]
    ratings = fit_ratings(matches, 20)
    assert order(ratings) == list(range(40, -1, -1))
    assert ratings[40].rating - ratings[20].rating == pytest.approx(ratings[20].rating - ratings[0].rating)


def test_a_winless_reference_widens_the_scale_and_nobodys_interval():
    ratings = fit_ratings(simulate_matches([-2000, 1500, 1550, 1600, 1650], 4, 100), reference=0)
    assert ratings.scale_margin > 200
    assert ratings.difference(1, 0).margin > 200
    assert max(ratings[player].margin for player in range(1, 5)) < 25


def test_a_field_that_has_not_met_the_reference_still_settles():
    ratings = fit_ratings(make_duels(1, 2, 3, 4, 1, matches=50), reference=0)
    assert not ratings[1].provisional
    assert ratings.scale_margin > 700


def test_a_season_without_results_has_a_board():
    ratings = fit_ratings([], reference=5, players=[9, 2])
    assert sorted(order(ratings)) == [2, 5, 9]
    assert ratings.scale_margin > 700
    assert {(own.rating, own.provisional) for own in ratings.values()} == {(REFERENCE_RATING, True)}


def test_matches_in_which_nobody_scored_change_nothing():
    matches = simulate_matches([1000, 1100, 1200], 3, 10)
    empty = [MatchResult((0, 1, 2), [(0, 0, 0)] * 8), MatchResult((1, 2), [])]
    assert rank(fit_ratings(matches + empty, 0)) == rank(fit_ratings(matches, 0))


def test_a_player_in_two_chairs_needs_twice_the_wins_to_be_equal():
    ratings = fit_ratings([MatchResult((1, 2, 1), [(2, 1, 0), (0, 1, 2)])] * 5, reference=1)
    assert ratings[2].rating == pytest.approx(REFERENCE_RATING)
    assert ratings[1].matches == 5


def test_one_lucky_match_cannot_top_the_board():
    ratings = fit_ratings(
        simulate_matches([1000, 1200, 1300], 2, 60) + make_duels(9, 2, 8, 0, 0), reference=0
    )
    assert ratings[9].low > ratings[2].rating
    assert order(ratings) == [2, 1, 0, 9]


def test_an_unbeaten_player_tops_the_board_although_it_stays_provisional():
    ratings = fit_ratings(
        simulate_matches([1000, 1200, 1300], 2, 60) + make_duels(9, 2, 8, 0, 0, matches=3), 0
    )
    assert ratings[9].provisional
    assert order(ratings)[0] == 9


def test_a_provisional_player_is_placed_by_what_it_has_proved():
    matches = make_duels(1, 0, 3, 4, 1, matches=100) + make_duels(2, 1, 3, 3, 2, matches=3)
    ratings = fit_ratings(matches, 0)
    assert ratings[2].rating > ratings[1].rating > ratings[2].low
    assert order(ratings, [2, 1]) == [1, 2]


def test_neighbours_are_told_apart_by_their_difference_and_not_by_overlap():
    # 3 and 4 are a remote pair: unsure against the field, but sure against each other.
    matches = make_duels(1, 0, 2, 4, 2, 900) + make_duels(3, 1, 6, 2, 0) + make_duels(4, 3, 3, 3, 2, 100)
    ratings = fit_ratings(matches, 0)
    assert ratings[4].low < ratings[3].high
    rows = [(standing.rank, standing.player, standing.tied_with_next) for standing in rank(ratings)]
    assert rows == [(1, 4, False), (2, 3, False), (3, 0, True), (4, 1, False)]


def test_intervals_hold_the_truth_about_95_times_in_100():
    held = []
    for seed in range(60):
        rng, seats = Random(seed), 2 + seed % 3
        truth = [1000] + [rng.gauss(1500, 150) for _ in range(11)]
        season = Season(range(12), 0, seats, simulated_play(truth, 0.9, seed), rng)
        for _ in range(5):
            season.play_chosen(16)
        held += check_intervals(season.ratings(), truth)[0]
    assert 0.925 < fmean(held) < 0.975


@pytest.mark.parametrize(
    ("entrants", "deal", "cause"),
    [
        ((1,), (1,), "2 to 4 entrants"),
        ((1, 2, 3, 4, 5), (1,) * 5, "2 to 4 entrants"),
        ((1, 2), (1, 1, 0), "needs 2 scores"),
        *[((1, 2), (points, 0), "from 0 to 4") for points in (-1, 16, math.nan, math.inf)],
    ],
)
def test_a_malformed_match_is_refused(entrants, deal, cause):
    with pytest.raises(ValueError, match=cause):
        fit_ratings([MatchResult(entrants, [deal])], 1)


class Passer(Bot):
    def decide(self, state):
        return state.legal_actions()[0]


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_bot_that_always_passes_ranks_clearly_below_the_builder(seats):
    bots = [HOUSE_BOTS[name].make() for name in ("random", "builder", "tycoon")] + [Passer()]
    builder, passer = 1, 3
    rng = Random(seats)
    season = Season(range(4), 0, seats, lambda table: play_match(bots, table, 12 // seats, rng)[0], rng)
    for _ in range(4):
        season.play_chosen(3)
    ratings = season.ratings()
    assert order(ratings, [passer, builder]) == [builder, passer]
    assert ratings[passer].high < ratings[builder].low
    assert ratings.difference(builder, passer).is_clear


def test_scoring_a_game_does_not_load_numpy():
    code = "import sys, hotel_scoring.scores; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
