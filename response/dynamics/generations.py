"""From one generation's parents to the next, and on to the state that selection settles at."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...numerics.arrays import Array, between, diagonal, each, paired, product, total, weighted
from ...numerics.fixed_point import fixed_point, newton_start
from ...numerics.notes import listening, pass_on
from ...schemes.programme import Programme
from ..information.cohorts import Cohort, cohorts, uses_pedigree
from ..information.indexes import Parentage, StageIndexes
from ..information.inheritance import Inheritance
from ..information.sib_covariances import SibCovariances
from ..selection.criteria import Candidates
from ..selection.desired import DesiredGains
from ..selection.families import Kinship, mated_pairs, same_parent
from ..selection.multiplied import SisterLines
from ..selection.optimal import OptimalContributions
from ..selection.paths import PathSelection
from ..selection.rules import KeepTheBest, SelectionRule
from ..selection.selected import Selection
from .crosses import cross_pairs
from .linked_loci import first_pairs
from .state import State, directions_of, free_figures, of_parents, packed, parents_path, unpacked
from .turnover import Turnover

_ALL = np.ones(1)
_MOST_NUDGES = 64
"""Over all paths. With more, a round of Newton's method costs more than the rounds that it saves."""
_STRAGGLERS = 0.08
"""Working this share of a batch out again costs about as much as one more round for all."""


@dataclass(frozen=True)
class Generation:
    paths: dict[str, PathSelection]
    programme: Programme
    goal: Array
    """(designs, values): the values on which the indexes were built."""
    state: State
    """What it was selected from."""

    @cached_property
    def response(self) -> Array:
        """(designs, values): Rendel and Robertson's (1950) mean superiority."""
        return self.programme.mean(lambda name: self.paths[name].superiority)

    @cached_property
    def interval(self) -> Array:
        return self.programme.mean(lambda name: self.paths[name].age)

    @cached_property
    def yearly_gain(self) -> Array:
        return self.response / self.interval[:, None]

    @property
    def sisters(self) -> SisterLines | None:
        """If some of the parents are lines from one plant."""
        return next(iter(self.paths.values())).sisters if self.programme.inbred else None


