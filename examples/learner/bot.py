"""A bot that plays with the weights that train.py saves."""

from pathlib import Path

import numpy as np

from hotel_bot import Bot, run
from hotel_bot.rl import Encoder
from hotel_engine import Action, State


class Learner(Bot):
    def __init__(self) -> None:
        self.weights = np.load(Path(__file__).with_name("weights.npy"))

    def start_game(self, state: State) -> None:
        self.encoder = Encoder(state.ruleset)

    def decide(self, state: State) -> Action:
        scores = self.encoder.observe(state) @ self.weights
        return self.encoder.action(state, np.where(self.encoder.mask(state), scores, -np.inf).argmax())


if __name__ == "__main__":
    run(Learner)
