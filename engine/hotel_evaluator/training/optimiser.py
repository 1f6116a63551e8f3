"""SOAP (Vyas and others, arXiv 2409.11321): Adam in the eigenbasis of each matrix's gradients."""

from typing import Final

import numpy as np

from hotel_evaluator.features import Floats

_MOMENTUM: Final = 0.95
_MEMORY: Final = 0.99
_STEPS_PER_BASIS: Final = 50


class Soap:
    """The optimiser of one matrix."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._steps = 0
        self._mean, self._square = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        self._covariances = [np.zeros((size, size), np.float32) for size in shape]
        self._bases = [np.eye(size, dtype=np.float32) for size in shape]

    def get_direction(self, gradient: Floats) -> Floats:
        """Return the next step, to be multiplied by the learning rate and subtracted."""
        for covariance, side in zip(self._covariances, (gradient, gradient.T), strict=True):
            covariance += (1 - _MEMORY) * (side @ side.T - covariance)
        if self._steps % _STEPS_PER_BASIS == 0 or self._steps < 10:
            self._update_bases()
        self._steps += 1
        left, right = self._bases
        rotated = left.T @ gradient @ right
        self._mean += (1 - _MOMENTUM) * (rotated - self._mean)
        self._square += (1 - _MEMORY) * (rotated**2 - self._square)
        scale = (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        direction: Floats = left @ (self._mean * scale / (np.sqrt(self._square) + 1e-9)) @ right.T
        return direction

    def _update_bases(self) -> None:
        bases = [np.linalg.eigh(covariance)[1] for covariance in self._covariances]
        left, right = (new.T @ old for new, old in zip(bases, self._bases, strict=True))
        self._mean = left @ self._mean @ right.T
        self._square = left**2 @ self._square @ (right**2).T
        self._bases = bases
