"""A selection rule takes every path's candidates, and gives the selected. Truncation is the first."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from ...numerics.arrays import Array, columns, identity
from ...numerics.truncation import truncate
from ...schemes.programme import Programme
from .ages import shares_across_ages
from .caps import capped
from .criteria import Candidates, Criteria
from .paths import PathSelection
from .selected import select, shares_left
from .survivors import Entry

Selected = dict[str, PathSelection]


class SelectionRule(Protocol):
    def __call__(
        self, candidates: Mapping[str, Sequence[Candidates]], trend: Array, before: Selected | None
    ) -> Selected:
        """Candidates are by path and age. `trend` is the yearly gain on the indexes' scale, by which older ones lag.

        `before` is the outcome of a nearby generation. It may speed the answer, and never changes it.
        """


class KeepTheBest:
    """Truncation: each stage keeps its best, within any caps per family."""

    def __init__(self, programme: Programme) -> None:
        self._programme = programme
        self._places = {name: path.places for name, path in programme.paths.items()}

    def __call__(
        self, candidates: Mapping[str, Sequence[Candidates]], trend: Array, before: Selected | None
    ) -> Selected:
        entries = []
        for name, ages in candidates.items():
            found = cuts_of(ages, self._places[name], trend, near=before[name] if before else None)
            entries += [Entry(one, *cuts) for one, cuts in zip(ages, found, strict=True)]
        # One design may be tried with several sets of parents.
        designs = max(self._programme.count, len(entries[0].candidates.indexes.parentage.known))
        nearby = [age for path in before.values() for age in path.ages] if before else []
        selections = iter(select(entries, designs, nearby, nested=self._programme.cumulative))
        return {
            name: PathSelection([next(selections) for _ in ages], self._programme.finite)
            for name, ages in candidates.items()
        }


def cuts_of(
    ages: Sequence[Candidates],
    places: Array,
    trend: Array,
    scale: Array | None = None,
    near: PathSelection | None = None,
) -> list[tuple[Criteria | None, Array]]:
    """By age, what `capped` gives. Ages without a number of their own share `places`.

    The numbers that are finally kept are multiplied by `scale`. `near` is the path in a nearby generation.
    """
    found, places = [], places if scale is None else places * scale
    for one in ages:
        cohort, shares = one.cohort, identity(1)
        if cohort.kept is not None:
            shares = cohort.kept / cohort.candidates[:, None]
            shares = shares_left(shares if scale is None else _with_last_times(shares, scale))
        found.append(capped(one, shares, places))
    if competing := [at for at, one in enumerate(ages) if one.cohort.kept is None]:
        eligible = [(ages[at].cohort.age, *_eligible(ages[at], *found[at])) for at in competing]
        years, candidates, means, spreads = map(columns, zip(*eligible, strict=True))
        before = columns([near.ages[at].entry.shares[:, -1] for at in competing]) if near and competing[1:] else None
        across = shares_across_ages(candidates, means - years * trend[:, None], spreads, places, before)
        for at, share in zip(competing, across.T, strict=True):
            found[at] = found[at][0], shares_left(_with_last_times(found[at][1], share))
    return found


def _with_last_times(shares: Array, factor: Array) -> Array:
    cuts = shares.shape[1]
    return shares * (factor[:, None] if cuts == 1 else factor[:, None] ** identity(cuts)[-1])


def _eligible(age: Candidates, criteria: Criteria | None, shares: Array) -> tuple[Array, Array, Array]:
    """How many of an age its caps let compete, and the mean and SD of their index."""
    count, spread = age.cohort.candidates, age.indexes.spread[:, 0]
    if criteria is None:
        return count, np.zeros(1), spread
    caps = truncate(criteria.correlation[:, :-1, :-1], shares[:, :-1], nested=False)
    links = criteria.correlation[:, -1, :-1]
    taken = np.vecdot(links, np.vecdot(caps.shrinkage, links[:, None]))
    return count * shares[:, -2], spread * np.vecdot(links, caps.intensities), spread * np.sqrt(1 - taken)
