"""Multi-trait BLUP with known variances and a fitted mean for each cohort, herd and kind of record.

The equations are solved in the space of the records, V x = y, by conjugate residuals. That takes only products with the
relationships, so it needs no inverse of a genetic covariance or of G, and a round's time is linear in the animals.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import orth

from ..numerics.arrays import Array, Indexes, Mask
from ..schemes.programme import Panel
from . import loops
from .herds import Sheet
from .pedigree import Pedigree
from .relationships import Genotypes, SingleStep

TOLERANCE = 0.015
"""The root mean square of what is left of the equations, in SD of a record within its family."""
_IN_ONE_HERD = 2
"""Times that."""
_MOST_ROUNDS = 2000
_JITTER = 1e-4


class _Block:
    """One herd's records over all cohorts."""

    def __init__(self, seen: Sequence[tuple[Sheet, Mask]], genetic: Array, litter: Array, alone: bool) -> None:
        herd, self.sheets = seen[0][0].herd, [sheet for sheet, _ in seen]
        self.columns = np.flatnonzero(np.any([mask.any(axis=0) for _, mask in seen], axis=0))
        self.rows = [np.flatnonzero(mask @ np.ones(mask.shape[1], bool)) for _, mask in seen]
        self.starts = np.cumsum([0, *map(len, self.rows)])
        self.animals = np.concatenate([sheet.animals[rows] for sheet, rows in zip(self.sheets, self.rows, strict=True)])
        self.seen = self.gathered([mask for _, mask in seen]).astype(bool)
        self.loadings, self.in_litter = herd.loadings[self.columns], herd.in_litter[self.columns]
        traits = np.array([herd.columns[at].trait for at in self.columns])
        residual = herd.residual[np.ix_(self.columns, self.columns)] * ((traits[:, None] == traits) | (not alone))
        heritable, shared = self.loadings @ genetic @ self.loadings.T, self.in_litter @ litter @ self.in_litter.T
        residual = residual + np.diag(_JITTER * np.diag(heritable) + 1e-12)
        scales = np.array([sheet.noise_scale**2 for sheet in self.sheets])
        self.cohorts = np.repeat(np.arange(len(seen)), np.diff(self.starts))
        self.residuals = scales[:, None, None] * residual
        # The preconditioner inverts each animal's own records, as they vary within a family.
        if self.seen.all():
            patterns, self.patterns = self.seen[:1], np.zeros(len(self.seen), np.intp)
        else:
            codes = self.seen @ np.random.default_rng(0).random(len(self.columns))
            _, firsts, self.patterns = np.unique(codes, return_index=True, return_inverse=True)
            patterns = self.seen[firsts]
        both = patterns[:, :, None] & patterns[:, None, :]
        self.inverses = np.linalg.inv(np.where(both, residual + heritable / 2 + shared, np.eye(len(traits)))) * both

    def gathered(self, tables: Sequence[Array | Mask]) -> Array:
        parts = [table.take(rows, axis=0) for table, rows in zip(tables, self.rows, strict=True)]
        table: Array = np.concatenate(parts).take(self.columns, axis=1).astype(float, copy=False)
        return table


