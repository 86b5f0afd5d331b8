"""One programme from its founders to its end: each cohort is bred and selected, and its parents wait for their turn."""

from collections import defaultdict, deque
from collections.abc import Iterator

import numpy as np

from ..numerics.arrays import Array, Indexes
from .births import Population
from .blueprint import Blueprint
from .contributions import Contributions
from .draws import Random, whole
from .inheritance import Layout
from .observed import Observed
from .selection import Choice
from .stages import Selector
from .timetable import Timetable


class Replicate:
    def __init__(self, blueprint: Blueprint, timetable: Timetable, layout: Layout | None, random: Random) -> None:
        self._blueprint, self._timetable, self._random = blueprint, timetable, random
        self._programme, self.population = blueprint.programme, Population(blueprint, layout, random)
        self.cohorts: dict[int, Observed] = {}
        self._selector = Selector(self.population, timetable, self.cohorts)
        self._contributions = (
            None if self._programme.contributions is None else Contributions(self.population, timetable)
        )
        self._waiting: dict[tuple[int, str], list[Indexes]] = defaultdict(list)
        """By the cohort that they will breed, and their path."""
        self._waits: dict[tuple[str, int], Indexes] = {}
        self._lag = 0.0
        """Gain per cohort, where ages compete in one cycle from the base: nothing is passed on to set them apart."""

    def run(self) -> dict[int, Observed]:
        """Its cohorts; the last is only conceived."""
        deque(self.births(), 0)
        return self.cohorts

    def births(self) -> Iterator[float]:
        """Runs it, and stops before each cohort with the time of its birth, so that populations can take turns."""
        timetable, population, selector = self._timetable, self.population, self._selector
        for cohort in range(timetable.first, timetable.end + 1):
            yield cohort * self._blueprint.interval
            population.first_born[cohort] = population.pedigree.count
            parents = self._parents(cohort)
            if cohort == timetable.end:
                break
            self._breed(cohort, parents)
            selector.evidence.note_births(cohort)
            self._observe_candidates(cohort)
            choices = selector.through_stages(cohort) | selector.across_ages(cohort + 1, self._lag)
            if self._contributions and cohort >= timetable.first_selected:
                self._contributions.choose(cohort, choices, self._waiting, self.cohorts[timetable.first].kinship)
            self._observe_parents(cohort, choices)
            selector.evidence.forget(cohort, [self._schedule(cohort, *chosen) for chosen in choices.items()])

    def _breed(self, cohort: int, parents: dict[str, Indexes] | None) -> None:
        self.population.breed(cohort, parents)

    def _parents(self, cohort: int) -> dict[str, Indexes] | None:
        """None for lines that have no parents in the programme, and so are unrelated members of the base."""
        population, programme = self.population, self._programme
        waiting = {name: self._waiting.pop((cohort, name), []) for name in programme.paths}
        in_families = any(not one.intercrossed or one.crosses is not None for one in programme.matings.values())
        if not (in_families or any(waiting.values())):
            self.cohorts[cohort] = Observed(np.zeros(len(programme.traits)), 0)
            return None
        parents = {
            name: np.concatenate([*ones, self._founders(name, cohort, bool(ones))]) for name, ones in waiting.items()
        }
        for name in (name for name, path in programme.paths.items() if not path.overlapping):
            population.leads.note_used(name, parents[name])
        everyone, shares = self._pooled(parents)
        merit = shares @ population.genetics.values[everyone, : len(programme.traits)]
        self.cohorts[cohort] = Observed(merit, population.pedigree.mean_kinship(everyone, shares))
        return parents

    def _pooled(self, parents: dict[str, Indexes]) -> tuple[Indexes, Array]:
        """All of them, each with its share of the genes."""
        shares = [np.full(len(ones), self._programme.shares[name] / len(ones)) for name, ones in parents.items()]
        return np.concatenate(list(parents.values())), np.concatenate(shares)

    def _founders(self, name: str, cohort: int, beside_others: bool) -> Indexes:
        """They take the places of parents that would have been born before the first cohort."""
        path, since = self._programme.paths[name], cohort - self._timetable.first
        if path.overlapping:
            count = whole(path.parents.item() - sum(self._timetable.places(name, since)), self._random)
        else:
            count = int((self._waits_of(name, whole(path.parents.item(), self._random)) > since).sum())
        founders = self.population.founders(max(count, 0 if beside_others else 1))
        if self._contributions and beside_others:  # who stand once for each of their matings
            return np.resize(founders, round(count * self._contributions.matings(name) / path.parents.item()))
        return founders

    def _waits_of(self, name: str, count: int) -> Indexes:
        if (name, count) not in self._waits:
            self._waits[name, count] = self._timetable.ages(self._blueprint.steps[name][0].age, count, self._random)
        return self._waits[name, count]

    def _schedule(self, cohort: int, name: str, choices: list[Choice]) -> Indexes:
        parents = np.concatenate([one.parents for one in choices])
        if cohort < self._timetable.first_selected or self._programme.horizon == "cycle":  # nothing is passed on
            candidates = self.population.sheets[cohort, self._blueprint.candidates[name]].animals
            parents = self._random.permutation(candidates)[: len(parents)]
        overlapping = self._programme.paths[name].overlapping
        waits = np.ones(len(parents), np.intp) if overlapping else self._waits_of(name, len(parents))
        waits = self._random.permutation(waits)
        merit = self.population.genetics.values[parents] @ self._blueprint.steering
        self.population.leads.note_selected(name, cohort, parents, merit)
        for wait in np.unique(waits):
            self._waiting[cohort + wait, name].append(parents[waits == wait])
        return parents

    def _observe_candidates(self, cohort: int) -> None:
        population, observed = self.population, self.cohorts[cohort]
        observed.scale, observed.candidates = population.scale, np.zeros_like(observed.merit)
        for name, share in self._programme.shares.items():
            animals = population.sheets[cohort, self._blueprint.candidates[name]].animals
            goal = population.genetics.values[animals] @ self._blueprint.goal
            observed.genetic_variance += share * float(goal.var(ddof=len(goal) > 1))
            observed.candidates += share * population.mean(animals)

    def _observe_parents(self, cohort: int, choices: dict[str, list[Choice]]) -> None:
        observed, programme, gain, interval = self.cohorts[cohort], self._programme, 0.0, 0.0
        for name, ones in choices.items():
            path = programme.paths[name]
            parents, ages, means = (
                np.concatenate([getattr(one, key)[one.rows] for one in ones]) for key in ("animals", "ages", "means")
            )
            above = (self.population.genetics.values[parents, : means.shape[1]] - means) / len(parents)
            observed.ages[name], observed.parents_used[name] = path.usual_age.item(), len(np.unique(parents))
            if path.overlapping:
                observed.ages[name] = ages.mean() * self._blueprint.interval
                filled = sum(one.count for one in ones) / path.parents.item()
                for age in np.unique(ages):
                    known = self.cohorts[cohort + 1 - int(age)].superiorities
                    known[name] = known.get(name, 0) + filled * above[ages == age].sum(axis=0)
            else:
                observed.superiorities[name] = above.sum(axis=0)
            gain += programme.shares[name] * above.sum(axis=0) @ self._blueprint.steering[: means.shape[1]]
            interval += programme.shares[name] * ages.mean()
        if programme.horizon == "cycle" and len(choices) == len(programme.paths):
            self._lag += (gain / interval - self._lag) / 4
