"""Plays many games side by side, so that the model rates the actions of all of them in one batch."""

from dataclasses import replace
from random import Random
from typing import Final

import numpy as np

from hotel_engine import Action, Roll, Ruleset, State
from hotel_engine.codes import NOBODY
from hotel_evaluator.lookahead import after, list_candidates
from hotel_evaluator.model import Model
from hotel_evaluator.training.styles import Style

DECISION: Final = -1
_TABLES: Final = 128
# In this share of the games one seat is an expert: it always plays by the model, and the model knows that.
_SHARE_WITH_EXPERT: Final = 0.35
# The others change style now and then. Otherwise the model would judge a seat by the style that it guessed.
_SWITCH_RATE: Final = 0.15


class Game:
    def __init__(self, ruleset: Ruleset, seats: int, rng: Random) -> None:
        self.styles = [Style.draw(ruleset, rng) for _ in range(seats)]
        self.expert = rng.randrange(seats) if rng.random() < _SHARE_WITH_EXPERT else NOBODY
        if self.expert != NOBODY:
            self.styles[self.expert] = replace(
                self.styles[0], kind="learned", blunder_rate=0.005, noise=0.004
            )
        self.states = [State(ruleset, seats)]
        self.faces: list[int] = []
        """For each step, the index of the face that came, or `DECISION`."""

    def apply(self, step: Action | Roll, face: int = DECISION) -> None:
        self.states.append(after(self.states[-1], step))
        self.faces.append(face)

    def advance(self, rng: Random) -> None:
        """Play on until the game is over, or the model has to decide."""
        while not (state := self.states[-1]).is_over:
            if state.is_chance:
                face = int(rng.random() * 6)
                self.apply(state.faces()[face], face)
                continue
            if state.seat != self.expert and rng.random() < _SWITCH_RATE:
                self.styles[state.seat] = Style.draw(state.ruleset, rng)
            if (action := self.styles[state.seat].decide(state, rng)) is None:
                return
            self.apply(action)


class SelfPlay:
    def __init__(self, seed: int) -> None:
        self._rng = Random(seed)
        self._waiting: list[Game] = []

    def play(self, model: Model, count: int) -> list[Game]:
        """Return at least `count` finished games. Those that are still going continue in the next call."""
        finished: list[Game] = []
        while len(finished) < count:
            games = self._waiting
            games += [Game(model.ruleset, model.seats, self._rng) for _ in range(_TABLES - len(games))]
            for game in games:
                game.advance(self._rng)
            finished += [game for game in games if game.states[-1].is_over]
            self._waiting = [game for game in games if not game.states[-1].is_over]
            if self._waiting:
                self._decide(model)
        return finished

    def _decide(self, model: Model) -> None:
        states = [game.states[-1] for game in self._waiting]
        candidates = [list_candidates(state) for state in states]
        outcomes = [
            after(state, each) for state, actions in zip(states, candidates, strict=True) for each in actions
        ]
        experts = np.repeat([game.expert for game in self._waiting], list(map(len, candidates)))
        chances = iter(model.evaluate_rows(model.pack(outcomes, experts)).tolist())
        for game, state, actions in zip(self._waiting, states, candidates, strict=True):
            noise = game.styles[state.seat].noise
            seen = [self._rng.gauss(next(chances)[state.seat], noise) for _ in actions]
            game.apply(actions[seen.index(max(seen))])
