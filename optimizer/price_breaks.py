"""Where a cost jumps. A discount makes a hill of its own, and a full plate a peak, which no local model sees."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Array
from .budget_line import cost
from .goals import Goal
from .space import Space

_SCANNED = 1500
_MOST_DISCOUNTS, _MOST_PLATES = 6, 3
"""On each parameter, the nearest so many are tried."""


def at_price_breaks(space: Space, goal: Goal, best: Array) -> list[Goal]:
    """The goal, held to each jump in the cost near the best design, and to the far side of each discount or fee."""
    goals = []
    for axis in range(space.ordered):
        before, jumps = _jumps(space, best, axis)
        nearest = np.argsort(np.abs(np.log((before + space.offset[axis]) / (best[axis] + space.offset[axis]))))
        goals += [goal.pinning({axis: level}) for level in before[nearest][jumps[nearest] > 0][:_MOST_PLATES]]
        if axis in space.fees:
            goals.append(goal.pinning({axis: 0}) if best[axis] else goal.confined(axis, 1, space.top[axis]))
        for level in before[nearest][jumps[nearest] < 0][:_MOST_DISCOUNTS]:
            beyond = (level + 1, space.top[axis]) if best[axis] <= level else (0, level)
            goals += [goal.pinning({axis: level + 1}), goal.confined(axis, *beyond)]
    return [replace(one, tolerance=1e-5) for one in goals]


def _jumps(space: Space, design: Array, axis: int) -> tuple[Array, Array]:
    """The levels of one axis after which the cost jumps, and by how much."""
    offset, moved = space.offset[axis], np.arange(len(design)) == axis

    def costs(levels: Array) -> Array:
        return cost(space, np.where(moved, levels[:, None], design))

    levels = np.unique(np.rint(np.geomspace(offset, space.top[axis] + offset, _SCANNED) - offset))
    if len(levels) < 30:  # among so few levels the climb tries the jumps anyway
        return np.empty(0), np.empty(0)
    scanned = costs(levels)
    slopes = np.diff(scanned) / np.diff(levels)
    padded = np.pad(slopes, 1, mode="reflect")
    usual = np.median([padded[:-2], slopes, padded[2:]], axis=0)
    odd = np.flatnonzero(np.abs(slopes - usual) > 0.3 * np.abs(usual) + 1e-9 * np.abs(scanned[1:]))
    low, high, usual = levels[odd], levels[odd + 1], usual[odd]
    while (high - low > 1).any():
        middle = np.floor((low + high) / 2)
        start, between, end = (costs(part) - usual * part for part in (low, middle, high))
        lower = np.abs(between - start) > np.abs(end - between)
        low, high = np.where(lower, low, middle), np.where(lower, middle, high)
    return low, (costs(high) - costs(low) - usual if len(odd) else usual)
