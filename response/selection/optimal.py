"""Optimal contributions (Meuwissen 1997): the most gain that a stated rate of inbreeding allows.

Each dam has one litter, and sires any number. The optimum ranks on the index less a price for coancestry, which is
truncation on a criterion that counts the family for less. `coancestry` finds the price.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from ...numerics.arrays import Array, columns, diagonal, identity, outer
from ...numerics.notes import note
from ...schemes.programme import Programme
from ...schemes.rules import Rule
from .ages import lifetime_reuse
from .coancestry import Contest, Pool, Trade
from .criteria import TIES, Candidates, Criteria, Entrants
from .finite import intensity, share_for
from .paths import Managed, PathSelection
from .rules import Selected, cuts_of
from .selected import select, shares_left
from .survivors import Entry

_PLACE = ("contributions", "inbreeding_per_generation")


@dataclass(frozen=True)
class _AgeClass:
    candidates: Candidates
    shares: Array
    criteria: Criteria
    """Its last stage's is without the parents' merit that their coancestry cancels."""
    entrants: Entrants
    pool: Pool


class OptimalContributions:
    def __init__(self, programme: Programme, rate: Array) -> None:
        self._programme, self._rate = programme, rate
        self._sires, self._dams = programme.mating_of(next(iter(programme.paths))).parents

    def __call__(
        self, candidates: Mapping[str, Sequence[Candidates]], trend: Array, before: Selected | None
    ) -> Selected:
        programme, sires, dams = self._programme, self._programme.paths[self._sires], self._programme.paths[self._dams]
        mates = np.ones(1) if dams.mates is None else dams.mates
        usual = np.minimum(sires.usual_parents, sires.born / 2)  # the sires' ages are weighed as among this many
        ages = {
            path.name: self._age_classes(candidates[path.name], scale, trend)
            for path, scale in ((sires, usual / sires.parents), (dams, np.ones(1)))
        }
        (males, male_years), (females, female_years) = (_pooled(ages[path.name]) for path in (sires, dams))
        cohorts = programme.mixed_cohorts((male_years + female_years) / 2)
        first = candidates[sires.name][0]
        assert first.pairs is not None
        same_sire = (1 + first.pairs[:, :2].sum(axis=1) * (first.cohort.born - 1)) / first.cohort.born
        contest = Contest(males, females, dams.parents, mates, 1 / same_sire)
        managed = before[sires.name].managed if before else None
        # Genes that meet spend a generation in one animal, as in Eq. 6.1.
        wanted = self._rate / (1 - self._rate) * cohorts
        trade = contest.strike(wanted, managed.evenness if managed else None)
        reached = np.where(np.abs(trade.rate / wanted - 1) < 1e-6, self._rate, trade.rate / (cohorts + trade.rate))
        note(reached < self._rate, "even one sire a cohort gives less inbreeding than this, and is shown.", _PLACE)
        # Unequal contributions gain as much as truncation does with fewer sires.
        as_if = males.entering * share_for(trade.sire_intensity)
        selected = {}
        for path, kept, effective, used, equal_use in (
            (sires, as_if, trade.effective_sires, trade.used_sires, trade.equal_use),
            (dams, dams.parents, dams.parents, dams.parents, np.ones(1)),
        ):
            classes, entries, surplus = ages[path.name], [], []
            every = [age.shares for age in classes]
            if path is sires and path.overlapping:
                every = [
                    shares for _, shares in cuts_of(candidates[path.name], path.places, trend, kept / path.parents)
                ]
            elif path is sires:
                every = [(kept / path.born)[:, None]]
            for age, shares in zip(classes, every, strict=True):
                criteria, variance = _priced(age, trade)
                by_cut = columns([*age.shares.T[:-1], shares[:, -1]])
                entries.append(Entry(age.candidates, criteria, shares_left(by_cut)))
                share = np.minimum(shares[:, -1] / age.entrants.share, 1 - 1e-12)
                pull = intensity(share)
                surplus.append(variance * age.pool.spread**2 * (1 - pull * (pull + ndtri(share))) * equal_use)
            managed = Managed(effective, used, surplus, reached, trade.evenness)
            selections = select(entries, programme.count, before[path.name].ages if before else (), nested=False)
            selected[path.name] = PathSelection(selections, finite=True, managed=managed)
        return selected

    def _age_classes(self, ages: Sequence[Candidates], scale: Array, trend: Array) -> list[_AgeClass]:
        every = cuts_of(ages, self._programme.paths[ages[0].cohort.path].places, trend, scale)
        return [_age_class(one, *cuts) for one, cuts in zip(ages, every, strict=True)]


def unreachable(programme: Programme, selected: Selected) -> Iterator[Rule]:
    managed = next(iter(selected.values())).managed
    if managed and programme.contributions is not None:
        digit = 10 ** (np.floor(np.log10(managed.rate)) - 2)
        yield Rule(
            _PLACE,
            managed.rate > programme.contributions,
            *(programme.contributions, " cannot be reached. The lowest rate that these dams and candidates allow is "),
            *(np.ceil(managed.rate / digit) * digit, ". Raise the rate, or keep more dams and sire candidates."),
        )


def _age_class(candidates: Candidates, with_caps: Criteria | None, shares: Array) -> _AgeClass:
    criteria, last = with_caps or candidates.criteria, shares.shape[1] - 1
    spread, unit, penalised = candidates.indexes.spread[:, -1], identity(last + 1)[-1], np.zeros((1, 2, last + 1))
    if candidates.parents_penalty is not None:
        # Eq. 4.32: the price that the parents carry, and that cancels part of their merit, is passed on with it.
        penalty = candidates.parents_penalty
        penalised = (penalty[:, :, None] @ criteria.through_family(candidates.indexes.on_estimates))[:, :, 0]
        room = np.sqrt(np.maximum(diagonal(criteria.shared)[..., -1:], 0))
        within_bounds = room / np.maximum(np.abs(penalised[..., -1:]), room + 1e-100)
        penalised, penalty = penalised * within_bounds, penalty * within_bounds
        taken = outer(penalised) * np.maximum(unit[:, None], unit)
        links = outer(penalty / 2, penalised * unit)
        criteria = replace(
            criteria,
            correlation=criteria.correlation - taken.sum(axis=1),
            links=criteria.links - links.sum(axis=1),
            shared=criteria.shared - taken,
            shared_links=criteria.shared_links - links,
        )
    entrants = criteria.entrants(shares, last)
    families, sizes = entrants.variances(entrants.family_mean), entrants.variances(entrants.family_size)
    priced = np.vecdot(np.vecdot(penalised, entrants.family_size[:, None]), penalised[..., -1]) * spread
    cohort = candidates.cohort
    pool = Pool(
        cohort.candidates * entrants.share,
        cohort.born,
        spread,
        entrants.within + TIES,
        *(families[:, 0], families[:, 1], sizes[:, 0], sizes[:, 1]),
        np.maximum(priced, 0),
        np.ones(1),
    )
    return _AgeClass(candidates, shares, criteria, entrants, pool)


def _pooled(ages: Sequence[_AgeClass]) -> tuple[Pool, Array]:
    """A path's ages as one class of candidates that is selected as hard, and their mean age."""
    if len(ages) == 1:
        return ages[0].pool, ages[0].candidates.cohort.age
    shares = columns([age.shares[:, -1] for age in ages])
    alive, years = (
        columns([age.candidates.cohort.candidates for age in ages]),
        columns([age.candidates.cohort.age for age in ages]),
    )
    kept = (shares * alive).sum(axis=1)
    weights = shares * alive / kept[:, None]
    mean = Pool(*(np.vecdot(weights, columns(field)) for field in zip(*(age.pool for age in ages), strict=True)))
    thresholds = -ndtri(np.minimum(shares, 1 - 1e-12))
    reuse = lifetime_reuse(thresholds, columns([age.pool.spread for age in ages]), alive, weights)
    return mean._replace(entering=kept / np.vecdot(weights, shares), reuse=1 + reuse), np.vecdot(weights, years)


def _priced(age: _AgeClass, trade: Trade) -> tuple[Criteria, Array]:
    """The index less the price of coancestry, and its variance among those who enter the last stage."""
    entrants, last = age.entrants, age.shares.shape[1] - 1
    signal = age.pool.signal(trade.by_sire, trade.by_dam)
    lost = 1 - columns([trade.by_sire, trade.by_dam])
    family = entrants.family_mean + (np.sqrt(signal) / trade.mean_intensity)[:, None] * entrants.family_size
    on_family = identity(last + 1)[last] - outer(lost, family)
    return age.criteria.reweighted(last, on_family, signal * trade.noise + TIES), signal * (1 + trade.noise)
