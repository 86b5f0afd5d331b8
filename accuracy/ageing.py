"""How many fresh records a reference of mixed ages is worth.

A small reference is worth its records times their overlap with the candidates (see Linkage). A large one loses more,
because it has learnt the large segments of its own time to the full, and those are the ones that recombination
breaks up. On the usual taper, ageing moves the candidates' variance to segments that the reference ranks g times
lower, where g follows from the overlap. Reliability is then the mean over that variance of
θ / (θ + (1 + g x)²), with θ the information on the largest segment and x a segment's rank.
"""

from functools import cache

import numpy as np

from ..numerics.arrays import Array

_OVERLAPS = np.log([0.1, 0.5])
_TIMES_AT_ONCE = 12


@cache
def _table() -> tuple[Array, Array, list[Array]]:
    """By log θ: the fresh reliability, and the power of the overlap that gives an old record's worth.

    The power changes slowly with the overlap, so it is worked out at two and interpolated.
    """
    shares = (np.arange(4000) + 0.5) / 4000
    ranks, logs = shares / (1 - shares), np.linspace(np.log(1e-3), np.log(1e5), 81)
    stretches, information = np.geomspace(1, 40, 60), np.exp(logs)[:, None]
    overlaps = np.log(3 * (1 / (1 + stretches[:, None] * ranks) ** 2).mean(axis=1))

    def log_reliability(stretch: float) -> Array:
        reliability: Array = (information / (information + (1 + stretch * ranks) ** 2)).mean(axis=1)
        return np.log(reliability)

    fresh = log_reliability(1)
    equivalents = [
        np.interp(log_reliability(stretch), fresh, logs, left=np.nan)
        for stretch in np.interp(-_OVERLAPS, -overlaps, stretches)
    ]
    powers = [
        np.nan_to_num((one - logs) / overlap, nan=1.0) for one, overlap in zip(equivalents, _OVERLAPS, strict=True)
    ]
    return logs, np.exp(fresh), powers


def fresh_equivalent(
    counts: Array, *, with_candidates: Array, among: Array, heritability: Array, segments: Array
) -> Array:
    """(designs, times): the number of the candidates' own sibs that would tell as much.

    `counts` (designs, times, ages) are the records at hand. `with_candidates` has the same shape and `among` is
    (designs, ages, ages); both are overlaps. `heritability` is the share of a record's variance that markers capture,
    and `segments` is 1 / Σ w² of the genome.
    """
    if counts.shape[1] <= _TIMES_AT_ONCE:
        return _fresh_equivalent(counts, with_candidates, among, heritability, segments)
    # A long plan goes a few times at once, each with only the ages that it has records of.
    with_candidates, parts = np.broadcast_to(with_candidates, (len(with_candidates), *counts.shape[1:])), []
    for start in range(0, counts.shape[1], _TIMES_AT_ONCE):
        times = slice(start, start + _TIMES_AT_ONCE)
        held = np.flatnonzero(counts[:, times].any(axis=(0, 1)))
        ages = slice(held[0], held[-1] + 1) if len(held) else slice(1)
        some = counts[:, times, ages], with_candidates[:, times, ages], among[:, ages, ages]
        parts.append(_fresh_equivalent(*some, heritability, segments))
    return np.concatenate(parts, axis=1)


def _fresh_equivalent(
    counts: Array, with_candidates: Array, among: Array, heritability: Array, segments: Array
) -> Array:
    logs, reliabilities, powers = _table()
    heritability, alike = heritability[:, None, None], np.maximum(counts @ among, 1e-100)
    # Each age's likeness to the candidates, against its likeness to the rest of the reference. On the taper, no
    # shift of the candidates' variance can take that ratio above 3.
    log_overlap = np.log(np.clip(with_candidates * counts.sum(axis=-1, keepdims=True) / alike, 1e-100, 3))
    log_information = np.log(alike * 3 * heritability / segments[:, None, None] + 1e-100)
    distant, near = (np.interp(log_information, logs, one) for one in powers)
    power = distant + (near - distant) * np.interp(log_overlap, _OVERLAPS, (0, 1))
    # Old records keep the small residual that their own generation's fit gave them.
    then, now = (np.interp(at, logs, reliabilities) for at in (log_information, log_information + power * log_overlap))
    residual = (1 - heritability * now) / (1 - heritability * then)
    equivalent: Array = (counts * with_candidates * np.exp((power - 1) * log_overlap) * residual).sum(axis=-1)
    return equivalent
