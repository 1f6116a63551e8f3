from collections import Counter
from dataclasses import replace
from itertools import chain
from random import Random

import pytest

from benchmarks.ladder.gaming import AT_REST, AUTHOR, keep_luckiest
from benchmarks.ladder.open_ladder import OpenLadder
from benchmarks.ladder.season import Season, simulated_play
from hotel_scoring.matchmaking import Candidate, choose_tables, get_pause_seconds
from hotel_scoring.ratings import MatchResult, fit_ratings, rank

RIVAL, NEWEST, ANN = 1, 50, 7
EARLIER = range(10, 20)


def make_record(version, wins):
    """Twelve matches against the reference, with this many wins in every 16 games. A ninth adds 44 points."""
    lead = [(2, 0) if wins > 8 else (0, 2)] * abs(wins - 8)
    return [MatchResult((version, 0), [*lead, (2, 0), (0, 2), *[(1, 1)] * (6 - len(lead))])] * 12


def fit_season(earlier_wins, newest_wins):
    """The rival is 22 points above the reference, and well known."""
    matches = (make_record(RIVAL, 8) + make_record(RIVAL, 9)) * 10 + make_record(NEWEST, newest_wins)
    return fit_ratings(chain(matches, *(make_record(version, earlier_wins) for version in EARLIER)), 0)


def get_order(ratings, **options):
    return [row.player for row in rank(ratings, [0, RIVAL, NEWEST], **options)]


ALL_BY_ANN = {version: {ANN} for version in (*EARLIER, NEWEST)}


def test_the_luckiest_of_many_copies_is_placed_with_the_others():
    ratings = fit_season(earlier_wins=8, newest_wins=9)
    assert get_order(ratings) == [NEWEST, RIVAL, 0]
    rows = rank(ratings, [RIVAL, NEWEST], people=ALL_BY_ANN)
    assert [(row.player, row.discounted) for row in rows] == [(RIVAL, False), (NEWEST, True)]
    assert rows[1].rating == ratings[NEWEST]


def test_the_final_run_ignores_who_is_behind_a_version():
    ratings = fit_season(earlier_wins=8, newest_wins=9)
    assert rank(ratings, final=True, people=ALL_BY_ANN) == rank(ratings, final=True)


def test_a_new_teammate_for_each_copy_does_not_hide_the_copies():
    teams = {version: {ANN, 100 + version} for version in ALL_BY_ANN}
    assert get_order(fit_season(earlier_wins=8, newest_wins=9), people=teams)[0] == RIVAL


@pytest.mark.parametrize(
    "people", [{}, {version: {version} for version in ALL_BY_ANN}, {999: {ANN}, NEWEST: {ANN}}]
)
def test_versions_of_other_people_or_without_results_cost_nothing(people):
    ratings = fit_season(earlier_wins=8, newest_wins=9)
    assert rank(ratings, people=people) == rank(ratings)


@pytest.mark.parametrize(("earlier_wins", "newest_wins"), [(8, 11), (3, 9)])
def test_a_version_that_is_clearly_better_than_the_earlier_ones_leads(earlier_wins, newest_wins):
    assert get_order(fit_season(earlier_wins, newest_wins), people=ALL_BY_ANN)[0] == NEWEST


@pytest.mark.parametrize("earlier_wins", [9, 12])
def test_a_weak_version_gains_nothing_from_strong_ones(earlier_wins):
    assert get_order(fit_season(earlier_wins, newest_wins=7), people=ALL_BY_ANN) == [RIVAL, 0, NEWEST]


def test_a_lone_version_without_results_has_a_board():
    assert len(rank(fit_ratings([], NEWEST), people=ALL_BY_ANN)) == 1


def make_board(**changes):
    """Ten settled versions in order of id. The changes apply to the first."""
    board = [Candidate(row, row, rating=1500 - row, margin=20, matches=50, rank=row) for row in range(1, 11)]
    return [replace(board[0], **changes), *board[1:]]


def count_seats(candidates):
    rng = Random(0)
    return Counter(chain.from_iterable(choose_tables(candidates, 2, 1, rng)[0] for _ in range(100)))


def test_an_unproven_leader_keeps_the_ladder_playing_and_gets_most_tables():
    assert get_pause_seconds(iter(make_board())) == 0
    seats = count_seats(make_board())
    assert 70 < seats[1] < 100
    assert len(seats) == 10


def test_a_version_rated_above_the_leader_has_a_claim_too():
    board = [*make_board(matches=120), Candidate(11, 11, rating=1530, margin=20, matches=50, rank=11)]
    assert get_pause_seconds(board) == 0
    assert count_seats(board)[11] > 70


@pytest.mark.parametrize(
    "changes", [{"matches": 120}, {"matches": 118, "pending": 2}, {"rating": 1600}, {"owner": None}]
)
def test_a_proven_or_clear_leader_or_a_house_bot_is_matched_as_without_ranks(changes):
    ranked = make_board(**changes)
    unranked = [replace(candidate, rank=None) for candidate in ranked]
    assert get_pause_seconds(ranked) == get_pause_seconds(unranked) > 0
    assert choose_tables(ranked, 2, 20, Random(0)) == choose_tables(unranked, 2, 20, Random(0))


def test_a_new_version_still_plays_before_a_claim():
    assert all(99 in table for table in choose_tables([*make_board(), Candidate(99, 99)], 2, 3, Random(0)))


def test_equal_versions_that_take_turns_to_lead_come_to_rest():
    play = simulated_play([1000] * 4, 0.7, 0)
    season = Season(range(4), 0, 2, play, Random(0))
    while True:
        ranks = {row.player: row.rank for row in rank(season.ratings())}
        candidates = [replace(each, rank=ranks[each.id]) for each in season.candidates()]
        if get_pause_seconds(candidates):
            break
        season.matches += map(play, choose_tables(candidates, 2, 20, Random(len(season.matches))))
        assert len(season.matches) < 500
    assert min(candidates, key=lambda each: each.rank).matches >= 120


def test_rerolling_tops_a_plain_board_but_not_a_guarded_one():
    firsts = Counter()
    for seed in range(3):
        ladder = OpenLadder(f"test {seed}", 4, guarded=True, history=AT_REST)
        keep_luckiest(ladder, new_teams=True)
        firsts.update(each for each in (False, True) if ladder.fork(guarded=each).is_first(AUTHOR))
    assert firsts[False] >= 2
    assert firsts[True] == 0
