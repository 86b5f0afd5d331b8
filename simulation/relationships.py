"""Genotypes as an evaluation sees them, and single-step relationships (Legarra, Aguilar and Misztal 2009)."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse.linalg import splu

from ..numerics.arrays import Array, Indexes
from ..schemes.programme import Panel
from . import loops
from .inheritance import Chromosomes
from .pedigree import Ancestry, Pedigree, Shelf, grown

_AT_A_TIME = 2000


class Genotypes:
    """Centred dosages. A marker that is not known stands at its expectation."""

    def __init__(self, genetics: Chromosomes) -> None:
        self._genetics, layout = genetics, genetics.layout
        self._centre = np.rint(2 * loops.ALLELE * layout.marker_frequencies).astype(np.int8)
        self.shelf, self._quality = Shelf((self._centre.size,), np.int8), np.zeros(0)
        self.scale, self.captured = 1 / (genetics.marker_variance * loops.ALLELE**2), layout.founders.captured
        self.changes = 0
        self.shown = np.zeros(0)
        """By animal, the share of the markers' variance that its panel shows."""
        self._shown: dict[Panel, float] = {}
        self._regressions: dict[int, list[tuple[Indexes, loops.Singles]]] = {}

    def add(self, animals: Indexes, panel: Panel) -> None:
        """An animal keeps the best panel that it has had."""
        quality = np.inf if panel.markers is None else panel.markers.item()
        quality = quality if panel.imputed is None else 1e9 * panel.imputed.item()
        self._quality, self.shown = (grown(one, self._genetics.pedigree.count) for one in (self._quality, self.shown))
        animals = animals[(self._quality[animals] < quality) | (self.shelf.rows(animals) < 0)]
        self._quality[animals], rows = quality, self.shelf.house(animals)
        self.changes += len(animals)
        for start in range(0, len(animals), _AT_A_TIME):
            self.shelf.array[rows[start : start + _AT_A_TIME]] = self.read(animals[start : start + _AT_A_TIME], panel)
        self.shown[animals] = self.shown_by(panel)

    def shown_by(self, panel: Panel) -> float:
        """Once it has been read."""
        return self._shown.get(panel, 1.0) if panel.imputed is None else panel.imputed.item() ** 2

    def read(self, animals: Indexes, panel: Panel) -> loops.Dosages:
        dosages, layout = self._genetics.alleles(animals), self._genetics.layout
        dosages *= np.int8(loops.ALLELE)
        dosages -= self._centre
        if panel.imputed is not None:
            # A chromosome is imputed right or not at all, which gives dosages and their sums the stated correlation.
            dosages *= self._genetics.random.random((*dosages.shape[:2], 1)) < panel.imputed.item() ** 2
        elif panel.markers is not None and panel.markers.item() < self._centre.size:
            regressions = self._from_sparse(max(round(panel.markers.item() / layout.founders.count), 1))
            whole = np.square(dosages[:100], dtype=np.float32).sum()
            for chromosome, kind in enumerate(layout.kinds):
                typed, regression = regressions[kind]
                dosages[:, chromosome] = np.rint(dosages[:, chromosome, typed] @ regression).clip(-127, 127)
            self._shown.setdefault(panel, float(np.square(dosages[:100], dtype=np.float32).sum() / whole))
        return dosages.reshape(len(animals), self._centre.size)

    def _from_sparse(self, count: int) -> list[tuple[Indexes, loops.Singles]]:
        """By kind of chromosome: an evenly thinned panel, and the founders' regression of all markers on it."""
        if count not in self._regressions:
            self._regressions[count], layout = [], self._genetics.layout
            for one in layout.founders.distinct:
                typed = ((np.arange(count) + 0.5) * one.markers.shape[1] / count).astype(np.intp)
                covariance = np.atleast_2d(np.cov(one.markers.T))
                regression = np.linalg.solve(covariance[np.ix_(typed, typed)] + 1e-3 * np.eye(count), covariance[typed])
                padded = np.pad(regression, ((0, 0), (0, layout.markers - len(covariance))))
                self._regressions[count].append((typed, padded.astype(np.float32)))
        return self._regressions[count]

    def effects(self, rows: Indexes, weights: Array) -> loops.Singles:
        return loops.marker_sums(self.shelf.array, rows, weights.astype(np.float32)) * np.float32(self.scale)

    def times(self, rows: Indexes, weights: Array) -> Array:
        """The genomic relationships times these weights.

        A constant is added to them all, which frees the mean of the genotyped animals from that of the pedigree's base.
        """
        product: Array = loops.marker_scores(self.shelf.array, rows, self.effects(rows, weights)) + weights.sum(axis=0)
        return product

    def scores(self, animals: Indexes, effects: loops.Singles, panel: Panel) -> Array:
        """Of animals that are not on the shelf, had they been typed."""
        parts = (self.read(animals[at : at + _AT_A_TIME], panel) for at in range(0, len(animals), _AT_A_TIME))
        return np.concatenate([loops.marker_scores(part, np.arange(len(part)), effects) for part in parts])


