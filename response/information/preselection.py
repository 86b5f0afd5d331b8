"""What a reference loses, or gains, when its members or their parents were chosen on records (theory, 2.14)."""

import numpy as np
from scipy.special import ndtri

from ...accuracy.spectrum import Spectrum
from ...numerics.arrays import Array
from ...numerics.fixed_point import fixed_point
from ...numerics.normal import density
from ...schemes.programme import Measurement, Programme, ReferenceGroup
from .record_errors import measurement_errors
from .reference_ages import Past, cohorts_late


def efficiency(group: ReferenceGroup, programme: Programme, heritability: Array, spectrum: Spectrum) -> Array:
    """The records taken at random that one of the group's is worth, in SNP-BLUP with a fitted mean."""
    if (chosen := _chosen(group, programme)) is None:
        return np.ones(1)
    share, reliability = chosen
    tail = np.minimum(share, 1 - 1e-9) / (1 + group.both_tails)
    point, intensity = -ndtri(tail), density(ndtri(tail)) / tail
    removed = -intensity * point if group.both_tails else intensity * (intensity - point)
    # The criterion's covariances with the breeding value and with the record, each over the record's own.
    with_merit, with_record = (
        (heritability, np.ones(1)) if reliability is None else (reliability, reliability * heritability)
    )
    signal = 1 - removed * (1 if reliability is None else reliability)

    def update(learnt: Array) -> tuple[Array, Array]:
        learnt = spectrum.learnt(
            (group.size * heritability / (1 - np.clip(learnt, 0, 1 - 1e-9) * heritability))[:, None]
        )[:, 0]
        return learnt, learnt

    learnt = fixed_point(update, np.zeros(1), tolerance=1e-9)
    amplified = signal / (1 - removed * with_merit * learnt)
    slope = learnt * amplified
    residual = 1 - removed * with_record + slope * heritability * (slope * (1 - removed * with_merit) - 2 * signal)
    relative_noise = residual / (1 - learnt * (2 - learnt) * heritability)
    odds = amplified**2 / relative_noise
    reached = odds * learnt / (odds * learnt + 1 - learnt + 1e-100)
    worth: Array = odds * (1 - reached * heritability) / (1 - learnt * heritability)
    return worth


def of_selected_parents(group: ReferenceGroup, programme: Programme, past: Past, reaching: Array) -> Array:
    """(designs, cohorts): the same for earlier cohorts, whose parents were chosen on records now dropped (Eq. 2.18).

    `reaching` is the share of their variance that family means leave to the segments. BLUP keeps the dropped records.
    """
    if programme.blup or not (past.bulmer.any() and np.isfinite(group.cohorts).any()):
        return np.ones((1, 1))
    generation, window = (programme.usual_interval / programme.cohort_interval)[:, None], group.cohorts[:, None]
    age = np.maximum(cohorts_late(group, programme), 1)[:, None] + np.clip((window - 1) / 2, 0, generation)
    dropped = np.minimum((age + generation) / window, 1)
    if programme.years and not programme.current:  # it builds up from the first parents whose records are dropped
        since = np.arange(programme.cohorts) - (age if group.steady else np.maximum(age, window))
        dropped = dropped * (1 - 0.5 ** np.maximum(since / generation, 0))
    narrowed = past.bulmer - (0 if group.joined_by else past.between_matings)
    lacking = narrowed[:, None] * dropped * (2 - 1 / reaching)
    worth: Array = ((1 - lacking) / (1 - lacking * past.reliability[:, None])) ** 2
    return worth


def _chosen(group: ReferenceGroup, programme: Programme) -> tuple[Array, Array | None] | None:
    """The share that was kept; and the reliability of the records that decided, or None for the group's own.

    Selection on genotypes, or on records that the evaluation has for all candidates, costs nothing.
    """
    if group.selected is not None:
        return group.selected, None
    if not group.joined_by or (path := programme.paths[group.joined_by[0]]).overlapping:
        return None
    stages = path.ages[0].stages[: path.ages[0].borrowed + group.joined_by[1] + 1]
    for_all = {
        one.identity
        for other in programme.reference
        if other.joined_by and other.joined_by[0] == path.name and other.joined_by[1] < group.joined_by[1]
        for one in other.measurements
    }
    earlier = [one for stage in stages[:-1] for one in stage.sources if isinstance(one, Measurement)]
    deciding = [one for one in earlier if one.identity not in for_all and set(one.traits) & set(group.traits)]
    if not deciding:
        return None
    share = stages[-1].entering / stages[0].entering
    if any(one.identity == own.identity for one in deciding for own in group.measurements):
        return share, None
    genetic = programme.base.genetic.diagonal(0, 1, 2)[:, list(deciding[-1].traits)]
    errors = measurement_errors(deciding[-1], programme.base).diagonal(0, 1, 2)
    return share, (genetic / (genetic + errors)).mean(axis=1)
