"""Founders for a scheme's genome: of its effective size, or else of the size that gives its learning curve."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..accuracy.learning import spectrum_reliability
from ..accuracy.observed import Observation, accuracy_from_predictive_ability, observed_scale
from ..accuracy.segments import captured_by_markers
from ..accuracy.spectrum import Spectrum, equal_segments, tapered_segments, usual_taper
from ..numerics.arrays import Array
from ..schemes.loading import load
from ..schemes.programme import Genome, Measurement, Programme, ReferenceGroup
from ..schemes.resolving import resolve
from .blueprint import Blueprint
from .draws import Random
from .founders import Founders, Genomes
from .inheritance import Layout
from .records import Heritable, columns_of
from .replicate import Replicate
from .results import CurvePoint, FounderResult
from .timetable import Timetable

SIZES = (2.0, 2e4)
"""The effective sizes that founders can have."""
_USUAL_SIZE = 100.0
"""Where nothing is genotyped, and so it hardly matters."""
_TRIES = 4
_EFFORT = 40_000
"""Animals, for one measurement of an accuracy."""
_CANDIDATES, _MOST_PARENTS, _MOST_RECORDS = 300, 2000, 5000

Made = tuple[Founders, FounderResult]


def _shares(measurement: Measurement, programme: Programme) -> tuple[Array, Array]:
    """By trait: of a record's variance, the part that is breeding value, and the further part that is heritable."""
    if not (columns := columns_of(measurement, programme)):
        return np.zeros(1), np.zeros(1)
    heritable, traits = Heritable(programme, columns), list(measurement.traits)
    loadings, genetic = heritable.loadings(columns, 0), np.diag(programme.base.genetic[0])[traits]
    passed_on = np.diag(loadings @ heritable.covariance @ loadings.T) + [heritable.yearly(one) for one in columns]
    litter = np.diag(programme.base.litter[0])[traits] * [one.in_litter for one in columns]
    total = passed_on + litter + np.diag(heritable.noise(columns))
    return genetic / total, (passed_on - genetic) / total


def _stated(genome: Genome, programme: Programme) -> tuple[Spectrum, Array]:
    """The scheme's segments, and the share of the variance that its markers capture."""
    captured = np.ones(1) if genome.captured is None else genome.captured
    if genome.markers is not None and genome.segments is not None:
        captured = captured_by_markers(markers=genome.markers, segments=genome.segments)
    if seen := genome.observed:
        heritability, interaction = _shares(seen.measurement, programme)
        accuracy, markers = seen.correlation, genome.markers if seen.markers is None else seen.markers
        if seen.with_records:
            accuracy = accuracy_from_predictive_ability(
                accuracy, heritability=(heritability + interaction) ** 2 / heritability
            )
        observation = Observation(accuracy, seen.size, heritability, interaction)
        scale = observed_scale(observation, captured=captured, markers=markers if genome.segments is None else None)
        if genome.markers is not None and genome.segments is None:
            captured = captured_by_markers(markers=genome.markers, segments=scale)
        return usual_taper(scale=scale, captured=captured), captured
    if genome.taper:
        return tapered_segments(scale=genome.taper[0], decay=genome.taper[1], segments=genome.taper[2]), captured
    assert genome.segments is not None
    return equal_segments(genome.segments), captured


def _largest(groups: Sequence[ReferenceGroup]) -> ReferenceGroup | None:
    return max((one for one in groups if one.genotyped), key=lambda one: one.size.item(), default=None)


def _reference(programmes: Sequence[Programme]) -> tuple[float, float]:
    """The size of a reference with one kind of record that is about as informative as theirs, and its heritability."""
    sizes, information = [], []
    for programme in programmes:
        groups = [one for one in programme.reference if one.genotyped]
        most = programme.usual_interval.item() / programme.cohort_interval.item() * 10
        counts = np.array([min(one.size.item(), one.initial.item() + one.added.max() * most) for one in groups])
        shares = [max(_shares(one, programme)[0].mean() for one in group.measurements) for group in groups]
        sizes.append(counts.sum())
        information.append(counts @ shares)
    heritability = float(np.sum(information) / np.sum(sizes)) if np.sum(sizes) > 0 else 0.3
    return max(float(np.mean(sizes)), 200), float(np.clip(heritability, 0.05, 0.95))


