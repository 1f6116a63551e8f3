from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from benchmarks.ladder.season import simulated_play
from hotel_scoring.ratings import NEW_MARGIN, MatchResult, Rating, fit_ratings, rate_against_field

LATE = 8
FIELD = {1: Rating(1400, 1380, 1420, False, 30), 2: Rating(1600, 1580, 1620, False, 30)}


@pytest.mark.parametrize(("strength", "seats"), [(1300, 2), (1500, 3), (1800, 2), (1800, 4)])
def test_a_late_entrant_gets_on_average_its_rating_from_the_final_run(strength, seats):
    truth = [1000, *range(1350, 1700, 50), strength]
    gains, held = [], []
    for seed in range(100):
        rng, play = Random(seed), simulated_play(truth, 0.7, seed)
        sealed = [play(rng.sample(range(LATE), seats)) for _ in range(80 // seats)]
        own = [play([LATE, *rng.sample(range(LATE), seats - 1)]) for _ in range(10)]
        field, together = fit_ratings(sealed, 0), fit_ratings(sealed + own, 0)
        late = rate_against_field(own, LATE, field)
        # The distance to the reference differs between two fits, so compare the leads over the others.
        lead = late.rating - fmean(field[other].rating for other in range(1, LATE))
        gains.append(lead - fmean(together.difference(LATE, other).points for other in range(1, LATE)))
        shift = sum(field.field_weight(other) * (field[other].rating - truth[other]) for other in field)
        held.append(late.low <= strength + shift <= late.high)
    assert abs(fmean(gains)) < 4
    assert fmean(held) >= 0.9


@pytest.mark.parametrize("deal", [(2, 0), (0, 2)])
def test_an_unbeaten_or_winless_late_entrant_is_finite_and_provisional(deal):
    late = rate_against_field([MatchResult((LATE, 2), [deal] * 8)] * 500, LATE, FIELD)
    assert -1000 < late.low < late.high < 4000
    assert late.low > 1600 if deal[0] else late.high < 1600
    assert (late.provisional, late.matches) == (True, 500)


def test_a_late_entrant_without_matches_has_the_prior_of_the_fit():
    sealed = [simulated_play([1000, 1300, 1500], 0.7, 1)([0, 1, 2])] * 20
    late = rate_against_field(sealed, LATE, fit_ratings(sealed, 0))
    assert late.rating == pytest.approx(fit_ratings(sealed, 0, [LATE])[LATE].rating)
    assert (late.margin, late.matches) == (pytest.approx(NEW_MARGIN), 0)


def test_a_late_entrant_is_known_no_better_than_its_only_opponent():
    matches = [MatchResult((LATE, 1), [(2, 0), (1, 1), (0, 2)])] * 5000
    late = rate_against_field(matches, LATE, FIELD | {1: replace(FIELD[1], low=1300, high=1500)})
    assert (late.rating, late.margin) == pytest.approx((1400, 100), abs=0.5)


def test_an_earlier_rating_of_the_late_entrant_is_ignored():
    matches = [MatchResult((LATE, 1), [(2, 0), (1, 1)])]
    with_own = FIELD | {LATE: FIELD[2]}
    assert rate_against_field(matches, LATE, with_own) == rate_against_field(matches, LATE, FIELD)


@pytest.mark.parametrize(("field", "cause"), [({}, "empty field"), (FIELD, r"not in the field: \[5\]")])
def test_an_opponent_without_a_sealed_rating_is_refused(field, cause):
    with pytest.raises(ValueError, match=cause):
        rate_against_field([MatchResult((LATE, 5), [(2, 0)])], LATE, field)
