"""What selection gains or loses because an index's upper tail is not normal."""

from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from ...numerics.arrays import Array, between, columns, solve_covariance
from ...numerics.normal import density
from .finite import intensity
from .selected import Selection

_HALVINGS = 20


def partly_tested(selection: Selection) -> Array:
    """(designs, cuts): times more gain, as the index varies more among the tested than among the rest (Eq. 9.4)."""
    indexes, factor = selection.indexes, np.ones((1, 1))
    for trial in indexes.partly_tested:
        weights, tested = indexes.weights[:, trial.rows][..., selection.entry.stage_of_cut], trial.share[:, None]
        own = np.vecdot(weights.mT, (trial.unknown @ weights).mT) / tested / selection.ranking.spread**2
        others = np.maximum(1 - own, 1e-8)
        spreads = np.sqrt(columns([others + (1 - others) / tested, others]))
        factor = factor * _mixture_intensity(columns([tested, 1 - tested]), spreads, selection.truncation.shares)
    return factor


def _mixture_intensity(weights: Array, spreads: Array, share: Array) -> Array:
    """Over that of one normal distribution with the mixture's variance, which is 1."""
    # The mixture is symmetric, so the smaller tail tells all; and there the threshold lies from 0 to the widest's own.
    tail = between(np.minimum(share, 1 - share), 1e-12, 0.5)
    low, high = 0 * spreads[..., 0], -ndtri(tail) * spreads[..., 0]
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        above = (weights * ndtr(-middle[..., None] / spreads)).sum(axis=-1) > tail
        low, high = np.where(above, middle, low), np.where(above, high, middle)
    # The mean above any threshold, plus the threshold times the share missed, is least at the right one.
    point = (low + high) / 2
    distances = point[..., None] / spreads
    excess = (weights * spreads * (density(distances) - distances * ndtr(-distances))).sum(axis=-1)
    ratio: Array = (excess / tail + point) / intensity(tail)
    return ratio


def few_segments(selection: Selection, superiorities: Array, cumulants: Array) -> Array:
    """(designs, stages): the share of these superiorities that lines made of a few segments can reach (Eq. 9.5).

    `cumulants` are (designs, 2): T and r² - b / 2 of Eq. 7.14, summed over the linked pairs.
    """
    squared, weight = pressure(superiorities, selection.candidates.genetic, selection.indexes.evidence.structure.steady)
    shares = between(selection.truncation.shares[:, selection.entry.stage_ends], 1e-12, 1 - 1e-9)
    threshold, heritable = -ndtri(shares), np.minimum(squared / intensity(shares) ** 2, 1)
    skew, kurtosis = -6 * cumulants[:, :1] * np.sqrt(weight), -6 * cumulants[:, 1:] * weight
    return np.exp(
        skew * np.sqrt(heritable) * threshold * (1 / 2 - heritable / 3)
        + kurtosis * heritable * threshold**2 * (1 / 6 - heritable / 8)
    )


def pressure(responses: Array, genetic: Array, steady: int) -> tuple[Array, Array]:
    """For (designs, responses, values): R'G⁻¹R, and how much the index leans on large segments (Eq. 7.13).

    The first `steady` values have independent effects at their loci, as the reference's predictions have not.
    """
    squared, of_loci = (
        np.vecdot(responses[..., :count], solve_covariance(genetic[:, :count, :count], responses[..., :count].mT).mT)
        for count in (None, steady)
    )
    squared = np.maximum(squared, 1e-30)
    return squared, leaning(of_loci / squared)


def leaning(reliability: Array) -> Array:
    """How much more than the true values a predictor from the reference rests on large segments (Eq. 7.13)."""
    return np.interp(reliability, *_leaning())


@cache
def _leaning() -> tuple[Array, Array]:
    information = np.geomspace(1e-3, 1e8, 400)
    reliability = 1 - np.arctan(np.sqrt(information)) / np.sqrt(information)
    return reliability, 1 / reliability - 3 / information
