import hashlib
import random
from itertools import combinations

import pytest

from hotel_scoring.tournaments import Entrant, ExitKind, Finished, Format, Stage, draw_lot
from tests.scoring.tournaments.simulation import (
    SHAPES,
    by_strength,
    finish,
    list_tables,
    make_result,
    make_tournament,
    play_rounds,
    step,
)


def partitions(entrants, sizes):
    if not sizes:
        yield []
    for size in set(sizes):
        rest = list(sizes)
        rest.remove(size)
        for others in combinations(entrants[1:], size - 1):
            for tail in partitions([e for e in entrants[1:] if e not in others], rest):
                yield [(entrants[0], *others), *tail]


@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.parametrize("count", range(4, 11))
def test_a_swiss_round_on_its_own_has_the_fewest_rematches_and_then_shared_owners(count, size):
    rng = random.Random(count)
    owners = [rng.choice("abcd") for _ in range(count)]
    rounds = count if size == 2 else 4
    tournament = make_tournament(Format.SWISS, count, size, owners, rounds=rounds, rules_version=1)

    def cost(tables):
        pairs = [pair for table in tables for pair in combinations(table, 2)]
        return sum(map(met.count, pairs)), sum(owners[a] == owners[b] for a, b in pairs)

    while (due := tournament.due()) != Finished():
        met = [pair for table in list_tables(tournament) for pair in combinations(table, 2)]
        byes = {row.entrant: row.byes for row in tournament.groups()[0]}
        tables = [table.entrants for table in due.round.tables]
        options = [
            option
            for option in partitions(range(count), [*map(len, tables), *[1] * len(due.round.byes)])
            if all(len(table) > 1 or byes[table[0]] == min(byes.values()) for table in option)
        ]
        assert cost(tables) == min(map(cost, options))
        tournament = play_rounds(
            tournament, 1, lambda m: make_result(m, rng.sample(m.entrants, len(m.entrants)))
        )


@pytest.mark.parametrize("size", [2, 3, 4])
def test_a_swiss_of_500_has_no_rematch_and_keeps_owners_apart(size):
    owners = [f"owner-{n // 5}" for n in range(500)]
    tables = list_tables(finish(make_tournament(Format.SWISS, 500, size, owners)))
    pairs = [pair for table in tables for pair in combinations(table, 2)]
    assert len(pairs) == len(set(pairs))
    assert all(owners[a] != owners[b] for a, b in pairs)


def test_swiss_pairs_the_top_half_with_the_bottom_half_and_then_like_with_like():
    tournament = play_rounds(make_tournament(Format.SWISS, 8), 2)
    assert list_tables(tournament) == [(0, 4), (1, 5), (2, 6), (3, 7), (0, 2), (1, 3), (4, 6), (5, 7)]


def test_the_swiss_bye_goes_to_the_lowest_placed_and_is_worth_a_win():
    tournament = play_rounds(make_tournament(Format.SWISS, 5), 1)
    assert tournament.rounds[0].byes == (4,)
    assert {row.entrant for row in tournament.groups()[0] if row.points == 1} == {0, 1, 4}


def test_a_small_round_robin_plays_every_possible_table():
    assert sorted(list_tables(finish(make_tournament(Format.ROUND_ROBIN, 6, 4)))) == list(
        combinations(range(6), 4)
    )


def test_a_knock_out_of_eight_has_the_usual_draw():
    assert list_tables(finish(make_tournament(Format.KNOCK_OUT, 8))) == [
        (0, 7),
        (3, 4),
        (1, 6),
        (2, 5),
        (0, 3),
        (1, 2),
        (0, 1),
    ]


def test_two_bots_of_one_owner_are_drawn_into_different_halves():
    tournament = finish(make_tournament(Format.KNOCK_OUT, 8, owners=["ann", None, None, "ann"]))
    assert not any(tournament.shared_owners(table) for played in tournament.rounds for table in played.tables)


