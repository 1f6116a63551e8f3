"""One run of training: rounds of self-play, each followed by gradient steps on the latest games."""

from collections import deque
from typing import Final

import numpy as np

from hotel_engine import State, load_ruleset
from hotel_evaluator.features import Array, Floats, Positions, encode, pack
from hotel_evaluator.model import Chances, Model
from hotel_evaluator.network import Weights, backward, forward, softmax
from hotel_evaluator.training.optimiser import Soap
from hotel_evaluator.training.self_play import SelfPlay
from hotel_evaluator.training.targets import make_examples

_WIDTH: Final = 128
_HIDDEN_LAYERS: Final = 2
_GAMES_PER_ROUND: Final = 48
_ROUNDS_KEPT: Final = 7
_USES_PER_EXAMPLE: Final = 1.75
_BATCH_SIZE: Final = 512
_LEARNING_RATE: Final = 0.001
_AVERAGING_RATE: Final = 0.03
# The loss is mostly squared error, as variance is. Cross-entropy keeps a sure but wrong model learning.
_CROSS_ENTROPY_SHARE: Final = 0.2


def make_weights(board: str, rng: np.random.Generator) -> Weights:
    ruleset = load_ruleset(board)
    inputs = len(encode(Positions(pack([State(ruleset, 2)], ruleset, 2), ruleset, 2)))
    shapes = [(_WIDTH, inputs), *[(_WIDTH, 2 * _WIDTH + 1)] * _HIDDEN_LAYERS, (1, _WIDTH)]
    return [rng.normal(0, shape[1] ** -0.5, shape).astype(np.float32) for shape in shapes]


class Trainer:
    """Its state is all that the rest of the run depends on, so a pickled copy resumes the run exactly."""

    def __init__(self, board: str, seats: int, seed: int, games: int, start: Weights | None = None) -> None:
        self._rng = np.random.default_rng(seed)
        self._weights = [matrix.copy() for matrix in start or make_weights(board, self._rng)]
        self._optimisers = [Soap(matrix.shape) for matrix in self._weights]
        self._self_play = SelfPlay(seed)
        self._examples: deque[tuple[Array, Chances]] = deque(maxlen=_ROUNDS_KEPT)
        # A moving average of the weights is less noisy than the latest ones, so it plays and is saved.
        self._averages: list[Floats] = [matrix.copy() for matrix in self._weights]
        self._board, self._seats = board, seats
        self.planned_games, self.games = games, 0

    def get_model(self) -> Model:
        return Model(self._board, self._seats, self._averages)

    def run_round(self) -> None:
        model = self.get_model()
        games = self._self_play.play(model, _GAMES_PER_ROUND)
        self._examples.append(make_examples(model, games, self._rng))
        rows, targets = (np.concatenate(each) for each in zip(*self._examples, strict=True))
        rate = _LEARNING_RATE * (1 - self.games / self.planned_games)
        for _ in range(round(_USES_PER_EXAMPLE * len(self._examples[-1][0]) / _BATCH_SIZE)):
            batch = self._rng.integers(len(rows), size=_BATCH_SIZE)
            self._learn(Positions(rows[batch], model.ruleset, model.seats), targets[batch], rate)
        self.games += len(games)

    def _learn(self, positions: Positions, targets: Chances, rate: float) -> None:
        features, playing = encode(positions), positions.playing
        layers: list[Floats] = []
        chances = softmax(forward(self._weights, features, playing, layers), playing)
        miss = (chances - targets.T.astype(np.float32)) * playing
        squared = 2 * chances * (miss - (chances * miss).sum(axis=0))
        error = (_CROSS_ENTROPY_SHARE * miss + (1 - _CROSS_ENTROPY_SHARE) * squared) / positions.size
        gradients = backward(self._weights, features, playing, layers, error)
        for matrix, average, gradient, optimiser in zip(
            self._weights, self._averages, gradients, self._optimisers, strict=True
        ):
            matrix -= rate * optimiser.get_direction(gradient)
            average += _AVERAGING_RATE * (matrix - average)
