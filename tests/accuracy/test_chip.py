import numpy as np
import pytest
from breedopt.accuracy.calibration import fit_taper, genomic_relationships
from breedopt.accuracy.chip import ChipGenome, estimate_genome, observed_genome, spacing_credit
from breedopt.accuracy.exact import chip_reliability, share_off_the_chip
from breedopt.accuracy.observed import Observation
from hypothesis import given
from hypothesis import strategies as st


@pytest.fixture(scope="module")
def population():
    """600 offspring after 15 generations of 30 parents, with 2,000 loci on five chromosomes of a Morgan."""
    random = np.random.default_rng(1)
    animals = random.random((30, 2, 2000)) < random.uniform(0.2, 0.8, 2000)
    crossing = np.where(np.arange(2000) % 400, 1 / 400, 0.5)
    for count in [30] * 15 + [600]:
        parents = animals[random.integers(30, size=(count, 2))]
        strands = np.logical_xor.accumulate(random.random((count, 2, 2000)) < crossing, axis=2)
        animals = np.where(strands, parents[:, :, 0], parents[:, :, 1])
    return animals.sum(axis=1).astype(np.float32)


def genome_of(calls):
    relationships = genomic_relationships([calls])
    return estimate_genome(fit_taper(relationships), relationships)


def test_exact_reliability_is_that_of_simulated_traits(population):
    markers, qtl = (genomic_relationships([population[:60, part]]).matrix for part in (np.s_[::20], np.s_[1::2]))
    random = np.random.default_rng(2)
    values = random.multivariate_normal(np.zeros(60), qtl, 20000, check_valid="ignore", method="eigh")
    records, predicted = values + random.standard_normal(values.shape), np.zeros(values.shape)
    for one in range(60):
        others = np.arange(60) != one
        weights = np.linalg.solve(markers[others][:, others] + np.eye(59), markers[others, one])
        predicted[:, one] = records[:, others] @ weights
    simulated = np.corrcoef(values.ravel(), predicted.ravel())[0, 1] ** 2
    assert chip_reliability(markers, qtl, heritability=0.5) == pytest.approx(simulated, abs=0.005)


@pytest.mark.parametrize(("step", "shuffled"), [(4, False), (16, False), (4, True), (16, True)])
def test_a_pilot_tells_what_its_chip_reaches_for_other_loci(population, step, shuffled):
    calls = population[:, np.random.default_rng(3).permutation(2000)] if shuffled else population
    on_chip = np.arange(2000) % step == 0
    markers, qtl = (genomic_relationships([calls[:, part]]).matrix for part in (on_chip, ~on_chip))
    exact = [chip_reliability(markers, qtl, heritability=heritability) for heritability in (0.3, 0.6)]
    promised = genome_of(calls[:200, on_chip]).reliability(size=599, heritability=[0.3, 0.6])
    assert promised == pytest.approx(exact, abs=0.07)


def test_a_denser_chip_is_better(population):
    sizes = {"size": [[100], [1000], [10000]], "heritability": [0.1, 0.6]}
    curves = [genome_of(population[:200, ::step]).reliability(**sizes) for step in (1, 4, 16)]
    assert (np.diff(curves, axis=0) < 0).all()


def test_unlinked_markers_in_unrelated_individuals_predict_nothing():
    calls = np.random.default_rng(1).binomial(2, 0.5, (300, 200)).astype(np.float32)
    assert genome_of(calls).reliability(size=1200, heritability=0.5) < 0.03


def test_the_credit_for_spacing_does_not_depend_on_blocks(population):
    calls = population[:100, ::4]
    whole, cut = genomic_relationships([calls]), genomic_relationships(np.array_split(calls, 50, axis=1))
    assert spacing_credit(cut) == pytest.approx(spacing_credit(whole), rel=1e-4)
    assert spacing_credit(whole) > 0.1


@given(st.floats(0.05, 0.95), st.floats(100, 1e5), st.floats(0.05, 0.9), st.floats(0.05, 1))
def test_any_observed_accuracy_is_met_and_more_records_do_better(accuracy, size, heritability, captured):
    seen = Observation(np.array([accuracy]), np.array([size]), np.array([heritability]))
    genome = observed_genome(seen, ChipGenome(40, 1.8, 5000, captured))
    reached, later = genome.reliability(size=[size, 4 * size], heritability=heritability)
    assert reached == pytest.approx(accuracy**2, rel=1e-4)
    assert later > reached


def test_markers_left_out_at_once_are_those_left_out_one_by_one(population):
    pilot = genomic_relationships([population[:80, ::25]])
    markers, residual, covariance, variance = pilot.sampled, 1.0, 0, 0
    assert markers @ markers.T == pytest.approx(pilot.matrix, abs=1e-5)
    for marker in markers.T:
        precisions = np.linalg.inv(pilot.matrix - np.outer(marker, marker) + residual * np.eye(80))
        weights = np.eye(80) - precisions / precisions.diagonal()[:, None]
        covariance += marker @ weights @ marker
        variance += ((weights @ marker) ** 2).sum() + residual * (weights**2).sum() / markers.shape[1]
    expected = covariance**2 / variance / 80 / chip_reliability(pilot.matrix, pilot.matrix, heritability=0.5)
    assert share_off_the_chip(pilot.matrix, markers, heritability=0.5) == pytest.approx(expected, rel=1e-4)


def test_the_same_markers_are_sampled_however_the_file_is_cut(population):
    whole, cut = (genomic_relationships(np.array_split(population[:60], parts, axis=1)) for parts in (1, 7))
    assert 500 < whole.sampled.shape[1] < whole.markers
    assert cut.sampled == pytest.approx(whole.sampled, abs=1e-6)
