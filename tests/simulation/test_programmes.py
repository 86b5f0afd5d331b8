"""Whole programmes, against closed forms and against simulations by other programs."""

import numpy as np
import pytest

pytest.importorskip("msprime")
pytest.importorskip("numba")

import breedopt
from breedopt.simulation import blup, evidence
from cases import GENOTYPE, OWN, one_trait, path
from independent import cases, compared, replicated

CYCLE, BEST_OF_TEN = {"horizon": "cycle"}, 1.53875
GENOME = {"effective_size": 50, "length": 5, "chromosomes": 5, "markers": 500}


def near(values, expected):
    error = values.std(ddof=1) / len(values) ** 0.5
    assert error < 0.05 * abs(expected), "too noisy to tell"
    return values.mean() == pytest.approx(expected, abs=3 * error + 0.005 * abs(expected))


@pytest.mark.parametrize(
    ("file", "name", "replicates"),
    [
        ("livestock.json", "pig_blup_fcr_boars", 5),
        ("livestock.json", "fish_3s_sibs_gs", 4),
        ("livestock.json", "beef_ov_trunc_gs", 4),
        ("simulated.json", "four_path_shared_dams", 5),
        ("plants.json", "P03", 200),
        ("recurrent.json", "main_n300", 5),
        ("sib-test.json", "short-20-2000", 30),
        ("contributions.json", "optimal-15", 8),
        ("contributions.json", "per_sire-3", 10),
        ("crosses.json", "wheat-20", 20),
    ],
)
def test_agrees_with_another_programs_simulation(file, name, replicates):
    for figure, ours, error, theirs, their_error in compared(file, cases(file)[name], replicates):
        noise = np.hypot(error, their_error)
        assert noise < (0.12 if "inbreeding" in figure else 0.05) * theirs, "too noisy to tell"
        assert ours == pytest.approx(theirs, abs=0.02 * theirs + 3 * noise), figure


def test_the_best_of_ten():
    runs = replicated(one_trait({"lines": path(10, (1, OWN))}, 0.49, CYCLE), 400)
    assert near(runs["gain_per_generation"], 0.7 * BEST_OF_TEN)


@pytest.mark.parametrize(
    ("sources", "trait", "reliability"),
    [
        ([OWN | {"records": 2}, OWN], {"repeatability": 0.5}, 3 * 0.3 / (1 + 2 * 0.5)),
        ([{"source": "progeny", "animals": 20}], {}, 20 / (20 + (4 - 0.3) / 0.3)),
        ([OWN], {"interactions": {"location": 1, "year": 1, "location_year": 1}}, 1 / (1 / 0.3 + 3)),
        ([{"source": "trial", "locations": 2}] * 2, {"interactions": {"location": 2}}, 1 / (2 + 0.7 / 0.3 / 4)),
    ],
    ids=["repeated", "progeny", "one place and year", "the same locations twice"],
)
def test_accuracy_of_each_kind_of_record(sources, trait, reliability):
    runs = replicated(one_trait({"lines": path(5000, (10, *sources))}, model=CYCLE, trait=trait), 8)
    assert near(runs["stages", "lines", 0, "accuracy"][:, 0], reliability**0.5)


