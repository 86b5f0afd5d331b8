import html
import re
from xml.etree import ElementTree

import breedopt
import pytest
from breedopt.reports.numbers import measure
from breedopt.studies import confidence
from breedopt.studies.confidence import odds, stress_trials
from cases import SCENARIOS
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm


def mass_selection(name="mass", *, kept=20, heritability=0.25, age=2, cost=1, **more):
    stage = {"keep": kept, "cost": cost, "information": [{"source": "own"}]}
    path = {"candidates": "tested" if "tested" in more.get("parameters", ()) else 200, "age": age, "stages": [stage]}
    return {
        "name": name,
        "currency": "EUR",
        "model": {"horizon": "cycle", "population": "infinite"},
        "traits": {"body_weight": {"unit": "kg", "heritability": heritability, "phenotypic_sd": 10, "value": 2}},
        "paths": {"sires": path, "dams": path},
        **more,
    }


def choosing(today, **more):
    """The budget pays for 400 of each sex."""
    tested = {"value": today, "min": 20, "max": 1000, "label": "Animals weighed", "unit": "a year"}
    return mass_selection(budget=800, parameters={"tested": tested, **more.pop("parameters", {})}, **more)


def gain(tested):
    """The breeder's equation, in EUR."""
    return 2 * norm.pdf(norm.isf(20 / tested)) / (20 / tested) * 0.25 * 10 / 2


