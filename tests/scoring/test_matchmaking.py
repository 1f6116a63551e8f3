from collections import Counter
from dataclasses import replace
from itertools import chain, combinations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.ladder.season import Season, simulated_play
from hotel_scoring.matchmaking import MAX_PAUSE_SECONDS, Candidate, choose_tables, get_pause_seconds


def make_settled(player, **changes):
    return replace(Candidate(player, owner=player, rating=1500, margin=30, matches=40), **changes)


def count_appearances(candidates, seats=2, draws=400):
    rng = Random(0)
    return Counter(chain.from_iterable(choose_tables(candidates, seats, 1, rng)[0] for _ in range(draws)))


def may_meet(one, other):
    return (one.owner is None or one.owner != other.owner) and not one.people & other.people


candidate_lists = st.lists(
    st.builds(
        Candidate,
        id=st.integers(0, 30),
        owner=st.none() | st.integers(0, 3),
        rating=st.floats(-5000, 8000),
        margin=st.floats(0, 1200),
        matches=st.integers(0, 10**6),
        pending=st.integers(0, 5),
        waited=st.floats(-10, 10**7),
        people=st.frozensets(st.integers(0, 6), max_size=2),
    ),
    max_size=9,
    unique_by=lambda candidate: candidate.id,
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(candidate_lists, st.integers(2, 4))
def test_tables_are_full_and_lawful_and_found_whenever_one_exists(candidates, seats):
    lawful = {
        frozenset(candidate.id for candidate in table)
        for table in combinations(candidates, seats)
        if all(may_meet(*pair) for pair in combinations(table, 2))
    }
    tables = choose_tables(candidates, seats, 5, Random(0))
    assert len(tables) == (5 if lawful else 0)
    assert all(len(table) == seats and frozenset(table) in lawful for table in tables)
    assert choose_tables(reversed(candidates), seats, 5, Random(0)) == tables
    assert 0 <= get_pause_seconds(candidates) <= MAX_PAUSE_SECONDS


def test_a_new_version_gets_its_placement_matches_first():
    field = [make_settled(player, waited=9999) for player in range(50)]
    tables = choose_tables([*field, Candidate(99, owner=99)], 2, 3, Random(0))
    assert [99 in table for table in tables] == [True] * 3


def test_queued_matches_count_so_a_new_version_does_not_flood_the_queue():
    field = [make_settled(player) for player in range(50)]
    tables = choose_tables([*field, Candidate(98, 98, pending=3), Candidate(99, 99)], 2, 60, Random(0))
    assert all(99 in table for table in tables[:3])
    assert sum(98 in table for table in tables) < 30


def test_owners_of_new_versions_take_turns():
    flood = [Candidate(player, "flood", waited=99) for player in range(100, 120)]
    field = [make_settled(player) for player in range(10)]
    tables = choose_tables([*flood, *field, Candidate(200, "one"), Candidate(201, "two")], 2, 3, Random(0))
    assert {200, 201} <= set(chain.from_iterable(tables))


def test_ten_versions_bring_an_owner_no_more_matches_than_one():
    many = [make_settled(player, owner="many") for player in range(100, 110)]
    seen = count_appearances([make_settled(player) for player in range(10)] + many, draws=800)
    assert 0.7 < sum(seen[version.id] for version in many) / (sum(seen[one] for one in range(10)) / 10) < 1.3


def test_an_uncertain_version_plays_more():
    seen = count_appearances(
        [make_settled(player) for player in range(10)] + [make_settled(99, margin=80, matches=6)]
    )
    assert seen[99] > 3 * max(seen[player] for player in range(10))


def test_a_hopeless_version_does_not_soak_up_the_ladder_for_its_wide_interval():
    seen = count_appearances(
        [make_settled(player) for player in range(10)] + [make_settled(99, rating=300, margin=300)]
    )
    assert 0 < seen[99] < min(seen[player] for player in range(10))


def test_most_tables_are_of_neighbours_and_some_span_the_field():
    field = [make_settled(player, rating=1000 + 1000 * (player % 2)) for player in range(20)]
    spanning = sum((one + other) % 2 for one, other in choose_tables(field, 2, 500, Random(0)))
    assert 15 < spanning < 125


def test_a_stream_of_new_versions_starves_nobody():
    rng, waited = Random(0), dict.fromkeys(range(10), 0)
    for newcomer in range(100, 400):
        field = [make_settled(one, rating=-2000 * one, matches=9999, waited=waited[one]) for one in waited]
        (table,) = choose_tables([*field, Candidate(newcomer, "a"), Candidate(-1, "b")], 2, 1, rng)
        waited = {player: 0 if player in table else wait + 1 for player, wait in waited.items()}
        assert max(waited.values()) < 100


def test_house_bots_fill_a_lone_authors_table():
    house = [make_settled(player, owner=None) for player in range(3)]
    tables = choose_tables([*house, Candidate(8, "ann"), Candidate(9, "ann")], 4, 2, Random(0))
    assert sorted(map(sorted, tables)) == [[0, 1, 2, 8], [0, 1, 2, 9]]


def test_a_version_with_no_lawful_table_holds_up_nobody():
    field = [make_settled(player, people=frozenset({player})) for player in range(3)]
    everyones = Candidate(9, "team", people=frozenset(range(3)))
    tables = choose_tables([*field, everyones], 2, 4, Random(0))
    assert [9 in table for table in tables] == [False] * 4


def test_the_order_within_a_table_is_random():
    field = [Candidate(0, 0), make_settled(1)]
    assert {choose_tables(field, 2, 1, Random(seed))[0] for seed in range(20)} == {(0, 1), (1, 0)}


def test_impossible_requests_are_refused():
    with pytest.raises(ValueError, match="2 to 4 seats"):
        choose_tables([], 5, 1, Random(0))
    with pytest.raises(ValueError, match="listed twice"):
        choose_tables([make_settled(1), make_settled(1)], 2, 1, Random(0))


@pytest.mark.parametrize("unsettled", [Candidate(9, 9), make_settled(9, margin=60, matches=8)])
def test_one_unsettled_version_means_full_speed(unsettled):
    assert get_pause_seconds([make_settled(1), unsettled]) == 0


def test_a_settled_ladder_slows_down_to_a_match_an_hour():
    pauses = [
        get_pause_seconds([make_settled(1, margin=margin, matches=10)]) for margin in (50, 40, 30, 20, 0)
    ]
    assert 0 < pauses[0] < pauses[1] < pauses[2] < pauses[3] == pauses[4] == MAX_PAUSE_SECONDS == 3600


@pytest.mark.parametrize("seats", [2, 4])
def test_a_ladder_with_a_hopeless_reference_and_a_runaway_leader_comes_to_rest(seats):
    truth = [0, 3000, *range(1400, 1600, 20)]
    season = Season(range(len(truth)), 0, seats, simulated_play(truth, 0.7, 0), Random(0))
    while get_pause_seconds(season.candidates()) == 0:
        season.play_chosen(8)
        assert len(season.matches) * seats < 60 * len(truth)
    assert min(own.matches for own in season.ratings().values()) >= 3