class Evaluation:
    """Predicted values for some animals and their ancestors, from the records that are seen."""

    def __init__(
        self,
        seen: Sequence[tuple[Sheet, Mask]],
        *,
        pedigree: Pedigree,
        wanted: Indexes,
        oldest: int,
        genetic: Array,
        litter: Array,
        genotypes: Genotypes | None = None,
        untyped: Indexes | None = None,
        traits_alone: Indexes | None = None,
        kind: bool = False,
    ) -> None:
        """Genotypes of the `untyped` are ignored. With `traits_alone`, each value's trait, traits do not share."""
        if traits_alone is not None:
            genetic, litter = (matrix * (traits_alone[:, None] == traits_alone) for matrix in (genetic, litter))
        self._genetic, self._litter = genetic, litter
        herds = dict.fromkeys(sheet.herd for sheet, _ in seen)
        self._blocks = [
            _Block([one for one in seen if one[0].herd is herd], genetic, litter, traits_alone is not None)
            for herd in herds
        ]
        # The work is per direction that the records measure, and those may be fewer than the values.
        self._measured = orth(np.vstack([block.loadings for block in self._blocks]).T)
        recorded = np.concatenate([block.animals for block in self._blocks])
        self._ancestry = ancestry = pedigree.ancestry(np.concatenate([recorded, wanted]), oldest=oldest)
        self._places = [ancestry.places[block.animals] for block in self._blocks]
        self._first_litter = pedigree.litters[ancestry.animals].min()
        self._litter_count = pedigree.litters[ancestry.animals].max() + 1 - self._first_litter
        self._litters = [pedigree.litters[block.animals] - self._first_litter for block in self._blocks]
        self._pedigree, self.rounds = pedigree, 0
        self._single_step: SingleStep | None = None
        self._years: list[tuple[int, slice, Callable[[Array], Array]]] = []
        self._among_recorded: Callable[[Array], Array] = ancestry.times
        if genotypes:
            self._use(genotypes, recorded, oldest, untyped)
        self._solution = self._solved(kind)

    def _use(self, genotypes: Genotypes, recorded: Indexes, oldest: int, untyped: Indexes | None) -> None:
        ancestry = self._ancestry
        typed = genotypes.shelf.rows(ancestry.animals) >= 0
        if untyped is not None:
            typed &= ~np.isin(ancestry.animals, untyped, kind="table")
        if not typed.any():
            return
        self._single_step = step = SingleStep(self._pedigree, ancestry, oldest, genotypes, ancestry.animals[typed])
        self._among_recorded = step.times
        self._mark_years(genotypes, typed)
        if typed[ancestry.places[recorded]].all():
            places, rows = ancestry.places[recorded], genotypes.shelf.rows(recorded)
            self._among_recorded = lambda table: step.times_among(table, places, rows)

    def _mark_years(self, genotypes: Genotypes, typed: Mask) -> None:
        """Where a whole sheet is genotyped, the marked part of its interaction with the year leaves the residual."""

        def covariance(rows: Indexes, marked: Array) -> Callable[[Array], Array]:
            return lambda part: genotypes.times(rows, part) * marked

        for at, block in enumerate(self._blocks):
            for number, sheet in enumerate(block.sheets):
                run, marked = (
                    slice(*block.starts[number : number + 2]),
                    genotypes.captured * sheet.herd.yearly[block.columns],
                )
                if marked.any() and typed[self._places[at][run]].all():
                    block.residuals[number] -= sheet.noise_scale**2 * np.diag(marked)
                    self._years.append((at, run, covariance(genotypes.shelf.rows(block.animals[run]), marked)))

    def _parts(self, vector: Array) -> Iterator[tuple[_Block, Array]]:
        start = 0
        for block in self._blocks:
            yield block, vector[start : start + block.seen.size].reshape(block.seen.shape)
            start += block.seen.size

    def _on_animals(self, vector: Array) -> Array:
        table = np.zeros((len(self._ancestry), self._measured.shape[1]))
        for (block, part), places in zip(self._parts(vector), self._places, strict=True):
            loops.add_rows(table, places, part, block.loadings @ self._measured)
        return table

    def _on_litters(self, vector: Array) -> Array:
        table = np.zeros((self._litter_count, len(self._genetic)))
        for (block, part), litters in zip(self._parts(vector), self._litters, strict=True):
            loops.add_rows(table, litters, part, block.in_litter @ self._litter)
        return table

    def _covariance_times(self, vector: Array) -> Array:
        values, product = self._among_recorded(self._on_animals(vector)), np.empty_like(vector)
        litters = self._on_litters(vector) if self._litter.any() else None
        for at, ((block, part), (_, sums)) in enumerate(zip(self._parts(vector), self._parts(product), strict=True)):
            loops.times_own_matrix(sums, part, block.cohorts, block.residuals)
            loops.take_rows(sums, values, self._places[at], block.loadings @ self._genetic @ self._measured)
            if litters is not None:
                loops.take_rows(sums, litters, self._litters[at], block.in_litter)
            for run, covariance in ((run, covariance) for which, run, covariance in self._years if which == at):
                sums[run] += covariance(part[run])
            loops.centre(sums, block.seen, block.starts)
        return product

    def _preconditioned(self, vector: Array) -> Array:
        product = np.empty_like(vector)
        for (block, part), (_, sums) in zip(self._parts(vector), self._parts(product), strict=True):
            loops.times_own_matrix(sums, part, block.patterns, block.inverses)
            loops.centre(sums, block.seen, block.starts)
        return product

    def _centred(self, table_of: Callable[[Sheet], Array]) -> Array:
        vector = np.concatenate([block.gathered([*map(table_of, block.sheets)]).ravel() for block in self._blocks])
        for block, part in self._parts(vector):
            loops.centre(part, block.seen, block.starts)
        return vector

    def _settled(self, squares: Array, counts: Indexes) -> bool:
        """In all, and in each herd: a few proven bulls would be lost among a hundred thousand cows."""
        sums = np.array([part.sum() for _, part in self._parts(squares)]) / TOLERANCE**2
        return bool(sums.sum() <= counts.sum() and (sums <= _IN_ONE_HERD**2 * counts).all())

    def _solved(self, kind: bool) -> Array:
        solution = self._centred(lambda sheet: sheet.solution.setdefault(kind, np.zeros_like(sheet.records)))
        left = self._centred(lambda sheet: sheet.records) - self._covariance_times(solution)
        counts = np.array([block.seen.sum() for block in self._blocks])
        scaled, direction, change, size = self._preconditioned(left), np.zeros_like(left), np.zeros_like(left), np.inf
        while not self._settled(left * scaled, counts):
            self.rounds += 1
            if self.rounds > _MOST_ROUNDS:
                raise ArithmeticError("the evaluation of a simulated cohort did not converge")
            product = self._covariance_times(scaled)
            size, before = float(scaled @ product), size
            direction, change = scaled + size / before * direction, product + size / before * change
            scaled_change = self._preconditioned(change)
            step = size / (change @ scaled_change)
            solution += step * direction
            left -= step * change
            scaled -= step * scaled_change
        for block, part in self._parts(solution):
            for sheet, rows, start in zip(block.sheets, block.rows, block.starts, strict=False):
                sheet.solution[kind][rows[:, None], block.columns] = part[start : start + len(rows)]
        return solution

    @cached_property
    def _values(self) -> Array:
        table = (self._single_step or self._ancestry).times(self._on_animals(self._solution))
        table = self._single_step.with_unseen_parts(table) if self._single_step else table
        return np.vstack([table, np.zeros(table.shape[1])])

    def values(self, animals: Indexes) -> Array:
        """0 for an unknown parent."""
        values: Array = self._values[self._ancestry.places[animals]] @ self._measured.T @ self._genetic
        return values

    def values_if_typed(self, animals: Indexes, panel: Panel) -> Array:
        """As `values`, where those that have no genotype are given the one that they would have had."""
        values = self.values(animals)
        if self._single_step and (lacking := ~np.isin(animals, self._single_step.typed, kind="table")).any():
            would_have = self._single_step.if_typed(self._on_animals(self._solution), animals[lacking], panel)
            missed = self._single_step.missed_by(panel)
            values[lacking] = would_have @ self._measured.T @ self._genetic + missed * values[lacking]
        return values

    def litter_effects(self, animals: Indexes) -> Array:
        effects: Array = self._on_litters(self._solution)[self._pedigree.litters[animals] - self._first_litter]
        return effects
