from itertools import cycle, repeat
from math import exp

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotel_engine import HotelError
from hotel_scoring.sequential import (
    MAX_LUCK,
    Comparison,
    SequentialTest,
    Verdict,
    deal_difference,
    evidence_above,
)

differences = st.floats(-1, 1)
seeded = settings(derandomize=True, deadline=None, max_examples=60)


def run(stream, **options):
    test = SequentialTest(**options)
    for difference in stream:
        if test.add(difference):
            break
    return test.summary()


def test_identical_bots_get_no_gain_promptly():
    found = run(repeat(0))
    assert (found.verdict, found.difference) == (Verdict.NO_GAIN, 0)
    # A bot that wins one deal in twenty shows 58 blank deals 5% of the time, so no honest test stops sooner.
    assert 59 <= found.deals <= 80
    assert -0.06 < found.low < 0 < found.high <= 0.05


def test_a_bot_that_wins_every_deal_is_stronger_and_one_that_loses_them_is_not():
    won, lost = run(repeat(1)), run(repeat(-1))
    assert (won.verdict, lost.verdict) == (Verdict.STRONGER, Verdict.NO_GAIN)
    assert max(won.deals, lost.deals) < 15


@pytest.mark.parametrize(
    ("odds", "wrong"),
    [
        ((0.1, 0.8, 0.1), Verdict.STRONGER),
        ((0.01, 0.98, 0.01), Verdict.STRONGER),
        ((0.05, 0.75, 0.2), Verdict.NO_GAIN),
        ((0, 0.85, 0.15), Verdict.NO_GAIN),
    ],
)
def test_errors_are_as_rare_as_stated_also_for_bots_that_seldom_differ(odds, wrong):
    rng, truth = np.random.default_rng(1), odds[2] - odds[0]
    runs = [run(rng.choice([-1.0, 0.0, 1.0], 2000, p=odds), margin=0.15) for _ in range(200)]
    # Of 200 runs at 5%, over 17 go wrong once in a hundred seeds.
    assert sum(found.verdict is wrong for found in runs) <= 17
    assert all(found.verdict in (Verdict.STRONGER, Verdict.NO_GAIN) for found in runs)
    assert sum(found.low <= truth <= found.high for found in runs) >= 175


@seeded
@given(st.lists(differences, min_size=1, max_size=9), st.floats(0, 50))
def test_a_bet_against_the_true_mean_is_fair(values, bet):
    mean = max(-0.999, sum(values) / len(values))
    assert np.mean([exp(evidence_above(mean, value, bet)) for value in values]) <= 1 + 1e-9


@seeded
@given(st.lists(differences, min_size=1, max_size=9))
def test_the_interval_agrees_with_the_verdict(pattern):
    found = run(cycle(pattern), max_deals=300)
    assert -1 <= found.low <= found.difference <= found.high <= 1 + 1e-9
    if found.verdict is Verdict.STRONGER:
        assert found.low >= 0
    elif found.verdict is Verdict.NO_GAIN:
        assert found.high <= max(0.05, found.difference)
    else:
        assert (found.deals, found.low < 0, found.high > 0.05) == (300, True, True)


def run_with_luck(deals, **options):
    test = SequentialTest(uses_luck=True, **options)
    for difference, luck in deals:
        if test.add(difference, luck):
            break
    return test.summary()


def test_luck_that_explains_the_noise_shortens_the_test_and_is_left_out_of_the_estimate():
    deals = [(1, 0.95), (-1, -1.05), (0, -0.05), (0, 0.15), (0.25, 0)]
    with_points, with_luck = run(cycle(points for points, _ in deals)), run_with_luck(cycle(deals))
    assert with_points.verdict is with_luck.verdict is Verdict.STRONGER
    assert with_luck.deals < with_points.deals / 3
    assert run_with_luck([(1, 0.75), (0, -0.25)]).difference == 0.25


def test_luck_that_explains_nothing_costs_few_deals():
    assert run_with_luck(repeat((0, 0))).deals <= run(repeat(0)).deals + 2
    noisy = [(points, luck) for points in (1, -1, 0.25, 0) for luck in (MAX_LUCK, -MAX_LUCK)]
    assert run_with_luck(cycle(noisy)).deals < 1.1 * run(cycle(points for points, _ in noisy)).deals


def test_a_bot_that_hides_its_losses_in_rare_lucky_deals_is_seldom_called_stronger():
    # No better on average, with a skill difference of 0.1 in every deal but the worst that can be.
    rare = 0.1 / (0.1 + 1 + MAX_LUCK)
    shift = MAX_LUCK * rare / (1 - rare)
    outcomes = np.array([(-1, MAX_LUCK), (0.9 - shift, 0.8 - shift), (-0.7 - shift, -0.8 - shift)])
    odds = [rare, (1 - rare) / 2, (1 - rare) / 2]
    assert odds @ outcomes == pytest.approx([0, 0])
    rng = np.random.default_rng(1)
    runs = [run_with_luck(rng.choice(outcomes, 1000, p=odds).tolist(), margin=0.2) for _ in range(100)]
    assert sum(found.verdict is Verdict.STRONGER for found in runs) <= 10


@seeded
@given(st.floats(-0.999, 1), st.floats(0, 50), st.floats(0, 1))
def test_no_deal_within_the_bound_can_lose_all_the_evidence(mean, bet, weight):
    assert np.isfinite(evidence_above(mean, -1 - weight * MAX_LUCK, bet, weight))


@seeded
@given(st.lists(st.tuples(differences, st.floats(-MAX_LUCK, MAX_LUCK)), min_size=1, max_size=9))
def test_the_interval_agrees_with_the_verdict_on_skill_scores_too(pattern):
    found = run_with_luck(cycle(pattern), max_deals=100)
    assert -1 <= found.low <= found.difference <= found.high <= 1 + 1e-9
    if found.verdict is Verdict.STRONGER:
        assert found.low >= min(0, found.difference)
    elif found.verdict is Verdict.NO_GAIN:
        assert found.high <= max(0.05, found.difference) + 1e-9


def test_the_cap_ends_the_test_and_later_deals_change_nothing():
    test = SequentialTest(max_deals=3)
    assert test.summary() == Comparison(None, 0, 0, -1, 1, 0.9)
    assert [test.add(difference) for difference in (1, -1, 0, 1)] == [None, None, *[Verdict.UNDECIDED] * 2]
    assert (test.summary().deals, test.summary().difference) == (3, 0)


def test_a_deals_difference_is_in_points_per_game():
    assert deal_difference([1, 1], [0, 0]) == 1
    assert deal_difference([0, 0.5, 0, 0], [1, 0, 0, 0]) == -0.125


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: SequentialTest(margin=0),
        lambda: SequentialTest(error=0.5),
        lambda: SequentialTest(max_deals=0),
        lambda: SequentialTest().add(2),
        lambda: SequentialTest().add(float("nan")),
        lambda: SequentialTest().add(1, 0.5),
        lambda: SequentialTest(uses_luck=True).add(1, MAX_LUCK + 0.01),
        lambda: SequentialTest(uses_luck=True).add(1, float("nan")),
        lambda: deal_difference([1], [0, 0]),
    ],
)
def test_bad_input_is_refused(mistake):
    with pytest.raises(HotelError):
        mistake()
