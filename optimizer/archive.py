"""Every design evaluated so far. All of a run's questions draw on it, and no design is evaluated twice."""

from collections.abc import Callable, Mapping

import numpy as np

from ..numerics.arrays import Array, Indexes
from ..response.sweeps import evaluate_batch
from .figures import Figures

Progress = Callable[[int], None]
"""Called with the number of designs evaluated so far."""


class Archive:
    def __init__(self, figures: Figures, progress: Progress | None = None) -> None:
        self.figures_of, self.space, self._progress = figures, figures.space, progress
        self.levels = np.empty((0, len(self.space.top)))
        self.results = np.empty((0, self.space.draws * len(figures.results)))
        self.figures = np.empty((0, len(figures.columns)))
        """NaN where a design makes no sense."""
        self.layouts = np.empty(0)
        """NaN for a design beyond the ranges, which may be looked at and never chosen."""
        self.places = self.levels
        """Where the designs lie, for the distances between them."""
        self._rows: dict[bytes, int] = {}

    @property
    def evaluated(self) -> int:
        return len(self.levels) * self.space.draws

    def rows(self, levels: Array) -> Indexes:
        """-1 for designs that are not yet evaluated."""
        return np.array([self._rows.get(key, -1) for key in _keys(levels)], dtype=np.intp)

    def missing(self, levels: Array) -> Array:
        fresh = {key: at for at, key in enumerate(_keys(levels)) if key not in self._rows}
        return levels[list(fresh.values())] + 0.0

    def add(self, levels: Array) -> Indexes:
        """The rows of these designs; new ones are evaluated, in one batch."""
        if len(fresh := self.missing(levels)):
            progress, before, space = self._progress, self.evaluated, self.space
            report = (lambda done: progress(before + done)) if progress else None
            self.store(
                fresh, evaluate_batch(space.scheme, space.designs(fresh), self.figures_of.results, report).results
            )
        return self.rows(levels)

    def store(self, levels: Array, by_name: Mapping[str, Array]) -> None:
        """Keep missing designs, with the engine's results for them."""
        results = np.column_stack([by_name[name] for name in self.figures_of.results]).reshape(len(levels), -1)
        with np.errstate(all="ignore"):
            figures = self.figures_of(levels, results)
        sensible = np.isfinite(np.hstack([results, figures])).all(axis=1, keepdims=True)
        self._rows |= {key: at for at, key in enumerate(_keys(levels), len(self.levels))}
        self.levels = _extended(self.levels, levels)
        self.places = _extended(self.places, self.space.places(levels))
        self.results = _extended(self.results, np.where(sensible, results, np.nan))
        self.figures = _extended(self.figures, np.where(sensible, figures, np.nan))
        layouts = np.where((levels > self.space.top).any(axis=1), np.nan, self.space.layouts(levels))
        self.layouts = np.concatenate([self.layouts, layouts])

    def scales(self) -> Array:
        """A typical size of each figure: its bound if it has one, or else its median so far."""
        bounds = np.abs(self.figures_of.bounds)
        return np.where(np.isfinite(bounds) & (bounds > 1e-100), bounds, typical(self.figures))


def _keys(levels: Array) -> list[bytes]:
    content, size = (levels + 0.0).tobytes(), 8 * levels.shape[1]  # -0 + 0 is 0
    return [content[at * size : (at + 1) * size] for at in range(len(levels))]


def _extended(rows: Array, more: Array) -> Array:
    """The rows are the first of an array with room to spare, so that a long search seldom copies them."""
    room, count = rows.base, len(rows) + len(more)
    if room is None or len(room) < count:
        room = np.empty((2 * count, rows.shape[1]))
        room[: len(rows)] = rows
    room[len(rows) : count] = more
    return room[:count]


def typical(values: Array) -> Array:
    """The median size of each column where it is not 0 or NaN, and 1 if it always is."""
    sizes = [column[column > 1e-100] for column in np.abs(values).T]
    return np.array([np.median(column) if len(column) else 1.0 for column in sizes])
