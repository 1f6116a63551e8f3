"""Winning chances, on games whose true chances can be worked out by hand."""

import json
from pathlib import Path

import pytest

from hotel_engine import Fault, FaultKind, Pass, load_replay
from hotel_viewer.chances import MAX_BYTES, ChancesError, analyse, read_chances
from tests.viewer.games import EXAMPLE, list_states, make_ruleset, modify_ruleset, play_game

SMALL = analyse(EXAMPLE, effort=40_000)


def find_game(ruleset, predicate, **options):
    games = (play_game(ruleset, "ab", seed=f"{n:032x}", **options) for n in range(500))
    return next(game for game in games if predicate([str(step) for step in game.steps]))


def test_a_roll_that_wins_the_game_is_a_swing_of_the_dice_of_the_true_size():
    # Seat 0 gains the salary by any roll above 2, and seat 1 is too late to.
    ruleset = make_ruleset(31, lambda n: (0, None), max_turns=1)
    game = find_game(ruleset, lambda steps: steps[0] == "0 move 2", choose=lambda state: Pass())
    data = analyse(game, effort=100_000)
    start = 4 / 6 + 2 / 6 / 2
    assert data["curve"][0]["chances"][0] == pytest.approx(1000 * start, abs=30)
    assert data["curve"][-1] == {"step": len(game.steps), "chances": [500, 500]}
    (swing,) = data["swings"]
    assert (swing["step"], swing["seat"], swing["cause"]) == (0, 0, "dice")
    assert abs(swing["change"] - 1000 * (0.5 - start)) <= 2 * swing["margin"] < 200
    assert data["costly"] == []


def make_blunder_game(faults=()):
    """Seat 0 buys land, later turns down a free phase on it, and so only shares the win."""
    ruleset = make_ruleset(31, lambda n: (0, None), max_turns=3, salary=0)
    script = ["0 move 1", "0 buy h0", "1 move 5", "0 move 2", "0 pass"]

    def choose(state):
        return state.legal_actions()[-1] if state.turns == 1 else Pass()

    games = (play_game(ruleset, "ab", seed=f"{n:032x}", choose=choose) for n in range(5000))
    game = next(game for game in games if [str(step) for step in game.steps] == script)
    return game.of_steps(ruleset, game.seed, game.players, game.steps, faults)


def test_a_blunder_is_a_swing_of_a_decision_and_the_costliest_one():
    data = analyse(make_blunder_game(), effort=60_000)
    swing = next(swing for swing in data["swings"] if swing["cause"] == "decision")
    assert (swing["step"], swing["change"]) == (4, -500)
    worst = data["costly"][0]
    assert (worst["step"], worst["seat"], worst["better"], worst["loss"]) == (4, 0, "build h0", 500)
    assert 0 < worst["margin"] < 100


def test_the_stand_ins_decisions_are_not_held_against_a_bot():
    data = analyse(make_blunder_game([Fault(0, 3, FaultKind.CRASH)]), effort=60_000)
    assert 4 not in [found["step"] for found in data["costly"]]


def test_an_auction_in_which_every_bid_swings_the_game_is_listed_once():
    game = load_replay(Path(__file__).parent / "data/decisive-auction.json")
    data, states = analyse(game, effort=5_000_000), list_states(game)
    for findings in data["swings"], data["costly"]:
        places = [states[found["step"]] for found in findings]
        assert sum(bool(state.auction) and state.turns == 155 for state in places) == 1
        assert len(places) >= 3


def test_the_seed_alone_decides_the_figures():
    assert analyse(EXAMPLE, effort=40_000) == SMALL != analyse(EXAMPLE, effort=40_000, seed=1)


def test_a_long_game_gets_few_playouts_and_small_data():
    game = play_game(modify_ruleset("classic", max_turns=3000), "ab", choose=lambda state: Pass())
    data = analyse(game, effort=20_000)
    assert len(game.steps) > 3000
    assert data["playouts"] * (len(data["curve"]) - 1) < 20_000 / 10
    assert read_chances(data, game) == data


def test_the_largest_valid_data_is_within_the_size_bound():
    point = {"step": 2_000_000, "chances": [250] * 4}
    costly = {"step": 2_000_000, "seat": 3, "margin": 1000, "better": "\U0001f3e8" * 100, "loss": 1000}
    assert (
        len(json.dumps(SMALL | {"curve": [point] * 600, "swings": [costly] * 12, "costly": [costly] * 6}))
        < MAX_BYTES
    )


def test_read_chances_keeps_what_analyse_wrote_and_drops_the_rest():
    assert read_chances(json.loads(json.dumps(SMALL)) | {"extra": 1}, EXAMPLE) == SMALL


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format"),
        ({"curve": SMALL["curve"][::-1]}, r"curve\[0\].step"),
        ({"curve": SMALL["curve"] * 400}, "curve must have"),
        ({"curve": [{"step": 0, "chances": [900, 900, 0]}] * 2}, "must add up"),
        ({"curve": [{"step": 0, "chances": [float("nan"), 0, 0]}] * 2}, "whole number"),
        ({"swings": [{"step": 0, "seat": 0, "cause": "decision", "change": 1, "margin": 1}]}, "cause"),
        ({"swings": [{"step": 0, "seat": 1, "cause": "dice", "change": 1, "margin": 1}]}, "seat"),
        ({"costly": [{"step": 0, "seat": 0, "better": "pass", "loss": 1, "margin": 1}]}, "of a decision"),
        ({"costly": [{"step": 110, "seat": 2, "better": "<b>", "loss": 1, "margin": 1}]}, "an action"),
    ],
)
def test_read_chances_names_what_does_not_fit_the_game(change, message):
    with pytest.raises(ChancesError, match=message):
        read_chances(SMALL | change, EXAMPLE)
