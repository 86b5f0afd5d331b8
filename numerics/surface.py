"""A smooth surface through the answers for some designs, to start the others' iteration from."""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from .arrays import Array, between, columns, identity

_HIGHEST_DEGREE = 4
_POINTS_A_TERM = 3


class Surface:
    """A polynomial, and a cubic spline through what that misses.

    Inputs are one array each, over the designs; answers are (designs, figures). It stands in for scipy's
    RBFInterpolator, which fails on repeated designs and takes longer to import than a sweep takes to run.
    """

    def __init__(self, inputs: Sequence[Array], answers: Array) -> None:
        self._ranges = [(one.min(), one.max()) for one in inputs]
        self._least, self._most = answers.min(axis=0), answers.max(axis=0)
        degrees = range(_HIGHEST_DEGREE + 1)
        fitting = (one for one in degrees if math.comb(one + len(inputs), one) * _POINTS_A_TERM <= len(answers))
        self._degree, self._knots = max(fitting, default=0), self._scaled(inputs)
        splines, powers = self._terms(self._knots)
        small = 1e-10 * identity(powers.shape[1])  # so that repeated designs, or few levels, leave one solution
        system = np.block([[splines + 1e-10 * identity(len(splines)), powers], [powers.T, -small]])
        weights = np.linalg.solve(system, np.pad(answers, ((0, len(small)), (0, 0))))
        self._weights = np.split(weights, [len(splines)])

    def __call__(self, inputs: Sequence[Array]) -> Array:
        """Never beyond what the answers span."""
        splines, powers = self._terms(self._scaled(inputs))
        return between(splines @ self._weights[0] + powers @ self._weights[1], self._least, self._most)

    def _scaled(self, inputs: Sequence[Array]) -> Array:
        scaled = []
        for values, (low, high) in zip(inputs, self._ranges, strict=True):
            scale = np.log if low > 0 else np.arcsinh  # counts act through their ratios
            scaled.append((scale(between(values, low, high)) - scale(low)) / (scale(high) - scale(low) + 1e-100) - 0.5)
        return columns(scaled)

    def _terms(self, points: Array) -> tuple[Array, Array]:
        """The cubes of the distances to the knots, and the polynomial's terms."""
        ones, knots = np.ones(len(points)), self._knots
        squares = np.column_stack([points, ones, np.vecdot(points, points)]) @ np.vstack(
            [-2 * knots.T, np.vecdot(knots, knots) + 1e-11, np.ones(len(knots))]
        )
        squares *= np.sqrt(squares)
        factors = combinations_with_replacement([ones, *points.T], self._degree)
        return squares, columns([math.prod(one, start=ones) for one in factors])
