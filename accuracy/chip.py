"""What a chip's markers miss, and the genome that allows for it: theory (2.21) to (2.25)."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Array
from ..numerics.notes import refuse
from .calibration import HERITABILITIES, NO_FIT, Relationships, TaperFit, best_taper
from .exact import share_off_the_chip
from .learning import spectrum_reliability
from .observed import Observation, observed_scale
from .spectrum import USUAL_DECAY, Spectrum, tapered_segments

EVEN_SPACING_LOSS = 1 / 3
"""What dense, evenly spaced markers miss of a QTL, over what they miss of a marker that is left out."""
LEAST_CAPTURED = 0.001
"""For markers that tell nothing of each other: a genome file needs a share above 0."""
MOST_CAPTURED = 0.9999
"""With an observed accuracy, whose taper has to end somewhere."""

_TIMES_THE_SAMPLE = np.geomspace(0.5, 32, 7)
_VARIANCE_CLASSES = 40
_MOST_INDIVIDUALS = 1000
_LINKAGE_POWER, _NEARLY_ALIKE, _CLUSTERING_POWER = 1 / 3, 8, 4


@dataclass(frozen=True)
class ChipGenome:
    """The taper of the variance that markers capture, and its share of the whole."""

    scale: float
    decay: float
    segments: float
    captured: float

    @property
    def spectrum(self) -> Spectrum:
        return tapered_segments(
            scale=np.array([self.scale]), decay=self.decay, segments=np.array([self.segments], float)
        )

    def reliability(self, *, size: ArrayLike, heritability: ArrayLike) -> Array:
        return spectrum_reliability(self.spectrum, size=size, heritability=heritability, captured=self.captured)


def qtl_reliability(fit: TaperFit, relationships: Relationships, *, size: Array, heritability: Array) -> Array:
    """Reliability of GBLUP for QTL that are like the markers, but not among them."""
    scattered = _scattered(_off_the_chip(fit, relationships).spectrum, relationships, size, heritability)
    on_chip = spectrum_reliability(fit.spectrum, size=size, heritability=heritability)
    return scattered + spacing_credit(relationships) * (on_chip - scattered)


def _off_the_chip(fit: TaperFit, relationships: Relationships) -> TaperFit:
    """The taper at which (2.23) meets the sample's own markers, left out one by one.

    A sparse chip's loss turns on its smallest segments, which hardly show in its own learning curve.
    """
    every = np.s_[:: -(-len(relationships.matrix) // _MOST_INDIVIDUALS)]
    matrix, markers, heritabilities = (
        relationships.matrix[every, every],
        relationships.sampled[every],
        np.array(HERITABILITIES),
    )
    size, shares = (
        np.array(len(matrix) - 1.0),
        [share_off_the_chip(matrix, markers, heritability=one) for one in HERITABILITIES],
    )
    exact = spectrum_reliability(fit.spectrum, size=size, heritability=heritabilities) * shares
    scale, decay, _ = best_taper(
        lambda spectrum: _scattered(spectrum, relationships, size, heritabilities) - exact,
        (fit.scale, fit.decay),
        fit.segments,
    )
    return replace(fit, scale=scale, decay=decay)


def _scattered(spectrum: Spectrum, relationships: Relationships, size: Array, heritability: Array) -> Array:
    """For markers that lie at random."""
    residual = 1 / heritability - 1
    error = 1 - spectrum_reliability(spectrum, size=size, heritability=heritability)
    ridge = (residual + error) / size
    learnt = spectrum.weights / (spectrum.weights + ridge[..., None])
    counts = spectrum.shares / spectrum.weights
    freedom, freedom_squared = (counts * learnt).sum(axis=-1), (counts * learnt**2).sum(axis=-1)
    unfitted, unfitted_squared = _unfitted(relationships.variances, freedom)
    covariance = np.maximum(1 - error / unfitted, 0)  # (2.22)
    bias, leverage = ridge * (freedom - freedom_squared) / unfitted_squared, freedom_squared / size
    variance = (bias + residual * leverage) / (1 - leverage) - 1 + 2 * covariance
    # Where markers tell nothing, both are rounding error.
    scattered: Array = covariance**2 / np.maximum(variance, covariance + 1e-12)  # (2.23)
    return scattered


def spacing_credit(relationships: Relationships) -> float:
    """The share of the loss of scattered markers that even spacing wins back: (2.24)."""
    matrix, chance = relationships.matrix, 1 / relationships.noisy_markers
    any_two = (np.vdot(matrix, matrix) / matrix.trace() ** 2 - chance) / (1 - chance)
    weights = relationships.variances[1:] * relationships.variances[:-1]
    linkage = np.average(relationships.neighbours, weights=weights) - any_two
    if linkage <= 0:
        return 0.0
    # Scattered markers give themselves away by neighbours that are nearly alike.
    clustering = np.average(relationships.neighbours**_NEARLY_ALIKE, weights=weights) / linkage**2
    return float((1 - EVEN_SPACING_LOSS) * linkage**_LINKAGE_POWER / (1 + clustering**_CLUSTERING_POWER))


def _unfitted(variances: Array, freedom: Array) -> tuple[Array, Array]:
    """The share of a marker's error that remains when it is fitted itself, and the mean square of that: (2.21)."""
    classes = np.quantile(variances, (np.arange(_VARIANCE_CLASSES) + 0.5) / _VARIANCE_CLASSES)
    classes /= classes.mean()
    remaining = 1 / (1 + np.geomspace(1e-9, 1e9, 2000)[:, None] * classes)
    spent = len(variances) * (1 - remaining.mean(axis=1))
    first, second = (np.interp(freedom, spent, (classes * remaining**power).mean(axis=1)) for power in (1, 2))
    return first, second


