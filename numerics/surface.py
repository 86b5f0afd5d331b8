"""A polynomial through the answers for some designs, to start the others' iteration from."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from .arrays import Array, between, columns

_HIGHEST_DEGREE = 12
_POINTS_A_TERM = 3


class Surface:
    """Inputs are one array each, over the designs; answers are (designs, figures)."""

    def __init__(self, inputs: Sequence[Array], answers: Array) -> None:
        self._ranges = [(one.min(), one.max()) for one in inputs]
        self._least, self._most = answers.min(axis=0), answers.max(axis=0)
        degrees = range(_HIGHEST_DEGREE + 1)
        fitting = (one for one in degrees if comb(one + len(inputs), one) * _POINTS_A_TERM <= len(answers))
        self._degree = max(fitting, default=0)
        self._weights = np.linalg.lstsq(self._terms(inputs), answers, rcond=1e-6)[0]

    def __call__(self, inputs: Sequence[Array]) -> Array:
        """Never beyond what the answers span."""
        return between(self._terms(inputs) @ self._weights, self._least, self._most)

    def _terms(self, inputs: Sequence[Array]) -> Array:
        scaled = [np.ones(len(inputs[0]))]
        for values, (low, high) in zip(inputs, self._ranges, strict=True):
            # Counts act through their ratios.
            scale = np.log if low > 0 else np.arcsinh
            scaled.append(
                2 * (scale(between(values, low, high)) - scale(low)) / (scale(high) - scale(low) + 1e-100) - 1
            )
        return columns([np.prod(factors, axis=0) for factors in combinations_with_replacement(scaled, self._degree)])