def words(page):
    return " ".join(html.unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", page, flags=re.S)).split())


def first_screen(page):
    return words(page.partition("<nav>")[0])


@given(st.floats(1e-9, 1e12))
def test_a_prediction_has_three_digits(value):
    shown = measure(value).replace(",", "")
    assert float(shown) == pytest.approx(value, rel=0.005)
    assert len(shown.replace(".", "").strip("0")) <= 3


def test_it_says_what_to_change_what_that_brings_and_costs_and_how_sure_it_is():
    text = first_screen(breedopt.report(choosing(100, example_inputs=True)))
    lead = gain(400) - gain(100)
    assert f"it brings {lead / gain(100):.0%} more gain, for 600 EUR more a year" in text
    assert "Animals weighed (a year) 100 400" in text
    assert f"body weight (kg) {gain(100) / 2:.2f} {gain(400) / 2:.2f}" in text
    assert f"(EUR per animal) {gain(100):.2f} {gain(400):.2f}" in text
    assert f"once {round(600 / lead, -1):.0f} animals" in text
    assert f"is then {0.75 * lead:.1f} to {1.25 * lead:.1f} EUR per animal" in text  # gain is proportional to h²
    assert "inputs are examples" in text


def test_a_design_that_is_nearly_best_is_kept_unless_it_is_over_budget():
    assert "Keep today's design" in (text := first_screen(breedopt.report(choosing(395))))
    assert "examples" not in text
    assert "Today's design is 10 EUR over the budget" in (text := first_screen(breedopt.report(choosing(405))))
    assert "Keep" not in text


def test_a_parameter_that_was_set_is_named_as_held():
    scheme = breedopt.load(
        choosing(100, kept="kept", parameters={"kept": {"value": 20, "min": 5, "max": 20}}), tested=50
    )
    assert "Held as they were set, and not searched: Animals weighed (50)" in first_screen(breedopt.report(scheme))


def test_the_chance_of_a_lead_is_that_of_the_input_passing_the_break_even():
    # Twice the candidates cost 400 * price more, and are worth 1,000 times their extra gain.
    even = 1000 * (gain(400) - gain(200)) / 400
    price = {"price": {"value": 1, "uncertain": [0, 4]}}
    scheme = breedopt.load(choosing(200, cost="price", parameters=price, objective="max 1000 * gain_per_year - cost"))
    assert odds(scheme, {"tested": 400}, 0).chance_ahead == pytest.approx(even / 4, abs=0.002)


def test_a_lead_that_a_wrong_heritability_would_reverse_is_called_unsafe():
    genomic = mass_selection("genomic")
    stages = [{"keep": 20, "information": [{"source": "genotype", "reliability": 0.26}]}]
    genomic["paths"] = {sex: {**path, "stages": stages} for sex, path in genomic["paths"].items()}
    assert min(trial.lead for trial in stress_trials(breedopt.load(genomic), breedopt.load(mass_selection()))) < 0
    assert "The lead is not safe" in breedopt.compare(genomic, mass_selection())._repr_html_()


def test_a_plans_extra_money_is_given_for_as_many_years_as_its_return():
    scheme = choosing(100, objective="cumulative_gain") | {"model": {"horizon": {"years": 3}, "population": "infinite"}}
    assert "1,000 EUR more a year (3,000 EUR over the 3 years)" in words(breedopt.optimize(scheme)._repr_html_())


def test_a_comparison_explains_the_pair_that_it_names():
    schemes = [mass_selection("slow", age=8), mass_selection("strict", kept=5), mass_selection("loose")]
    text = words(breedopt.report(breedopt.compare(*schemes)))
    assert re.search("“strict” is best.* than “loose”.* chiefly because it keeps a smaller share", text)
    assert "What “strict” gains a year over this scheme" in text
    assert "over “loose”" in text


def test_a_tie_names_no_winner():
    tie = breedopt.compare(mass_selection("a"), mass_selection("b"), mass_selection("c", kept=90))
    assert tie.tied == ["a", "b"]
    for result in (tie, breedopt.batch(mass_selection("a"), mass_selection("b"))):
        assert "“a” and “b” do equally well" in result._repr_html_()
        assert "is best" not in result._repr_html_()
    assert "cheapest by 400 EUR" in breedopt.compare(mass_selection(), mass_selection("b", cost=2))._repr_html_()


def test_an_input_that_only_moves_the_cost_gets_a_tornado_of_the_cost():
    scheme = choosing(100, cost="price", parameters={"price": {"value": 1, "uncertain": [0.5, 1.5]}})
    text = words(breedopt.report(scheme)).partition("Sensitivity to the inputs With")[2]
    assert "whatever the uncertain inputs are. They change its cost" in text
    assert re.search(r"Cost per year \(EUR\) price: 0.550 to 1.45 One input at a time", text)


def test_cautions_reach_every_report():
    scheme = mass_selection(parameters={"spare": 1})
    for subject in (scheme, breedopt.compare(scheme, mass_selection("other", kept=90)), breedopt.batch(scheme)):
        assert "spare: nothing uses this" in first_screen(breedopt.report(subject))


def test_no_code_name_is_left():
    text = words(breedopt.report(SCENARIOS / "dairy-progeny-test.yaml"))
    assert re.findall(r"\w+_\w+", text) == []


def test_control_characters_spoil_no_page_or_picture():
    odd = "a\x00\x0b\x1b\ufffeb"
    scheme = choosing(100, costs={odd: 1}, description=odd) | {"name": odd, "currency": odd}
    scheme["parameters"]["tested"]["label"] = odd
    page = breedopt.report(scheme)
    assert not re.search("[\x00\x0b\x1b\ufffe]", page)
    pictures = re.findall("<svg.*?</svg>", page, re.S)
    assert [ElementTree.fromstring(one).tag.endswith("svg") for one in pictures] == [True] * 3


@pytest.mark.parametrize("name", ["wheat", "maize-two-pools"])
def test_wrong_inputs_tried_in_one_call_give_what_a_scheme_for_each_gives(name, monkeypatch):
    scheme = breedopt.load(SCENARIOS / f"{name}.yaml")
    key = next(key for key, one in scheme.parameters.items() if one.searched and not one.options)
    design = {key: breedopt.evaluate(scheme).parameters[key] + 1}
    with monkeypatch.context() as patched:
        patched.delattr(confidence, "_alone")
        together = confidence.stress_trials_against_today(scheme, design)
    monkeypatch.setattr(confidence, "_together", lambda *_: None)
    alone = stress_trials(breedopt.load(scheme, **design), scheme)
    assert together
    for one, other in zip(together, alone, strict=True):
        assert (one.input, one.feasible) == (other.input, other.feasible)
        assert (one.objective, one.lead) == pytest.approx((other.objective, other.lead), rel=1e-6, abs=1e-6)
