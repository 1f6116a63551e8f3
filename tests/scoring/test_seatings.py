from hashlib import sha256

import pytest

from hotel_engine.dice import is_seed
from hotel_scoring.seatings import deal_seeds, seating, seed_commitment


@pytest.mark.parametrize("entrants", [2, 3, 4])
def test_every_entrant_takes_every_seat_once(entrants):
    sittings = [seating(entrants, sitting) for sitting in range(entrants)]
    for line in *sittings, *zip(*sittings, strict=True):
        assert sorted(line) == list(range(entrants))


def test_the_order_round_the_table_is_kept():
    assert [seating(4, sitting) for sitting in (0, 1, 3)] == [(0, 1, 2, 3), (1, 2, 3, 0), (3, 0, 1, 2)]


def test_deal_seeds_follow_the_published_formula():
    seeds = deal_seeds("ab", 2)
    assert seeds == [sha256(text).hexdigest()[:32] for text in (b"deal:ab:0", b"deal:ab:1")]
    assert all(map(is_seed, seeds))


def test_the_commitment_is_the_hash_of_the_seeds_in_order():
    assert seed_commitment(iter(["ab", "cd"])) == sha256(b"ab,cd").hexdigest()
