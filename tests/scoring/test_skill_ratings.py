import math
from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from benchmarks.ladder.coverage import check_intervals
from benchmarks.ladder.final import play_equal_run
from benchmarks.ladder.season import simulated_play
from hotel_scoring.matchmaking import Candidate, get_pause_seconds
from hotel_scoring.ratings import REFERENCE_RATING, MatchResult, fit_ratings, rank, rate_against_field

FIELD = [1000, 1500, 1540, 1560, 1600, 1620, 1650, 1700]
NEWCOMER = len(FIELD)


def simulate(truth, seats, each, ratio=5, seed=0):
    return play_equal_run(
        range(len(truth)), seats, each, simulated_play(truth, 0.35, seed, ratio), Random(seed)
    )


def without_luck(matches):
    return [replace(match, luck=()) for match in matches]


def make_duel(one, other, wins, luck):
    """Sixteen games, of which `one` wins this many and has this much luck in all."""
    points = [min(2, max(0, wins - 2 * deal)) for deal in range(8)]
    return MatchResult((one, other), [(own, 2 - own) for own in points], [(luck / 8, -luck / 8)] * 8)


def test_a_rating_follows_points_less_luck():
    ratings = fit_ratings([make_duel(1, 0, wins=12, luck=2)] * 300, reference=0)
    assert ratings[1].rating == pytest.approx(REFERENCE_RATING + 400 * math.log10(10 / 6), abs=0.1)


def test_matches_with_and_without_luck_count_alike():
    matches = [make_duel(1, 0, wins=12, luck=4), *without_luck([make_duel(1, 0, wins=12, luck=0)])] * 150
    assert fit_ratings(matches, 0)[1].rating == pytest.approx(1000 + 400 * math.log10(10 / 6), abs=0.1)


def test_figures_without_luck_are_those_that_archives_hold():
    matches = [
        MatchResult((0, 1), [(0, 2), (1, 1), (0, 2)]),
        MatchResult((2, 1, 0), [(2, 1, 0), (1.5, 1.5, 0)]),
        MatchResult((3, 2, 1, 0), [(1, 2, 1, 0), (0, 0, 0, 0), (3, 0, 1, 0)]),
    ]
    ratings = fit_ratings(matches * 3, 0)
    found = [ratings[3].low, ratings[3].high, ratings.scale_margin, ratings.difference(1, 2).margin]
    assert found == pytest.approx([1432.195634, 1646.390793, 173.023469, 104.239219], abs=1e-5)


@pytest.mark.parametrize(("seats", "ratio"), [(2, 5), (4, 3)])
def test_margins_narrow_by_the_noise_that_luck_removes(seats, ratio):
    matches = simulate([1500] * 8, seats, 100, ratio)
    mixed = matches[::2] + without_luck(matches[1::2])
    skill, half, plain = (
        fmean(own.margin**2 for own in fit_ratings(each, 0).values())
        for each in (matches, mixed, without_luck(matches))
    )
    assert plain / skill == pytest.approx(ratio, rel=0.1)
    assert half == pytest.approx((plain + skill) / 2, rel=0.1)


@pytest.mark.parametrize(("seats", "each"), [(2, 4), (4, 2)])
def test_intervals_hold_the_truth_with_few_matches(seats, each):
    held = []
    for seed in range(40):
        rng = Random(seed)
        truth = [rng.gauss(1500, 80) for _ in range(12)]
        held += check_intervals(fit_ratings(simulate(truth, seats, each, seed=seed), 0), truth)[0]
    assert 0.92 < fmean(held) < 0.98


@pytest.mark.parametrize("wins", [0, 1, 5])
@pytest.mark.parametrize("luck", [-30, -1, 0, 30])
def test_a_point_of_luck_for_a_reference_that_hardly_wins_barely_moves_the_field(wins, luck):
    field = [match for match in simulate(FIELD, 2, 30) if 0 not in match.entrants]

    def get_level(total):
        own = [make_duel(0, 1 + number % 7, int(number < wins), total / 30) for number in range(30)]
        return fit_ratings(field + own, 0)[4].rating

    assert abs(get_level(luck + 1) - get_level(luck)) < 3
    assert abs(get_level(luck) - get_level(0)) < 30