@dataclass(frozen=True)
class _Validation:
    """A small programme that measures the accuracy of one reference, as a breeder would have."""

    records: float
    heritability: float
    today: Programme | None
    """Whose families and make-up the reference has; without it, it is of strangers."""
    inbred: bool
    bred: bool
    """Whether its candidates are offspring of founders, and so one meiosis further from strangers."""

    def _scheme(self, records: float) -> dict[str, object]:
        def path(keep: float, age: float, **more: object) -> dict[str, object]:
            stages = [{"keep": keep, "information": [{"source": "genotype"}]}]
            return {"candidates": max(_CANDIDATES, keep), "age": age, "stages": stages, **more}

        paths, group = {"lines": path(2, 1, inbred=self.inbred)}, dict[str, object](size=records, related=False)
        paths = {name: path(_CANDIDATES, 1) for name in ("sires", "dams")} if self.bred else paths
        if (today := self.today) and (largest := _largest(today.relatives)):
            mating = max(today.matings.values(), key=lambda one: today.paths[one.dams].litters.item())
            step, mates = today.cohort_interval.item(), today.paths[mating.dams].mates
            sires, dams = (
                (min(one.parents.item(), _MOST_PARENTS), max(one.usual_age.item() / step, 1))
                for one in (today.paths[name] for name in mating.parents)
            )
            crosses = None if mating.crosses is None else min(mating.crosses.item(), _CANDIDATES)
            paths = {"sires": path(*sires), "dams": path(*dams, mates=None if mates is None else mates.item())}
            paths = {"lines": path(*sires, inbred=self.inbred, crosses=crosses)} if mating.intercrossed else paths
            kept = {"cohorts": min(largest.cohorts.item(), 100), "delay": min(largest.delay.item() / step, 30)}
            group = {"size": records, **(kept if largest.steady else {})}
        return {
            "model": {"horizon": "cycle"},
            "traits": {"merit": {"heritability": self.heritability, "genetic_variance": 1}},
            "genome": {"segments": 1000},  # a scheme must have one; the founders take its place
            "reference": {"recorded": group},
            "paths": paths,
        }

    def reliability(self, made: Founders, random: Random, times: float = 1) -> float:
        blueprint = Blueprint(resolve(load(self._scheme(times * self.records))))
        timetable, layout, name = Timetable(blueprint), Layout(made), next(iter(blueprint.steps))
        count = int(np.clip(_EFFORT / (times * self.records + 2 * _CANDIDATES * (1 - timetable.first)), 4, 60))
        runs = (Replicate(blueprint, timetable, layout, random).run() for _ in range(count))
        return float(np.mean([cohorts[0].stages[name, 0]["accuracy"] for cohorts in runs])) ** 2


def _matched(genome: Genome, genomes: Genomes, programme: Programme, usual: tuple[float, float]) -> Made:
    spectrum, share = _stated(genome, programme)
    (records, heritability), captured, today = usual, share.item(), programme.today
    if genome.observed:  # an interaction that the reference shares is learnt like more of the trait
        records, heritability = (
            genome.observed.size.item(),
            np.add(*_shares(genome.observed.measurement, programme)).item(),
        )
    elif genome.sample is not None:
        records = genome.sample.item()
    if records > _MOST_RECORDS:  # fewer and better records are learnt from alike
        information = records * heritability / (1 - heritability) / _MOST_RECORDS
        records, heritability = _MOST_RECORDS, information / (1 + information)
    heritability = float(np.clip(heritability, 0.001, 0.999))
    measured = genome.observed or genome.sample is not None
    bred = not any(one.intercrossed for one in programme.matings.values())
    validation = _Validation(records, heritability, today if measured else None, programme.inbred, bred)
    times, random = np.array([0.5, 1, 2]), np.random.default_rng(genomes.seed)
    stated = spectrum_reliability(spectrum, size=times * records, heritability=heritability, captured=captured)

    def log_odds(reliability: float) -> float:
        return float(np.log(max(reliability, 1e-6) / max(captured - reliability, 1e-3)))

    # Each try moves the log of the effective size by the excess over a slope, and the last ones are averaged.
    size = np.log(2.5 / (spectrum.weights * spectrum.shares).sum() / genomes.length)
    tries: list[tuple[float, float]] = []
    for _ in range(_TRIES):
        size = float(np.clip(size, *np.log(SIZES)))
        made = genomes.with_captured(np.exp(size), captured)
        tries.append((size, log_odds(validation.reliability(made, random)) - log_odds(stated[1])))
        sizes, excess = np.array(tries).T
        spread = sizes - sizes.mean()
        slope = np.clip((0.1 * 0.6 - spread @ excess) / (0.1 + spread @ spread), 0.15, 1)
        size = np.average(sizes + np.clip(excess / slope, -2, 2), weights=1 / (0.05**2 + excess**2))
    made = genomes.with_captured(float(np.clip(np.exp(size), *SIZES)), captured)
    curve = [
        CurvePoint(round(one * records), float(np.sqrt(target)), validation.reliability(made, random, one) ** 0.5)
        for one, target in zip(times, stated, strict=True)
    ]
    return _described(made, heritability, curve)


def _described(made: Founders, heritability: float | None = None, curve: Sequence[CurvePoint] = ()) -> Made:
    markers, qtl = np.sum([(one.markers.shape[1], one.qtl.shape[1]) for one in made.chromosomes], axis=0).tolist()
    return made, FounderResult(made.effective_size, made.count, markers, qtl, made.captured, heritability, list(curve))


def _founders(genome: Genome, programme: Programme, usual: tuple[float, float] | None, seed: int) -> Made:
    genomes = Genomes(genome.length.item(), max(round(genome.chromosomes.item()), 1), seed)
    size = _USUAL_SIZE if genome.effective_size is None else float(np.clip(genome.effective_size.item(), *SIZES))
    if usual is None:
        return _described(genomes.with_panel(size, genomes.chromosomes, lambda _: 0))
    if genome.observed or genome.taper or genome.segments is not None:
        return _matched(genome, genomes, programme, usual)

    def learnt(made: Founders) -> float:
        return spectrum_reliability(made.spectrum, size=usual[0], heritability=usual[1], captured=made.captured).item()

    captured = 1 if genome.captured is None else genome.captured.item()
    markers = genomes.markers_for(size, captured) if genome.markers is None else genome.markers.item()
    return _described(genomes.with_panel(size, markers, learnt))


def founders_for(programmes: Sequence[Programme], genomic: bool, seed: int) -> list[Made]:
    """For designs of one scheme. They have one population, as far as their genomes allow, and may differ in panel."""
    usual, made = _reference(programmes) if genomic else None, dict[str, Made]()
    for programme in programmes:
        if programme.genome and repr(programme.genome) not in made:
            made[repr(programme.genome)] = _founders(programme.genome, programme, usual, seed)
    return [made[repr(programme.genome)] for programme in programmes]
