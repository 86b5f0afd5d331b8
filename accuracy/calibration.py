"""A population's spectrum of segments, from the genotypes of a sample."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Array
from ..numerics.notes import refuse
from .exact import leave_one_out_precisions
from .learning import spectrum_reliability
from .spectrum import USUAL_DECAY, Spectrum, tapered_segments

Calls = NDArray[np.float32]
"""Individuals by markers, in any linear coding, with NaN for a missing call."""

FEWEST_INDIVIDUALS = 50
FEWEST_MARKERS = 50
LEAST_CALL_RATE = 0.5
HERITABILITIES = (0.1, 0.3, 0.6, 0.9)
"""A high heritability shows in a small sample the small segments that a larger reference will learn."""

_MOST_SAMPLED = 1024
_FRACTIONS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
_FITTED = slice(-3, None)  # the largest sizes say most about those beyond


class TooFewError(ValueError):
    """The genotypes are too few to show a learning curve."""


NO_FIT = "no learning curve could be fitted to these genotypes. Try more individuals, or another --seed."


@dataclass(frozen=True)
class Relationships:
    matrix: Array
    """Genomic relationships (VanRaden's first method), scaled to a genetic variance of 1."""
    noise: Array
    """The part of each diagonal element that is due to missing calls."""
    noisy_markers: float
    """How many equally variable markers would give that error the same spread."""
    variances: Array
    """Of each marker that varies and has enough calls."""
    neighbours: Array
    """The r² of each of these with the next in the file."""
    sampled: Array
    """(individuals, markers): some markers from all over the file, in the scale of `matrix`."""
    markers_left_out: int
    individuals_left_out: int
    missing_share: float

    @property
    def markers(self) -> int:
        return len(self.variances)

    def twins(self) -> int:
        """How many individuals have nearly the same genotypes as an earlier one."""
        deviations = np.sqrt(np.maximum(self.matrix.diagonal() - self.noise, 1e-12))
        rows = enumerate(self.matrix)
        return sum(bool((row[:i] > 0.99 * deviations[i] * deviations[:i]).any()) for i, row in rows)


@dataclass(frozen=True)
class TaperFit:
    scale: float
    decay: float
    segments: int
    sizes: Array
    measured: Array
    """Leave-one-out reliability, `HERITABILITIES` by `sizes`."""
    misfit: float
    """The largest distance of the taper from the reliabilities that it was fitted to."""

    @property
    def spectrum(self) -> Spectrum:
        return tapered_segments(
            scale=np.array([self.scale]), decay=self.decay, segments=np.array([float(self.segments)])
        )


def genomic_relationships(blocks: Iterable[Calls]) -> Relationships:
    """Add up blocks of markers, so that the genotypes never have to be in memory together.

    A missing call counts as the marker's mean. That weakens relationships by the call rates, which is undone here;
    `fit_taper` allows for the error that remains.

    >>> calls = np.random.default_rng(1).binomial(2, 0.3, size=(60, 100)).astype(np.float32)
    >>> round(float(genomic_relationships([calls[:, :30], calls[:, 30:]]).matrix.trace()), 3)
    60.0
    """
    from scipy.linalg import blas

    products = np.zeros((0, 0), np.float32)
    sums = np.zeros((3, 1))
    variances = np.zeros(0)
    covariances = np.zeros(0)
    offered, every, sampled = 0, 1, list[Calls]()
    for block in blocks:
        if not offered:
            _require(len(block), FEWEST_INDIVIDUALS, "individuals")
            products = np.zeros((len(block), len(block)), np.float32, order="F")
            previous = np.zeros(len(block), np.float32)
        centred, block_sums, block_variances = _centred(block)
        if centred.size:
            products = blas.ssyrk(1.0, centred.T, beta=1.0, c=products, trans=1, overwrite_c=1)
            adjacent = np.append(previous @ centred[:, 0], np.einsum("ij,ij->j", centred[:, 1:], centred[:, :-1]))
            covariances = np.append(covariances, adjacent / len(block))
            previous = centred[:, -1].copy()
            while len(covariances) > every * _MOST_SAMPLED:
                every, sampled = 2 * every, sampled[::2]
            sampled += list(centred.T[-len(variances) % every :: every].copy())
        sums, variances = sums + block_sums, np.append(variances, block_variances)
        offered += block.shape[1]
    markers = len(variances)
    _require(markers, FEWEST_MARKERS, f"markers that vary and are called in {LEAST_CALL_RATE:.0%} of the individuals")
    calls, squares, coverage = sums
    kept = calls >= LEAST_CALL_RATE * markers
    _require(int(kept.sum()), FEWEST_INDIVIDUALS, f"individuals called at {LEAST_CALL_RATE:.0%} of the markers")
    coverage = coverage[kept] / variances.sum()
    own = squares[kept] / coverage
    matrix = (products + np.triu(products, 1).T)[np.ix_(kept, kept)].astype(np.float64)
    matrix /= coverage * own.mean()
    matrix /= coverage[:, None]
    noise = np.maximum(matrix.diagonal() - own / own.mean(), 0)
    missing = float(1 - calls[kept].mean() / markers)
    noisy = float(variances.sum() ** 2 / (variances @ variances))
    neighbours = np.minimum(covariances[1:] ** 2 / (variances[1:] * variances[:-1]), 1)
    some = np.array(sampled).T[kept] / (coverage[:, None] * np.sqrt(own.mean()))
    return Relationships(
        matrix, noise, noisy, variances, neighbours, some, offered - markers, int((~kept).sum()), missing
    )


def _centred(block: Calls) -> tuple[Calls, Array, Calls]:
    """Useful markers over their call rates; each individual's calls, squares and covered variance; their variances."""
    called = ~np.isnan(block)
    useful = (called.mean(axis=0) >= LEAST_CALL_RATE) & (np.fmax.reduce(block, axis=0) > np.fmin.reduce(block, axis=0))
    centred, called = block.compress(useful, axis=1), called.compress(useful, axis=1)
    counts = called.sum(axis=0, dtype=np.float32)
    rates = counts / len(block)
    np.copyto(centred, 0, where=~called)
    centred -= centred.sum(axis=0) / counts
    centred *= called
    squares = centred**2
    variances = squares.sum(axis=0) / counts
    sums = np.array([called.sum(axis=1), squares @ (1 / rates), called @ (variances / rates)], np.float64)
    centred /= rates
    return centred, sums, variances


def _require(count: int, fewest: int, what: str) -> None:
    if count < fewest:
        raise TooFewError(f"too few {what}: there are {count}, and a learning curve needs at least {fewest}.")


def fit_taper(
    relationships: Relationships, *, seed: int = 0, advance: Callable[[float], None] = lambda _: None
) -> TaperFit:
    """The taper whose learning curves best meet exact leave-one-out GBLUP inside the sample: theory (2.20).

    `advance` is told the share of the work that is done.
    """
    sizes = np.round((len(relationships.matrix) - 1) * np.array(_FRACTIONS))
    measured, heritabilities = _learning_curves(relationships, [int(size) for size in sizes], seed, advance)

    def curves(spectrum: Spectrum, heritability: Array) -> Array:
        return spectrum_reliability(spectrum, size=sizes, heritability=heritability)

    def misses(spectrum: Spectrum) -> Array:
        return (curves(spectrum, heritabilities) - measured)[:, _FITTED]

    scale, decay, misfit = best_taper(misses, (30, USUAL_DECAY), relationships.markers)
    fit = TaperFit(scale, decay, relationships.markers, sizes, measured, misfit)
    to_usual = curves(fit.spectrum, np.array(HERITABILITIES)[:, None]) - curves(fit.spectrum, heritabilities)
    return replace(fit, measured=measured + to_usual)


def best_taper(
    misses: Callable[[Spectrum], Array], start: tuple[float, float], markers: int
) -> tuple[float, float, float]:
    """The scale and decay with the least squares of `misses`, and the largest of those."""
    from scipy.optimize import least_squares

    def all_misses(guess: Array) -> Array:
        segments = np.array([float(markers)])
        return misses(tapered_segments(scale=np.exp(guess[:1]), decay=guess[1], segments=segments)).ravel()

    best = least_squares(
        all_misses,
        [np.log(start[0]), start[1]],
        # At the largest scale the taper is flat: unlinked markers in unrelated individuals.
        bounds=([np.log(0.01), 0.5], [np.log(1000 * markers), 6]),
        diff_step=[1e-5, 1e-5],
    )
    refuse(not best.success, NO_FIT)
    return float(np.exp(best.x[0])), float(best.x[1]), float(np.abs(best.fun).max())


def _learning_curves(
    relationships: Relationships, sizes: list[int], seed: int, advance: Callable[[float], None]
) -> tuple[Array, Array]:
    """Reliabilities and the heritabilities they hold for. A small sample's subsets are noisy, so it is reshuffled."""
    count = len(relationships.matrix)
    random = np.random.default_rng(seed)
    orders = int(np.clip((2000 / count) ** 2, 1, 8))
    curves = []
    for _ in range(orders):
        order = random.permutation(count)
        matrix, noise = relationships.matrix[np.ix_(order, order)], relationships.noise[order]
        genetic = matrix.diagonal() - noise
        for residual in 1 / np.array(HERITABILITIES) - 1:
            precisions = leave_one_out_precisions(matrix, residual, sizes)
            curves.append([_if_complete(part, residual, genetic, noise, relationships) for part in precisions])
            advance(len(curves) / (orders * len(HERITABILITIES)))
    mean = np.reshape(curves, (orders, len(HERITABILITIES), -1, 2)).mean(axis=0)
    return mean[..., 0], mean[..., 1]


def _if_complete(
    precisions: Array, residual: float, genetic: Array, noise: Array, relationships: Relationships
) -> tuple[float, float]:
    """The reliability and heritability at which genotypes without missing calls would match these precisions.

    Error in genotypes acts as more residual variance, less the chance relationships that it adds (the
    signal-plus-noise law of random matrices). With no missing calls nothing changes.
    """
    count = len(precisions)
    inflation = 1 + noise[:count] @ precisions / relationships.noisy_markers
    added = noise[:count].mean() * (1 - count / relationships.noisy_markers)
    equivalent = inflation * max(residual * inflation + added, residual)
    error = (inflation / precisions).mean() - equivalent
    return 1 - error / genetic[:count].mean(), 1 / (1 + equivalent)
