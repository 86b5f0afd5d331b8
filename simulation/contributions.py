"""Optimal contributions in whole matings: the most merit at a stated rise of the mean kinship (Meuwissen 1997)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array, Indexes
from . import loops
from .births import Population
from .draws import ranks_within
from .pedigree import Pedigree
from .selection import Choice
from .timetable import Timetable

_SHORTLIST = 4
"""So many candidates are looked at for each mating: the best, and the best of each family."""
_AGE_ROUNDS = 2
_MOST_MATINGS = 1500
"""A path with more dams is chosen by truncation, and sires share their matings out in so many lots at most."""


class Contributions:
    """Holds the kinship of the gene pool: all parents that are chosen and not yet used, each by its share."""

    def __init__(self, population: Population, timetable: Timetable) -> None:
        self._population, self._timetable, self._blueprint = population, timetable, population.blueprint
        self._generation = timetable.generation
        self._allowed = 0.0
        """Minus the log of the share of its diversity that the pool must keep."""
        self._on_leads = 0.5

    def _sires_in(self, name: str) -> list[float]:
        """The litters of each set of matings in which this path's parents may have several."""
        paths, litters = self._blueprint.programme.paths, []
        for mating in (one for one in self._blueprint.matings.values() if one.sires == name):
            dams = paths[mating.dams]
            if mating.intercrossed:
                litters.append(2 * (dams.parents if mating.crosses is None else mating.crosses).item())
            else:
                litters.append(dams.parents.item() * (1 if dams.mates is None else dams.mates.item()))
        return litters

    def matings(self, name: str) -> int:
        """The lots in which a path's use is shared out."""
        litters = self._sires_in(name)
        return round(
            min(max(litters), _MOST_MATINGS) if litters else self._blueprint.programme.paths[name].parents.item()
        )

    def _most(self, name: str) -> float:
        path, blueprint = self._blueprint.programme.paths[name], self._blueprint
        if not self._sires_in(name) or path.max_offspring is None:
            return np.inf if self._sires_in(name) else 1
        offspring = sum(
            herd.born(0) * np.mean([pair.count(name) for pair in herd.matings])
            for herd in blueprint.herds
            if herd.birth == "families"
        )
        return max(np.floor(path.max_offspring.item() * self.matings(name) / offspring), 1)

    def choose(
        self,
        cohort: int,
        choices: Mapping[str, list[Choice]],
        waiting: Mapping[tuple[int, str], list[Indexes]],
        first_kinship: float,
    ) -> None:
        if len(choices) == len(self._blueprint.programme.paths) and self._timetable.overlapping and not self._allowed:
            self._generation = self._mean_age(choices)
        programme, generation = self._blueprint.programme, self._generation
        assert programme.contributions is not None
        lot = {name: share / generation / self.matings(name) for name, share in programme.shares.items()}
        settled = [(part, lot[name]) for (_, name), parts in waiting.items() for part in parts]
        open_choices, places = [], []
        for name, ones in choices.items():
            per_parent = self.matings(name) / programme.paths[name].parents.item()
            settled += self._still_young(cohort, name, ones) if programme.paths[name].overlapping else []
            for one in ones:
                count = max(round(one.count * per_parent), 1)
                if count > _MOST_MATINGS:
                    settled.append((one.parents, lot[name]))
                else:
                    open_choices.append(one)
                    places.append(Places(one.animals, one.merit, count, self._most(name), count * lot[name]))
        # The founders' own kinship comes into the pool over the first generation.
        ramp = min((cohort + 1 - self._timetable.first) / generation, 1)
        self._allowed -= np.log1p(-programme.contributions.item()) / generation
        kinship = 1 - (1 - ramp * first_kinship / generation) * np.exp(-self._allowed)
        animals = np.concatenate([np.zeros(0, np.intp), *(part for part, _ in settled)])
        shares = np.concatenate([np.zeros(0), *(np.full(len(part), share) for part, share in settled)])
        if self._timetable.overlapping:
            # The ages' shares change from cohort to cohort, and the pool's kinship goes with the square of their sum.
            kinship *= (shares.sum() + sum(one.share for one in places)) ** 2
        if places:
            for one, rows in zip(open_choices, self._at_mean_age(places, (animals, shares), kinship), strict=True):
                one.rows = rows
        if len(choices) == len(programme.paths) and self._timetable.overlapping and ramp == 1:
            self._generation += (self._mean_age(choices) - generation) / 4

    def _at_mean_age(self, places: Sequence["Places"], settled: tuple[Indexes, Array], kinship: float) -> list[Indexes]:
        """Offspring of older parents lag unseen, and are less related. Leads get the weight that favours neither."""
        leads = [lead - lead.mean() for lead in (self._population.leads(one.animals) for one in places)]
        for _ in range(_AGE_ROUNDS if (uneven := any(lead.std() > 1e-9 for lead in leads)) else 1):
            weighted = [
                replace(one, merit=one.merit + self._on_leads * lead) for one, lead in zip(places, leads, strict=True)
            ]
            chosen = optimal_contributions(weighted, settled, kinship, self._population.pedigree)
            if uneven:  # Newton's step, halved, as the weight is carried from cohort to cohort
                parts = [
                    one.share * np.array([lead[rows].mean(), 2 * lead.var() / (one.merit.std() + lead.std())])
                    for one, lead, rows in zip(places, leads, chosen, strict=True)
                ]
                self._on_leads -= np.divide(*np.sum(parts, axis=0)) / 2
        return chosen

    def _mean_age(self, choices: Mapping[str, list[Choice]]) -> float:
        """Of the parents, in cohorts."""
        ages = {name: np.concatenate([one.ages[one.rows] for one in ones]).mean() for name, ones in choices.items()}
        return float(sum(self._blueprint.programme.shares[name] * age for name, age in ages.items()))

    def _still_young(self, cohort: int, name: str, ones: list[Choice]) -> list[tuple[Indexes, float]]:
        """Candidates of several ages also stand for the parents that their cohorts have yet to supply."""
        ages, share = np.concatenate([one.ages[one.rows] for one in ones]), self._blueprint.programme.shares[name]
        herd, sheets = self._blueprint.candidates[name], self._population.sheets
        return [
            (sheet.animals, np.clip(ages - back, 0, 1).mean() * share / self._generation / len(sheet.animals))
            for back in range(1, self._timetable.oldest_parent)
            if (sheet := sheets.get((cohort + 1 - back, herd)))
        ]


