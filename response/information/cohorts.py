"""Classes of candidates: all about a path, or one of its ages, that stays the same from one generation to the next."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ...numerics.arrays import Array, Indexes, between, columns
from ...schemes.programme import (
    AgeClass,
    Path,
    ProgenyMean,
    Programme,
    Relation,
    Source,
    Stage,
    genotypes_among,
)
from .inheritance import Inheritance
from .record_covariances import CovarianceStructure
from .record_errors import FEWEST
from .records import Group, Record, RecordBook
from .relatives import litters, remembered
from .single_step import SingleStep
from .unlisted import unlisted_sibs


@dataclass(frozen=True)
class Knowledge:
    """What one index is built from."""

    rows: Indexes
    parents: bool


@dataclass(frozen=True, eq=False)
class Evidence:
    """What is known of some candidates. Cohorts with the same parents and sources share one, and so their indexes."""

    parents: tuple[str, str]
    records: list[Record]
    structure: CovarianceStructure
    stages: list[Knowledge]
    eventual: Knowledge | None
    """What BLUP knows of these animals by the time their offspring are ranked, if that is more."""


@dataclass(frozen=True, eq=False)
class Cohort:
    path: str
    age: Array
    candidates: Array
    born: Array
    """The most candidates that the path has at any age, which sets the size of its families."""
    kept: Array | None
    """(designs, stages); None for an age that shares a truncation point. Lines count as their share of a plant."""
    evidence: Evidence
    stages: tuple[Stage, ...]
    interval: Array
    """Years between cohorts."""


def share_reached(age: Array, wanted: Array, interval: Array) -> Array:
    """Of animals with this mean age, the share that is `wanted` years old: those between two cohorts are in both."""
    return between((age - wanted) / interval + 1, 0, 1)


def cohorts(heritable: Inheritance, programme: Programme, cohort: int) -> list[Cohort]:
    """As they are in this cohort of a plan."""
    # What BLUP learns from progeny tests of sibs differs by path and age.
    apart = uses_pedigree(heritable) and any(isinstance(source, ProgenyMean) for source in programme.sources())
    apart |= heritable.evaluated and any(group.delay.any() for group in programme.relatives)
    evidence: dict[object, Evidence] = {}
    found, interval = [], programme.cohort_interval
    for path in programme.paths.values():
        for age in path.ages:
            listed = tuple((id(stage.sources), stage.blup) for stage in age.stages)
            joins = any(group.joined_by for group in programme.relatives)
            key = age if apart or joins else (programme.mating_of(path.name).parents, age.borrowed, listed)
            if key not in evidence:
                evidence[key] = _evidence(path, age, heritable, cohort)
            keeps = [stage.keep / stage.per_candidate for stage in age.stages if stage.keep is not None]
            kept = columns(keeps) if keeps else None
            found.append(
                Cohort(path.name, age.age, age.candidates, path.born, kept, evidence[key], age.stages, interval)
            )
    return found


def uses_pedigree(heritable: Inheritance) -> bool:
    """Whether parents' estimated breeding values are in any index: listed, or through the genomic evaluation."""
    programme = heritable.programme
    return programme.blup or (heritable.evaluated and _evaluation_has_pedigree(programme, programme.paths))


def _evaluation_has_pedigree(programme: Programme, parents: Iterable[str]) -> bool:
    """Without the parents' records or sibs' progeny tests it would change nothing, and is left out for speed."""
    others = programme.blup or any(isinstance(source, ProgenyMean) for source in programme.sources())
    return (others and bool(programme.relatives)) or any(
        remembered(programme, programme.paths[name], listed=False).any() for name in parents
    )


