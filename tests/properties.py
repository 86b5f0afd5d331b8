"""What must hold for every scheme. Each check yields a line for each breach."""

import json

import breedopt
import numpy as np
import pandas as pd
from breedopt.numerics.notes import listening
from breedopt.response.prediction import predict
from breedopt.response.selection.selected import select
from breedopt.response.selection.survivors import Entry
from breedopt.schemes.resolving import resolve
from breedopt.schemes.settings import leaves
from generated import parents_of, steps_of

SMOOTH = {"candidates", "keep", "age", "animals", "dams", "size", "renewed", "delay", "initial", "added", "start"}
SMOOTH |= {"stop", "progeny", "correlation", "heritability", "litter", "captured", "genetic", "cohorts", "markers"}
SMOOTH |= {"imputed", "tested", "max_per_family", "max_per_sire", "mates", "crosses", "inbreeding_per_generation"}

BEYOND_REACH = "the caps leave|supply only|cannot be reached|1e9"
"""Refusals of a design that asks for more than its numbers allow."""


def copied(drawn):
    return json.loads(json.dumps(drawn))


def predicted(scheme, **parameters):
    scheme = breedopt.load(scheme, **parameters)
    with listening():
        return predict(resolve(scheme, scheme.designs()))


def spread_of(result):
    """The goal's genetic SD, if all traits went together."""
    return sum(abs(trait.index_value) * trait.base_genetic_variance**0.5 for trait in result.traits.values())


def sires_of(drawn):
    return parents_of(next(iter(drawn["paths"].values())))


def few_families(drawn):
    return drawn["model"]["population"] == "finite" and sires_of(drawn) <= 5


def impossible(drawn, result):
    json.dumps(result.to_dict(), allow_nan=False)
    # Within one sire's offspring, the litter with the best half sibs is truly the worst.
    least = -1 if sires_of(drawn) == 1 else -0.01
    if not least < (gain := result.gain_per_generation / spread_of(result)) < 4:
        yield f"a gain of {gain:.3g} SD"
    if not 0 < result.inbreeding_per_generation <= 0.5 + 0.5 * (len(result.paths) == 1):
        yield f"inbreeding of {result.inbreeding_per_generation:.3g}"
    for name, trait in result.traits.items():
        if not 0 <= trait.genomic_reliability <= 1:
            yield f"a reliability of {trait.genomic_reliability:.3g} for {name}"


def with_parameters(drawn, places):
    """A copy in which the numbers at these places are the parameters p0, p1 and so on."""
    changed, values = copied(drawn), {}
    for number, (*steps, last) in enumerate(places):
        holder = changed
        for step in steps:
            holder = holder[step]
        values[f"p{number}"], holder[last] = holder[last], f"p{number}"
    return changed | {"parameters": values}


def jumps(drawn, result, most=12):
    """Drawn numbers sit where rules change: whole ages, equal counts, shares of 0 and 1. Step off them by a hair."""
    numbers = [
        (place, value) for place, value in leaves(drawn) if place[-1] in SMOOTH or place[-2:-1] == ("reliability",)
    ]
    numbers = [numbers[at] for at in np.random.default_rng(len(numbers)).permutation(len(numbers))[:most]]
    scheme = with_parameters(drawn, [place for place, _ in numbers])
    today = np.array([value for _, value in numbers], dtype=float)
    steps = np.diag(1e-7 * np.abs(today) + 1e-12)
    table = breedopt.sweep(scheme, pd.DataFrame(today + np.vstack([steps, -steps]), columns=list(scheme["parameters"])))
    for (place, value), row in zip(numbers * 2, table.itertuples(), strict=True):
        if "settle" in row.reason or "no finite" in row.reason:
            yield f"{place} beside {value}: {row.reason}"
        elif not row.reason and (lines := list(differences(result, row, 1e-3))):
            stepped = predicted(scheme, **{name: getattr(row, name) for name in scheme["parameters"]})
            # The least information ranks sibs together and sweeps segments, where none ranks at random. Inbreeding
            # truly jumps there, and so does the gain that depends on it.
            if ranked_at_random(stepped) != ranked_at_random(predicted(drawn)):
                on_inbreeding = drawn["model"]["horizon"] != "cycle" or "contributions" in drawn
                lines = [line for line in lines if "gain" in line and not on_inbreeding]
            yield from (f"{place} beside {value}: {line}" for line in lines)


