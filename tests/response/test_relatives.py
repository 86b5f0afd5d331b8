"""The reference as the candidates' own families, against independent simulations and closed forms."""

import breedopt
import numpy as np
import pytest
from breedopt.accuracy.families import Families
from cases import GENOTYPE, OWN, by_id, one_trait, path, stored
from hypothesis import given
from hypothesis import strategies as st
from relatives import own_reference_errors, own_simulation_errors, panel_errors, sib_test_errors

GENOME = {"effective_size": 100, "length": 25, "chromosomes": 29, "markers": 10_000}
CYCLE = {"horizon": "cycle"}
PARENTS = {"source": "parents"}
FULL_SIBS, HALF_SIBS = {"source": "full_sibs"}, {"source": "half_sibs"}
JOINED = {"males": {"from_path": "sires"}, "females": {"from_path": "dams"}}


def fish(reference, *sources, model=CYCLE, genome=GENOME, **more):
    paths = {"sires": path(600, (20, *sources)), "dams": path(600, (60, *sources))}
    return one_trait(paths, model=model, genome=genome, reference=reference, **more)


def stage(scheme):
    return breedopt.evaluate(scheme).paths["sires"].stages[-1]


def figures(scheme):
    result = breedopt.evaluate(scheme)
    return result.gain_per_year, result.inbreeding_per_generation


def assert_within(errors, mean, worst):
    assert np.abs(errors).mean() <= mean
    assert np.abs(errors).max() <= worst


def test_panels_among_strangers():
    assert_within(panel_errors(), 0.02, 0.06)


def test_sib_tests():
    accuracy, within_families, gain = sib_test_errors()
    assert_within(accuracy, 0.015, 0.04)
    assert_within(within_families, 0.03, 0.07)
    assert_within(gain, 0.03, 0.07)


def test_generations_on_their_own_reference():
    gain, inbreeding = own_reference_errors()
    assert_within(gain, 0.04, 0.08)
    assert_within(inbreeding, 0.12, 0.25)


def test_each_kind_of_programme_agrees_with_its_simulations_on_average():
    for kind, (gain, inbreeding) in own_simulation_errors().items():
        assert np.abs(gain).mean() < 0.05, kind
        assert np.abs(inbreeding).mean() < 0.2, kind


def test_genotyped_sires_train_the_markers_as_a_progeny_tested_group_would():
    def within_families(reference, *of_dams):
        paths = {"sires": path(60, (50, PARENTS, GENOTYPE)), "dams": path(2000, (2000, PARENTS, *of_dams))}
        return stage(one_trait(paths, model={}, genome=GENOME, reference=reference)).within_family_accuracy

    few, tested = {"few": {"size": 10}}, {"sires": {"added": 50, "cohorts": 3, "delay": 1, "progeny": 40}}
    assert within_families(few) < 0.07
    assert within_families(few, OWN) == pytest.approx(within_families(few | tested), rel=0.03)


def test_blup_has_the_parents_sisters_whether_or_not_they_are_listed():
    def accuracy(*of_dams):
        paths = {"sires": path(300, (20, PARENTS)), "dams": path(600, (599.99, PARENTS, OWN, *of_dams))}
        return stage(one_trait(paths, model=CYCLE)).accuracy

    assert accuracy() == pytest.approx(accuracy(FULL_SIBS, HALF_SIBS), rel=1e-3)


def test_an_older_age_has_its_sibs_late_records():
    def accuracies(delay):
        ages = [{"age": age, "candidates": 300, "information": [GENOTYPE]} for age in (1, 2)]
        paths = {"sires": {"keep": 20, "ages": ages}, "dams": path(300, (100, GENOTYPE))}
        scheme = one_trait(paths, model=CYCLE, genome=GENOME, reference={"sibs": {"size": 900, "delay": delay}})
        return [age.accuracy for age in breedopt.evaluate(scheme).paths["sires"].ages]

    (young, old), (young_if_late, old_if_late) = accuracies(0), accuracies(1)
    assert young == pytest.approx(old)
    assert old_if_late > young_if_late + 0.1


@pytest.mark.parametrize("case", stored("sib-test.json")[::4], ids=by_id)
def test_an_observed_accuracy_has_the_relatives_in_it(case):
    groups = case["scheme"]["reference"]
    if set(groups) != {"tested"}:
        groups = {"tested": {"size": 800}}
    genome = {"observed": {"size": groups["tested"]["size"], "accuracy": 0.55}}
    scheme = case["scheme"] | {"genome": genome, "reference": groups}
    scheme["paths"] = {name: path(600, (one["stages"][0]["keep"], GENOTYPE)) for name, one in scheme["paths"].items()}
    assert stage(scheme).accuracy == pytest.approx(0.55, abs=1e-4)


