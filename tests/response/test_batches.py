import copy

import breedopt
import generated
import numpy as np
import pandas as pd
import pytest
import yaml
from breedopt.numerics.surface import Surface
from breedopt.response import chunks
from breedopt.response.dynamics.generations import Population
from breedopt.response.information import single_step
from cases import SCENARIOS
from hypothesis import given
from hypothesis import strategies as st

DAIRY = yaml.safe_load((SCENARIOS / "dairy.yaml").read_text())


@pytest.mark.parametrize("name", ["dairy", "maize"])
def test_a_sweep_equals_its_designs_one_by_one(name):
    scheme, random = breedopt.load(SCENARIOS / f"{name}.yaml"), np.random.default_rng(1)
    today = breedopt.evaluate(scheme).parameters
    designs = pd.DataFrame({key: np.ceil(value * random.uniform(0.5, 2, 12)) for key, value in today.items()})
    for design, row in zip(designs.to_dict("records"), breedopt.sweep(scheme, designs).itertuples(), strict=True):
        alone = breedopt.evaluate(scheme, **design)
        assert (row.gain_per_year, row.cost) == pytest.approx((alone.gain_per_year, alone.cost), rel=1e-7)
        assert row.feasible == alone.feasible


def test_senseless_designs_are_masked_with_a_reason():
    designs = pd.DataFrame({"bull_calves": [2500, 10, np.nan, -5, 8000]}, index=list("abcde"))
    table = breedopt.sweep(DAIRY, designs)
    assert table.gain_per_year["a"] == pytest.approx(breedopt.evaluate(DAIRY).gain_per_year)
    assert table.gain_per_year.isna().tolist() == [False, True, True, True, False]
    assert table.feasible.tolist() == [True, False, False, False, False]
    assert "30 are kept, but only 10 enter" in table.reason["b"]


def test_genetic_parameters_can_be_swept():
    scheme = copy.deepcopy(DAIRY)
    scheme["parameters"] |= {"h2": 0.3, "link": -0.35, "worth": 8}
    scheme["traits"]["milk"]["heritability"], scheme["traits"]["fertility"]["value"] = "h2", "worth"
    scheme["correlations"][0]["genetic"] = "link"
    for name, values in {"h2": [0.1, 0.6, 1.0], "link": [-1, 0.2, 1.5], "worth": [0, 20, np.inf]}.items():
        gains = breedopt.sweep(scheme, pd.DataFrame({name: values})).gain_per_year
        assert gains[:2].tolist() == pytest.approx(
            [breedopt.evaluate(scheme, **{name: v}).gain_per_year for v in values[:2]]
        )
        assert np.isnan(gains[2])


def test_bad_columns_are_named():
    with pytest.raises(breedopt.InputError, match=r"(?s)Did you mean 'heifers'.*chip, row 1: 'dear' is not a number"):
        breedopt.sweep(DAIRY, pd.DataFrame({"heifer": [500, 600], "chip": [25, "dear"]}))


def test_an_empty_sweep():
    assert breedopt.sweep(DAIRY, pd.DataFrame({"heifers": []})).gain_per_year.empty


@given(st.floats(1e-6, 1e6), st.booleans())
def test_units_and_the_order_of_traits_change_nothing(scale, reverse):
    scheme = copy.deepcopy(DAIRY)
    scheme["traits"]["milk"] |= {"phenotypic_sd": 1000 * scale, "value": 0.1 / scale}
    if reverse:
        scheme["traits"] = dict(reversed(scheme["traits"].items()))
    assert breedopt.evaluate(scheme).gain_per_year == pytest.approx(breedopt.evaluate(DAIRY).gain_per_year, rel=1e-7)


@given(st.integers(0, 50_000), st.integers(0, 5000), st.integers(1, 5000))
def test_more_reference_records_never_lower_reliability(cows, bulls, more):
    before = breedopt.evaluate(DAIRY, reference_cows=cows, partner_bulls=bulls).traits
    after = breedopt.evaluate(DAIRY, reference_cows=cows, partner_bulls=bulls + more).traits
    assert all(0 < before[name].genomic_reliability < after[name].genomic_reliability < 0.9 for name in before)


