"""Steps as text, and the dice of a seed."""

import hashlib
import pickle
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hotel_engine import (
    Bid,
    Build,
    Buy,
    Claim,
    Dice,
    Die,
    Entrance,
    Facilities,
    HotelError,
    NotationError,
    Pass,
    Permit,
    Plan,
    Roll,
    Sell,
    State,
    Step,
    parse_action,
    parse_step,
)
from tests.engine.positions import CLASSIC, SEED, record_game

STEPS = {
    "0 move 4": Step(0, Roll(Die.MOVE, 4)),
    "2 nights 3": Step(2, Roll(Die.NIGHTS, 3)),
    "1 permit green": Step(1, Roll(Die.PERMIT, Permit.GREEN)),
    "3 pass": Step(3, Pass()),
    "0 claim": Step(0, Claim()),
    "0 bid 350": Step(0, Bid(350)),
    "0 buy royal": Step(0, Buy("royal")),
    "0 plan royal 2": Step(0, Plan("royal", 2)),
    "0 entrance royal 13": Step(0, Entrance("royal", 13)),
    "0 build royal": Step(0, Build("royal")),
    "0 facilities royal": Step(0, Facilities("royal")),
    "0 sell royal": Step(0, Sell("royal")),
}


@pytest.mark.parametrize(("text", "step"), STEPS.items())
def test_every_kind_of_step_is_read_printed_and_pickled(text, step):
    assert parse_step(text) == parse_step(f" {text.replace(' ', '  ')}\n") == step
    assert str(step) == text
    assert pickle.loads(pickle.dumps(step)) == step


def test_actions_of_different_kinds_differ_even_with_the_same_hotel():
    assert len({step.what for step in STEPS.values()}) == len(STEPS)


@pytest.mark.parametrize("action", [Bid(50), Pass(), Buy("royal")])
def test_an_action_cannot_be_changed(action):
    with pytest.raises(AttributeError):
        action.amount = 100


def test_an_action_is_a_dataclass_that_shows_its_fields_and_works_in_a_match():
    assert repr(Step(0, replace(Buy("safari"), hotel="royal"))) == "Step(seat=0, what=Buy(hotel='royal'))"
    assert Buy.__match_args__ == ("hotel",)
    assert Buy("royal") != Sell("royal")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Pass",
        "pass now",
        "buy",
        "plan royal",
        "move 4",
        *(f"bid {amount}" for amount in ("-50", "+50", "050", "5e1", "1_000", "\u0665", "9" * 5000)),
    ],
    ids=lambda text: text[:12],
)
def test_a_malformed_action_is_refused_with_short_examples(text):
    with pytest.raises(NotationError, match="Examples: pass") as refusal:
        parse_action(text)
    assert len(str(refusal.value)) < 120


@pytest.mark.parametrize(
    "text",
    ["", "0", "pass", "4 pass", "-1 pass", "0 move 0", "0 move 7", "0 move green", "0 permit 2", "0 fly"],
)
def test_a_malformed_step_is_refused(text):
    with pytest.raises(NotationError):
        parse_step(text)


@given(st.lists(st.sampled_from(sorted({word for text in STEPS for word in text.split()})), max_size=4))
def test_whatever_is_read_as_a_step_prints_the_same(words):
    try:
        step = parse_step(" ".join(words))
    except NotationError:
        return
    assert str(step).split() == words


def test_each_roll_is_the_hash_of_seed_seat_die_and_count():
    rolled = Counter()
    for step in record_game(lambda state: state.legal_actions()[-1]).steps:
        if isinstance(roll := step.what, Roll):
            text = f"hotel:{SEED}:{step.seat}:{roll.die}:{rolled[step.seat, roll.die]}"
            face = int(hashlib.sha256(text.encode()).hexdigest()[:16], 16) % 6
            assert roll.face == (CLASSIC.planning_die[face] if roll.die is Die.PERMIT else face + 1)
            rolled[step.seat, roll.die] += 1
    assert {die for _, die in rolled} == set(Die)


def test_a_seat_gets_the_same_drives_whatever_anyone_decides():
    def first_drives(choice):
        steps = record_game(lambda state: state.legal_actions()[choice]).steps
        return [str(step) for step in steps if " move " in str(step)][:20]

    assert first_drives(0) == first_drives(-1)


@pytest.mark.parametrize("seed", ["", "abc", SEED.upper(), SEED + "0", SEED + "\n"])
def test_a_seed_is_32_lower_case_hex_digits(seed):
    with pytest.raises(HotelError, match="32 lower-case hex digits"):
        Dice(seed)


def test_no_die_is_rolled_at_a_decision():
    state = State(CLASSIC, 2)
    state.apply(Roll(Die.MOVE, 3))
    with pytest.raises(HotelError, match="No die"):
        Dice(SEED).roll(state)
