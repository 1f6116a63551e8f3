"""The network. All seats share its weights, and each layer also sees the mean over the seats in play."""

from collections.abc import Sequence

import numpy as np

from hotel_evaluator.features import Floats

Weights = Sequence[Floats]
"""The input layer, the hidden layers, and the output row.

A hidden layer's columns are for the seat's own units, then for the table's mean units, then for a bias.
"""


def forward(
    weights: Weights, features: Floats, playing: Floats, layers: list[Floats] | None = None
) -> Floats:
    """Return a score for each seat and position. `layers` receives what `backward` needs."""
    shares = playing / playing.sum(axis=0)
    inputs = features
    total = _times(weights[0], features)
    for matrix in weights[1:]:
        width = len(total)
        slope = np.maximum(total, 0, out=total)
        units = slope if inputs is features else inputs + slope
        if layers is not None:
            layers += [slope, units]
        total = _times(matrix[:, :width], units)
        if matrix is not weights[-1]:
            total += (matrix[:, width:-1] @ _mean(units, shares) + matrix[:, -1:])[:, None]
        inputs = units
    return total.reshape(playing.shape)


def backward(
    weights: Weights, features: Floats, playing: Floats, layers: list[Floats], error: Floats
) -> list[Floats]:
    """Return the gradient of each matrix, given that of the scores."""
    shares = playing / playing.sum(axis=0)
    width = len(weights[0])
    gradients = [_outer(error[None], layers[-1])]
    upstream = weights[-1].T[:, :, None] * error
    for index in range(len(weights) - 2, 0, -1):
        matrix, units = weights[index], layers[2 * index - 1]
        local = upstream * (layers[2 * index] > 0)
        table = local.sum(axis=1)
        parts = [_outer(local, units), table @ _mean(units, shares).T, table.sum(axis=1, keepdims=True)]
        gradients.append(np.concatenate(parts, axis=1))
        upstream += _times(matrix[:, :width].T, local)
        upstream += (matrix[:, width:-1].T @ table)[:, None] * shares
    gradients.append(_outer(upstream * (layers[0] > 0), features))
    return gradients[::-1]


def softmax(scores: Floats, eligible: Floats) -> Floats:
    """Share 1 among the eligible seats of each position. With none eligible, all get 0."""
    scores = np.where(eligible > 0, scores, np.float32(-1e9))
    odds = np.exp(scores - scores.max(axis=0)) * eligible
    chances: Floats = odds / np.maximum(odds.sum(axis=0), np.float32(1))
    return chances


def _times(matrix: Floats, units: Floats) -> Floats:
    return (matrix @ units.reshape(len(units), -1)).reshape(-1, *units.shape[1:])


def _outer(errors: Floats, units: Floats) -> Floats:
    return errors.reshape(len(errors), -1) @ units.reshape(len(units), -1).T


def _mean(units: Floats, shares: Floats) -> Floats:
    mean: Floats = np.einsum("usn,sn->un", units, shares)
    return mean