@pytest.mark.parametrize("length", [0.3, 1, 3])
def test_linkage_follows_the_eigenvalues_of_haldanes_map(length):
    places = (np.arange(400) + 0.5) / 400 * length
    shares = np.linalg.eigvalsh(np.exp(-2 * np.abs(places[:, None] - places))) / 400
    information = np.array([[0.0, 1, 30]])
    one_parent = Families(np.ones(1), np.array([length]), [(1.0, np.ones(1))], [])
    expected = (shares / (1 + information.T * shares)).sum(axis=1)
    assert one_parent.unlearnt_within(information)[0] == pytest.approx(expected, abs=2e-3)


def test_ungenotyped_sibs_are_a_sib_index():
    counted = [FULL_SIBS | {"animals": 10}, HALF_SIBS | {"animals": 20, "dams": 2}]
    recorded = stage(fish({"sibs": {"size": 600, "genotyped": False}}, GENOTYPE))
    assert recorded.accuracy == pytest.approx(stage(fish({}, *counted)).accuracy)
    assert recorded.within_family_accuracy == pytest.approx(0, abs=1e-6)


def test_sibs_are_counted_from_the_paths():
    counted = [FULL_SIBS | {"animals": 19}, HALF_SIBS | {"animals": 40, "dams": 2}]
    model = {"horizon": "equilibrium"}
    assert figures(fish({}, OWN, FULL_SIBS, HALF_SIBS, model=model)) == pytest.approx(
        figures(fish({}, OWN, *counted, model=model)), rel=1e-3
    )


@pytest.mark.parametrize("horizon", ["cycle", "equilibrium", {"years": 4}])
@pytest.mark.parametrize(
    ("reference", "sources", "again"),
    [
        ({"tested": {"size": 900}}, [], [FULL_SIBS | {"group": "tested"}, HALF_SIBS | {"group": "tested"}]),
        (JOINED, [OWN], [FULL_SIBS, HALF_SIBS]),
    ],
    ids=["a group", "the candidates"],
)
def test_a_record_counts_once(reference, sources, again, horizon):
    once, twice = (fish(reference, GENOTYPE, *sources, *more, model={"horizon": horizon}) for more in ([], again))
    assert figures(twice) == pytest.approx(figures(once), rel=2e-3)


def test_three_spellings_of_one_group():
    spellings = [{"size": 1200, "renewed": 0.25}, {"size": 1200, "cohorts": 4}, {"added": 300, "cohorts": 4}]
    results = [breedopt.evaluate(fish({"all": one | {"cost": 2}}, GENOTYPE, model={})) for one in spellings]
    assert [one.gain_per_year for one in results] == pytest.approx([results[0].gain_per_year] * 3)
    assert [one.cost for one in results] == pytest.approx([600] * 3)


def test_a_panel_on_everyone_is_the_genomes_panel():
    sparse = {"markers": 500}
    own = fish({"tested": {"size": 900} | sparse}, GENOTYPE | sparse)
    assert figures(own) == pytest.approx(figures(fish({"tested": {"size": 900}}, GENOTYPE, genome=GENOME | sparse)))


@pytest.mark.parametrize("who", ["reference", "candidates"])
def test_imputation_wins_back_what_a_sparse_panel_loses(who):
    panels = [{"markers": 300}, {"markers": 300, "imputed": 0.9}, {"markers": 300, "imputed": 1}, {}]
    found = [
        stage(
            fish(
                {"tested": {"size": 900} | (one if who == "reference" else {})},
                GENOTYPE | ({} if who == "reference" else one),
            )
        )
        for one in panels
    ]
    sparse, imputed, perfect, dense = (one.within_family_accuracy for one in found)
    assert sparse < imputed < perfect == pytest.approx(dense)


def snp_blup_reliability(choose, replicates=30):
    """Of 400 among 8,000, on 200 loci at h² = 0.5, with a fitted mean."""
    random, found = np.random.default_rng(1), []
    for _ in range(replicates):
        genotypes, effects = random.standard_normal((8000, 200), np.float32), random.standard_normal(200)
        effects /= np.linalg.norm(effects)
        records = genotypes @ effects + random.standard_normal(8000)
        chosen = np.argsort(records)[choose]
        centred = genotypes[chosen] - genotypes[chosen].mean(axis=0)
        estimates = np.linalg.solve(centred.T @ centred + 200 * np.eye(200), centred.T @ records[chosen])
        found.append((estimates @ effects) ** 2 / (estimates @ estimates))
    return np.mean(found)


@pytest.mark.parametrize(("tails", "choose"), [("best", np.r_[-400:0]), ("both", np.r_[-200:200])])
def test_a_chosen_reference_matches_snp_blup(tails, choose):
    reference = {"chosen": {"size": 400, "selected": 0.05, "tails": tails}}
    scheme = one_trait({"lines": path(100, (10, GENOTYPE))}, 0.5, genome={"segments": 200}, reference=reference)
    assert breedopt.evaluate(scheme).traits["merit"].genomic_reliability == pytest.approx(
        snp_blup_reliability(choose), abs=0.03
    )