def _evidence(path: Path, age: AgeClass, heritable: Inheritance, cohort: int) -> Evidence:
    programme, pedigree = heritable.programme, uses_pedigree(heritable)
    mating, single_step = programme.mating_of(path.name), SingleStep(heritable, path, age, cohort)
    book = RecordBook([source for stage in age.stages for source in stage.sources], heritable)
    stages: list[Knowledge] = []
    typed: list[Source] = []
    for number, stage in enumerate(age.stages):
        carries_on = bool(stages) and (
            programme.cumulative or (number == age.borrowed and not (stage.sources or stage.blup))
        )
        # An individual that has been genotyped stays in the evaluation as that learns more.
        typed = [*(typed if carries_on else ()), *genotypes_among(stage.sources)]
        known = Knowledge(book.add([*stage.sources, *typed], number), stage.blup)
        if typed and programme.relatives:
            remembers = _evaluation_has_pedigree(programme, mating.parents)
            known = Knowledge(np.union1d(known.rows, single_step.at_stage(book, number)), stage.blup or remembers)
        if carries_on:
            known = Knowledge(np.union1d(stages[-1].rows, known.rows), known.parents or stages[-1].parents)
        stages.append(known)
    eventual = None
    if pedigree:
        if heritable.evaluated and programme.relatives:
            single_step.as_parents(book)
        book.add(unlisted_sibs(path, programme), len(age.stages) - 1)
        stages, eventual = _with_tests_of_sibs(path, age, stages, book, programme)
    families = litters(mating, programme)
    structure = CovarianceStructure(book.records, families.other_dams, path.born / families.count - 1, heritable)
    return Evidence(mating.parents, book.records, structure, stages, eventual)


def _with_tests_of_sibs(
    path: Path, age: AgeClass, stages: list[Knowledge], book: RecordBook, programme: Programme
) -> tuple[list[Knowledge], Knowledge | None]:
    """BLUP also uses the progeny tests of a candidate's sibs, from the age at which they are in."""
    listed, stages, mating = np.arange(len(book.records)), list(stages), programme.mating_of(path.name)
    later: list[Indexes] = []
    soonest = reduce(np.minimum, (one.age for other in programme.paths.values() for one in other.ages))
    for tested, then, step in _progeny_tests(programme):
        if mating.intercrossed or programme.mating_of(tested.name).sires != mating.sires:
            continue
        # Stages of two paths that end at the same age run side by side, counted from the last.
        first, entering = max(step - len(then.stages) + len(age.stages), 0), then.stages[step].entering
        in_time, eventually = (
            share_reached(age.age + wait, then.age, programme.cohort_interval) for wait in (0, soonest)
        )
        tests = [source for source in then.stages[step].sources if isinstance(source, ProgenyMean)]
        in_reference = {one.identity for group in programme.relatives for one in group.measurements}
        if not (tests := [test for test in tests if test.identity not in in_reference]):
            continue  # the genomic evaluation has brought them in
        if in_time.any() and any(stage.parents for stage in stages[first:]):
            groups = _tested_sibs(path, tested, then, entering * in_time, programme)
            later.append(np.concatenate([book.measure(group, test) for group in groups for test in tests]))
            stages[first:] = [
                Knowledge(np.union1d(one.rows, later[-1]), True) if one.parents else one for one in stages[first:]
            ]
            eventually = eventually - in_time
        if eventually.any():
            groups = _tested_sibs(path, tested, then, entering * eventually, programme)
            later += [np.array(book.measure(group, test)) for group in groups for test in tests]
    rows = reduce(np.union1d, later, listed)
    complete = stages[-1].parents and len(stages[-1].rows) == len(rows)
    return stages, None if complete else Knowledge(rows, parents=True)


def _progeny_tests(programme: Programme) -> list[tuple[Path, AgeClass, int]]:
    """Each stage with a progeny test. Older ages only repeat the first age's test."""
    tests: list[tuple[Path, AgeClass, int]] = []
    for path in programme.paths.values():
        for age in path.ages:
            if not any(other is path for other, _, _ in tests):
                tests += [
                    (path, age, number)
                    for number, stage in enumerate(age.stages)
                    if number >= age.borrowed and any(isinstance(source, ProgenyMean) for source in stage.sources)
                ]
    return tests


def _tested_sibs(path: Path, tested: Path, then: AgeClass, count: Array, programme: Programme) -> list[Group]:
    parents = programme.mating_of(tested.name).parents
    sires, dams = programme.paths[parents[0]].usual_parents, programme.paths[parents[1]].litters
    same_dams = parents == programme.mating_of(path.name).parents
    in_litter = count / dams * same_dams
    half_sibs = np.maximum(count / sires - in_litter, FEWEST)
    if tested.name in (path.name, path.same_candidates_as):
        in_litter = in_litter - count / then.candidates
    other_dams = np.clip(dams / sires - same_dams, FEWEST, half_sibs)
    return [
        Group(Relation.FULL_SIBS, np.maximum(in_litter, FEWEST), np.ones(1), "tested"),
        Group(Relation.HALF_SIBS, half_sibs, other_dams, "tested"),
    ]