def estimate_genome(fit: TaperFit, relationships: Relationships) -> ChipGenome:
    """The taper and captured share whose learning curves best meet `qtl_reliability`."""
    from scipy.optimize import least_squares

    sizes, heritabilities = fit.sizes[-1] * _TIMES_THE_SAMPLE, np.array(HERITABILITIES[:3])[:, None]
    target = qtl_reliability(fit, relationships, size=sizes, heritability=heritabilities)

    def genome(guess: Array) -> ChipGenome:
        return ChipGenome(float(np.exp(guess[0])), float(guess[1]), fit.segments, float(guess[2]))

    def misses(guess: Array) -> Array:
        return (genome(guess).reliability(size=sizes, heritability=heritabilities) - target).ravel()

    best = least_squares(
        misses,
        [np.log(fit.scale), fit.decay, np.clip(target.max(), LEAST_CAPTURED, 1)],
        bounds=([np.log(0.01), 0.5, LEAST_CAPTURED], [np.log(1000 * fit.segments), 6, 1]),
        diff_step=[1e-5] * 3,
    )
    refuse(not best.success, NO_FIT)
    return genome(best.x)


def observed_genome(observation: Observation, estimated: ChipGenome) -> ChipGenome:
    """The usual taper through an observed accuracy, ending where the chip's reach does: (2.25).

    A trait that is predicted better than the genotypes suggest lies in larger segments, of which markers miss less.
    """
    expected = estimated.reliability(size=observation.size, heritability=observation.heritability)
    surprise = np.maximum(_odds(observation.accuracy**2) / _odds(expected), 1)
    reach = np.minimum(surprise * _odds(min(estimated.captured, MOST_CAPTURED)), _odds(MOST_CAPTURED))
    captured = reach / (1 + reach)
    scale = observed_scale(observation, captured=captured)
    return ChipGenome(scale.item(), USUAL_DECAY, (scale * reach).item(), captured.item())


def _odds(share: Array | float) -> Array:
    return np.asarray(share / (1 - share))