def lines(trait, segments, reference, *stages, candidates=2000, age=5):
    traits = {"grain": {"genetic_variance": 1, "residual_variance": 1, **trait}}
    paths = {"lines": path(candidates, *stages, age=age)}
    return breedopt.evaluate(
        {"traits": traits, "genome": {"segments": segments}, "reference": reference, "paths": paths}
    )


def trial(locations):
    return {"source": "trial", "locations": locations}


ALL_INTERACTIONS = {"interactions": {"location": 1, "year": 1, "location_year": 1}}


def test_candidates_that_join_after_selection_tell_less():
    """SNP-BLUP on simulated loci gives 0.18 ± 0.005."""
    reference = {"best": {"from_path": "lines", "from_stage": 2}}
    result = lines({}, 200, reference, (400, OWN), (40, GENOTYPE), candidates=8000, age=40)
    assert result.traits["grain"].genomic_reliability == pytest.approx(0.18, abs=0.01)


def test_candidates_join_with_their_trial():
    result = lines(ALL_INTERACTIONS, 100, {"all": {"from_path": "lines"}}, (50, trial(4), GENOTYPE))
    assert result.traits["grain"].genomic_reliability == pytest.approx(0.399, abs=0.008)
    assert result.paths["lines"].stages[0].accuracy ** 2 <= 1 / (1 + 1 + 2 / 4)


@pytest.mark.parametrize("group", [{"from_path": "lines"}, {"size": 2000}, {"size": 2000, "related": False}])
def test_no_record_from_the_same_locations_tells_merit_from_interaction(group):
    trait, reference = {"residual_variance": 0.2, "interactions": {"location": 2}}, group | {"trial": {"locations": 2}}
    accuracy = lines(trait, 50, {"all": reference}, (50, trial(2), GENOTYPE)).paths["lines"].stages[0].accuracy
    assert 0.698 < accuracy <= 0.5**0.5


def test_each_cohort_of_a_reference_has_its_own_year():
    """SNP-BLUP on simulated loci gives 0.783 ± 0.004."""
    reference = {"trials": {"size": 2000, "renewed": 0.25, "trial": {"locations": 4}}}
    result = lines({"interactions": {"year": 1}}, 100, reference, (50, GENOTYPE))
    assert result.traits["grain"].genomic_reliability == pytest.approx(0.783, abs=0.01)


def test_an_own_record_is_from_one_place_and_year():
    own, plot = (lines(ALL_INTERACTIONS, 100, {}, (200, source)) for source in (OWN, trial(1)))
    assert own.paths["lines"].stages[0].accuracy == pytest.approx(5**-0.5)
    assert own.gain_per_year == pytest.approx(plot.gain_per_year)


@pytest.mark.parametrize("related", [True, False])
def test_a_reference_that_is_never_renewed_tells_nothing(related):
    groups = ({"size": 100_000, "renewed": share, "related": related} for share in (1e-3, 1e-5, 1e-7, 0))
    found = [stage(fish({"old": group}, GENOTYPE, model={})).accuracy for group in groups]
    assert found == sorted(found, reverse=True)
    assert found[-1] < 1e-4


@given(st.integers(2, 5), st.floats(0.1, 0.6))
def test_inbreeding_is_continuous_at_a_whole_age(age, heritability):
    def inbreeding(years):
        paths = {"sires": path(500, (10, OWN), age=years), "dams": path(500, (50, OWN), age=years)}
        return figures(one_trait(paths, heritability, model={}))[1]

    assert inbreeding(age) == pytest.approx(inbreeding(age + 1e-6), rel=1e-4)


def two_trials(**keys):
    stages = [{"keep": keep, "information": [trial(2)], **keys.pop("stage", {})} for keep in (50, 10)]
    return one_trait({"lines": {"candidates": 500, "stages": stages, **keys}})


def test_trials_take_time():
    assert breedopt.evaluate(two_trials()).generation_interval == 2
    assert any("do not fit" in note for note in breedopt.evaluate(two_trials(age=1)).notes)
    with pytest.raises(breedopt.InputError, match=r"age: 1 is less than its stages take, 1\.5 years"):
        breedopt.evaluate(two_trials(age=1, stage={"duration": 1.5}))


def test_an_assumed_chip_and_sibs_beside_the_reference_are_noted():
    scheme = fish({"tested": {"size": 900}}, GENOTYPE, FULL_SIBS | {"animals": 15}, genome=GENOME | {"markers": None})
    notes = " ".join(breedopt.evaluate(scheme).notes)
    assert "50,000 markers is assumed" in notes
    assert "group: tested" in notes