def _spread_designs(scheme, count):
    today, random = breedopt.evaluate(scheme).parameters, np.random.default_rng(2)
    searched = [name for name, one in scheme.parameters.items() if one.searched]
    return pd.DataFrame({name: today[name] * random.uniform(0.6, 1.6, count) for name in searched})


def _generations(monkeypatch):
    """The number of designs in each generation that is worked out from now on."""
    sizes, generation = [], Population.generation
    monkeypatch.setattr(
        Population, "generation", lambda self, *given: sizes.append(self.programme.count) or generation(self, *given)
    )
    return sizes


def test_a_large_sweep_starts_near_the_equilibrium_and_ends_at_the_same(monkeypatch):
    scheme = breedopt.load(SCENARIOS / "bijma-dekkers.yaml", **{"model.horizon": "equilibrium"})
    designs, sizes = _spread_designs(scheme, 1500), _generations(monkeypatch)
    swept = breedopt.sweep(scheme, designs)
    assert sizes.count(max(sizes)) < sizes.count(min(sizes))
    # Halves are too small for pilots, and tens have their paths selected side by side.
    for rows in (slice(750), slice(750, None), slice(10)):
        pd.testing.assert_frame_equal(breedopt.sweep(scheme, designs[rows]), swept[rows], rtol=1e-6)


def test_a_design_is_not_refused_for_a_poor_start(monkeypatch):
    scheme = breedopt.load(SCENARIOS / "bijma-dekkers.yaml", **{"model.horizon": "equilibrium"})
    designs = _spread_designs(scheme, 1000)
    expected, guess = breedopt.sweep(scheme, designs), Surface.__call__
    monkeypatch.setattr(Surface, "__call__", lambda *given: guess(*given) * np.nan)
    with np.errstate(all="ignore"):
        pd.testing.assert_frame_equal(breedopt.sweep(scheme, designs), expected, rtol=1e-6)


def test_todays_design_is_traced_back_once_for_all_batches(monkeypatch):
    scheme = breedopt.load(DAIRY | {"model": DAIRY.get("model", {}) | {"estimates": "current"}})
    alone, designs = breedopt.evaluate(scheme, heifers=900), pd.DataFrame({"heifers": [900, 1000, 1100]})
    sizes = _generations(monkeypatch)
    assert breedopt.sweep(scheme, designs).gain_per_year[0] == pytest.approx(alone.gain_per_year, rel=1e-6)
    assert len(sizes) < 15


@pytest.mark.parametrize("genotyped", [True, False])
def test_many_groups_of_sibs_in_one_mean_tell_as_much_as_apart(monkeypatch, genotyped):
    groups = {
        f"of_{daughters}": {"size": size, "progeny": daughters, "renewed": 0.2, "genotyped": genotyped}
        for daughters, size in ((2, 20_000), (10, 8000), (50, 3000), (200, 2000))
    }
    scheme = DAIRY | {"reference": DAIRY["reference"] | groups}
    pooled = breedopt.evaluate(scheme)
    monkeypatch.setattr(single_step, "_MOST_APART", 99)
    apart = breedopt.evaluate(scheme)
    assert len(pooled.paths["sires"].stages[0].index_weights) < len(apart.paths["sires"].stages[0].index_weights)
    assert pooled.gain_per_year == pytest.approx(apart.gain_per_year, rel=2e-3)


def test_a_large_sweep_finds_the_same_of_two_equilibria(monkeypatch):
    """Near 1.55 sires, this scheme can settle with old sires or with young ones."""
    scheme, random = generated.scheme(347), np.random.default_rng(0)
    scheme["paths"]["sires"]["keep"], scheme["traits"]["t0"]["heritability"] = "kept", "h2"
    scheme["parameters"] = {"kept": 2, "h2": 1}
    designs = pd.DataFrame({"kept": random.uniform(0.6, 2.6, 300), "h2": random.uniform(0.5, 1, 300)})
    expected = breedopt.sweep(scheme, designs)
    monkeypatch.setattr(chunks, "_PILOTS", 40)
    pd.testing.assert_frame_equal(breedopt.sweep(scheme, designs), expected, rtol=1e-5)
