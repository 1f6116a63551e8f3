from dataclasses import replace

import pytest

from hotel_engine import BUILT_IN_RULESETS, load_ruleset, parse_ruleset
from hotel_platform.ladders.rulesets import format_ruleset


@pytest.mark.parametrize("name", BUILT_IN_RULESETS)
def test_a_built_in_ruleset_is_written_as_its_name(name):
    assert format_ruleset(load_ruleset(name)) == f'extends = "{name}"\nname = "{name}"\n'


@pytest.mark.parametrize("base", BUILT_IN_RULESETS)
def test_a_ruleset_with_its_own_board_and_hotels_reads_back_the_same(base):
    rules = load_ruleset(base)
    own = replace(
        rules,
        name='Café "7\\b" 🏨',
        planning_die=rules.planning_die[::-1],
        spaces=(rules.spaces[1], *rules.spaces[1:]),
        hotels=tuple(replace(hotel, land=hotel.land + 50) for hotel in rules.hotels),
    )
    assert parse_ruleset(format_ruleset(own).encode()) == own
