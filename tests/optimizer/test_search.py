import itertools

import breedopt
import numpy as np
import pandas as pd
import pytest
from cases import GENOTYPE, OWN, SCENARIOS, by_id, one_trait, path, plant_scheme, stored
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("criterion", ["index", "latest"])
@pytest.mark.parametrize("problem", stored("plant-optima.json"), ids=by_id)
def test_enumerated_plant_optima_are_reached(problem, criterion, seed):
    result = breedopt.optimize(plant_scheme(problem, population="infinite", criterion=criterion), seed=seed)
    assert result.best.gain_per_generation == pytest.approx(problem["optimum"][criterion], rel=1e-4)
    assert result.best.cost <= problem["budget"] + 1e-8
    assert result.current is None


def priced(lines, *costs):
    for stage, cost in zip(lines["stages"], costs, strict=True):
        stage["cost"] = cost
    return {"lines": lines}


@settings(max_examples=12)
@given(st.floats(0.05, 0.8), st.integers(100, 3000), st.integers(20, 300), st.integers(10, 60), st.integers(0, 999))
def test_reference_against_candidates_matches_the_enumerated_closed_form(heritability, segments, record, chip, seed):
    budget, kept, captured = 200_000, 50, 0.9
    size = np.arange((budget - kept * chip) // (record + chip) + 1)
    share = kept / ((budget - size * (record + chip)) // chip)
    theta = size * captured * heritability / segments
    reliability = (1 + theta - np.sqrt((1 + theta) ** 2 - 4 * heritability * captured * theta)) / (2 * heritability)
    optimum = (norm.pdf(norm.isf(share)) / share * np.sqrt(reliability)).max()
    scheme = one_trait(
        priced(path("candidates", (kept, GENOTYPE)), chip),
        heritability,
        parameters={"size": {"min": 0, "max": 50_000}, "candidates": {"min": 1, "max": 50_000}},
        genome={"segments": segments, "captured": captured},
        reference={"all": {"size": "size", "cost": record + chip}},
        budget=budget,
    )
    best = breedopt.optimize(scheme, seed=seed).best
    assert best.gain_per_generation == pytest.approx(optimum, rel=1e-4)
    assert best.cost <= budget


def test_plates_steps_and_discounts_match_enumeration():
    ranges = {"born": range(100, 2001, 50), "tested": range(10, 121), "daughters": range(5, 101, 5)}
    stages = ("tested", OWN), (10, {"source": "progeny", "animals": "daughters"})
    scheme = one_trait(
        priced(path("born", *stages), "max(4, 12 - born / 150)", "40 + 3 * daughters"),
        parameters={name: {"min": r[0], "max": r[-1], "step": r.step} for name, r in ranges.items()},
        costs={"pens": "900 * ceil(tested / 24)"},
        budget=14_000,
        model={},
    )
    grid = breedopt.sweep(scheme, pd.DataFrame(itertools.product(*ranges.values()), columns=list(ranges)))
    optimum = grid[grid.feasible].gain_per_year.max()
    for seed in range(3):
        assert breedopt.optimize(scheme, seed=seed).best.gain_per_year == pytest.approx(optimum, rel=1e-4)


def test_the_same_seed_gives_the_same_answer():
    first, second = (breedopt.optimize(SCENARIOS / "dairy.yaml", seed=7) for _ in range(2))
    assert first.to_dict() == second.to_dict()
    assert first.best.gain_per_year > first.current.gain_per_year
    assert first.study.best_params.items() <= first.best.parameters.items()


def test_money_that_gains_nothing_is_not_spent():
    parameters = {"born": {"min": 10, "max": 300}, "brochures": {"min": 0, "max": 5000}}
    more = {"parameters": parameters, "costs": {"print": "2 * brochures"}, "budget": 5000}
    best = breedopt.optimize(one_trait(priced(path("born", (10, OWN)), 3), **more)).best
    assert (best.parameters, best.cost) == ({"born": 300, "brochures": 0}, 900)


def test_shares_and_ages_are_not_held_to_whole_numbers():
    source = {"source": "genotype", "reliability": {"merit": "quality"}}
    parameters = {"quality": {"min": 0, "max": 1}, "years": {"min": 1, "max": 5}}
    more = {"parameters": parameters, "costs": {"all": "100 * quality + 120 / years"}, "budget": 70}
    best = breedopt.optimize(one_trait({"lines": path(100, (10, source), age="years")}, **more)).best
    # The most sqrt(quality) / years on the budget line is at a third of the money for quality.
    assert best.parameters == pytest.approx({"quality": 0.7 / 3, "years": 120 / (70 * 2 / 3)}, rel=0.005)


def test_too_small_a_budget_says_what_the_cheapest_design_costs():
    with pytest.raises(breedopt.InputError, match=r"maize.yaml:\d+:1: budget: .* the cheapest costs 264 "):
        breedopt.optimize(breedopt.load(SCENARIOS / "maize.yaml", budget=263))
    assert breedopt.optimize(breedopt.load(SCENARIOS / "maize.yaml", budget=264)).best.cost == 264


def test_ranges_in_which_nothing_makes_sense():
    scheme = one_trait({"lines": path("born", (50, OWN))}, parameters={"born": {"min": 5, "max": 20}})
    with pytest.raises(breedopt.InputError, match=r"no design in the ranges makes sense.*50 are kept"):
        breedopt.optimize(scheme)


def test_a_scheme_with_nothing_to_search():
    result = breedopt.optimize(one_trait(priced(path(100, (10, OWN)), 1), budget=100))
    assert result.best == result.current


def test_renewal_is_traded_against_size():
    reference = {"all": {"size": "size", "renewed": "share", "cost": 1}}
    parameters = {"share": {"min": 0, "max": 1}, "size": {"min": 0, "max": 3000}}
    more = {"genome": {"segments": 500}, "reference": reference, "parameters": parameters, "budget": 300}
    scheme = one_trait({"lines": path(100, (10, GENOTYPE))}, **more)
    sizes = np.arange(300, 3001, 50)
    grid = breedopt.sweep(scheme, pd.DataFrame({"size": sizes, "share": 300 / sizes}))
    assert breedopt.optimize(scheme).best.gain_per_year == pytest.approx(grid.gain_per_year.max(), rel=1e-4)


def test_of_many_like_activities_the_cheapest_are_filled_first():
    # The groups differ only in price, so the best design for any total fills them from the cheapest up.
    prices, most, budget = np.arange(20, 32), 200, 21_000
    groups = {f"g{at}": {"size": f"n{at}", "cost": int(price)} for at, price in enumerate(prices)}
    scheme = one_trait(
        {"lines": path(300, (20, GENOTYPE))},
        parameters={f"n{at}": {"min": 0, "max": most} for at in range(len(prices))},
        genome={"segments": 1000},
        reference=groups,
        budget=budget,
    )
    sizes = np.clip((budget - most * (np.cumsum(prices) - prices)) // prices, 0, most)
    best = breedopt.evaluate(scheme, **{f"n{at}": size for at, size in enumerate(sizes)})
    found = breedopt.optimize(scheme)
    assert best.cost <= budget
    assert found.objective_value == pytest.approx(best.gain_per_year, rel=1e-6)
    assert found.designs_evaluated < 3000


@pytest.mark.parametrize("fee", [1000, 3659])
def test_a_set_up_fee_is_paid_only_if_it_is_repaid(fee):
    lines = path("born", (20, GENOTYPE))
    lines["stages"][0]["cost"] = 30
    ranges = {"dear": {"min": 0, "max": 2000}, "cheap": {"min": 0, "max": 50_000, "step": 10}}
    scheme = one_trait(
        {"lines": lines},
        parameters=ranges | {"born": {"min": 20, "max": 20_000}},
        genome={"segments": 500},
        reference={"dear": {"size": "dear", "cost": 25}, "cheap": {"size": "cheap", "cost": 12}},
        costs={"set_up": f"{fee} * min(1, cheap)"},
        budget=10_000,
    )
    grid = pd.DataFrame(itertools.product(range(20, 334), range(0, 800, 10)), columns=["born", "cheap"])
    grid["dear"] = (10_000 - 30 * grid.born - 12 * grid.cheap - fee * (grid.cheap > 0)) // 25
    best = breedopt.sweep(scheme, grid.query("dear >= 0")).nlargest(1, "gain_per_year").iloc[0]
    assert (best.cheap > 0) == (fee == 1000)
    assert breedopt.optimize(scheme).objective_value == pytest.approx(best.gain_per_year, rel=1e-6)