def ranked_at_random(prediction):
    """By stage of the last cohort, and then by age of a plan's cohorts."""
    ages = [age for path in prediction.generation.paths.values() for age in path.ages]
    earlier = [gain for step in prediction.plan.steps for path in step.superiorities.values() for gain in path]
    return [(age.indexes.at_random > 0.5).tolist() for age in ages] + [np.abs(gain).max() < 1e-7 for gain in earlier]


def differences(result, other, tolerance):
    before, after = (one.gain_per_generation / spread_of(result) for one in (result, other))
    if abs(after - before) > tolerance:
        yield f"gain {before:.4f} to {after:.4f} SD"
    if abs(other.inbreeding_per_generation / result.inbreeding_per_generation - 1) > 10 * tolerance:
        yield f"inbreeding {result.inbreeding_per_generation:.4g} to {other.inbreeding_per_generation:.4g}"


def one_cycle(drawn):
    """With parameters that add to each path's candidates, to all its counts but the last, and to its last records."""
    scheme = copied(drawn) | {"parameters": {}}
    scheme["model"] |= {"horizon": "cycle", "criterion": "index"}
    scheme["reference"] = {"all": scheme["reference"]["all"]}
    for trait in scheme["traits"].values():  # an index is best on the liability, and not on the prevalence
        if trait.pop("prevalence", None):
            trait["phenotypic_sd"] = 1
    for name, path in scheme["paths"].items():
        if "stages" not in path:
            continue
        path["stages"][-1]["information"].append({"source": "progeny", "animals": f"progeny_of_{name}"})
        scheme["parameters"][f"progeny_of_{name}"] = 0
        if "contributions" in scheme and name == "dams":  # choosing them harder truly uses up the rate of inbreeding
            continue
        earlier = [stage for stage in path["stages"] if stage["keep"] > parents_of(path)]
        kinds = ("candidates", "all") if earlier else ("candidates",)
        scheme["parameters"] |= {f"{kind}_of_{name}": 0 for kind in kinds}
        path["candidates"] = " * ".join([str(path["candidates"]), *(f"(1 + {kind}_of_{name})" for kind in kinds)])
        for stage in earlier:
            stage["keep"] = f"{stage['keep']} * (1 + all_of_{name})"
    return scheme


def falls(drawn, _):
    """More candidates, or a larger progeny test in the last stage, never lower one cycle's gain."""
    scheme = one_cycle(drawn)
    if not (names := list(scheme["parameters"])):
        return
    amounts = np.array([0, 0.01, 0.1, 0.3, 1, 3, 10, 100])
    table = breedopt.sweep(scheme, pd.DataFrame(np.kron(np.eye(len(names)), amounts[:, None]), columns=names))
    gains = (table.gain_per_year * table.generation_interval.dropna().head(1).sum()).to_numpy().reshape(len(names), -1)
    reached = ~table.reason.str.contains(BEYOND_REACH).to_numpy().reshape(gains.shape)
    spread = sum(abs(trait["value"]) * genetic_sd(trait) for trait in scheme["traits"].values())
    for name, row, within_reach in zip(names, gains / spread, reached, strict=True):
        row, steps = row[within_reach], amounts[within_reach]
        if not np.isfinite(row).all():
            yield f"more {name} give no figures"
        elif len(row) and (lost := np.maximum.accumulate(row) - row).max() > 1e-3:
            fewer, more = steps[row[: lost.argmax()].argmax()], steps[lost.argmax()]
            if lost.max() > 1e-3 + true_loss(scheme, name, fewer, more) / spread:
                yield f"more {name} give {row.round(4).tolist()}, a fall of {lost.max():.4f} SD"


def genetic_sd(trait):
    return trait.get("genetic_sd") or trait["phenotypic_sd"] * trait["heritability"] ** 0.5


