"""The long upper tail of selected parents, and what it does in their offspring, to first order (Edgeworth).

Truncation leaves the parents skewed, and their offspring inherit an eighth of each one's third cumulant. That adds up
to 1% to the gain, and more where the index is mostly the parents' known merit. A skew is held as a vector of heritable
values whose cube is the third cumulant.
"""

import numpy as np

from ...numerics.arrays import Array, largest, product, total, weighted
from ...numerics.notes import note
from ...numerics.truncation import Truncation

USUAL_SKEWNESS = 1.35
"""That of the best quarter of a normal distribution. It is 1.0 for the best half and 1.7 for the best 1%."""


def selected_skew(links: Array, goal: Array, truncation: Truncation) -> Array:
    """(designs, values), by Eq. 4.20."""
    skews = product(links, truncation.skews)
    if skews.shape[-1] == 1:
        return skews[..., 0]
    # Cuts that rank alike show the same skew, so the cuts are averaged and not summed.
    weights = truncation.intensities[:, None] * np.abs(goal.mT @ skews) ** 3 + 1e-100
    skew: Array = np.vecdot(skews, weights) / total(weights)
    return skew


def skew_loadings(parents: Array, on_values: Array) -> Array:
    """(designs, 2, cuts): how far each parent's skew moves the criteria; a whole SD is the most it can."""
    loadings = product(parents[:, :, None, :], on_values)[:, :, 0]
    sizes = np.abs(loadings)
    if not np.count_nonzero(sizes > 1.0):
        return loadings
    note(sizes > 1.0, "the parents' skew had to be bounded, so the gain is rough.", ("paths",))
    bounded: Array = loadings / np.maximum(largest(sizes) ** 2, 1)[..., None]
    return bounded


def skew_effects(links: Array, truncation: Truncation, parents: Array, loadings: Array) -> tuple[Array, Array]:
    """Eq. 4.21: what the parents' skews, (designs, 2, values), add to the mean and covariance of the selected.

    `loadings`, (designs, 2, stages), are how far each skew moves the criteria.
    """
    pull = truncation.intensities[..., None]
    taken, mean = product(loadings, truncation.shrinkage), product(loadings, pull)
    # A parent's deviation is regressed on each criterion alone, and the cuts that act on it most count most.
    regression = loadings
    if loadings.shape[-1] > 1:
        acting = pull.mT * loadings**2 + 1e-100
        regression = loadings * acting / total(acting)[..., None]
    # Given the criteria, the values bend upward by this vector times the square of the parent's estimated deviation.
    bend = 0.25 * parents - product(regression, links.mT) / 3.0
    gain = weighted(mean[..., 0] ** 2 - total(taken * loadings), bend)
    cross = ((mean + mean) * bend).mT @ product(regression - taken, links.mT)
    return gain, cross + cross.mT
