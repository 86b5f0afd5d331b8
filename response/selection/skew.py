"""The long upper tail of selected parents, and what it does in their offspring, to first order (Edgeworth).

Truncation leaves the parents skewed, and their offspring inherit an eighth of each one's third cumulant. That adds up
to 1% to the gain, and more where the index is mostly the parents' known merit. A skew is held as a vector of heritable
values whose cube is the third cumulant.
"""

import numpy as np
from scipy.special import ndtr

from ...numerics.arrays import Array, diagonal, identity, product, weighted
from ...numerics.normal import density
from ...numerics.notes import note
from ...numerics.truncation import Truncation

USUAL_SKEWNESS = 1.35
"""That of the best quarter of a normal distribution. It is 1.0 for the best half and 1.7 for the best 1%."""


def _truncated_normals() -> tuple[Array, Array]:
    """How many of their SD the survivors' mean lies above the threshold, and their skewness."""
    point = np.linspace(6, -6, 1201)
    intensity = density(point) / ndtr(-point)
    excess = intensity - point
    spread = np.sqrt(1 - intensity * excess)
    return excess / spread, intensity * (excess * (intensity + excess) - 1) / spread**3


_DISTANCES, _SKEWNESSES = _truncated_normals()


def selected_skew(links: Array, goal: Array, truncation: Truncation) -> Array:
    """(designs, values), by Eq. 4.20. On each criterion the survivors are taken as one truncated normal."""
    correlation = truncation.correlation
    left = identity(correlation.shape[-1]) - truncation.shrinkage @ correlation
    spread = np.sqrt(np.maximum(diagonal(correlation @ left), 1e-12))
    distance = ((correlation @ truncation.intensities[..., None])[..., 0] - truncation.thresholds) / spread
    skews = (links @ left) * (np.cbrt(np.interp(distance, _DISTANCES, _SKEWNESSES, right=0)) / spread)[:, None]
    if skews.shape[-1] == 1:
        return skews[..., 0]
    # Cuts that rank alike show the same skew, so the cuts are averaged and not summed.
    weights = truncation.intensities[:, None] * np.abs(goal.mT @ skews) ** 3 + 1e-100
    skew: Array = (skews * weights).sum(axis=-1) / weights.sum(axis=-1)
    return skew


def skew_loadings(parents: Array, on_values: Array) -> Array:
    """(designs, 2, cuts): how far each parent's skew moves the criteria; a whole SD is the most it can."""
    loadings = product(parents[:, :, None, :], on_values)[:, :, 0]
    largest = np.abs(loadings).max(axis=-1, keepdims=True)
    note(largest > 1, "the parents' skew had to be bounded, so the gain is rough.", ("paths",))
    bounded: Array = loadings / np.maximum(largest**2, 1)
    return bounded


def skew_effects(links: Array, truncation: Truncation, parents: Array, loadings: Array) -> tuple[Array, Array]:
    """Eq. 4.21: what the parents' skews, (designs, 2, values), add to the mean and covariance of the selected.

    `loadings`, (designs, 2, stages), are how far each skew moves the criteria.
    """
    pull = truncation.intensities[..., None]
    taken, mean = loadings @ truncation.shrinkage, loadings @ pull
    # A parent's deviation is regressed on each criterion alone, and the cuts that act on it most count most.
    acting = pull.mT * loadings**2 + 1e-100
    regression = loadings * acting / acting.sum(axis=-1, keepdims=True)
    # Given the criteria, the values bend upward by this vector times the square of the parent's estimated deviation.
    bend = parents / 4 - regression @ links.mT / 3
    gain = weighted(mean[..., 0] ** 2 - np.vecdot(taken, loadings), bend)
    cross = (2 * mean * bend).mT @ ((regression - taken) @ links.mT)
    return gain, cross + cross.mT