class Population:
    """A scheme's structure for a batch of designs, worked out once."""

    def __init__(self, heritable: Inheritance, programme: Programme, cohort: int = 0) -> None:
        self.heritable, self.programme, self.blup = heritable, programme, uses_pedigree(heritable)
        self.turnover = {name: Turnover(heritable, path) for name, path in programme.paths.items()}
        self.kept = {name: path.usual_parents for name, path in programme.paths.items()}
        self._others = {name: 1 - 1 / kept[:, None] for name, kept in self.kept.items()}
        every = cohorts(heritable, programme, cohort)
        self.cohorts = {name: [cohort for cohort in every if cohort.path == name] for name in self.kept}
        self.desired = DesiredGains(heritable, programme) if programme.desired_gains else None
        self._overlapping = len(every) > len(self.kept)
        self._finite, self._recurrent = programme.finite, programme.horizon != "cycle"
        rate = programme.contributions
        self._rule: SelectionRule = KeepTheBest(programme) if rate is None else OptimalContributions(programme, rate)
        first: dict[object, Cohort] = {}
        alike = {cohort: first.setdefault(self._outlook(cohort), cohort) for cohort in every}
        self._views = list(first.values())
        """One cohort for each set of indexes that has to be worked out."""
        self._view_of = {cohort: self._views.index(other) for cohort, other in alike.items()}

    def _outlook(self, cohort: Cohort) -> object:
        """Age matters to a cohort's indexes only where BLUP goes on learning about its parents."""
        learning = any(len({one.evidence for one in self.cohorts[name]}) > 1 for name in cohort.evidence.parents)
        return cohort.evidence, cohort.age.tobytes() if self.blup and learning else None

    def _sib_pairs(self, name: str, concentration: Array | None = None) -> Array:
        """(designs, relations) among a path's candidates. `concentration` is what unequal use adds to 1 / sires."""
        mating = self.programme.mating_of(name)
        born = self.cohorts[name][0].born
        if mating.intercrossed:
            return cross_pairs(self.kept[name], mating.crosses, born)
        paths = self.programme.paths
        sires, dams = paths[mating.sires].parents, paths[mating.dams]
        if concentration is not None:  # a leap of the iteration may overshoot what is possible
            sires = 1 / between(1 / sires + concentration, 1 / dams.litters, 1)
        return mated_pairs(*(same_parent(count, born) for count in (sires, dams.parents, dams.litters)))

    @cached_property
    def pairs(self) -> dict[str, Array]:
        """By path, where parents are used equally."""
        return {name: self._sib_pairs(name) for name in self.kept}

    @cached_property
    def _counted_pairs(self) -> dict[str, Array | None]:
        return {name: self.pairs[name] if self.programme.in_families else None for name in self.kept}

    def settled(
        self, parents: State | None = None, before: Generation | None = None, start: State | None = None
    ) -> Generation:
        """The generation that repeats itself; or, given its `parents`, one whose ages and desired gains balance.

        `start` is a guess at the equilibrium. The few designs that it suits least are refused, not to hold up the rest.
        """

        def handed_on(generation: Generation) -> State:
            return self._balanced(generation) | (self.as_parents(self.inherited(generation)) if parents is None else {})

        latest, stragglers = None, int(_STRAGGLERS * self.programme.count) if start else 0
        # Designs whose ages coincide have fewer indexes, and so a state of other parts.
        if not start or {key for key in start if key[0] in ("genetic", "errors")} != self.unselected().keys():
            with listening() as heard:  # what is said of a mere starting point is dropped
                latest = self.generation((parents or {}) | (self._balanced(before) if before else {}), before)
                start = handed_on(latest)
            if not start:
                pass_on(heard)
                return latest

        def step(state: Array) -> tuple[Array, Generation]:
            nonlocal latest
            latest = self.generation((parents or {}) | unpacked(state, start), latest)
            return packed(handed_on(latest)), latest

        first = packed(start)
        alone, small = self.programme.count == len(first) == 1, free_figures(start) * len(self.kept) <= _MOST_NUDGES
        if alone and small and any_start_serves(self.programme):
            first = newton_start(lambda state: step(state)[0], first, directions_of(start))
        return fixed_point(step, first, tolerance=1e-7, stragglers=stragglers)

    def generation(self, state: State, before: Generation | None) -> Generation:
        goal = state.get(("goal", None), self.desired.start if self.desired else self.heritable.goal)
        nested = self.programme.cumulative
        trend = np.vecdot(state["gain", None], goal) if ("gain", None) in state else np.zeros(1)
        sibs = [
            SibCovariances(StageIndexes(cohort.evidence, self._parentage(view, state), goal, nested=nested))
            for view, cohort in enumerate(self._views)
        ]
        candidates, handed_down = {}, {}
        for name, ages in self.cohorts.items():
            parents, pairs = ages[0].evidence.parents, self._counted_pairs[name]
            if ("concentration", parents[0]) in state:
                pairs = self._sib_pairs(name, state["concentration", parents[0]][:, 0])
            if parents not in handed_down:
                handed_down[parents] = of_parents(state, "skew", parents), of_parents(state, "penalty", parents)
            skew, penalty = handed_down[parents]
            candidates[name] = [Candidates(one, sibs[self._view_of[one]], pairs, skew, penalty) for one in ages]
        selected = self._rule(candidates, trend, before.paths if before else None)
        if self._cumulants is not None:
            cumulants = state.get(("cumulants", None), self._cumulants)
            selected = {name: replace(path, cumulants=cumulants) for name, path in selected.items()}
        return Generation(selected, self.programme, goal, state)

    @cached_property
    def _cumulants(self) -> Array | None:
        """Only inbred lines in families have so few segments that it shows in their gain."""
        in_families = self.programme.inbred and all(pairs is not None for pairs in self._counted_pairs.values())
        pairs = first_pairs(self.heritable) if in_families else None
        return pairs.cumulants if pairs else None

    def among_candidates(self, generation: Generation) -> Array:
        """(designs, values, values): the genetic covariance within a cohort, over both sexes."""

        def within(name: str) -> Array:
            candidates = generation.paths[name].ages[0].candidates
            narrowed = self._recurrent or self.programme.mating_of(name).intercrossed
            return candidates.genetic if narrowed else candidates.indexes.genetic

        return self.programme.mean(within)

    def accuracy(self, selection: Selection) -> Array:
        """(designs, stages). Lines of a few crosses have much in common, which tells nothing about which is best."""
        indexes, pairs = selection.indexes, selection.candidates.pairs
        if pairs is None or not self.programme.mating_of(selection.cohort.path).intercrossed:
            return indexes.accuracy
        links, goal = selection.candidates.criteria.centred(Kinship(pairs), indexes.genetic).links, indexes.goal
        variance = goal.mT @ selection.candidates.genetic @ goal
        accuracy: Array = np.clip((goal.mT @ links / np.sqrt(np.maximum(variance, 1e-12)))[:, 0], 0, 1)
        return accuracy

    def _parentage(self, view: int, state: State) -> Parentage:
        base, parents = state.get(("mendelian", None), self.heritable.base), self._views[view].evidence.parents
        unselected = self.heritable.parents_of(0)
        genetic = paired(*(state.get(("genetic", name), unselected) for name in parents))
        if not self.blup:
            return Parentage(genetic, genetic, base)
        return Parentage(genetic, paired(*(state.get(("errors", (name, view)), unselected) for name in parents)), base)

    def unselected(self) -> State:
        """What individuals of the first cohort would pass on if nothing were known of them."""
        covariance = (self.heritable.parents_of(0) + self.heritable.base) / 2
        views = enumerate(self._views if self.blup else ())
        errors = [("errors", (name, view)) for view, cohort in views for name in cohort.evidence.parents]
        return dict.fromkeys([*(("genetic", name) for name in self.kept), *errors], covariance)

    def as_parents(self, inherited: State, cohort: int = 0, remaining: Array = _ALL) -> State:
        """What was passed on, in the values of this cohort; `remaining` is the share of the variance that is left."""
        state: State = {}
        for key, value in inherited.items():
            name = parents_path(key)
            if key[0] == "genetic":
                state[key] = self.turnover[name].covariance(value, cohort, remaining)
            elif key[0] in ("skew", "penalty"):
                state[key] = self.turnover[name].direction(value, cohort)
            elif key[0] == "errors":
                genetic = state.get(("genetic", name), self.heritable.parents_of(0))
                state[key] = self.turnover[name].errors(value, genetic, cohort, remaining)
            else:
                state[key] = value
        return state

    def _balanced(self, generation: Generation) -> State:
        """What a generation must agree with itself on: the trend that ages lag by, and the desired gains' values."""
        state: State = {("gain", None): generation.yearly_gain} if self._overlapping else {}
        if self.desired:
            roles = [(share, generation.paths[name]) for name, share in self.programme.shares.items()]
            state["goal", None] = self.desired.next_values(generation.goal, roles, generation.response)
        return state

    def inherited(self, generation: Generation) -> State:
        """What its selected pass on as parents."""
        state: State = {}
        gain = generation.yearly_gain if self._overlapping else np.zeros((1, 1))
        for name, path in generation.paths.items():
            if self._recurrent:
                state["genetic", name] = path.genetic(gain)
            if self._recurrent and path.managed:
                state["penalty", name] = path.penalty(path.managed)
                stated = self.programme.paths[name].parents
                state["concentration", name] = (1 / path.managed.effective - 1 / stated)[:, None]
            elif self._recurrent and self._finite:
                state["skew", name] = path.mean([age.skew for age in path.ages])
        # One cycle starts from unrelated parents. Less error than variance would be knowledge from nothing.
        state |= self.errors_passed_on(generation, related=self._recurrent)
        if self._recurrent and (sisters := generation.sisters):
            return {key: part * each(1 - sisters.coancestry) if part.ndim == 3 else part for key, part in state.items()}
        return state

    def errors_passed_on(self, generation: Generation, *, related: bool) -> State:
        """What BLUP does not know of its selected when their offspring are ranked."""
        state: State = {}
        for view, cohort in enumerate(self._views if self.blup else ()):
            offspring = generation.paths[cohort.path].ages[self.cohorts[cohort.path].index(cohort)].indexes
            for name in cohort.evidence.parents:
                errors = generation.paths[name].errors(cohort.age, related=related)
                if self._finite and related and cohort.evidence.stages[-1].parents:
                    errors = errors - self._learnt_from_cousins(generation, name, offspring)
                state["errors", (name, view)] = errors
        return state

    def _learnt_from_cousins(self, generation: Generation, name: str, offspring: StageIndexes) -> Array:
        """Parents who are sibs share part of their error, and BLUP finds it from all their offspring."""
        path, (sires, dams) = generation.paths[name], offspring.evidence.parents
        # Its selected sibs of either sex, counted in sires' worth of offspring, and only those of its own age.
        same, others = path.same_parents, self._others[name]
        related = [
            same * others if one == name else np.sqrt(same * generation.paths[one].same_parents)
            for one in (sires, dams)
        ]
        sibs = (related[0] + related[1]) * (path.concentration * self.kept[sires])[:, None]
        revealed = each(sibs) * product(offspring.regressions[-1].sire_information[:, None], path.shared_errors)
        # The trace, unless a shared error that is a hair below 0 in some direction cancels part of it.
        squares = (revealed * revealed.mT).reshape(len(revealed), 2, -1)
        size = np.maximum(total(diagonal(revealed)), np.sqrt(np.abs(total(squares))))
        return weighted(1.0 / (1.0 + size), product(path.shared_errors, revealed))


def any_start_serves(programme: Programme) -> bool:
    """Whether the iteration may start anywhere.

    Ages, prices and desired gains feed back on selection. Ages can then have two equilibria, old parents with a slow
    trend and young ones with a fast one, and the answer is the one that is reached from the base.
    """
    by_age = any(len(path.ages) > 1 for path in programme.paths.values())
    return not (by_age or programme.desired_gains) and programme.contributions is None