@pytest.mark.parametrize(
    ("format_", "size"), [shape for shape in SHAPES if shape[0] is not Format.ROUND_ROBIN]
)
def test_no_first_table_holds_two_bots_of_one_owner(format_, size):
    count = {2: 32, 3: 27, 4: 64}[size]
    owners = random.Random(size).sample([f"owner-{n // 3}" for n in range(count)], count)
    tournament = step(make_tournament(format_, count, size, owners))
    assert not any(map(tournament.shared_owners, tournament.rounds[0].tables))


def test_a_table_that_cannot_part_an_owners_bots_names_the_owner():
    tournament = step(make_tournament(Format.KNOCK_OUT, 4, owners=["ann", "ann", "ann"]))
    assert sorted(map(tournament.shared_owners, tournament.rounds[0].tables)) == [(), ("ann",)]


def test_group_winners_meet_runners_up_and_group_mates_cannot_meet_before_the_final():
    for seed in range(10):
        strengths = random.Random(seed).sample(range(16), 16)
        tournament = finish(make_tournament(Format.GROUPS_KNOCK_OUT, 16), by_strength(strengths))
        rows = {
            row.entrant: (group, row.place) for group, rows in enumerate(tournament.groups()) for row in rows
        }
        first = [node.entrants for node in tournament.bracket() if node.column == 0]
        assert [sorted(rows[entrant][1] for entrant in table) for table in first] == [[1, 2]] * 4
        assert sorted(rows[entrant][0] for entrant in first[0] + first[1]) == [0, 1, 2, 3]


def test_a_qualifier_who_leaves_before_the_draw_is_replaced_and_one_who_leaves_after_is_not():
    groups_over = play_rounds(make_tournament(Format.GROUPS_KNOCK_OUT, 8), 3)
    before = step(groups_over.with_exit(0, ExitKind.WITHDRAWN))
    assert {entrant for table in before.rounds[-1].tables for entrant in table.entrants} == {1, 2, 3, 4}
    after = step(groups_over).with_exit(0, ExitKind.WITHDRAWN)
    assert after.groups() == groups_over.groups()


def test_double_elimination_plays_a_second_final_if_the_unbeaten_finalist_loses_the_first():
    tournament = finish(
        make_tournament(Format.DOUBLE_ELIMINATION, 2),
        lambda m: make_result(m, (0, 1) if m.round == 1 else (1, 0)),
    )
    assert [played.tables[0].stage for played in tournament.rounds] == [
        Stage.KNOCK_OUT,
        Stage.FINAL,
        Stage.FINAL,
    ]
    assert [(row.entrant, row.place) for row in tournament.podium()] == [(1, 1), (0, 2)]


def test_a_lot_depends_on_its_seed_and_not_on_the_order_of_entry():
    entrants = [Entrant(name) for name in "abcdefgh"]
    expected = sorted("abcdefgh", key=lambda name: hashlib.sha256(f"lot:7:{name}".encode()).hexdigest())
    assert [entrant.name for entrant in draw_lot(reversed(entrants), "7")] == expected
    assert draw_lot(entrants, "7") != draw_lot(entrants, "8")


def test_version_1_of_the_rules_pairs_and_places_as_it_always_has():
    """Stored tournaments are checked against these rules: a change needs a new `rules_version`."""
    digest = hashlib.sha256()
    for format_, size in SHAPES:
        for count in (7, 10, 23):
            owners, strengths = (
                [f"o{n * n % 7}" for n in range(count)],
                [n * 11 % count for n in range(count)],
            )
            tournament = finish(
                make_tournament(format_, count, size, owners, rules_version=1), by_strength(strengths)
            )
            places = [(row.entrant, row.place) for row in tournament.standings()]
            digest.update(repr((list_tables(tournament), places)).encode())
    assert digest.hexdigest()[:16] == "4f94c356a3179d51"
