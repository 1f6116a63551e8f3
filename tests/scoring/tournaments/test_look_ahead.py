import hashlib
import random
from itertools import combinations

import pytest
from msgspec.structs import replace

from hotel_scoring.tournaments import ExitKind, Format, Round, Stage, Table, audit
from tests.scoring.tournaments.simulation import (
    finish,
    list_tables,
    make_result,
    make_tournament,
    play_rounds,
    step,
)


def at_random(seed):
    rng = random.Random(seed)
    return lambda match: make_result(match, rng.sample(match.entrants, len(match.entrants)))


def play_swiss(count, size=2, seed=0, **settings):
    owners = random.Random(seed).choices(["ann", "bob", None, None], k=count) if seed % 2 else ()
    return finish(make_tournament(Format.SWISS, count, size, owners, **settings), at_random(seed))


def count_rematches(tournament):
    pairs = [pair for table in list_tables(tournament) for pair in combinations(table, 2)]
    return len(pairs) - len(set(pairs))


@pytest.mark.parametrize(
    ("count", "size", "rounds", "runs"),
    [
        *[(6, 2, None, 200), (5, 2, None, 40), (7, 2, 7, 20), (8, 2, 7, 20), (9, 2, 9, 20), (10, 2, 9, 20)],
        *[(14, 2, 13, 4), (9, 3, None, 10), (12, 3, 4, 10), (16, 4, None, 10)],
    ],
)
def test_a_swiss_has_no_rematch_if_a_schedule_without_one_exists(count, size, rounds, runs):
    for seed in range(runs):
        tournament = play_swiss(count, size, seed, rounds=rounds)
        byes = [entrant for played in tournament.rounds for entrant in played.byes]
        assert (count_rematches(tournament), len(byes)) == (0, len(set(byes))), seed


def test_with_more_rounds_than_opponents_everyone_meets_before_any_rematch():
    assert {count_rematches(play_swiss(6, seed=seed, rounds=7).as_of(5)) for seed in range(30)} == {0}


def test_the_pairing_changes_only_where_it_would_have_led_to_a_rematch():
    old, new = ([play_swiss(6, seed=seed, rules_version=n) for seed in range(40)] for n in (1, 2))
    changed = [a.rounds != b.rounds for a, b in zip(old, new, strict=True)]
    assert any(changed)
    assert changed == [count_rematches(each) > 0 for each in old]


@pytest.mark.parametrize("count", [6, 7, 8])
def test_a_swiss_finishes_and_passes_its_audit_after_someone_leaves(count):
    for seed in range(10):
        tournament = play_rounds(make_tournament(Format.SWISS, count), 1 + seed % 3, at_random(seed))
        tournament = finish(tournament.with_exit(seed % count, ExitKind.WITHDRAWN), at_random(seed))
        assert (len(tournament.rounds), audit(tournament)) == (5, [])


def test_each_tournament_is_audited_by_its_own_version_of_the_rules():
    runs = (play_swiss(6, seed=seed, rules_version=1) for seed in range(40))
    old = next(each for each in runs if count_rematches(each))
    assert audit(old) == []
    assert "Round 3, table" in audit(replace(old, plan=replace(old.plan, rules_version=2)))[0]


def test_a_forged_round_is_caught_although_it_avoids_rematches_too():
    honest = step(make_tournament(Format.SWISS, 6))
    forged = Round(tuple(Table(pair, Stage.LEAGUE) for pair in [(0, 5), (1, 4), (2, 3)]))
    tournament = finish(replace(honest, rounds=(forged,)))
    assert count_rematches(tournament) == 0
    assert "but the rules pair" in audit(tournament)[0]


def test_version_2_of_the_rules_pairs_as_it_always_has():
    """The search runs out of steps in the last shape, so its limits are checked too."""
    digest = hashlib.sha256()
    for count, size, rounds in [(6, 2, 5), (9, 2, 9), (11, 3, 4), (16, 4, 5), (20, 4, 5)]:
        for seed in range(3):
            tournament = play_swiss(count, size, seed, rounds=rounds, rules_version=2)
            digest.update(repr(list_tables(tournament)).encode())
    assert digest.hexdigest()[:16] == "f780d580efa57721"
