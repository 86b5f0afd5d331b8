"""The index values that give desired gains, or hold a trait where it is.

Response is nearly linear in the values: R = M w, where M sums each stage's intensity times the covariance of its
estimates. So Brascamp's (1984) solution with M held is a Newton step, and at the fixed point the gains of all paths
together are exactly as asked (Eq. 5.5).
"""

from collections.abc import Iterator

import numpy as np

from ...numerics.arrays import Array, Indexes, among, columns, each, solve_covariance
from ...schemes.programme import Programme
from ...schemes.rules import Rule
from ..information.inheritance import Inheritance
from .paths import PathSelection


class DesiredGains:
    def __init__(self, heritable: Inheritance, programme: Programme) -> None:
        self._rows: Indexes = np.array(list(programme.desired_gains), dtype=np.intp)
        self._place = ("traits", programme.traits[self._rows[0]], "desired_gain")
        gains = columns(list(programme.desired_gains.values())) / programme.base.phenotypic_sd[:, self._rows]
        self._gains: Array = gains / np.maximum(np.abs(gains).max(axis=1, keepdims=True), 1e-300)
        self._spread = np.eye(heritable.goal.shape[1])[self._rows]
        self.start: Array = np.where(self._gains.any(axis=1, keepdims=True), self._gains @ self._spread, heritable.goal)

    def next_values(self, values: Array, paths: list[tuple[float, PathSelection]], response: Array) -> Array:
        slopes = sum((share * _slopes(path) for share, path in paths), np.zeros(1))
        solved = solve_covariance(among(slopes, self._rows), columns([self._gains, response[:, self._rows]]))
        along, now = solved[..., 0], solved[..., 1]
        size = (self._gains * now).sum(axis=1) / np.maximum((self._gains * along).sum(axis=1), 1e-300)
        stepped: Array = values + np.clip(size[:, None] * along - now, -1e6, 1e6) @ self._spread
        # Where only an index that cancels itself would do, stay put, and let the rule refuse the design.
        terms = stepped[:, :, None] * slopes * stepped[:, None]
        cancels = terms.sum(axis=(1, 2)) < 1e-7 * np.abs(terms).sum(axis=(1, 2))
        return np.where(cancels[:, None], values, stepped)

    def rules(self, response: Array) -> Iterator[Rule]:
        held, length = response[:, self._rows], np.maximum((self._gains**2).sum(axis=1, keepdims=True), 1e-300)
        miss = np.abs(held - self._gains * (held * self._gains).sum(axis=1, keepdims=True) / length).max(axis=1)
        yield Rule(
            self._place,
            ~(miss < 1e-5 * np.abs(response).max(axis=1)),
            "no index gives these desired gains, as the records cannot move the traits apart. ",
            "Record more of the traits, or set fewer desired gains.",
        )


def _slopes(path: PathSelection) -> Array:
    by_age = []
    for age in path.ages:
        by_stage = np.diff(age.truncation.intensities.cumsum(axis=1)[:, age.entry.stage_ends], prepend=0)
        per_unit = by_stage / age.indexes.spread
        stages = (each(per_unit[:, stage]) * one.explained for stage, one in enumerate(age.indexes.regressions))
        by_age.append(sum(stages, np.zeros(1)))
    return path.mean(by_age)
