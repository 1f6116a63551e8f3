"""Plays many games side by side, so that the model rates the actions of all of them in one batch."""

from random import Random
from typing import Final

from hotel_engine import Action, Roll, Ruleset, State
from hotel_evaluator.lookahead import after, list_candidates
from hotel_evaluator.model import Model
from hotel_evaluator.training.styles import Style

DECISION: Final = -1
_TABLES: Final = 128


class Game:
    def __init__(self, ruleset: Ruleset, seats: int, rng: Random) -> None:
        self.styles = [Style.draw(ruleset, rng) for _ in range(seats)]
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
            elif (action := self.styles[state.seat].decide(state, rng)) is not None:
                self.apply(action)
            else:
                return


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
            self._decide(model)
        return finished

    def _decide(self, model: Model) -> None:
        states = [game.states[-1] for game in self._waiting]
        candidates = [list_candidates(state) for state in states]
        outcomes = [
            after(state, each) for state, actions in zip(states, candidates, strict=True) for each in actions
        ]
        chances = iter(model.evaluate(outcomes).tolist())
        for game, state, actions in zip(self._waiting, states, candidates, strict=True):
            noise = game.styles[state.seat].noise
            seen = [self._rng.gauss(next(chances)[state.seat], noise) for _ in actions]
            game.apply(actions[seen.index(max(seen))])