def true_loss(scheme, parameter, fewer, more):
    """The most that more candidates can truly cost. test_properties.py shows both ways in simulated cohorts."""
    kind, name = parameter.split("_of_", 1)
    if kind == "progeny" or scheme["model"]["population"] != "finite":
        return 0
    before, after = (predicted(scheme, **{parameter: amount}) for amount in (fewer, more))
    gain = abs(before.in_goal(before.generation.paths[name].superiority).item()) * before.programme.shares[name]
    old, new = (one.generation.paths[name].ages[0] for one in (before, after))
    # Within one sire's offspring, those with the best sibs are the worst, as a mean of sibs leaves oneself out.
    if sires_of(scheme) == 1 and (new.indexes.goal.mT @ new.ranking.links).min() < -1e-6:
        return np.inf
    # The first stage leaves fewer or less equal families, so later ones lose that share of the spread between them.
    unrelated = [1 - same_parents_before_the_last_cut(one) + 1e-9 for one in (old, new)]
    in_stages = len(np.unique(new.kept[new.kept < new.cohort.candidates * (1 - 1e-9)].round(6))) > 1
    return gain * (1 - np.sqrt(min((unrelated[1] / unrelated[0]).min(), 1))) * in_stages


def same_parents_before_the_last_cut(selection):
    shares = selection.truncation.shares
    entering = shares[shares > shares.min() * (1 + 1e-9)].min(initial=1)
    entry = Entry(selection.candidates, selection.adjusted, np.maximum(shares, entering))
    return select([entry], 1, nested=True)[0].same_parents


def _steps(scheme):
    return [step for path in scheme["paths"].values() for step in steps_of(path)]


def traits_reversed(scheme):
    scheme["traits"] = dict(reversed(scheme["traits"].items()))


def sources_reversed(scheme):
    for step in _steps(scheme):
        step["information"].reverse()


def other_units(scheme):
    for trait in scheme["traits"].values():
        for key in trait.keys() & {"phenotypic_sd", "genetic_sd"}:
            trait[key], trait["value"] = trait[key] * 7, trait["value"] / 7
            trait["interactions"] = {name: 49 * value for name, value in trait.get("interactions", {}).items()}


def reference_in_halves(scheme):
    scheme["reference"]["all"]["size"] /= 2
    scheme["reference"]["rest"] = scheme["reference"]["all"]


def an_idle_first_stage(scheme):
    for path in scheme["paths"].values():
        if "stages" in path and not any("from_path" in group for group in scheme["reference"].values()):
            path["stages"].insert(0, {"keep": path["candidates"], "information": []})


def one_age_as_a_list(scheme):
    for path in scheme["paths"].values():
        if len(path.get("stages", ())) == 1:
            (stage,) = path.pop("stages")
            age = {"age": path.pop("age"), "candidates": path.pop("candidates"), "information": stage["information"]}
            age |= {key: stage[key] for key in stage.keys() & {"max_per_family", "max_per_sire"}}
            path |= {"keep": stage["keep"], "ages": [age]}


def an_empty_group_of_sibs(scheme):
    """Not under `contributions`, where listed half sibs take the place of those that are otherwise assumed."""
    if "lines" not in scheme["paths"] and "contributions" not in scheme:
        for step in _steps(scheme):
            step["information"] += [{"source": "half_sibs", "animals": 0, "dams": 0}] * bool(step["information"])


def time_at_half_speed(scheme):
    if isinstance(scheme["model"]["horizon"], str):
        scheme["cohort_interval"] = 2
        for part in (*scheme["paths"].values(), *_steps(scheme), *scheme["reference"].values()):
            part |= {key: 2 * part[key] for key in part.keys() & {"age", "delay"}}


SPELLINGS = (
    traits_reversed,
    sources_reversed,
    other_units,
    time_at_half_speed,
    one_age_as_a_list,
    an_idle_first_stage,
    an_empty_group_of_sibs,
)


def respelt(drawn, spellings):
    scheme = copied(drawn)
    for spelling in spellings:
        spelling(scheme)
    return breedopt.evaluate(scheme)


def other_answers(drawn, result):
    """All spellings at once, and one by one only to name the culprit."""
    if together := list(differences(result, respelt(drawn, SPELLINGS), 1e-4)):
        alone = [
            f"{one.__name__}: {line}" for one in SPELLINGS for line in differences(result, respelt(drawn, [one]), 1e-4)
        ]
        yield from alone or together


def other_answer_in_halves(drawn, result):
    """Only without interactions, as each group is recorded in a year of its own."""
    if not any(trait.get("interactions") for trait in drawn["traits"].values()):
        yield from differences(result, respelt(drawn, [reference_in_halves]), 1e-4)


CHECKS = (impossible, jumps, falls, other_answers, other_answer_in_halves)
