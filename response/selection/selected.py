"""What a selection rule gives for one cohort: the superiority, covariance and relatedness of the selected."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...numerics.arrays import Array, between
from ...numerics.truncation import Truncation
from .criteria import Criteria, Ranking
from .survivors import Entry, Survivors

_SMALL_BATCH = 100
"""With more designs than this, nothing is gained by selecting cohorts side by side."""


class Selection:
    """The candidates that pass a cut on each criterion. Every rule is put in this form.

    It is one entry's part of `Survivors`, which says what each figure is.
    """

    def __init__(self, survivors: Survivors, position: int) -> None:
        self.entry, self.survivors, designs = survivors.entries[position], survivors, survivors.designs
        self.candidates, self.adjusted = self.entry.candidates, self.entry.adjusted
        self.cohort, self.sibs, self.indexes = self.candidates.cohort, self.candidates.sibs, self.candidates.indexes
        self._rows = slice(position * designs, (position + 1) * designs) if len(survivors.entries) > 1 else slice(None)

    def _own(self, stack: Array) -> Array:
        return stack if len(stack) == 1 else stack[self._rows]

    @property
    def criteria(self) -> Criteria:
        return self.entry.criteria

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(*map(self._own, vars(self.survivors.ranking).values()))

    @cached_property
    def truncation(self) -> Truncation:
        whole = self.survivors.truncation
        return whole if len(self.survivors.entries) == 1 else whole.part(self._own)

    @cached_property
    def kept(self) -> Array:
        """(designs, stages)"""
        return self.cohort.candidates[:, None] * self._own(self.survivors.truncation.shares)[:, self.entry.stage_ends]

    @property
    def last_cut(self) -> list[Array]:
        """The parts of `Cuts`."""
        return [self._own(part)[..., -1:].ravel() for part in vars(self.survivors.cuts).values()]

    @property
    def links(self) -> Array:
        """Those of the `ranking`."""
        return self._own(self.survivors.ranking.links)

    @property
    def intensities_by_stage(self) -> Array:
        """(designs, stages, cuts): among those left after each stage."""
        return self._own(self.survivors.truncation.intensities_so_far)[:, self.entry.stage_ends]

    def realised(self, across_ages: Array | None) -> Array:
        """(designs, cuts): the share of each intensity that is realised. A cap's noise has allowed for that already."""
        by_cut = self._own(self.survivors.realised) if across_ages is None else across_ages
        caps = [cap.position for cap in self.entry.caps]
        return np.where([cut in caps for cut in range(self.entry.shares.shape[1])], 1, by_cut) if caps else by_cut

    @property
    def thinning(self) -> Array:
        return self._own(self.survivors.thinning)

    @property
    def pairs(self) -> Array:
        return self._own(self.survivors.pairs)

    @property
    def same_parents(self) -> Array:
        return self._own(self.survivors.same_parents)

    @property
    def lost_to_sibs(self) -> Array:
        return self._own(self.survivors.lost_to_sibs)

    @property
    def genetic(self) -> Array:
        return self._own(self.survivors.genetic)

    @property
    def shrinkage(self) -> Array:
        return self._own(self.survivors.shrinkage)

    @property
    def skew(self) -> Array:
        return self._own(self.survivors.skew)

    @property
    def skew_loadings(self) -> Array:
        return self._own(self.survivors.skew_loadings)

    @property
    def gained_by_skew(self) -> Array:
        return self._own(self.survivors.skew_effects[0])


def select(
    entries: Sequence[Entry], designs: int, before: Sequence[Selection] = (), *, nested: bool
) -> list[Selection]:
    """A selection for each entry, in a batch of this many designs. `before` are those of a nearby generation."""
    kinds: dict[object, list[int]] = {}
    for place, entry in enumerate(entries):
        kinds.setdefault(entry.kind if designs <= _SMALL_BATCH else place, []).append(place)
    found = {}
    for places in kinds.values():
        near = before[places[0]].survivors if before else None
        survivors = Survivors([entries[place] for place in places], designs, near, nested=nested)
        for position, place in enumerate(places):
            found[place] = Selection(survivors, position)
    return [found[place] for place in range(len(entries))]


def shares_left(shares: Array) -> Array:
    """(designs, stages), made safe against rounding."""
    shares = between(shares, 1e-12, 1)
    return shares if shares.shape[1] == 1 else np.minimum.accumulate(shares, axis=1)
