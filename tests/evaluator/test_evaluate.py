import json
import subprocess
import sys
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from hotel_engine import BUILT_IN_RULESETS, Claim, Decision, HotelError, Pass, State, load_ruleset
from hotel_evaluator import evaluate, find_model, load_model, measure_luck, rate_actions
from hotel_evaluator.lookahead import list_candidates
from tests.evaluator.games import play, positions, random_positions

CLASSIC = load_ruleset("classic")
SHIPPED = sorted(
    each.name.removesuffix(".npz") for each in files("hotel_evaluator").joinpath("models").glob("*.npz")
)
# The luck of one game under each model that was ever released. Add a line for a new model, and change none.
RECORDED_LUCK = json.loads(Path(__file__).with_name("recorded-luck.json").read_bytes())


@pytest.mark.parametrize("model_id", sorted({*SHIPPED, *RECORDED_LUCK}))
def test_a_model_never_changes_under_its_id(model_id):
    model = load_model(model_id)
    assert model.id == model_id
    luck = measure_luck(play(1, model.seats, model.board), model)
    assert luck.seats == pytest.approx(RECORDED_LUCK[model_id], abs=1e-4)


@pytest.mark.parametrize("seats", [2, 3, 4])
@pytest.mark.parametrize("ruleset", BUILT_IN_RULESETS)
def test_chances_add_up_and_end_in_the_result(ruleset, seats):
    states = random_positions(ruleset, seats, seed=seats)
    chances = evaluate(states)
    assert chances.shape == (len(states), seats)
    assert chances.min() >= 0
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert chances[0] == pytest.approx(1 / seats, abs=0.08)
    assert not any(row[list(state.out)].any() for row, state in zip(chances, states, strict=True))
    assert tuple(chances[-1]) == pytest.approx(states[-1].win_shares(1, 0))
    assert evaluate(states[len(states) // 2]) == pytest.approx(chances[len(states) // 2], abs=1e-5)


@pytest.mark.parametrize("seats", [2, 3, 4])
@pytest.mark.parametrize("ruleset", ["classic", "le-grand"])
def test_it_agrees_with_playouts(ruleset, seats):
    states = [state for seed in range(4) for state in positions(play(seed, seats, ruleset))[20:120:25]]
    playouts = np.array([state.win_shares(40, 1) for state in states])
    assert np.corrcoef(evaluate(states).ravel(), playouts.ravel())[0, 1] > 0.85


def test_a_seat_that_has_faulted_cannot_win():
    states, model = positions(play(2, 3)), find_model(CLASSIC, 3)
    winner = states[-1].result.places.index(1)
    chances = model.evaluate(states, faulted={winner})
    assert not chances[:, winner].any()
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert chances[-1, states[-1].result.places.index(2)] == 1
    assert not model.evaluate(states, faulted={0, 1, 2}).any()


@pytest.mark.parametrize("change", [{"salary": 2050}, {"name": "mine"}, {"max_turns": 50}])
def test_any_other_ruleset_has_no_model(change):
    other = replace(CLASSIC, **change)
    assert find_model(other, 2) is None
    with pytest.raises(HotelError, match=r"no model for this ruleset.*win_shares"):
        evaluate(State(other, 2))
    with pytest.raises(HotelError, match="is not for"):
        find_model(CLASSIC, 2).evaluate([State(other, 2)])


def test_a_batch_is_of_one_game():
    for other in (State(CLASSIC, 3), State(load_ruleset("le-grand"), 2)):
        with pytest.raises(HotelError, match="is not a position of classic with 2 seats"):
            evaluate([State(CLASSIC, 2), other])
    assert len(evaluate([])) == len(find_model(CLASSIC, 2).evaluate([])) == 0


@pytest.mark.parametrize("model_id", ["classic-2-00000000", "../models/" + SHIPPED[0], "*"])
def test_an_unknown_id_is_refused(model_id):
    with pytest.raises(HotelError, match="has no model"):
        load_model(model_id)


def test_claiming_is_rated_above_passing():
    states = [state for state in positions(play(1, 2, "eyes-open")) if state.decision is Decision.CLAIM]
    rated = [rate_actions(state, find_model(state.ruleset, 2)) for state in states]
    assert np.mean([chances[Claim()] - chances[Pass()] for chances in rated]) > 0.02


def test_an_auction_is_cut_down_to_a_few_legal_bids():
    states = [state for seed in range(5) for state in random_positions("classic", 4, seed)]
    auctions = [state for state in states if state.decision is Decision.BID]
    assert auctions
    for state in auctions:
        tried = list_candidates(state)
        assert (tried[0], 2 <= len(tried) <= 3, all(map(state.is_legal, tried))) == (Pass(), True, True)
    with pytest.raises(HotelError, match="nothing to decide"):
        rate_actions(states[0], find_model(CLASSIC, 4))


def test_it_needs_no_library_but_numpy():
    code = """
import sys
before = set(sys.modules)
import hotel_engine, hotel_evaluator
hotel_evaluator.evaluate(hotel_engine.State(hotel_engine.load_ruleset("classic"), 2))
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    of_the_compiled_engine = {"librt", "mypy_extensions"}
    assert imported - of_the_compiled_engine == {"hotel_engine", "hotel_evaluator", "numpy"}
