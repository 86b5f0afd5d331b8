"""Reliability of SNP-BLUP with nothing approximated: Eq. 1 of Elsen (2017), and leave-one-out GBLUP."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Array
from .arguments import between, ratio, share
from .elsen import Prior, locus_shares
from .frequencies import AlleleFrequencies, uniform_frequencies


@dataclass(frozen=True)
class Estimate:
    """Both have the shape of the heritabilities asked for."""

    reliability: Array
    standard_error: Array


def simulated_reliability(
    *,
    size: int,
    heritability: ArrayLike,
    segments: int,
    captured: float = 1,
    frequencies: AlleleFrequencies | None = None,
    prior: Prior = "equal_shares",
    replicates: int = 10,
    seed: int = 0,
) -> Estimate:
    """Eq. 1, averaged over simulated references of unrelated individuals with `segments` unlinked loci.

    >>> exact = simulated_reliability(size=1000, heritability=0.3, segments=100)
    >>> print(exact.reliability.round(2), exact.standard_error < 0.001)
    0.8 True
    """
    between("size", size, 1), between("segments", segments, 1), between("replicates", replicates, 2)
    alleles, random = frequencies or uniform_frequencies(), np.random.default_rng(seed)
    results = []
    for _ in range(replicates):
        drawn = random.choice(alleles.frequencies, segments, p=alleles.probabilities)
        genotypes = (random.random((2, size, segments), np.float32) < drawn).sum(axis=0, dtype=np.int8)
        results.append(_conditional(genotypes - 2 * drawn, drawn, heritability, captured, prior)[0])
    return Estimate(np.mean(results, axis=0), np.std(results, axis=0, ddof=1) / np.sqrt(replicates))


def genotype_reliability(
    genotypes: ArrayLike,
    *,
    heritability: ArrayLike,
    captured: float = 1,
    frequencies: ArrayLike | None = None,
    prior: Prior = "equal_shares",
) -> Estimate:
    """Eq. 1 for a given reference (individuals by loci, coded 0 to 2), with a jackknife error over individuals.

    `frequencies` has one per locus and defaults to the sample's. Eq. 1 takes the candidates as unrelated and their
    loci as unlinked, so for the markers of a real population use `calibrate` instead.

    >>> genotypes = np.random.default_rng(1).binomial(2, 0.3, size=(1000, 100))
    >>> print(genotype_reliability(genotypes, heritability=0.3).reliability.round(2))
    0.8
    """
    counts = between("genotypes", genotypes, 0, 2)
    if counts.ndim != 2 or len(counts) < 2:
        raise ValueError("genotypes must have a row for each of at least two individuals, and a column per locus.")
    known = counts.mean(axis=0) / 2 if frequencies is None else share("frequencies", frequencies)
    known = np.broadcast_to(known, counts.shape[1])
    varying = (known > 0) & (known < 1)
    if not varying.any():
        raise ValueError("genotypes has no locus that segregates.")
    centred = counts[:, varying] - 2 * known[varying]
    reliability, losses = _conditional(centred, known[varying], heritability, captured, prior, jackknife=True)
    return Estimate(reliability, np.sqrt((len(counts) - 1) * losses.var(axis=-1)))


def _conditional(
    centred: Array, frequencies: Array, heritability: ArrayLike, captured: float, prior: Prior, jackknife: bool = False
) -> tuple[Array, Array]:
    """Eq. 1 given X, from the eigenvalues of the smaller of X'X and XX'; and what each individual adds to it."""
    marked = share("captured", captured) * share("heritability", heritability)[..., None]
    variances = 2 * frequencies * (1 - frequencies)
    shares = locus_shares(variances, prior)
    shares = shares / shares.sum()
    scaled = centred * np.sqrt(shares / variances)
    tall = len(scaled) >= scaled.shape[1]
    strengths, axes = np.linalg.eigh(scaled.T @ scaled if tall else scaled @ scaled.T)
    real = strengths > 1e-10 * strengths[-1]
    strengths = strengths[real]
    axes = axes[:, real] if tall else scaled.T @ axes[:, real] / np.sqrt(strengths)
    learnt = marked * strengths / (marked * strengths + 1 - marked)
    reliability = captured * learnt @ (shares @ axes**2)
    if not jackknife:
        return reliability, np.zeros(0)
    # Sherman and Morrison's formula takes each individual out in turn, without a new inverse.
    scores = scaled @ axes
    solved = scores * (learnt / strengths)[..., None, :]
    spread = ((solved @ (axes.T * shares @ axes)) * solved).sum(axis=-1)
    room = np.maximum(1 - (solved * scores).sum(axis=-1), 1e-12)
    return reliability, captured * ratio(spread * (1 - marked), marked * room)


def leave_one_out_reliability(relationships: Array, *, heritability: float, sizes: Sequence[int]) -> Array:
    """GBLUP reliability with a reference of each of `sizes`: each of the first size + 1 predicted from the others.

    This allows for linkage, families and population structure.

    >>> full_sibs = (np.eye(3) + 1) / 2
    >>> print(leave_one_out_reliability(full_sibs, heritability=0.4, sizes=[1, 2]).round(4))
    [0.1    0.1667]
    """
    residual = 1 / float(between("heritability", heritability, 1e-6, 1 - 1e-6)) - 1
    between("sizes", sizes, 0, len(relationships) - 1)
    precisions = leave_one_out_precisions(relationships, residual, sizes)
    return np.array(
        [1 - (1 / part - residual).sum() / relationships.diagonal()[: len(part)].sum() for part in precisions]
    )


def chip_reliability(markers: Array, qtl: Array, *, heritability: float) -> float:
    """Reliability of leave-one-out GBLUP with the relationships at `markers`, for a trait with those at `qtl`.

    >>> full_sibs = (np.eye(3) + 1) / 2
    >>> round(chip_reliability(full_sibs, full_sibs, heritability=0.4), 4)
    0.1667
    """
    residual = 1 / float(between("heritability", heritability, 1e-6, 1 - 1e-6)) - 1
    identity = np.eye(len(markers))
    precisions = np.linalg.inv(markers + residual * identity)
    weights = identity - precisions / precisions.diagonal()[:, None]
    variance = np.vdot(weights @ qtl + residual * weights, weights)
    return float(np.vdot(weights, qtl) ** 2 / (variance * qtl.trace()))


def share_off_the_chip(relationships: Array, markers: Array, *, heritability: float) -> float:
    """Leave-one-out reliability for these markers as QTL, each left out of the relationships, over that in them."""
    residual = 1 / heritability - 1
    precisions = np.linalg.inv(relationships + residual * np.eye(len(markers)))
    solved, own, squares = precisions @ markers, precisions.diagonal()[:, None], (precisions**2).sum(axis=1)[:, None]
    twice, scale = precisions @ solved, relationships.trace() / np.vdot(markers, markers)

    def reliability(undone: Array) -> float:
        """Sherman and Morrison's formula adds `undone` times the outer product of a marker's solution."""
        diagonal = own + undone * solved**2
        predicted = markers - solved * (1 + undone * (markers * solved).sum(axis=0)) / diagonal
        noise = (squares + 2 * undone * solved * twice + (undone * solved) ** 2 * (solved**2).sum(axis=0)) / diagonal**2
        variance = scale * np.vdot(predicted, predicted) + residual * (noise - 1).sum(axis=0).mean()
        return float(max(np.vdot(markers, predicted), 0) ** 2 / variance)

    return reliability(1 / (1 - (markers * solved).sum(axis=0))) / reliability(np.zeros(1))


def leave_one_out_precisions(relationships: Array, residual: float, sizes: Sequence[int]) -> list[Array]:
    """For each size, one over the variance of each of the first size + 1 records, given the others."""
    from scipy.linalg import cholesky, lapack

    count = max(sizes) + 1
    records = np.array(relationships[:count, :count].T, np.float64, order="F")
    np.fill_diagonal(records, records.diagonal() + residual)
    # A leading block of the inverse Cholesky factor belongs to the same block of the matrix, so one serves all sizes.
    inverse, _ = lapack.dtrtri(cholesky(records, lower=True, overwrite_a=True), lower=1, overwrite_c=1)
    inverse **= 2
    return [inverse[: size + 1, : size + 1].sum(axis=0) for size in sizes]
