"""Candidates through their stages, or against other ages, to the choice of parents.

A path with stages is selected as soon as its cohort is born, on the records that would be in by its age. A path that
is written by ages is selected when it is used.
"""

from collections.abc import Mapping

import numpy as np

from ..numerics.arrays import Array, Indexes
from .births import Population
from .blueprint import Step
from .draws import whole
from .evidence import Entry, Evidence
from .herds import Sheet
from .indexes import Indexer
from .observed import Observed, accuracies
from .selection import Choice, allowed
from .timetable import Timetable


class Selector:
    def __init__(self, population: Population, timetable: Timetable, cohorts: Mapping[int, Observed]) -> None:
        self._population, self._timetable, self._cohorts = population, timetable, cohorts
        self._blueprint, self._paths = population.blueprint, population.blueprint.programme.paths
        self.evidence, self._indexer = Evidence(population, timetable), Indexer(population)
        self._with_leads: dict[Step, Array] = {}
        """Over the cohorts so far: the products of the candidates' leads with their index, and with themselves."""

    def through_stages(self, cohort: int) -> dict[str, list[Choice]]:
        """Paths go side by side, so that each has what the others have recorded so far."""
        blueprint, population = self._blueprint, self._population
        paths = {name: path for name, path in self._paths.items() if not path.overlapping}
        sheets = {name: population.sheets[cohort, blueprint.candidates[name]] for name in paths}
        rows = {name: np.arange(len(sheet.animals)) for name, sheet in sheets.items()}
        choices: dict[str, list[Choice]] = {}
        for number in range(max((len(blueprint.steps[name]) for name in paths), default=0)):
            entries: dict[str, Entry] = {}
            for name, path in paths.items():
                if (borrowed := path.ages[0].borrowed) <= number < len(blueprint.steps[name]):
                    entering = rows[path.same_candidates_as or name] if number == borrowed else rows[name]
                    if (step := blueprint.steps[name][number]).herd is not sheets[name].herd:
                        sheets[name] = population.multiply(sheets[name], entering, step)
                        entering = np.arange(len(sheets[name].animals))
                        self.evidence.note_lines()
                    entries[name] = step, sheets[name], entering
                    self.evidence.take(entries[name], (name, number))
            for name, entry in entries.items():
                rows[name], choice = self._stage(name, number, entry)
                if number == paths[name].parent_stage:
                    choices[name] = [choice]
        return choices

    def _stage(self, name: str, number: int, entry: Entry) -> tuple[Indexes, Choice]:
        """The rows that are kept, and the parents that this stage would give."""
        (step, sheet, _), population, random = entry, self._population, self._population.random
        assert step.stage.keep is not None
        # Before the plan's start, a ranking matters only if it decides who joins the reference.
        joined_later = any(group.joins and group.joins[1] for group in self._blueprint.reference)
        if sheet.cohort >= self._timetable.first_selected or joined_later:
            ((merit, as_clones),) = self._merits(name, sheet.cohort, [entry], sheet.cohort + step.age)
        else:
            merit = as_clones = np.zeros(len(sheet.animals))
        ranked = self._ranked(entry, merit)
        going_on = self._ranked(entry, as_clones) if sheet.herd.dominance.any() else ranked
        keep, wanted = step.stage.keep.item(), self._paths[name].parents.item()
        kept = max(whole(keep, random), 1)
        parents = kept if wanted == keep else max(whole(wanted, random), 1)
        mean = population.mean(population.sheets[sheet.cohort, self._blueprint.candidates[name]].animals)
        if sheet.cohort >= 0:
            observed, left = self._cohorts[sheet.cohort], self._as_grown(sheet, going_on[:kept])
            above = (left - mean) @ self._blueprint.goal[: len(mean)]
            observed.stages[name, number]["superiority"] = float(above) / population.scale
            if self._blueprint.programme.mating_of(name).intercrossed:
                observed.varieties, observed.best_line = left, self._as_grown(sheet, going_on[:1])
        means, ages = np.broadcast_to(mean, (len(ranked), len(mean))), np.full(len(ranked), step.age)
        return np.sort(going_on[:kept]), Choice(sheet.animals[ranked], merit[ranked], parents, means, ages)

    def _ranked(self, entry: Entry, merit: Array) -> Indexes:
        """The rows that enter, from the best down."""
        (step, sheet, rows), population = entry, self._population
        return rows[allowed(sheet.animals[rows], merit[rows], step.stage, population.pedigree, population.random)[0]]

    def _as_grown(self, sheet: Sheet, rows: Indexes) -> Array:
        """Their mean by trait, with a clone's dominance."""
        mean = self._population.mean(sheet.animals[rows])
        return np.asarray(mean + sheet.dominance[rows, : len(mean)].mean(axis=0))

    def across_ages(self, offspring: int, lag: float) -> dict[str, list[Choice]]:
        """This cohort's parents. `lag` is how much worse each cohort of age makes them, beyond their true level."""
        entries = {name: self._of_age(name, offspring) for name, path in self._paths.items() if path.overlapping}
        choices: dict[str, list[Choice]] = {}
        for name, listed in ((name, listed) for name, listed in entries.items() if listed):
            merits = self._merits(name, offspring - 1, listed, offspring, at_use=True)
            places = self._timetable.places(name, offspring - self._timetable.first)
            steps = self._blueprint.steps[name]
            pools = [[step] for step in steps if step.stage.keep is not None]
            for pool in (*pools, [step for step in steps if step.stage.keep is None]):
                found = [(entry, merit) for entry, (merit, _) in zip(listed, merits, strict=True) if entry[0] in pool]
                if found and (count := whole(sum(places[steps.index(step)] for step in pool), self._population.random)):
                    choices.setdefault(name, []).append(self._competing(found, count, offspring, lag))
        return choices

    def _of_age(self, name: str, offspring: int) -> list[Entry]:
        """A sheet's first rows live longest."""
        entries: list[Entry] = []
        for step in self._blueprint.steps[name]:
            for back, share in enumerate(self._timetable.shares(step.age)):
                sheet = self._population.sheets.get((offspring - back, step.herd))
                if sheet and (count := whole(share * step.stage.entering.item(), self._population.random)):
                    entries.append((step, sheet, np.arange(len(sheet.animals))[:count]))
                    self.evidence.take(entries[-1])
        return entries

    def _competing(self, found: list[tuple[Entry, Array]], count: int, offspring: int, lag: float) -> Choice:
        """Ages compete on their index plus the true level of their cohort."""
        population, parts = self._population, []
        for (step, sheet, rows), merit in found:
            mean, age = population.mean(sheet.animals), float(offspring - sheet.cohort)
            level = mean @ self._blueprint.steering[: len(mean)] - lag * age
            order, free = allowed(sheet.animals[rows], merit[rows], step.stage, population.pedigree, population.random)
            rows, barred = rows[order], np.arange(len(rows)) >= free
            means = np.tile(mean, (len(rows), 1))
            parts.append((sheet.animals[rows], merit[rows] + level, means, np.full(len(rows), age), barred))
        animals, merit, means, ages, barred = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((population.random.random(len(merit)), -merit, barred))
        return Choice(animals[order], merit[order], count, means[order], ages[order])

    def _shown(self, step: Step, leads: Array, merit: Array) -> Array:
        """The part of the leads that an index sees. A new evaluation has missed some of what the old ones gained."""
        sums = self._with_leads[step] = self._with_leads.get(step, 0) + np.array([leads @ merit, leads @ leads])
        return np.asarray(leads * sums[0] / (sums[1] + 1e-12 * merit @ merit + 1e-300))

    def _merits(
        self, name: str, cohort: int, entries: list[Entry], now: float, *, at_use: bool = False
    ) -> list[tuple[Array, Array]]:
        """Of every candidate on each entry's sheet, as a parent and as a clone. Accuracy is noted under `cohort`."""
        population, merits = self._population, []
        evaluated = [entry for entry in entries if entry[0].evaluated]
        common = self.evidence.evaluate(evaluated, now, at_use=at_use) if evaluated else (None, {})
        for step, sheet, rows in entries:
            evaluation, seen = common if step.evaluated else (None, {})
            # An age is a mean. Nothing may be gained by preferring the offspring of the younger parents.
            leads = population.leads(sheet.animals)
            as_parent, as_clone = self._indexer.merit(step, sheet, evaluation, seen)
            if leads.any():
                shown = self._shown(step, leads - leads.mean(), as_parent)
                as_parent, as_clone = as_parent - shown, as_clone - shown
            merits.append((as_parent, as_clone))
            if cohort >= 0:
                true = (population.genetics.values[sheet.animals] + sheet.dominance) @ self._blueprint.goal - leads
                of_all = sheet not in seen or (seen[sheet][rows].mean(axis=0) <= seen[sheet].mean(axis=0)).all()
                litters, made_later = population.pedigree.litters[sheet.animals], sheet.herd.birth == "plants"
                found = accuracies(merits[-1][1], true, litters, rows, of_all=of_all and not made_later)
                self._cohorts[cohort].stages[name, self._blueprint.steps[name].index(step)] = found
        return merits
