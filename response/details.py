"""One design's results by trait, path and stage, in the user's units."""

from collections.abc import Sequence

import numpy as np

from ..core.results import IndexWeight, PathResult, StageResult, TraitResult, YearResult
from ..numerics.arrays import Array, diagonal, outer
from ..schemes.costs import costs_by_year
from ..schemes.programme import Genotyping, Phenotype, ProgenyMean, Relation, TrialMean
from .information.records import Record
from .prediction import Prediction
from .selection.selected import Selection

_SOURCES = {Phenotype: "own", Genotyping: "genotype", ProgenyMean: "progeny", TrialMean: "trial"}


def tidy(value: float) -> float:
    return int(value) if value == int(value) else value


def _by_trait(prediction: Prediction, values: Array) -> dict[str, float]:
    return dict(zip(prediction.programme.traits, prediction.in_units(values)[0].tolist(), strict=True))


def trait_results(prediction: Prediction, units: Sequence[str]) -> dict[str, TraitResult]:
    traits, generation = prediction.programme.traits, prediction.generation
    base, count = prediction.base, len(traits)
    genetic = np.maximum(diagonal(prediction.population.among_candidates(generation))[:, :count], 0)
    environmental, squared = diagonal(base.litter + base.residual), base.phenotypic_sd**2
    figures = {
        "gain_per_year": prediction.in_units(prediction.response / generation.interval[:, None]),
        "gain_per_generation": prediction.in_units(prediction.response),
        "genomic_reliability": prediction.heritable.genomic_reliability,
        "index_value": generation.goal[:, :count] * prediction.heritable.goal_scale[:, None] / base.phenotypic_sd,
        "genetic_variance": genetic * squared,
        "phenotypic_variance": (genetic + environmental) * squared,
        "heritability": genetic / (genetic + environmental),
        "base_genetic_variance": diagonal(base.genetic) * squared,
        "base_heritability": diagonal(base.genetic) / (diagonal(base.genetic) + environmental),
    }
    if prediction.profit:
        figures["discounted_return"], figures["discounted_expressions"] = prediction.profit.by_trait
    return {
        name: TraitResult(unit=unit, **{key: values[0, column].item() for key, values in figures.items()})
        for column, (name, unit) in enumerate(zip(traits, units, strict=True))
    }


def year_results(prediction: Prediction) -> list[YearResult]:
    if not prediction.plan.steps:
        return []
    programme, profit = prediction.programme, prediction.profit
    step_years, costs = programme.cohort_interval.item(), costs_by_year(programme.costs, programme.years)[0]
    merits = [prediction.merit(year) for year in range(programme.years + 1)]
    results = []
    for year in range(1, programme.years + 1):
        cohort = int((year - 1) / step_years + 1e-9)
        step, reliabilities = prediction.plan.steps[cohort], prediction.heritable.reliabilities
        results.append(
            YearResult(
                year=year,
                gain=prediction.in_goal(merits[year] - merits[year - 1]).item(),
                cumulative_gain=prediction.in_goal(merits[year]).item(),
                merit_born=prediction.in_goal(prediction.born_merit(year)).item(),
                traits=_by_trait(prediction, merits[year]),
                accuracy=step.accuracy.item(),
                genomic_reliability=dict(
                    zip(programme.traits, reliabilities[min(cohort, len(reliabilities) - 1)][0].tolist(), strict=True)
                ),
                genetic_variance=(step.genetic_variance * prediction.heritable.goal_scale**2).item(),
                genic_share=step.genic_share.item(),
                inbreeding=prediction.inbreeding_after(year).item(),
                cost=costs[year - 1].item(),
                returns=profit.returns[0, year - 1].item() if profit else None,
                net_present_value=profit.ledger.balance[0, year - 1].item() if profit else None,
            )
        )
    return results


