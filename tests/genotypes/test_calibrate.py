import json
from pathlib import Path

import numpy as np
import pytest
from breedopt.accuracy.calibration import fit_taper, genomic_relationships
from breedopt.accuracy.chip import estimate_genome
from breedopt.core.errors import InputError
from breedopt.genotypes.calibration import calibrate
from breedopt.genotypes.formats import read_genotypes
from breedopt.genotypes.source import Source

REAL = Path(__file__).parents[3] / "shared/genotypes"
real = pytest.mark.skipif(not REAL.is_dir(), reason="needs the mice and wheat of the R package BGLR")
HERITABILITIES = [0.1, 0.3, 0.6]
# Exact leave-one-out GBLUP on those genotypes (Valdar et al. 2006; CIMMYT), computed apart from this package.
EXACT = {"mice.bed": (400, 1800, [0.429, 0.625, 0.768]), "wheat.csv": (150, 590, [0.392, 0.562, 0.695])}


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    random = np.random.default_rng(1)
    parents = random.integers(2, size=(12, 300))
    calls = parents[random.integers(12, size=(100, 15)).repeat(20, axis=1), np.arange(300)]
    path = tmp_path_factory.mktemp("lines") / "lines.csv"
    np.savetxt(path, calls, "%d", ",")
    return path


@real
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", EXACT)
def test_a_sample_predicts_a_reference_four_times_as_large(name, seed):
    sample, size, exact = EXACT[name]
    result = calibrate(REAL / name, individuals=sample, seed=seed, captured=1)
    assert result.reliability(size=size, heritability=HERITABILITIES) == pytest.approx(exact, abs=0.06)


@real
def test_a_sparse_pilot_of_mice_promises_what_its_chip_reaches():
    calls = np.hstack(list(read_genotypes(Source(REAL / "mice.bed", 400))))
    pilots = {step: genomic_relationships([calls[:, ::step]]) for step in (1, 3, 10, 40, 80)}
    genomes = {step: estimate_genome(fit_taper(pilot), pilot) for step, pilot in pilots.items()}
    # Exact for 1,813 mice, with the markers that are left out as QTL; all but the last computed elsewhere.
    for step, exact in {10: [0.583, 0.710], 40: [0.452, 0.534], 80: [0.353, 0.411]}.items():
        assert genomes[step].reliability(size=1813, heritability=[0.3, 0.6]) == pytest.approx(exact, abs=0.07)
    curves = [genome.reliability(size=[[400], [1813], [20000]], heritability=[0.3, 0.6]) for genome in genomes.values()]
    assert (np.diff(curves, axis=0) < 0).all()


@real
def test_one_real_predictive_ability_gives_the_others():
    misses = []
    for curve in json.loads((Path(__file__).parents[1] / "data/real-curves.json").read_text())["curves"]:
        sizes, abilities = np.array(list(curve["predictive_ability"].items()), float).T
        heritability = curve["heritability"]
        seen = {"predictive_ability": abilities[1], "observed_size": sizes[1], "heritability": heritability}
        result = calibrate(REAL / curve["genotypes"], individuals=600, **seen)
        accuracies = np.sqrt(result.reliability(size=sizes, heritability=heritability))
        misses += [*np.delete(np.abs(accuracies - abilities / heritability**0.5), 1)]
    assert np.mean(misses) < 0.02
    assert max(misses) < 0.05


def test_an_accuracy_far_above_the_genotypes_is_followed_and_questioned(lines):
    result = calibrate(lines, observed_accuracy=0.9, observed_size=100, heritability=0.3)
    assert result.reliability(size=100, heritability=0.3) == pytest.approx(0.81)
    assert "the genotypes alone suggest" in result.notes[-1]


@real
def test_the_measured_curve_is_exact_gblup():
    assert calibrate(REAL / "wheat.csv").fit.measured[:3, -1] == pytest.approx(EXACT["wheat.csv"][2], abs=0.005)


def test_captured_is_estimated_unless_given_and_a_subsample_is_announced(lines):
    result = calibrate(lines, individuals=60)
    assert (result.individuals, result.individuals_in_file) == (60, 100)
    assert result.genome()["captured"] < 1
    assert "a random 60 of the 100" in result.notes[0]
    assert "is estimated" in result.notes[-1]
    assert calibrate(lines, captured=0.8).genome()["captured"] == 0.8


@pytest.mark.parametrize("seen", [{"observed_accuracy": 0.5}, {"predictive_ability": 0.3}])
def test_the_curve_passes_through_an_observed_accuracy(lines, seen):
    result = calibrate(lines, observed_size=500, heritability=0.36, **seen)
    assert result.captured < 1
    assert result.reliability(size=500, heritability=0.36) == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            {"observed_accuracy": 0.95, "observed_size": 5, "heritability": 0.3},
            "0.95 is above what these markers allow",
        ),
        ({"predictive_ability": 0.6, "observed_size": 100, "heritability": 0.3}, "means an accuracy of 1.1"),
        ({"observed_accuracy": 0.002, "observed_size": 1e6, "heritability": 0.3}, "next to nothing"),
        ({"observed_accuracy": 0.5}, "needs the size of its reference"),
        ({"observed_accuracy": 0.5, "captured": 0.9}, "Give one of them"),
        ({"observed_size": 100}, "describe an observed accuracy"),
        ({"captured": 90}, "captured is 90"),
        ({"individuals": 10**6}, "individuals is 1e.06, but must be a number from 50 to 15000"),
    ],
)
def test_impossible_options_name_the_cause(lines, options, cause):
    with pytest.raises(InputError, match=cause):
        calibrate(lines, **options)
