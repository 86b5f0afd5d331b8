"""What one generation hands to the next: by its parts, and as the one row of numbers that is iterated."""

import math
from functools import cache

import numpy as np

from ...numerics.arrays import Array, for_each, paired

State = dict[tuple[str, object], Array]
"""A part that is absent has its value in the unselected base."""


def parents_path(key: tuple[str, object]) -> str:
    return str(key[1][0] if isinstance(key[1], tuple) else key[1])


def of_parents(state: State, part: str, parents: tuple[str, str]) -> Array | None:
    """The sires' beside the dams'."""
    return paired(state[part, parents[0]], state[part, parents[1]]) if (part, parents[0]) in state else None


def packed(state: State) -> Array:
    """(designs, all its numbers)"""
    count, parts = max(map(len, state.values())), [part.reshape(len(part), -1) for part in state.values()]
    return np.concatenate([for_each(part, count) for part in parts], axis=1)


def unpacked(table: Array, like: State) -> State:
    state, start = {}, 0
    for key, part in like.items():
        size = part.size // len(part)
        state[key] = table[:, start : start + size].reshape(-1, *part.shape[1:])
        start += size
    return state


def free_figures(state: State) -> int:
    """The number of its `directions_of`."""
    return sum(math.comb(part.shape[1] + part.ndim - 2, part.ndim - 1) for part in state.values())


def directions_of(state: State) -> Array:
    """(directions, all its numbers): those in which a state can move, while its covariances stay symmetric."""
    return _directions(tuple(part.shape[1:] for part in state.values()))


@cache
def _directions(shapes: tuple[tuple[int, ...], ...]) -> Array:
    places, start = [], 0
    for shape in shapes:
        place = start + np.arange(math.prod(shape)).reshape(shape)
        places.append(np.minimum(place, place.T).ravel())
        start += place.size
    every = np.concatenate(places)
    directions: Array = (np.unique(every)[:, None] == every).astype(float)
    return directions
