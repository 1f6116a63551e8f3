"""Measuring the luck in games that are played on this machine."""

from dataclasses import replace

from hotel_cli.terminal import echo
from hotel_engine import Ruleset
from hotel_evaluator import Model, measure_luck
from hotel_workers.referee import PlayedGame


def add_luck(game: PlayedGame, model: Model | None) -> PlayedGame:
    if model is None:
        return game
    return replace(game, replay=replace(game.replay, luck=measure_luck(game.replay, model)))


def show_no_model_note(ruleset: Ruleset) -> None:
    echo(f"No evaluator can measure luck under the rules of {ruleset.name}, so plain points count.", "dim")
