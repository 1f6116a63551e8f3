"""The encoder, the two environments, and the example that learns with them."""

import hashlib
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from hotel_bot.rl import Encoder, SeatEnv, TableEnv
from hotel_engine import BUILT_IN_RULESETS, Bid, Decision, HotelError, Site, Snapshot, State, load_ruleset
from tests.cli.runner import run_hotel

CLASSIC = load_ruleset("classic")
# Trained weights depend on the layout, so these never change.
LAYOUT = 316, 122, "2194b9856882a081"


def decisions(ruleset, seats, seed):
    state, rng = State(ruleset, seats), Random(seed)
    while not state.is_over:
        if state.decision:
            yield state
        steps = state.legal_actions() or state.faces()
        state.apply(steps[int(rng.random() * len(steps))])


@pytest.mark.parametrize("name", BUILT_IN_RULESETS)
def test_the_mask_allows_each_legal_action_once_and_a_few_of_the_bids(name):
    encoder, asked = Encoder(load_ruleset(name)), set()
    for seats in (2, 3, 4):
        for state in decisions(encoder.ruleset, seats, seats):
            asked.add(state.decision)
            numbers = encoder.mask(state).nonzero()[0].tolist()
            actions = [encoder.action(state, number) for number in numbers]
            assert [encoder.number(state, action) for action in actions] == numbers
            if bids := state.bid_range():
                assert {Bid(bids[0]), Bid(bids[-1])} < set(actions) <= set(state.legal_actions())
                assert encoder.number(state, Bid(bids[len(bids) // 3])) in numbers
            else:
                assert set(actions) == set(state.legal_actions())
            seen = encoder.observe(state)
            assert (seen.shape, seen.min() >= 0, seen.max() <= 1) == ((encoder.observation_size,), True, True)
    assert {Decision.BID, Decision.SELL, Decision.PLAN, Decision.TOWN_HALL} <= asked


def test_the_layout_never_changes():
    encoder, digest = Encoder(CLASSIC), hashlib.sha256()
    for state in decisions(CLASSIC, 3, 1):
        digest.update(encoder.observe(state).tobytes() + encoder.mask(state).tobytes())
    assert (encoder.observation_size, encoder.action_count, digest.hexdigest()[:16]) == LAYOUT


def test_a_position_looks_the_same_from_whichever_seat_has_it():
    die = State(CLASSIC, 2).die
    first = Snapshot((100, 9000), (3, 20), (Site("royal", 0, 1),), mover=0, seat=0, die=die)
    second = Snapshot((9000, 100), (20, 3), (Site("royal", 1, 1),), mover=1, seat=1, die=die)
    encoder, (one, other) = Encoder(CLASSIC), (State.restore(CLASSIC, each) for each in (first, second))
    assert np.array_equal(encoder.observe(one), encoder.observe(other))
    assert not np.array_equal(encoder.observe(one), encoder.observe(other, 0))


def test_an_encoder_refuses_another_ruleset():
    with pytest.raises(HotelError, match="another ruleset"):
        Encoder(CLASSIC).observe(State(load_ruleset("le-grand"), 2))


# PettingZoo warns of the masked observations that it recommends, unless the game is one of its own.
@pytest.mark.filterwarnings("ignore:Observation (space for each agent|is not a NumPy)")
@pytest.mark.parametrize(("seats", "ruleset"), [(2, "classic"), (4, "eyes-open")])
def test_the_table_passes_pettingzoos_own_tests(seats, ruleset):
    api_test(TableEnv(seats, ruleset), num_cycles=200)
    seed_test(lambda: TableEnv(seats, ruleset), num_cycles=100)


def test_the_table_pays_the_winner_at_the_end_and_refuses_a_masked_action():
    env, paid = TableEnv(3), {}
    env.reset(seed=1)
    for agent in env.agent_iter():
        seen, reward, over, _, _ = env.last()
        state = env.position()
        if over:
            paid[agent] = reward
        else:
            assert (reward, agent) == (0, f"seat_{state.seat}")
            with pytest.raises(HotelError, match="The mask allows"):
                env.step(seen["action_mask"].argmin())
        env.step(None if over else env.encoder.number(state, state.sensible_action()))
    assert paid == {f"seat_{seat}": place == 1 for seat, place in enumerate(state.result.places)}


def test_the_seat_passes_gymnasiums_own_check():
    check_env(SeatEnv(["house:random", "house:builder"]), skip_render_check=True)


def test_the_seat_is_paid_for_its_own_wins_and_loses_by_a_masked_action():
    env, outcomes = SeatEnv(["house:builder"]), set()
    for seed in range(16):
        env.reset(seed=seed)
        over = False
        while not over:
            state = env.position()
            assert state.seat == env.seat
            _, reward, over, _, info = env.step(env.encoder.number(state, state.sensible_action()))
        assert (reward, info["illegal"]) == (env.position().result.places[env.seat] == 1, False)
        outcomes.add((env.seat, reward))
    assert len(outcomes) == 4
    _, reward, over, _, info = env.step(env.reset()[1]["action_mask"].argmin())
    assert (reward, over, info["illegal"]) == (0, True, True)


def test_a_game_of_one_turn_still_gives_the_seat_a_decision():
    assert SeatEnv(ruleset=replace(CLASSIC, max_turns=1)).reset(seed=0)[1]["action_mask"].any()


def test_the_example_learns_and_its_bot_plays_in_the_sandbox(tmp_path, capfd):
    folder = shutil.copytree(Path(__file__).parents[2] / "examples/learner", tmp_path / "learner")
    subprocess.run([sys.executable, folder / "train.py", "400"], check=True, capture_output=True)
    verdict = json.loads(run_hotel(capfd, "check", folder, "--json").out)
    assert (verdict["passed"], verdict["sandboxed"], "weights.npy" in verdict["files"]) == (True, True, True)
    words = "play", folder, "house:random", "--in-process", "--deals", 40, "--seed", 1, "--json"
    assert json.loads(run_hotel(capfd, *words).out)["bots"][0]["points"] >= 52
