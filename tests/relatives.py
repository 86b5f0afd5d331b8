"""Errors against the simulated programmes whose reference is their own families."""

import breedopt
import numpy as np
from cases import recurrent_scheme, stored


def accuracies(case):
    """Year by year, in a stored recurrent scheme. Its first cohort came from the 100 founders."""
    scheme = recurrent_scheme(case)
    years = [breedopt.evaluate(scheme, kept=50).years[0], *breedopt.evaluate(scheme).years[1:]]
    return [
        year.accuracy if case.get("selection", True) else year.genomic_reliability["merit"] ** 0.5 for year in years
    ]


def panel_errors():
    return [
        breedopt.genomic_accuracy(case["scheme"]).traits["merit"].accuracy - case["simulated"]["accuracy"]["mean"]
        for case in stored("panels.json")
    ]


def sib_test_errors():
    """In accuracy, in accuracy within families, and relative in gain."""
    errors = []
    for case in stored("sib-test.json"):
        result, simulated = breedopt.evaluate(case["scheme"]), case["simulated"]
        stage = result.paths["sires"].stages[0]
        accuracies = [stage[name] - simulated[name]["mean"] for name in ("accuracy", "within_family_accuracy")]
        errors.append([*accuracies, result.gain_per_generation / simulated["gain_per_generation"]["mean"] - 1])
    return np.transpose(errors)


def own_reference_errors():
    """Relative, in cumulative gain and in the mean rate of inbreeding from year 3 on."""
    errors = []
    for case in stored("own-reference.json"):
        result, simulated = breedopt.evaluate(case["scheme"]), case["simulated"]
        left = [1 - year.inbreeding for year in result.years[1:]]
        rate = 1 - (left[-1] / left[0]) ** (1 / (len(left) - 1))
        errors.append(
            [
                result.cumulative_gain / simulated["cumulative_gain"]["mean"] - 1,
                rate / simulated["inbreeding_per_generation"]["mean"] - 1,
            ]
        )
    return np.transpose(errors)


def own_simulation_errors():
    """By kind of programme: relative, in gain and in the rate of inbreeding."""
    errors = {}
    for case in stored("own-simulations.json"):
        result, found = breedopt.evaluate(case["scheme"]), errors.setdefault(case["kind"], ([], []))
        for some, (name, simulated) in zip(found, case["simulated"].items(), strict=False):
            some.append(result[name] / simulated["mean"] - 1)
    return errors
