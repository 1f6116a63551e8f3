"""Whole games from a separate implementation of the rules."""

import json
from pathlib import Path

import pytest

from hotel_engine import (
    Dice,
    Die,
    Replay,
    State,
    load_ruleset,
    parse_step,
    replay_to_dict,
    ruleset_from_dict,
    ruleset_to_dict,
)

GAMES = [
    json.loads(line) for line in (Path(__file__).parent / "data/conformance.jsonl").read_text().splitlines()
]


def test_all_the_games_are_there():
    assert len(GAMES) == 72


@pytest.mark.parametrize(
    "game", GAMES, ids=lambda game: f"{game['ruleset']}-{game['seats']}-{game['seed'][:6]}"
)
def test_the_engine_reproduces_the_game_step_for_step(game):
    ruleset = ruleset_from_dict(ruleset_to_dict(load_ruleset(game["ruleset"])) | game["changes"])
    state, dice = State(ruleset, game["seats"]), Dice(game["seed"])
    decisions, cash_after_turn = [], []
    for text in game["steps"]:
        if state.is_chance:
            what = dice.roll(state)
        else:
            list_legal = state.legal_actions()
            decisions.append([state.decision, len(list_legal)])
            what = list_legal[list_legal.index(parse_step(text).what)]
        assert f"{state.seat} {what}" == text
        state.apply(what)
        if state.is_over or state.die is Die.MOVE:
            cash_after_turn.append(list(state.cash))

    assert decisions == game["decisions"]
    assert cash_after_turn == game["cash_after_turn"]
    replay = Replay.of_steps(ruleset, game["seed"], "abcd"[: game["seats"]], map(parse_step, game["steps"]))
    assert replay_to_dict(replay)["result"] == game["result"]