class SingleStep:
    """Products with H, where the genotyped have q² of the markers' relationships and the rest of the pedigree's.

    H v = A (v + s), with s = q² A₂₂⁻¹ (G A₂₂⁻¹ − I) (A v)₂. Neither G nor A₂₂ is ever formed.
    """

    def __init__(
        self, pedigree: Pedigree, ancestry: Ancestry, oldest: int, genotypes: Genotypes, typed: Indexes
    ) -> None:
        self._pedigree, self._ancestry, self._oldest, self._genotypes = pedigree, ancestry, oldest, genotypes
        self.typed, self._places, self._rows = typed, ancestry.places[typed], genotypes.shelf.rows(typed)

    @cached_property
    def _core(self) -> tuple[Ancestry, Indexes, Indexes]:
        """The genotyped and their ancestors; where they stand in the whole, and where the genotyped stand in them."""
        core = self._pedigree.ancestry(self.typed, oldest=self._oldest)
        return core, self._ancestry.places[core.animals], core.places[self.typed]

    @cached_property
    def _blocks(self) -> tuple[Any, Any, Any]:
        """Of the inverse relationships among the genotyped and their ancestors."""
        ancestry, _, typed = self._core
        inverse = ancestry.inverse()
        others = np.setdiff1d(np.arange(len(ancestry)), typed, assume_unique=True)
        options = {"permc_spec": "MMD_AT_PLUS_A", "diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        factors = splu(inverse[others][:, others].tocsc(), **options) if len(others) else None  # type: ignore[call-overload]
        return inverse[typed][:, typed], inverse[others][:, typed], factors

    def _divided(self, table: Array) -> Array:
        """A₂₂⁻¹ times the table."""
        among, across, factors = self._blocks
        product: Array = among @ table - (across.T @ factors.solve(across @ table) if factors else 0)
        return product

    def times(self, table: Array) -> Array:
        (core, inside, typed), table = self._core, self._ancestry.up(table)
        by_pedigree, added = core.down(table[inside])[typed], np.zeros((len(core), table.shape[1]))
        by_markers = self._genotypes.times(self._rows, self._divided(by_pedigree))
        added[typed] = self._genotypes.captured * self._divided(by_markers - by_pedigree)
        table[inside] += core.up(added)
        return self._ancestry.down(table)

    def times_among(self, table: Array, places: Indexes, rows: Indexes) -> Array:
        """The same, for and at some genotyped animals only, which needs no inverse."""
        by_markers, captured = self._genotypes.times(rows, table[places]), self._genotypes.captured
        table = self._ancestry.times(table)
        table[places] = captured * by_markers + (1 - captured) * table[places]
        return table

    def from_relatives(self, values: Array) -> Array:
        """Everyone's regression, by the pedigree, on these values of the genotyped."""
        return self._spread(self._divided(values[self._places]))

    def _spread(self, weights: Array) -> Array:
        """Everyone's relationships with the genotyped, times these weights."""
        spread = np.zeros((len(self._ancestry), weights.shape[1]))
        spread[self._places] = weights
        return self._ancestry.times(spread)

    def missed_by(self, panel: Panel) -> float:
        """The share of the genetic variance that only a denser panel in use shows."""
        return float(self._genotypes.captured * max(1 - self._genotypes.shown_by(panel) / self._densest, 0))

    @cached_property
    def _densest(self) -> float:
        return max(float(self._genotypes.shown[self.typed].max()), 1e-12)

    def with_unseen_parts(self, values: Array) -> Array:
        """What a sparser panel misses of an animal is taken from its relatives on the densest."""
        shown = self._genotypes.shown[self.typed]
        if (sparse := shown < shown.max()).any():
            densest = SingleStep(self._pedigree, self._ancestry, self._oldest, self._genotypes, self.typed[~sparse])
            missed, places = self._genotypes.captured * (1 - shown[sparse, None] / self._densest), self._places[sparse]
            values[places] += missed * densest.from_relatives(values)[places]
        return values

    def if_typed(self, table: Array, animals: Indexes, panel: Panel) -> Array:
        """The rows of `times` that these animals would have, were they genotyped."""
        by_pedigree, captured = self._ancestry.times(table.copy()), self._genotypes.captured
        weights = self._divided(by_pedigree[self._places])
        marked = self._genotypes.scores(animals, self._genotypes.effects(self._rows, weights), panel)
        unmarked = self._spread(weights)[self._ancestry.places[animals]]
        values: Array = captured * (marked + weights.sum(axis=0)) + (1 - captured) * unmarked
        return values