@pytest.mark.parametrize(
    ("age", "classes", "cohorts"), [(1, "interbreed", 1), (3, "interbreed", 3), (3, "separate", 1)]
)
def test_drift_without_selection_is_wrights(age, classes, cohorts):
    paths = {"sires": path(2400, (40,), age=age), "dams": path(2400, (120,), age=age)}
    runs = replicated(one_trait(paths, model={"year_classes": classes}), 10 // cohorts)
    assert near(runs["inbreeding_per_generation"], (1 / 320 + 1 / 960) / cohorts)


def test_a_plans_gain_is_the_merit_that_is_born():
    paths = {"sires": path(100, (5, OWN)), "dams": path(100, (20, OWN))}
    runs = replicated(one_trait(paths, model={"horizon": {"years": 5}}), 30)
    missed = runs["years", "cumulative_gain"][:, 3] - runs["cohorts", "merit"][:, 4]
    assert abs(missed.mean()) < 0.05
    assert missed.std() < 0.3 * runs["cumulative_gain"].std()


def test_a_cap_that_never_binds_changes_nothing():
    def gains(**cap):
        stages = [{"keep": 10, "information": [OWN], **cap}]
        paths = dict.fromkeys(("sires", "dams"), path(40) | {"stages": stages})
        return replicated(one_trait(paths, model={"horizon": {"years": 3}}), 3)["cumulative_gain"].tolist()

    assert gains(max_per_family=4, max_per_sire=4) == gains() != gains(max_per_family=1)


@pytest.mark.parametrize("ages", [(1, 1), (1.5, 2.5)], ids=["discrete", "overlapping"])
def test_optimal_contributions_hold_the_rate(ages):
    paths = {"sires": path(80, (8, OWN), age=ages[0]), "dams": path(80, (20, OWN), age=ages[1])}
    runs = replicated(one_trait(paths, model={}, contributions={"inbreeding_per_generation": 0.01}), 2)
    assert runs["inbreeding_per_generation"].mean() == pytest.approx(0.01, rel=0.05)


def test_optimal_contributions_do_not_prefer_the_lagging_offspring_of_older_parents():
    def superiority(age, rate):
        paths = {"sires": path(200, (10, OWN), age=age), "dams": path(200, (50, OWN), age=age)}
        scheme = one_trait(paths, 0.6, model={}, contributions={"inbreeding_per_generation": rate})
        return replicated(scheme, 4)["gain_per_generation"].mean()

    # At one rate a cohort, only the ages differ.
    assert superiority(1.25, 0.016) == pytest.approx(superiority(1, 0.02), rel=0.06)


def test_a_candidate_on_a_sparse_panel_keeps_its_familys_mean():
    def accuracy(source, **group):
        paths = {"sires": path(200, (10, source)), "dams": path(200, (30, source))}
        genome = GENOME | {"length": 20, "chromosomes": 20}
        scheme = one_trait(paths, 0.5, CYCLE, genome=genome, reference={"sibs": {"size": 600, **group}})
        return replicated(scheme, 10)["stages", "sires", 0, "accuracy"].mean()

    assert accuracy(GENOTYPE | {"markers": 20}) > 0.95 * accuracy(GENOTYPE, genotyped=False)


def test_a_few_proofs_are_solved_for_among_many_cows(monkeypatch):
    errors = []

    def beside_the_exact(seen, **known):
        usual, bulls = blup.Evaluation(seen, **known), known["wanted"][:10]
        with monkeypatch.context() as strictly:
            strictly.setattr(blup, "TOLERANCE", 1e-4)
            exact = blup.Evaluation(seen, **known | {"kind": True}).values(bulls)
        errors.append((usual.values(bulls) - exact).std() / exact.std())
        return usual

    monkeypatch.setattr(evidence, "Evaluation", beside_the_exact)
    sources = {"source": "parents"}, {"source": "progeny", "animals": 200}
    paths = {"sires": path(10, (5, *sources)), "dams": path(20_000, (15_000, OWN))}
    replicated(one_trait(paths, model={"horizon": {"years": 6}}), 1)
    assert max(errors) < 0.1


def test_what_is_genotyped_and_how_sets_the_accuracy():
    def accuracy(source=GENOTYPE, **group):
        reference = {"strangers": {"size": 500, "related": False, **group}}
        scheme = one_trait({"lines": path(300, (10, source))}, 0.5, CYCLE, genome=GENOME, reference=reference)
        return replicated(scheme, 12)["stages", "lines", 0, "accuracy"].mean()

    usual = accuracy()
    assert accuracy(GENOTYPE | {"imputed": 0.7}) == pytest.approx(0.7 * usual, rel=0.08)
    assert accuracy(correlation=0.5) == pytest.approx(0.5 * usual, rel=0.25)
    assert 0.2 < accuracy(GENOTYPE | {"markers": 25}) < 0.8 * usual
    assert accuracy(selected=0.2) < 0.85 * usual < 0.85 * accuracy(selected=0.2, tails="both")


@pytest.mark.parametrize("name", ["truncation-12", "per_sire-3"])
def test_the_predicted_sd_of_a_plans_gain(name):
    scheme = cases("contributions.json")[name]["scheme"]
    simulated = replicated(scheme, 40)["cumulative_gain"].std(ddof=1)  # good to 11%
    assert breedopt.evaluate(scheme).cumulative_gain_sd == pytest.approx(simulated, rel=0.3)


def test_listed_ages_are_kept_even_where_year_classes_mix_slowly():
    def aged(keep, *ages):
        return {"keep": keep, "ages": [{"age": age, "candidates": 100, "information": [OWN]} for age in ages]}

    runs = replicated(one_trait({"sires": aged(10, 4), "dams": aged(100, 4, 8)}), 2)
    assert runs["paths", "sires", "age"] == pytest.approx(4)
    assert runs["paths", "sires", "parents_used"] == pytest.approx(10)
