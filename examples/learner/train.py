"""Train a linear policy by REINFORCE, and save it beside bot.py:  python train.py [GAMES]"""

import os
import sys
from pathlib import Path

# The arrays are so small that more threads only spin. NumPy reads this when it is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from hotel_bot.rl import SeatEnv

BATCH = 20  # Games for each update.
STEP_SIZE = 0.01


def play(env, weights, rng):
    """Play a game. Return the observations, the gradient of each action's log probability, and the points."""
    observations, gradients, over = [], [], False
    observation, info = env.reset()
    while not over:
        scores = np.where(info["action_mask"], observation @ weights, -np.inf)
        probabilities = np.exp(scores - scores.max())
        probabilities /= probabilities.sum()
        action = rng.choice(len(probabilities), p=probabilities)
        gradient = -probabilities
        gradient[action] += 1
        observations.append(observation)
        gradients.append(gradient)
        observation, points, over, _, info = env.step(action)
    return np.array(observations), np.array(gradients), points


def train(games):
    env, rng = SeatEnv(["house:random"]), np.random.default_rng(1)
    env.reset(seed=1)
    weights = np.zeros((env.encoder.observation_size, env.encoder.action_count))
    squares = np.zeros_like(weights)
    # A linear estimate of the final points. Subtracting it removes much of the luck.
    critic = np.zeros(len(weights))
    won = []
    while len(won) < games:
        gradient = np.zeros_like(weights)
        for _ in range(BATCH):
            observations, gradients, points = play(env, weights, rng)
            advantages = points - observations @ critic
            gradient += observations.T @ (gradients * advantages[:, None])
            critic += 0.01 * advantages @ observations / len(observations)
            won.append(points)
        # RMSProp, so that rare actions learn as fast as common ones.
        squares = 0.99 * squares + 0.01 * gradient**2
        weights += STEP_SIZE * gradient / (np.sqrt(squares) + 0.1)
        if len(won) % 500 == 0:
            print(f"{len(won)} games: won {np.mean(won[-500:]):.0%} of the last 500", flush=True)
    return weights


if __name__ == "__main__":
    trained = train(int(sys.argv[1]) if sys.argv[1:] else 4000)
    np.save(Path(__file__).with_name("weights.npy"), trained.astype(np.float32))