@dataclass(frozen=True)
class Places:
    """One path's matings, for optimal contributions to fill."""

    animals: Indexes
    """The candidates, the best first."""
    merit: Array
    count: int
    most: float
    """That one candidate may have."""
    share: float
    """Of the pool whose kinship is held, all of them together."""


def optimal_contributions(
    paths: Sequence[Places], settled: tuple[Indexes, Array], kinship: float, pedigree: Pedigree
) -> list[Indexes]:
    """The most merit at no more than this mean kinship of the pool, of which the `settled` part is already chosen.

    Returns each path's rows, once for each mating. If that kinship cannot be reached, they are those with the least.
    """
    kept = [_shortlist(path, pedigree) for path in paths]
    animals = np.concatenate([path.animals[rows] for path, rows in zip(paths, kept, strict=True)])
    merit = np.concatenate([path.merit[rows] for path, rows in zip(paths, kept, strict=True)])
    sizes = [len(rows) for rows in kept]
    starts, shares = np.cumsum([0, *sizes]), np.repeat([path.share / path.count for path in paths], sizes)
    limits = [max(path.most, np.ceil(path.count / size)) for path, size in zip(paths, sizes, strict=True)]
    most, unit = np.repeat(limits, sizes).astype(float), pedigree.kinship_per_relationship
    ancestry = pedigree.ancestry(np.concatenate([animals, settled[0]]), for_kinship=True)
    among = (
        np.hstack([ancestry.between(animals, part) for part in np.array_split(animals, len(animals) // 64 + 1)]) * unit
    )
    pooled = ancestry.with_pool(*settled) * unit
    with_settled, within_settled = pooled[ancestry.places[animals]], pooled[ancestry.places[settled[0]]] @ settled[1]
    uses = np.concatenate(
        [np.bincount(np.arange(path.count) % size, minlength=size) for path, size in zip(paths, sizes, strict=True)]
    ).astype(float)
    merit = merit / max(merit.std(), 1e-12)

    def reached(price: float) -> float:
        loops.exchange(uses, most, shares, starts, merit / price - 2 * with_settled, among)
        used = np.flatnonzero(uses)
        parts = (uses * shares)[used]
        return float(parts @ among[np.ix_(used, used)] @ parts + 2 * parts @ with_settled[used] + within_settled)

    low, high = np.log(1e-2), np.log(1e6)
    best = reached(np.exp(high)), uses.copy()
    for _ in range(18 if best[0] <= kinship else 0):
        middle = (low + high) / 2
        if (found := reached(np.exp(middle))) > kinship:
            low = middle
        else:
            high = middle
            best = max(best, (found, uses.copy()), key=lambda one: merit @ (one[1] * shares))
    return [np.repeat(rows, used) for rows, used in zip(kept, np.split(best[1].astype(int), starts[1:-1]), strict=True)]


def _shortlist(path: Places, pedigree: Pedigree) -> Indexes:
    count = max(_SHORTLIST * min(path.count, 250), path.count * 5 // 4 if path.most < 2 else 0, 200)
    by_family = np.argsort(ranks_within(pedigree.litters[path.animals]), kind="stable")
    return np.union1d(np.arange(len(path.animals))[:count], by_family[: count // 2])
