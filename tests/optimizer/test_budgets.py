"""A plan's `budget` holds in every year, and `total_budget` for their sum."""

import itertools

import breedopt
import numpy as np
import pandas as pd
import pytest
from breedopt.studies.frontiers import trace_frontier
from cases import GENOTYPE, SCENARIOS, one_trait, path


def plan(**more):
    """Year 1 pays for the first cows, and the years from 3 on for the later ones."""
    sires = path("calves", (20, GENOTYPE), age=2.5)
    sires["stages"][0]["cost"] = 40
    return one_trait(
        {"sires": sires, "dams": {"candidates": 200, "age": 3.5, "stages": [{"keep": 200}]}},
        parameters={
            "first": {"value": 9000, "min": 0, "max": 9000, "step": 20},
            "later": {"value": 0, "min": 0, "max": 3000, "step": 20},
            "calves": {"value": 100, "min": 100, "max": 2000, "step": 50},
        },
        genome={"segments": 1000},
        reference={"herd": {"initial": "first", "cost": 100}, "young": {"added": "later", "start": 3, "cost": 70}},
        model={"horizon": {"years": 6}},
        **more,
    )


def enumerated(budget=np.inf, total_budget=np.inf):
    """Gain rises with `first`, so for each choice of the others it takes all that is left."""
    grid = pd.DataFrame(itertools.product(range(0, 3001, 20), range(100, 2001, 50)), columns=["later", "calves"])
    grid = grid[40 * grid.calves + 70 * grid.later <= budget]
    left = np.minimum(budget - 40 * grid.calves, total_budget - 6 * 40 * grid.calves - 4 * 70 * grid.later)
    grid = grid.assign(first=np.minimum(left // 2000 * 20, 9000))[left >= 0]
    return breedopt.sweep(plan(), grid).gain_per_year.max()


def test_what_is_spent_up_front_counts_in_the_first_year():
    assert not breedopt.evaluate(plan(budget=200_000)).feasible
    assert breedopt.evaluate(plan(budget=904_000, total_budget=924_000)).feasible
    assert not breedopt.evaluate(plan(budget=904_000), total_budget=923_999).feasible
    table = breedopt.sweep(plan(budget=104_000), pd.DataFrame({"first": [1000, 1020, -1]}))
    assert table.feasible.tolist() == [True, False, False]


@pytest.mark.parametrize(
    "budgets", [{"budget": 60_000}, {"total_budget": 200_000}, {"budget": 60_000, "total_budget": 250_000}], ids=str
)
def test_optimum_and_shadow_prices_meet_enumeration(budgets):
    result, best = breedopt.optimize(plan(**budgets), extra=10_000), enumerated(**budgets)
    assert result.best.feasible
    assert result.objective_value == pytest.approx(best, rel=1e-4)
    for effect, (key, amount) in zip(result.limits, budgets.items(), strict=True):
        richer = enumerated(**budgets | {key: amount + 10_000})
        assert (effect.limit, effect.reoptimized) == (key, pytest.approx(richer - best, abs=1e-4 * best))
    assert result.next_money.reoptimized == result.limits[0].reoptimized


@pytest.mark.parametrize(("key", "amounts"), [("budget", [30_000, 50_000]), ("total_budget", [90_000, 150_000])])
def test_the_frontier_varies_the_budget_that_the_plan_has(key, amounts):
    result = breedopt.frontier(plan(**{key: 1e5}), amounts)
    assert result.varied == key
    found = [point.objective_value for point in result.points]
    assert found == pytest.approx([enumerated(**{key: amount}) for amount in amounts], rel=1e-4)


def test_a_batch_varies_the_total(tmp_path):
    breedopt.new("dairy-plan", tmp_path / "plan.yaml")
    (tmp_path / "rows.csv").write_text("total_budget\n5000000\n4000000\n")
    rows = breedopt.batch(tmp_path / "rows.csv", scheme=tmp_path / "plan.yaml", optimize=True, jobs=1).scenarios
    assert [row.results["total_cost"] for row in rows] == pytest.approx([5e6, 4e6], rel=0.02)


def test_budgets_that_cannot_hold_are_named():
    with pytest.raises(breedopt.InputError, match=r"total_budget: .* cheapest costs 24000 in all"):
        breedopt.optimize(plan(budget=1e5, total_budget=20_000))
    with pytest.raises(breedopt.InputError, match="total_budget: this caps the sum of a plan"):
        breedopt.load(one_trait({"lines": path(100, (10, {"source": "own"}))}, total_budget=5))


@pytest.mark.parametrize("name", ["plan", "maize-two-pools"])
def test_a_frontiers_outlines_say_what_its_evaluations_do(name):
    scheme = breedopt.load(plan(total_budget=300_000) if name == "plan" else SCENARIOS / f"{name}.yaml")
    like = breedopt.evaluate(scheme)
    frontier = trace_frontier(scheme, [like.total_budget or like.budget], like=like)
    (point,) = frontier.points
    whole = breedopt.evaluate(scheme, **{key: point.best.parameters[key] for key in frontier.searched})
    for key in ("gain_per_year", "cost", "peak_cost", "total_cost", "effective_size"):
        assert getattr(point.best, key) == pytest.approx(whole[key], rel=1e-6)
    assert (point.best.parameters, point.best.costs) == (whole.parameters, whole.costs)
