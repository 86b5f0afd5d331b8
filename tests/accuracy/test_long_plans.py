import numpy as np
import pytest
from breedopt.accuracy.ageing import fresh_equivalent


def test_a_long_plans_records_are_worth_what_each_cohorts_are_alone():
    lags = np.subtract.outer(np.arange(40), np.arange(40))
    counts = np.array([100.0, 5000.0])[:, None, None] * ((lags > 13) & (lags < 20))
    overlaps = 0.9 ** np.abs(lags)[None]
    given = {"among": overlaps, "heritability": np.array([0.3]), "segments": np.array([500.0])}
    whole = fresh_equivalent(counts, with_candidates=overlaps, **given)
    alone = [fresh_equivalent(counts[:, [at]], with_candidates=overlaps[:, [at]], **given) for at in range(40)]
    assert whole == pytest.approx(np.hstack(alone))
    assert whole[:, 14:].all()