def test_a_group_that_only_beats_itself_is_as_stable_as_the_reference():
    def get_level(luck):
        within = [make_duel(0, 1, 8, 0), make_duel(2, 3, 8, 0)] * 100
        return fit_ratings(within + [make_duel(1, 2, 0, luck)] * 10, 0)[2].rating

    assert get_level(0.5) == pytest.approx(get_level(0), abs=3)


@pytest.mark.parametrize("luck", [-3, 0, 3])
def test_an_unbeaten_newcomer_leads_with_a_wide_interval_whatever_its_luck(luck):
    field = simulate(FIELD, 2, 30)
    own = [make_duel(NEWCOMER, 7, 16, luck / 3)] * 3
    ratings, plain = fit_ratings(field + own, 0), fit_ratings(field + without_luck(own), 0)
    assert ratings[NEWCOMER].rating == pytest.approx(plain[NEWCOMER].rating, abs=10)
    assert ratings[NEWCOMER].provisional
    assert rank(ratings)[0].player == NEWCOMER


@pytest.mark.parametrize("wins", [0, 3, 13, 16])
def test_a_first_match_gives_a_sane_rating_that_falls_as_its_luck_rises(wins):
    field = [make_duel(1, 0, 8, 0)] * 50
    sealed = fit_ratings(field, 0)
    matches = [make_duel(NEWCOMER, 1, wins, luck) for luck in range(-10, 11)]
    for ratings in (
        [fit_ratings([*field, match], 0)[NEWCOMER].rating for match in matches],
        [rate_against_field([match], NEWCOMER, sealed).rating for match in matches],
    ):
        rounded = [round(rating, 3) for rating in ratings]
        assert rounded == sorted(rounded, reverse=True)
        assert 350 < rounded[-1] < rounded[0] < 1650


def test_a_bot_that_seeks_variance_gains_nothing_but_a_wider_interval():
    # Its skill score is far above the games played in most deals and far below zero in the rest.
    gambles = [(-1.0, 1.0)] * 7 + [(7.0, -7.0)]
    results = [(2, 0), (0, 2), (1, 1), (1, 1)] * 2
    matches = [MatchResult((1, 0), results, gambles), MatchResult((2, 0), results, [(0, 0)] * 8)] * 40
    ratings = fit_ratings(matches, 0)
    assert ratings[1].rating == pytest.approx(ratings[2].rating)
    assert ratings.difference(1, 0).margin > 3 * ratings.difference(2, 0).margin


def test_a_late_entrant_is_rated_by_its_skill_score():
    truth = [*FIELD, 1580]
    field, play = simulate(FIELD, 2, 100), simulated_play(truth, 0.35, 1, 5)
    own = [play((NEWCOMER, 1 + number % 7)) for number in range(21)]
    sealed = fit_ratings(field, 0)
    late, together = rate_against_field(own, NEWCOMER, sealed), fit_ratings(field + own, 0)[NEWCOMER]
    assert late.rating == pytest.approx(together.rating, abs=3)
    assert late.margin == pytest.approx(together.margin, rel=0.15)
    assert late.margin < 0.6 * rate_against_field(without_luck(own), NEWCOMER, sealed).margin


def test_a_ladder_slows_down_after_fewer_matches():
    def get_pause(matches):
        ratings = fit_ratings(matches, 0).items()
        return get_pause_seconds(
            Candidate(id, id, own.rating, own.margin, own.matches) for id, own in ratings
        )

    matches = simulate([1500] * 8, 2, 6)
    assert get_pause(without_luck(matches)) == 0
    assert get_pause(matches) > 0


@pytest.mark.parametrize(
    ("luck", "cause"),
    [
        ([(0, 0)], "has 2 deals, but luck for 1"),
        ([(0, 0), (0, 0, 0)], "needs 2 scores"),
        *[([(0, 0), (0, bad)], "luck in a deal must be from") for bad in (math.nan, -math.inf, 1e9)],
    ],
)
def test_malformed_luck_is_refused(luck, cause):
    with pytest.raises(ValueError, match=cause):
        fit_ratings([MatchResult((1, 2), [(1, 1)] * 2, luck)], 1)