def genetic_correlations(prediction: Prediction) -> dict[str, dict[str, float]]:
    names = list(prediction.programme.traits)
    genetic = prediction.population.among_candidates(prediction.generation)[0, : len(names), : len(names)]
    correlations = np.clip(genetic / outer(np.sqrt(np.maximum(diagonal(genetic), 1e-30))), -1, 1).tolist()
    return {name: dict(zip(names, row, strict=True)) for name, row in zip(names, correlations, strict=True)}


def path_results(prediction: Prediction) -> dict[str, PathResult]:
    generation, results = prediction.generation, {}
    # Yes/no traits and plans make the whole differ from the sum of its parts, so each path gets its share.
    whole = prediction.results(())["gain_per_year"].item()
    parts = prediction.in_goal(generation.response).item()
    for name, written in prediction.programme.paths.items():
        path = generation.paths[name]
        pipeline = prediction.varieties.kept if prediction.varieties else path
        steps = [
            _stage(prediction, age, stage, superiorities[:, stage])
            for age, superiorities in zip(pipeline.ages, pipeline.superiorities, strict=True)
            for stage in range(superiorities.shape[1])
        ]
        superiority = prediction.in_goal(path.superiority).item()
        results[name] = PathResult(
            age=path.age.item(),
            superiority=superiority,
            gain_per_year=whole * superiority * prediction.programme.shares[name] / parts
            if abs(parts) > 1e-100
            else 0.0,
            traits=_by_trait(prediction, path.superiority),
            stages=[] if written.overlapping else steps[written.ages[0].borrowed :],
            ages=steps if written.overlapping else [],
            **{key: tidy(value.item()) for key, value in prediction.parent_use(name).items()},
        )
    return results


def _stage(prediction: Prediction, selection: Selection, stage: int, superiority: Array) -> StageResult:
    indexes, cohort = selection.indexes, selection.cohort
    kept = selection.kept if cohort.kept is None else cohort.kept
    selected = prediction.generation.paths[cohort.path]
    if selected.managed:
        kept = kept.astype(float)
        kept[:, -1] = selected.managed.used * selection.kept[:, -1] / sum(age.kept[:, -1] for age in selected.ages)
    written = cohort.stages[stage]
    scale = indexes.spread[0, stage] * prediction.heritable.goal_scale[0]
    knowledge = cohort.evidence.stages[stage]
    weights = [IndexWeight("parents", None, 1.0)] if knowledge.parents else []
    records, units = cohort.evidence.records, prediction.base.phenotypic_sd[0].tolist()
    by_row = (indexes.weights[0, :, stage] * scale).tolist()
    weights += [_weight(prediction, records[row], by_row[row], units) for row in knowledge.rows.tolist()]
    path = prediction.programme.paths[cohort.path]
    apart = prediction.programme is not prediction.population.programme and stage == path.parent_stage
    return StageResult(
        age=cohort.age.item(),
        entering=tidy(written.entering.item()),
        kept=tidy(round(kept[0, stage].item() * written.per_candidate.item(), 9)),
        accuracy=prediction.population.accuracy(selection)[0, stage].item(),
        within_family_accuracy=indexes.within_family_accuracy[0, stage].item(),
        superiority=prediction.in_goal(superiority).item(),
        traits=_by_trait(prediction, superiority),
        index_weights=weights,
        parents=tidy(path.parents.item()) if apart else None,
    )


def _weight(prediction: Prediction, record: Record, weight: float, units: list[float]) -> IndexWeight:
    trait, group = prediction.heritable.traits[record.value], record.group
    words = (
        [] if group.relation is Relation.SELF else [group.relation.value + (f" ({group.label})" if group.label else "")]
    )
    if not (words and isinstance(record.measurement, Phenotype)):
        words.append(_SOURCES[type(record.measurement)])
    per_unit = weight / units[trait] * (2 if isinstance(record.measurement, ProgenyMean) else 1)
    return IndexWeight(", ".join(words), prediction.programme.traits[trait], per_unit)
