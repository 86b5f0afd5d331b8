"""Matings, and the animals and records of each cohort."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, Indexes
from .blueprint import Blueprint, Step
from .draws import Random, dealt, normal, root, whole
from .herds import Herd, Parents, Sheet
from .inheritance import Chromosomes, Infinitesimal, Layout
from .leads import Leads
from .pedigree import Pedigree, grown
from .records import Column

_STEADYING = 200
"""Animals' worth of earlier cohorts in the estimate of the Mendelian variance that is left."""


@dataclass(frozen=True)
class Families:
    sires: Indexes
    dams: Indexes
    litters: Indexes
    kinship: Array

    def __getitem__(self, rows: Indexes) -> "Families":
        return Families(self.sires[rows], self.dams[rows], self.litters[rows], self.kinship[rows])


class Population:
    """Every animal of one programme so far."""

    def __init__(self, blueprint: Blueprint, layout: Layout | None, random: Random) -> None:
        programme, covariance = blueprint.programme, blueprint.heritable.covariance
        self.blueprint, self.random, at_equilibrium = blueprint, random, programme.horizon == "equilibrium"
        self.pedigree = Pedigree(inbred=programme.inbred, lasting_variance=at_equilibrium and layout is None)
        self.genetics = (
            Chromosomes(self.pedigree, covariance, random, layout)
            if layout
            else Infinitesimal(self.pedigree, covariance, random)
        )
        self.sheets: dict[tuple[int, Herd], Sheet] = {}
        self.first_born: dict[int, int] = {}
        """By cohort, the first of its animals, which include the founders that were made for it."""
        self.scale = 1.0
        """The Mendelian SD that is left, where an equilibrium keeps the environment in step with it."""
        self.leads = Leads(self.pedigree, self.first_born)
        self._rescaled, self._realised = at_equilibrium and layout is not None, 1.0
        self._litter_factor, self._litter_effects, self._litters = (
            root(blueprint.litter),
            np.zeros((0, len(covariance))),
            0,
        )

    def mean(self, animals: Indexes) -> Array:
        """By trait."""
        means: Array = self.genetics.values[animals, : len(self.blueprint.programme.traits)].mean(axis=0)
        return means

    def born_in(self, cohort: int) -> Indexes:
        return np.arange(self.first_born[cohort], self.first_born.get(cohort + 1, self.pedigree.count))

    def founders(self, count: int) -> Indexes:
        unknown = np.full(count, -1)
        return self._born(self._families(unknown, unknown, np.zeros(count)))

    def entered(self, sires: Indexes, dams: Indexes, kinship: Array) -> Indexes:
        """Animals that were born elsewhere: in the pedigree, and so far without genes."""
        animals = self.pedigree.add(sires, dams, self._families(sires, dams, kinship).litters, kinship)
        self.genetics.values = grown(self.genetics.values, self.pedigree.count)
        return animals

    def _crossbreds(self, sires: Indexes, count: int) -> Indexes:
        """Only the sire's gamete varies. The other line's genes are noise in the records, and not on the chip."""
        other_line = self.founders(1)
        self.genetics.make_homozygous(other_line)
        dams = np.resize(other_line, count)
        return self._born(self._families(np.resize(self.random.permutation(sires), count), dams, np.zeros(count)))

    def _families(self, sires: Indexes, dams: Indexes, kinship: Array | None = None) -> Families:
        litters = np.arange(self._litters, self._litters + len(sires))
        self._litters += len(sires)
        if self._litter_factor.any():
            self._litter_effects = grown(self._litter_effects, self._litters)
            self._litter_effects[litters] = normal(len(litters), self._litter_factor, self.random)
        return Families(sires, dams, litters, self.pedigree.kinship(sires, dams) if kinship is None else kinship)

    def _born(self, families: Families, segregated: float = 1) -> Indexes:
        animals = self.pedigree.add(families.sires, families.dams, families.litters, families.kinship, segregated)
        self.genetics.breed(animals, round(-np.log2(1 - segregated)) if segregated < 1 else None)
        return animals

    def _lines_from(self, plants: Indexes, segregated: float) -> Indexes:
        """One doubled haploid from each. Where plants are the parents, it adds twice their Mendelian variance."""
        pedigree = self.pedigree
        left = 1 - segregated if pedigree.inbred else 2
        lines = pedigree.add(plants, plants, pedigree.litters[plants], pedigree.of_parents(plants), left)
        self.genetics.breed(lines, np.inf)
        self.leads.note_lines(lines, plants)
        return lines

    def multiply(self, plants: Sheet, rows: Indexes, step: Step) -> Sheet:
        """Make the lines that enter this step."""
        kept, count = plants.animals[rows], max(whole(len(rows) * step.stage.per_candidate.item(), self.random), 1)
        self._record(plants.cohort, {step.herd: self._lines_from(np.resize(kept, count), plants.herd.segregated)})
        return self.sheets[plants.cohort, step.herd]

    def breed(self, cohort: int, parents: Mapping[str, Indexes] | None) -> None:
        """Without parents, its candidates are unrelated members of the base."""
        blueprint, born = self.blueprint, dict[Herd, Indexes]()
        mated = {pair: self._mated(pair, parents) for pair in blueprint.matings} if parents else {}
        dealt_so_far = dict.fromkeys(blueprint.matings, 0)
        for herd in blueprint.herds:
            skipped = cohort != 0 and any(group.once and group.herd is herd for group in blueprint.reference)
            if not (count := 0 if skipped or herd.birth == "plants" else whole(herd.born(cohort), self.random)):
                continue
            if parents is None and herd.segregated < 1:
                crosses = self._families(self.founders(count), self.founders(count), np.zeros(count))
                born[herd] = self._born(crosses, herd.segregated)
            elif parents is None:
                born[herd] = self.founders(count)
            elif herd.other_genes and not any(one.intercrossed for one in blueprint.matings.values()):
                sires = np.concatenate([parents[pair[0]] for pair in herd.matings])
                born[herd] = self._crossbreds(
                    sires if herd.birth == "families" else self._strangers(cohort, count, parents), count
                )
            elif herd.birth == "strangers":
                born[herd] = self._strangers(cohort, count, parents)
            elif herd.birth != "families":
                born[herd] = self._born(self._further_litters(herd, count, parents))
            elif not (families := [one for pair in herd.matings if (one := mated[pair])]):
                born[herd] = self._born(
                    self._crossed(parents[herd.matings[0][0]], count, evenly=False), herd.segregated
                )
            elif len(families) > 1:
                fields = zip(*((one.sires, one.dams, one.litters, one.kinship) for one in families), strict=True)
                joined = Families(*map(np.concatenate, fields))
                born[herd] = self._born(joined[dealt(count, len(joined.sires), self.random)])
            else:  # each herd goes on where the last stopped, so that litters are equal
                start = dealt_so_far[herd.matings[0]]
                dealt_so_far[herd.matings[0]] += count
                born[herd] = self._born(
                    families[0][np.arange(start, start + count) % len(families[0].sires)], herd.segregated
                )
            if blueprint.programme.crosses_plants and herd not in blueprint.candidates.values():
                born[herd] = self._lines_from(born[herd], 1)
        for herd in dict.fromkeys(blueprint.candidates.values()):
            self.leads.note_born(born[herd], herd.matings[0])
        if self._rescaled and parents:
            self._rescale(np.concatenate([born[herd] for herd in dict.fromkeys(blueprint.candidates.values())]))
        self._record(cohort, born)

    def _mated(self, pair: Parents, parents: Mapping[str, Indexes]) -> Families | None:
        """None for lines of which each has a random pair of its own."""
        programme, mating = self.blueprint.programme, self.blueprint.matings[pair]
        if mating.intercrossed:
            crosses = None if mating.crosses is None else whole(mating.crosses.item(), self.random)
            return self._crossed(parents[pair[0]], crosses, evenly=True) if crosses else None
        sires, dams = (self.random.permutation(parents[name]) for name in pair)
        mates = programme.paths[pair[1]].mates
        count = len(dams) if mates is None else whole(len(dams) * mates.item(), self.random)
        count = max(count, len(sires)) if programme.contributions is None else count
        families = self._families(np.resize(sires, count), dams[np.arange(count) * len(dams) // count])
        return families[self.random.permutation(count)] if count % len(sires) else families

    def _crossed(self, lines: Indexes, count: int, *, evenly: bool) -> Families:
        if evenly:
            rounds = [self.random.permutation(lines) for _ in range(-(-2 * count // len(lines)))]
            first, second = np.concatenate(rounds)[: 2 * count].reshape(-1, 2).T.copy()
        else:
            first, second = self.random.choice(lines, (2, count))
        while np.ptp(lines) and (selfed := first == second).any():
            second[selfed] = self.random.choice(lines, selfed.sum())
        return self._families(first, second)

    def _further_litters(self, herd: Herd, count: int, parents: Mapping[str, Indexes]) -> Families:
        sires, dams = (parents[name] for name in herd.matings[0])
        sires = self.random.permutation(np.unique(sires))
        litters = max(whole(herd.dams_per_sire * len(sires), self.random), 1)
        if herd.birth == "crossbred":
            families = self._families(np.resize(sires, litters), self.founders(litters), np.zeros(litters))
        else:
            families = self._families(np.resize(sires, litters), dams[dealt(litters, len(dams), self.random)])
        return families[np.arange(count) % litters]

    def _strangers(self, cohort: int, count: int, parents: Mapping[str, Indexes]) -> Indexes:
        """Offspring of those who were passed over in the cohort that the sires would usually come from."""
        pools, used = [], np.concatenate(list(parents.values()))
        for name in next(iter(self.blueprint.matings)):
            back = max(round(self.blueprint.programme.paths[name].usual_age.item() / self.blueprint.interval), 1)
            if (sheet := self.sheets.get((cohort - back, self.blueprint.candidates[name]))) is None:
                return self.founders(count)
            others = np.setdiff1d(sheet.animals, used)
            pools.append(self.random.choice(others if len(others) > 1 else sheet.animals, count))
        return self._born(self._families(*pools))

    def _rescale(self, candidates: Indexes) -> None:
        goal = self.blueprint.goal
        deviations = (self.genetics.values[candidates] - self.genetics.parent_means(candidates)) @ goal
        expected = self.pedigree.mendelian[candidates].mean()
        realised = (deviations**2).mean() / max(expected * goal @ self.blueprint.heritable.covariance @ goal, 1e-300)
        self._realised += (realised - self._realised) * len(candidates) / (len(candidates) + _STEADYING)
        self.scale = max(float(np.sqrt(2 * expected * self._realised)), 1e-3)

    def _record(self, cohort: int, born: Mapping[Herd, Indexes]) -> None:
        years: dict[Hashable, int] = {}
        for herd in born:
            for column in (one for one, variance in zip(herd.columns, herd.yearly, strict=True) if variance):
                years.setdefault(column, len(years))
        everyone = np.concatenate(list(born.values()))
        reactions, start = self.genetics.passing(everyone, len(years)) if years else None, 0
        dominance = self._dominance(everyone)
        for herd, animals in born.items():
            records = self.genetics.values[animals] @ herd.loadings.T
            records += self.scale * normal(len(animals), herd.noise_factor, self.random)
            if self._litter_factor.any():
                records += self.scale * self._litter_effects[self.pedigree.litters[animals]] @ herd.in_litter.T
            if reactions is not None and herd.columns:
                which = [years.get(column, 0) for column in herd.columns]
                records += reactions[start : start + len(animals), which] * np.sqrt(herd.yearly)
            for at, column in enumerate(herd.columns):
                if column.own_sites < column.locations:
                    records[:, at] += self._at_own_sites(animals, column)
            own = dominance[start : start + len(animals)]
            records += own @ herd.in_litter.T
            start += len(animals)
            taken = np.zeros(records.shape, bool)
            self.sheets[cohort, herd] = Sheet(herd, cohort, animals, records, taken, self.scale, own)

    def _dominance(self, animals: Indexes) -> Array:
        """A quarter of its variance lies between the full-sib families."""
        covariance = self.blueprint.heritable.dominance
        if not covariance.any():
            return np.broadcast_to(0.0, (len(animals), len(covariance)))
        families, which = np.unique(self.pedigree.litters[animals], return_inverse=True)
        between, within = (normal(len(ones), root(covariance), self.random) for ones in (families, animals))
        return np.asarray(self.scale * (between[which] + np.sqrt(3) * within) / 2)

    def _at_own_sites(self, animals: Indexes, column: Column) -> Array:
        """Each line is at a random few of the trial's sites: its mean interaction there, less that at all of them."""
        sites = round(column.locations)
        reactions = self.genetics.passing(animals, sites) * np.sqrt(self.blueprint.heritable.by_site(column))
        counts = np.floor(column.own_sites + self.random.random((len(animals), 1)))
        planted = self.random.permuted(np.arange(sites) < counts, axis=1)
        return np.asarray(reactions.mean(axis=1, where=planted) - reactions.mean(axis=1))
