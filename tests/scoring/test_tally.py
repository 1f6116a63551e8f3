from itertools import pairwise
from random import Random

import pytest

from benchmarks.ladder.scale import ACTIVE, play_season
from benchmarks.ladder.season import simulated_play
from hotel_scoring.ratings import MAX_EXACT_PLAYERS, MatchResult, Tally, fit_ratings, rank

# Ids whose bytes end in zeros or sort in another order than the numbers do.
IDS = (0, 1, 255, 256, 65_536, 2**40, -3, 77)


def simulate(count):
    rng, play = Random(0), simulated_play([1400 + 40 * index for index in range(len(IDS))], 0.35, 0, 4)
    matches = [play(rng.sample(range(len(IDS)), rng.randint(2, 4))) for _ in range(count)]
    return [
        MatchResult([IDS[index] for index in match.entrants], match.deals, match.luck if number % 5 else ())
        for number, match in enumerate(matches)
    ]


def shuffle(match, rng):
    chairs = rng.sample(range(len(match.entrants)), len(match.entrants))
    deals = rng.sample(range(len(match.deals)), len(match.deals))
    points, luck = (
        [[rows[deal][chair] for chair in chairs] for deal in deals if rows]
        for rows in (match.deals, match.luck)
    )
    return MatchResult([match.entrants[chair] for chair in chairs], points, luck)


def test_a_running_tally_gives_a_fit_from_scratch_to_the_last_bit_at_every_stage():
    rng, matches, tally = Random(1), simulate(300), Tally()
    for start, end in pairwise([0, 0, 1, 2, 10, 10, 150, 300]):
        tally.add(shuffle(match, rng) for match in rng.sample(matches[start:end], end - start))
        assert rank(fit_ratings(tally, 0, [9])) == rank(fit_ratings(matches[:end], 0, [9]))


def test_a_tally_that_sums_its_matches_along_the_way_loses_none():
    matches = simulate(70)
    long = [MatchResult(match.entrants, match.deals * 100, match.luck * 100) for match in matches]
    assert rank(fit_ratings(long, 0)) == rank(fit_ratings(reversed(long), 0))


def test_earlier_ratings_and_extra_players_are_apart_from_the_tally():
    matches = simulate(40)
    tally = Tally(matches[:20])
    earlier = fit_ratings(tally, 0, [9])
    tally.add(matches[20:])
    assert 9 not in fit_ratings(tally, 0)
    assert rank(earlier) == rank(fit_ratings(matches[:20], 0, [9]))


def test_a_malformed_match_leaves_the_tally_usable():
    matches, tally = simulate(20), Tally()
    with pytest.raises(ValueError, match="needs 2 scores"):
        tally.add([*matches[:10], MatchResult((1, 500), [(1, 1), (2,)])])
    tally.add(matches[10:])
    assert rank(fit_ratings(tally, 0)) == rank(fit_ratings(matches, 0))


def test_a_large_season_has_the_exact_ratings_and_nearly_the_exact_margins():
    active = list(range(ACTIVE))
    apart = [MatchResult((9001, 9002), [(2, 0), (1, 1), (0, 2)])] * 20
    matches = [*play_season(active, MAX_EXACT_PLAYERS, 3000), *apart]
    ratings, exact = (fit_ratings(matches, 0, [9003], exact=each) for each in (False, True))
    assert [own.rating for own in ratings.values()] == [own.rating for own in exact.values()]
    margins, exact_margins = ([own.margin for own in each.values()] for each in (ratings, exact))
    assert margins != exact_margins
    assert margins[:-3] == pytest.approx(exact_margins[:-3], rel=0.15)
    # The error of a group that never met the rest is all sampled, so its margin has a standard error of 6%.
    assert margins[-3:] == pytest.approx(exact_margins[-3:], rel=0.25)
    assert sum(margins[:-3]) == pytest.approx(sum(exact_margins[:-3]), rel=0.01)
    for pair in *pairwise(player for player in active if player in exact), (9001, 9002):
        assert ratings.difference(*pair).margin == pytest.approx(exact.difference(*pair).margin, rel=0.15)
    assert ratings.difference(0, 0).margin == 0
    assert dict(fit_ratings(reversed(matches), 0, [9003])) == dict(ratings)
