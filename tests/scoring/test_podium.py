from collections import Counter
from itertools import chain
from random import Random
from statistics import NormalDist, fmean

import pytest

from benchmarks.ladder.final import play_equal_run
from benchmarks.ladder.season import simulated_play
from hotel_scoring.podium import ROUNDS, Podium, choose_round, estimate_podium, get_budget
from hotel_scoring.ratings import MatchResult, Tally, fit_ratings

REFERENCE = 99
CLOSE_TOP = [1800, 1795, 1790, 1785, *range(1500, 1420, -10)]


def play_final(truth, seats=2, each=10, seed=0):
    play = simulated_play(truth, 0.35, seed, 4)
    return Tally(play_equal_run(range(len(truth)), seats, each, play, Random(seed))), play


def rate(truth, **options):
    return fit_ratings(play_final(truth, **options)[0], REFERENCE)


def play_podium_run(tally, play, players, seats, budget):
    rounds = []
    while tables := choose_round(
        fit_ratings(tally, REFERENCE), players, seats, budget, sum(map(len, rounds)), 0
    ):
        tally.add(map(play, tables))
        rounds.append(tables)
    return rounds


def test_the_budget_is_a_share_of_the_equal_run():
    assert get_budget(200, 30, 2) == 1500
    assert get_budget(5, 3, 4) == 2
    assert get_budget(10, 30, 3, share=0.07) == 7
    assert get_budget(200, 30, 2, share=0) == get_budget(3, 30, 4) == 0


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_the_budget_goes_in_rounds_to_those_who_could_take_a_top_place(seats):
    (tally, play), players = play_final(CLOSE_TOP, seats), range(len(CLOSE_TOP))
    rounds = play_podium_run(tally, play, players, seats, budget=29)
    tables = list(chain(*rounds))
    assert (len(rounds), len(tables)) == (ROUNDS, 29)
    assert all(len(set(table)) == seats for table in tables)
    assert set(chain(*tables)) == {0, 1, 2, 3}


def test_the_same_results_and_seed_give_the_same_tables():
    players = list(range(len(CLOSE_TOP)))
    tables = choose_round(rate(CLOSE_TOP), players, 2, 160, 20, "seed")
    assert choose_round(rate(CLOSE_TOP), reversed(players), 2, 160, 20, "seed") == tables
    assert choose_round(rate(CLOSE_TOP), players, 2, 160, 20, "other") != tables
    assert len({frozenset(table) for table in tables}) > 3


def test_a_decided_podium_needs_no_more_matches():
    ratings = rate([1800, 1700, 1600, 1500, 1400, 1400], each=60)
    assert estimate_podium(ratings, range(6)) == Podium(
        (0, 1, 2), 1, {0: (1, 0, 0), 1: (0, 1, 0), 2: (0, 0, 1)}
    )
    assert choose_round(ratings, range(6), 2, 100, 0, 0) == []


def test_a_sure_winner_plays_only_to_fill_a_table():
    ratings = rate([1800, 1700, 1600, 1600, 1400, 1300], each=60)
    assert set(chain(*choose_round(ratings, range(6), 2, 80, 0, 0))) == {2, 3}
    assert set(chain(*choose_round(ratings, range(6), 4, 80, 0, 0))) == {0, 1, 2, 3}


def test_contenders_with_a_person_in_common_play_others():
    ratings, players = rate(CLOSE_TOP), range(len(CLOSE_TOP))
    tables = choose_round(ratings, players, 2, 320, 0, 0, people={player: {7} for player in range(4)})
    assert [sum(player < 4 for player in table) for table in tables] == [1] * 40
    assert set(chain(*tables)) > {0, 1, 2, 3}
    assert choose_round(ratings, players, 2, 320, 0, 0, people=dict.fromkeys(players, (7,))) == []


def test_a_member_of_every_team_does_not_block_the_table():
    people = {0: {1, 2, 3}, 1: {1}, 2: {2}, 3: {3}, 4: {4}}
    tables = choose_round(rate([1500] * 6), range(5), 4, 80, 0, 0, people=people)
    assert Counter(map(frozenset, tables)) == {frozenset({1, 2, 3, 4}): 10}


def test_the_chances_of_two_players_follow_from_their_difference():
    ratings = rate([1510, 1500])
    podium = estimate_podium(ratings, [0, 1])
    first, second = podium.players
    lead = ratings.difference(first, second)
    assert podium.certainty == pytest.approx(NormalDist().cdf(1.96 * lead.points / lead.margin), abs=0.015)
    assert podium.chances[first] == pytest.approx((podium.certainty, 1 - podium.certainty))


def test_each_place_is_shared_out_and_the_whole_podium_is_less_sure_than_any():
    podium = estimate_podium(rate(CLOSE_TOP), range(len(CLOSE_TOP)))
    assert [sum(place) for place in zip(*podium.chances.values(), strict=True)] == pytest.approx([1] * 3)
    assert podium.certainty < min(
        podium.chances[player][place] for place, player in enumerate(podium.players)
    )


def test_too_few_players_or_matches_give_a_short_podium_and_no_tables():
    matches = [MatchResult((1, 2), [(1, 1)])] * 3 + [MatchResult((3, 1), [(2, 0)] * 8)]
    ratings = fit_ratings(matches, REFERENCE, [4])
    assert estimate_podium(ratings, []) == estimate_podium(ratings, [3, 4]) == Podium((), 0, {})
    assert estimate_podium(ratings, [1, 3, 4]) == Podium((1,), 1, {1: (1,)})
    assert choose_round(ratings, [], 2, 10, 0, 0) == choose_round(ratings, [1, 2], 3, 10, 0, 0) == []


def test_extra_matches_against_the_best_neither_lower_nor_raise_a_rating():
    truth, gaps = [1700, 1700, 1600, 1600, 1500, 1500], []
    for seed in range(10):
        tally, play = play_final(truth, each=20, seed=seed)
        tally.add(play((2, number % 2)) for number in range(60))
        gaps.append(fit_ratings(tally, REFERENCE).difference(2, 3).points)
    assert fmean(gaps) == pytest.approx(0, abs=10)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda ratings: get_budget(10, 30, 5), "2 to 4 seats"),
        (lambda ratings: get_budget(10, 30, 2, share=-1), "0 or more"),
        (lambda ratings: choose_round(ratings, [], 1, 10, 0, 0), "2 to 4 seats"),
        (lambda ratings: estimate_podium(ratings, [], places=0), "at least one place"),
    ],
)
def test_impossible_settings_are_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(fit_ratings([], REFERENCE))
