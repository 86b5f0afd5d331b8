"""What does not settle is refused, and what is bounded is said, for just the designs concerned."""

import breedopt
import numpy as np
import pandas as pd
import pytest
from breedopt.numerics import fixed_point as iteration
from breedopt.numerics.notes import about, listening, note
from breedopt.numerics.thresholds import solve_threshold
from cases import OWN, SCENARIOS, one_trait, path


def restless(state):
    """The first design has a fixed point; the second runs away."""
    return state * [[0.5], [1]] + 1, state


def test_a_design_that_does_not_settle_is_refused_alone():
    with listening() as heard:
        found = iteration.fixed_point(restless, np.zeros((2, 1)), tolerance=1e-9)
    assert found[0] == pytest.approx(2)
    assert [(one.refuses, one.rows(2).tolist()) for one in heard] == [(True, [1])]
    with pytest.raises(breedopt.InputError, match="does not settle"):
        iteration.fixed_point(restless, np.zeros((2, 1)), tolerance=1e-9)


def test_a_threshold_that_is_not_found_is_refused():
    half = np.array([0.5])
    with pytest.raises(breedopt.InputError, match="does not settle"):
        solve_threshold(lambda *_: (half, half), half / 5, half * 2, half)


def test_only_the_last_round_is_heard():
    def step(state):
        note(state < 1, "small")
        return state / 2 + [[1], [0.1]], state

    with listening() as heard, about(np.array([1, 3]), 5):
        iteration.fixed_point(step, np.zeros((2, 1)), tolerance=1e-9)
    assert [one.rows(5).tolist() for one in heard] == [[3]]


def test_evaluate_and_sweep_refuse_an_unsettled_equilibrium(monkeypatch):
    model = {"horizon": "equilibrium", "population": "infinite"}
    scheme = one_trait({"lines": path(100, ("kept", OWN))}, model=model, parameters={"kept": 10})
    monkeypatch.setattr(iteration, "_MOST_ROUNDS", 1)
    monkeypatch.setattr(iteration, "_NEWTON_ROUNDS", 0)
    with pytest.raises(breedopt.InputError, match="does not settle"):
        breedopt.evaluate(scheme)
    table = breedopt.sweep(scheme, pd.DataFrame({"kept": [10, 100]}))  # without selection there is nothing to settle
    assert table.gain_per_year.isna().tolist() == table.reason.str.contains("does not settle").tolist() == [True, False]


def test_an_evaluation_carries_the_notes_of_check():
    (line,) = breedopt.evaluate(one_trait({"lines": path(100, (10, OWN))}, parameters={"chip": 25})).notes
    assert line.startswith("parameters.chip: nothing uses this")


def test_a_bound_that_acts_is_noted_for_its_design_alone():
    model = {"horizon": {"years": 100}}
    scheme = one_trait(dict.fromkeys(("sires", "dams"), path(1000, ("kept", OWN))), model=model, parameters={"kept": 1})
    assert "bounded" in breedopt.evaluate(scheme).notes[0]
    assert breedopt.sweep(scheme, {"kept": [500, 1]}).notes.str.contains("bounded").tolist() == [False, True]


@pytest.mark.parametrize("name", breedopt.library())
def test_ready_schemes_keep_clear_of_the_bounds(name):
    bounded = [line.split(":")[0] for line in breedopt.evaluate(SCENARIOS / f"{name}.yaml").notes if "bound" in line]
    assert bounded == []


def test_newtons_start_is_near_the_fixed_point_or_else_a_plain_step():
    mixing = np.array([[0.5, -0.3], [0.2, 0.6]])
    start = iteration.newton_start(lambda state: np.tanh(state @ mixing) + 0.1, np.zeros((1, 2)), np.eye(2))
    assert np.tanh(start @ mixing) + 0.1 == pytest.approx(start, abs=1e-7)
    # Newton's method leaps to where this has no value.
    with np.errstate(invalid="ignore"):
        start = iteration.newton_start(lambda state: np.sqrt(state), np.full((1, 1), 0.2), np.eye(1))
    assert start.item() == pytest.approx(0.2**0.5)
