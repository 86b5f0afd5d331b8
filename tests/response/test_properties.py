"""On generated schemes. benchmarks/properties.py is the long run."""

import re

import breedopt
import numpy as np
import pandas as pd
import pytest
from generated import scheme
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from properties import BEYOND_REACH, differences, falls, impossible, jumps, other_answers


# The caps of scheme 7 leave too few, and it is refused.
@pytest.mark.parametrize("seed", [*range(7), *range(8, 16), 43, 77, 86, 90, 113, 119, 138, 166, 303, 436])
def test_results_are_possible_continuous_and_alike_in_any_spelling(seed):
    result = breedopt.evaluate(drawn := scheme(seed))
    assert [line for check in (impossible, jumps, other_answers) for line in check(drawn, result)] == []
    for name, trait in result.traits.items():
        assert name == "t0" or trait.genomic_reliability <= drawn["genome"]["captured"] + 1e-9


@pytest.mark.parametrize("seed", [*range(20), 54, 57, 84, 109, 130, 295])
def test_more_candidates_or_information_never_lower_one_cycles_gain(seed):
    assert list(falls(scheme(seed), None)) == []


def sire_superiority(dams, candidates, stages):
    """One cycle, with as many sires as the last of these (keep, information) leaves."""
    sires = {"candidates": candidates, "age": 1, "stages": [{"keep": keep, "information": on} for keep, on in stages]}
    paths = {"sires": sires, "dams": {"candidates": dams, "age": 1, "stages": [{"keep": dams}]}}
    traits = {"merit": {"heritability": 0.3, "genetic_sd": 1}}
    return (
        breedopt.evaluate({"traits": traits, "paths": paths, "model": {"horizon": "cycle"}}).paths["sires"].superiority
    )


def predicted_and_drawn(dams, candidates, keeps, reliabilities, cohorts=2000):
    """Stages on ever better genomic values, against cohorts that are drawn and culled one by one."""
    random, rows = np.random.default_rng(0), np.arange(cohorts)[:, None]
    dam, index, level = np.tile(np.arange(candidates) % dams, (cohorts, 1)), 0, 0
    for keep, added in zip(keeps, np.diff([0, *reliabilities]) + 1e-9, strict=True):
        of_sires, of_dams = (random.normal(0, added**0.5 / 2, (cohorts, count)) for count in (keeps[-1], dams))
        level = level + of_sires.mean(axis=1) + of_dams.mean(axis=1)
        ranked = random.normal(0, (added / 2) ** 0.5, dam.shape)
        index = index + of_sires[rows, dam % keeps[-1]] + of_dams[rows, dam] + ranked
        best = np.argpartition(-(index if added > 1e-8 else ranked), keep - 1, axis=1)[:, :keep]
        dam, index = dam[rows, best], index[rows, best]
    stages = [
        (keep, [{"source": "genotype", "reliability": one}]) for keep, one in zip(keeps, reliabilities, strict=True)
    ]
    return sire_superiority(dams, candidates, stages), (index.mean(axis=1) - level).mean()


@pytest.mark.parametrize("first", [0, 0.1])
def test_three_stages_in_five_families_gain_what_drawn_cohorts_do(first):
    predicted, drawn = predicted_and_drawn(5, 1000, [200, 50, 5], [first, 0.4, 0.9])
    assert predicted == pytest.approx(drawn, rel=0.02)


def test_a_first_stage_at_random_leaves_the_later_ones_alone():
    """But for 0.4%, through the weights of the cuts in what is lost to sibs."""
    later = [(100, [{"source": "genotype", "reliability": 0.6}]), (5, [{"source": "progeny", "animals": 80}])]
    assert sire_superiority(5, 200_000, [(2000, []), *later]) == pytest.approx(
        sire_superiority(5, 2000, later), rel=5e-3
    )


def test_more_candidates_truly_lose_where_a_first_stage_makes_the_families_unequal():
    few, many = (predicted_and_drawn(2, count, [4, 2], [0, 0.9], cohorts=20_000) for count in (4, 100))
    assert many[0] < few[0] - 0.02
    assert many[1] < few[1] - 0.02


def test_among_one_sires_offspring_the_best_half_sibs_truly_mark_the_worst_litter():
    litters = np.random.default_rng(0).normal(size=(2000, 3))
    of_half_sibs = (litters.sum(axis=1, keepdims=True) - litters) / 2
    assert (of_half_sibs.argmax(axis=1) == litters.argmin(axis=1)).all()
    assert sire_superiority(3, 30, [(1, [{"source": "half_sibs"}]), (1, [{"source": "own"}])]) < -0.05


def test_a_worthless_second_progeny_test_changes_nothing():
    blup = [{"source": "parents"}, {"source": "own"}]
    test, worthless = ({"source": "progeny", "animals": count} for count in (80, 1e-6))
    with_both = sire_superiority(20, 100, [(4, [*blup, worthless, test])])
    assert with_both == pytest.approx(sire_superiority(20, 100, [(4, [*blup, test])]), rel=1e-5)


def unless_beyond_reach(drawn):
    try:
        return breedopt.evaluate(drawn)
    except breedopt.InputError as refusal:
        if re.search(BEYOND_REACH, str(refusal)):
            reject()
        raise


def with_reference_of(size, seed):
    drawn = scheme(seed) | {"parameters": {"records": size}}
    drawn["reference"]["all"]["size"] = "records"
    return drawn


@settings(max_examples=8)
@given(st.integers(0, 100_000), st.integers(0, 20_000), st.sampled_from([1, 100, 50_000]))
def test_more_reference_records_never_lower_reliability(seed, size, more):
    fewer, larger = (unless_beyond_reach(with_reference_of(records, seed)) for records in (size, size + more))
    for name, trait in fewer.traits.items():
        assert larger.traits[name].genomic_reliability >= trait.genomic_reliability - 1e-9


@settings(max_examples=6)
@given(st.integers(0, 100_000))
def test_a_batch_equals_its_designs_one_by_one(seed):
    sizes = [0, 500, 30_000]
    table = breedopt.sweep(with_reference_of(1, seed), pd.DataFrame({"records": sizes}))
    for size, row in zip(sizes, table.itertuples(), strict=True):
        assert list(differences(unless_beyond_reach(with_reference_of(size, seed)), row, 1e-4)) == []
