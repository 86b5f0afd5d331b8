"""The truncation point at which a stage keeps its share (Eq. 4.1 and 4.7)."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from .arrays import Array, Indexes, between
from .fixed_point import UNSETTLED
from .notes import refuse

KEEPS_ALL = -9.0
"""The threshold of a stage that discards nobody."""
_NEWTON_STEPS = 20


def solve_threshold(
    passing: Callable[[Array, Indexes], tuple[Array, Array]], kept: Array, entering: Array, guess: Array
) -> Array:
    """`passing(thresholds, rows)` gives the share of all candidates that pass, and how fast it falls, for those rows.

    The share is log-concave, so Newton's method on its logarithm converges from above without overshooting.
    Where the integral's own error keeps it from resting, the range that is left is halved.
    """
    thresholds, rows = np.full(len(kept), KEEPS_ALL), (kept < entering * (1 - 1e-10)).nonzero()[0]
    if len(rows) < len(kept):
        kept, entering, guess = kept[rows], entering[rows], guess[rows]
    lowest, highest = ndtri(np.maximum(entering - kept, 1e-18)), -ndtri(np.minimum(kept, 1 - 1e-12))
    before = between(guess, lowest, highest)
    for turn in range(_NEWTON_STEPS + 50 if len(rows) else 0):
        share, fall = passing(before, rows)
        share = np.maximum(share, 1e-200)
        miss = np.log(share / kept)
        too_low, by_newton = miss > 0.0, turn < _NEWTON_STEPS
        lowest, highest = np.where(too_low, before, lowest), np.where(too_low, highest, before)
        newton = between(before + miss * share / np.maximum(fall, 1e-200), lowest, highest)
        thresholds[rows] = after = newton if by_newton else (lowest + highest) / 2
        moved = np.abs(after - before) > (1e-4 if by_newton else 1e-10)
        going = (np.abs(miss) > np.where(moved, 1e-11, 1e-4)).nonzero()[0]
        if not len(going):
            return thresholds
        rows, kept, before, lowest, highest = rows[going], kept[going], after[going], lowest[going], highest[going]
    if len(rows):
        refuse(np.isin(np.arange(len(thresholds)), rows), UNSETTLED)
    return thresholds
