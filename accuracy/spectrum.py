"""How the genetic variance is spread over independent chromosome segments."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..numerics.arrays import Array

USUAL_DECAY = 2.0
"""Of a taper that no genotypes have measured: the best compromise over simulated and real populations."""

_BINS = 24
_ENDLESS = np.exp(10)  # segments per unit of scale; at the usual decay those beyond hold 0.005% of the variance


@dataclass(frozen=True)
class Spectrum:
    """Segments in bins of equal size; both arrays are (designs, bins)."""

    weights: Array
    """The share of the variance that one segment of the bin explains."""
    shares: Array
    """The share that the whole bin explains; these sum to 1."""

    @property
    def effective_segments(self) -> Array:
        """1 / Σ w²: the Me that a small reference sees."""
        segments: Array = 1 / (self.weights * self.shares).sum(axis=1)
        return segments

    def learnt(self, information: Array) -> Array:
        """The reliability that (designs, directions) information on the whole genome gives."""
        per_segment = information[..., None] * self.weights[:, None, :]
        reliability: Array = (self.shares[:, None, :] * per_segment / (1 + per_segment)).sum(axis=-1)
        return reliability


def equal_segments(segments: Array) -> Spectrum:
    """The papers' genome: Me segments of one size."""
    return Spectrum(weights=1 / segments[:, None], shares=np.ones((1, 1)))


def tapered_segments(*, scale: Array, decay: Array | float, segments: Array) -> Spectrum:
    """A real genome: the k-th largest of `segments` explains a share proportional to (1 + k / scale)^−decay.

    >>> taper = tapered_segments(scale=np.array([100.0]), decay=2, segments=np.array([900.0]))
    >>> round(1 / taper.weights.max())
    91
    """
    places, widths = _bins()
    span = np.log1p(segments / scale)[:, None]
    # Bins lie evenly in log(1 + k / scale), which resolves the few large segments as well as the long tail.
    ranks = np.exp(span * places)
    sizes = ranks ** -np.reshape(decay, (-1, 1))
    masses = span * widths * ranks * sizes
    total = masses.sum(axis=1, keepdims=True)
    return Spectrum(weights=sizes / (total * scale[:, None]), shares=masses / total)


def usual_taper(*, scale: Array, captured: Array) -> Spectrum:
    """The marked part of an endless taper with the usual decay.

    Markers miss the smallest segments. The largest M hold a share M / (M + scale), so `captured` says where to stop.

    >>> round(1 / usual_taper(scale=np.array([100.0]), captured=np.array([0.9])).weights.max())
    91
    """
    reach = np.clip(captured / np.maximum(1 - captured, 1e-12), 1e-12, _ENDLESS)
    return tapered_segments(scale=scale, decay=USUAL_DECAY, segments=scale * reach)


def captured_on_taper(*, markers: Array, segments: Array) -> Array:
    """The share that a panel captures of the usual taper whose 1 / Σ w² is `segments` (2.5).

    >>> captured_on_taper(markers=np.array([10.0, 1000, 50_000]), segments=np.array([1000.0])).round(3)
    array([0.01 , 0.526, 0.984])
    """
    # Newton's method for s · arctan s = 3 M / Me, from a start that is right at both ends.
    target = 3 * markers / segments
    reach = np.sqrt(target + (2 * target / np.pi) ** 2)
    for _ in range(4):
        reach = reach - (reach * np.arctan(reach) - target) / (np.arctan(reach) + reach / (1 + reach**2))
    captured: Array = 1 - np.arctan(reach) / reach
    return captured


def predictor_on_panel(*, captured: Array, reliability: Array) -> Array:
    """The share of a predictor's variance that a panel sees, if it sees `captured` of the true values' (2.19).

    A predictor rests on the large segments, as a panel does. For a poor one that is 1 − 3q² / s², and a
    perfect one is the true value. With s = 1:

    >>> predictor_on_panel(captured=np.array([1 - np.pi / 4]), reliability=np.array([1e-4, 0.9999])).round(3)
    array([0.356, 0.215])
    """
    shares, logs, sizes, widths = _taper_tables()

    def known(share: Array) -> Array:
        information: Array = np.exp(np.interp(share, shares, logs))[:, None] * sizes
        return information / (1 + information)

    seen: Array = (known(reliability) * known(captured)) @ widths / (known(reliability) @ widths)
    return seen


@cache
def _taper_tables() -> tuple[Array, Array, Array, Array]:
    """The share that is known, beside the log of the information; and nodes over the segments, with their weights."""
    roots, (places, widths) = np.geomspace(1e-3, 1e6, 2000), np.polynomial.legendre.leggauss(24)
    return 1 - np.arctan(roots) / roots, 2 * np.log(roots), ((places + 1) / 2) ** 2, widths


def panel_taper(segments: Array, markers: Array) -> Spectrum:
    """That taper, cut off at as many segments as there are markers."""
    return tapered_segments(scale=segments / 3, decay=USUAL_DECAY, segments=np.minimum(markers, segments * _ENDLESS))


@cache
def _bins() -> tuple[Array, Array]:
    points, weights = np.polynomial.legendre.leggauss(_BINS)
    return (points + 1) / 2, weights / 2
