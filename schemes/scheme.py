"""The whole scheme, and every rule that its designs must keep."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PlainValidator, PrivateAttr, ValidationInfo

from ..core.errors import InputError, Origin, Place, Problem, unknown
from ..numerics.arrays import Array
from .designs import Designs
from .document import Document, Entries
from .expressions import UNKNOWN
from .genome import Genome
from .goal import goal_rules
from .limits import MOST_GAIN, Aim, Comparison, Limits, limit_rules, objective_rules, result_names
from .lines import line_rules
from .numbers import ONE, Amount, AnyNumber, Kind, Number, Years
from .parameters import (
    PLAN_RESULTS,
    PROFIT_RESULTS,
    RESULTS,
    VARIETY_RESULTS,
    Parameters,
    choice_misuse,
    in_order,
    parameter_rules,
    sources,
    underlying,
)
from .parts import Listed, Part, choose, reading
from .paths import Paths
from .plan import Economics, Horizon, cohort_count, plan_rules
from .reference import ReferenceGroup, reference_rules, twice_counted
from .reproduction import offspring_limits, reproduction_rules
from .rules import Rule, first_broken, first_problems
from .sizes import record_count_rules, reference_size_rule
from .sources import Genotype, Sibs, Source
from .spelling import spelling_rules
from .switches import switch_rules
from .traits import Trait, TraitCorrelation, correlation_rules

MOST_STAGES_ON_LATEST = 8

_MEASURED = ("traits", "correlations", "genome")


def _horizon(value: object, info: ValidationInfo) -> Horizon | str | None:
    if isinstance(value, Entries):
        return Horizon.model_validate(value, context=info.context)
    return choose(
        "horizon", str(value), ("equilibrium", "cycle", "{years: 10}"), ("model", "horizon"), reading(info).problems
    )


class Model(Part):
    horizon: Annotated[Horizon | str | None, PlainValidator(_horizon, Horizon | Literal["equilibrium", "cycle"])] = None
    population: Literal["finite", "infinite"] = "finite"
    criterion: Literal["index", "latest"] = "index"
    estimates: Literal["base", "current"] = "base"
    genomic_evaluation: Literal["multi_trait", "single_trait"] = "multi_trait"
    year_classes: Literal["interbreed", "separate"] = "interbreed"


class Contributions(Part):
    inbreeding_per_generation: Annotated[
        Number, Kind("Give a rate from 0.00001 to 0.5, such as 0.01 for 1%.", 1e-5, 0.5, continuous=True)
    ]


@dataclass(frozen=True)
class Recipe:
    """What a scheme was made from, so that it can be read again with a key changed. Equal schemes may differ in it."""

    document: Document = field(compare=False)
    settings: tuple[Mapping[str, object], ...] = field(default=(), compare=False)


class Scheme(Part):
    """A checked, frozen breeding scheme, as `breedopt.load` returns it."""

    format: Literal["1"] = "1"
    name: str = ""
    description: str = ""
    currency: str = ""
    example_inputs: bool = False
    """Its numbers are examples, and reports say so."""
    parameters: Parameters = Field(default_factory=dict)
    traits: Annotated[dict[str, Trait], Field(min_length=1, max_length=100)]
    correlations: Annotated[tuple[TraitCorrelation, ...], Listed] = ()
    genome: Genome | None = None
    reference: Annotated[dict[str, ReferenceGroup], Field(max_length=200)] = Field(default_factory=dict)
    paths: Paths | None = None
    contributions: Contributions | None = None
    costs: Annotated[dict[str, AnyNumber], Field(max_length=1000)] = Field(default_factory=dict)
    cohort_interval: Years = ONE
    budget: Amount | None = None
    total_budget: Amount | None = None
    model: Model = Model()
    economics: Economics | None = None
    objective: Aim = MOST_GAIN
    limits: Limits = ()

    _origin: Origin = PrivateAttr(default_factory=Origin)
    _recipe: Recipe = PrivateAttr()
    _as_written: "Scheme | None" = PrivateAttr(default=None)
    """The scheme before any parameter was set."""

    @property
    def horizon(self) -> str:
        if isinstance(self.model.horizon, Horizon):
            return "years"
        return self.model.horizon or ("cycle" if self.paths and self.paths.lines else "equilibrium")

    @cached_property
    def plan_years(self) -> int:
        """0 unless the scheme is a plan over years."""
        return round(self.model.horizon.years.evaluate({}).item()) if isinstance(self.model.horizon, Horizon) else 0

    @cached_property
    def cohort_count(self) -> int:
        """The cohorts that are selected in a plan; without one, a single cohort stands for all."""
        return cohort_count(self.plan_years, self.cohort_interval.evaluate({}).item()) if self.plan_years else 1

    @property
    def results(self) -> tuple[str, ...]:
        """The numbers that each of its designs has."""
        lines = self.paths and self.paths.lines
        varieties = VARIETY_RESULTS[: 2 if lines.check else 1] if lines else ()
        plan = PLAN_RESULTS if self.horizon == "years" else ()
        return RESULTS + varieties + plan + (PROFIT_RESULTS if self.economics else ())

    @property
    def selection_paths(self) -> Paths:
        if self.paths is None:
            raise self.error([Problem((), "'paths' is missing, so nothing is selected. Add it.")])
        return self.paths

    @property
    def members(self) -> Mapping[str, "Scheme"]:
        """Its populations, if it has the key `populations`."""
        return {}

    @property
    def all_paths(self) -> list[Paths]:
        """Of each population."""
        return [one.selection_paths for one in self.members.values() or [self]]

    @cached_property
    def all_numbers(self) -> list[tuple[Place, Number]]:
        return list(self.numbers())

    @cached_property
    def comparisons(self) -> list[tuple[Place, Comparison]]:
        written = [(("limits", at), one) for at, limit in enumerate(self.limits) for one in limit.comparisons]
        return [*written, *offspring_limits(self.paths)]

    @cached_property
    def limited(self) -> frozenset[str]:
        """The names in the limits."""
        return frozenset().union(*(one.left.names | one.right.names for _, one in self.comparisons))

    @property
    def result_names(self) -> list[str]:
        names = result_names(self.results, self.traits, [place for place, _ in self.all_numbers if place])
        return [*names, *self.budgets]

    @cached_property
    def budgets(self) -> dict[str, tuple[str, Number]]:
        """By key, the result that each budget caps, and its amount. A search varies the first where it varies one."""
        yearly = "peak_cost" if self.horizon == "years" else "cost"
        stated = {"budget": (yearly, self.budget), "total_budget": ("total_cost", self.total_budget)}
        return {key: (spent, amount) for key, (spent, amount) in stated.items() if amount}

    @cached_property
    def _parameter_order(self) -> list[str]:
        return in_order(self.parameters)[0]

    def error(self, problems: list[Problem]) -> InputError:
        return self._origin.error(problems)

    def located(self, problems: list[Problem]) -> list[str]:
        return self._origin.lines(problems)

    def sources(self) -> list[Source]:
        paths = self.paths.named().values() if self.paths else ()
        return [source for path in paths for source in path.sources()]

    def require_values(self, given: Collection[str]) -> None:
        """Refuse a design that leaves open a parameter without a value, or today's design if it makes no sense."""
        if self.todays_problems and not given:
            raise self.error(self.todays_problems)
        if problems := [
            Problem(parameter.place, f"this has no 'value' for today. Add one, or set it, as in --set {name}=10.")
            for name, parameter in self.parameters.items()
            if parameter.value is None and name not in given
        ]:
            raise self.error(problems)

    def designs(self, chosen: Mapping[str, Array] | None = None, count: int = 1) -> Designs:
        """Designs with these values, and today's for the other parameters."""
        values = dict(chosen or {})
        for name in self._parameter_order:
            if name not in values:
                number = self.parameters[name].value
                values[name] = number.evaluate(values) if number else UNKNOWN
        return Designs(values, count)

    @property
    def anchored(self) -> bool:
        """Whether some of its figures were measured under today's design, and so rest on that."""
        genome, related = self.genome, any(group.is_related for group in self.reference.values())
        among_relatives = related and genome is not None and bool(genome.observed or (genome.taper and genome.sample))
        return self.model.estimates == "current" or among_relatives

    @property
    def estimated(self) -> list[str]:
        """The constants that are genetic parameters or accuracies, and so no part of a design."""
        parameters = (self._as_written or self).parameters
        measured = [number for place, number in self.all_numbers if place[0] in _MEASURED or "reliability" in place[4:]]
        names = sources(frozenset().union(*(number.names for number in measured)), parameters)
        return [name for name in names if not underlying(frozenset([name]), parameters)]

    def todays_design(self, designs: Designs) -> Designs:
        """The design under which the file's estimates were measured, with these designs' estimates."""
        written = self._as_written or self
        today = written.designs()
        then = {name: today(one.measured_under) for name, one in written.parameters.items() if one.measured_under}
        valueless = [name for name, one in written.parameters.items() if one.value is None]
        shared = {name: designs.parameters[name] for name in (*self.estimated, *valueless)}
        return written.designs(then | shared, max(map(len, shared.values()), default=1))

    def number_rules(self, designs: Designs, *, constants: bool = True) -> Iterator[Rule]:
        """Each number on its own. One that rests on an unknown parameter is itself unknown, and breaks no rule."""
        for place, number in self.all_numbers:
            if not (constants or number.names):
                continue
            if number.fault:
                yield Rule(place, True, number.fault)
            for name in sorted(number.names - self.parameters.keys()):
                yield Rule(place, True, unknown("parameter", name, self.parameters))
            if constants:
                yield from choice_misuse(place, number, self.parameters)
            values = designs(number)
            refused = number.kind.refuses(values)
            if isinstance(number.tree, tuple):
                known = np.isfinite(sum(designs.parameters.get(name, UNKNOWN) for name in number.names))
                undefined = known & ~np.isfinite(values)
                message = f"'{number.text}' gives no finite number. Check for a division by zero or a huge power."
                yield Rule(place, undefined, message)
                refused = refused & np.isfinite(values)
            shown = (values,) if isinstance(number.tree, float) else (f"'{number.text}', here ", values, ",")
            yield Rule(place, refused, *shown, f" is not possible. {number.kind.mend}")

    def relation_rules(self, designs: Designs) -> Iterator[Rule]:
        """How the numbers and names fit together."""
        for trait in self.traits.values():
            yield from trait.rules(designs)
        yield from correlation_rules(self.traits, self.correlations, designs)
        yield from reference_rules(self.genome, self.reference, self.traits, designs)
        horizon = self.model.horizon
        for group in self.reference.values():
            yield from group.growth_rules(self.paths, designs, plan=isinstance(horizon, Horizon))
        if self.total_budget and not isinstance(horizon, Horizon):
            mend = "Write 'budget' for the most that a year may cost, or add 'model: {horizon: {years: 10}}'."
            yield Rule(("total_budget",), True, f"this caps the sum of a plan over years. {mend}")
        if isinstance(horizon, Horizon):
            yield from plan_rules(horizon, self.cohort_interval, self.all_numbers, designs)
        elif self.economics:
            yield Rule(("economics",), True, "this needs a plan over years. Add 'model: {horizon: {years: 20}}'.")
        if self.paths is None:
            return
        for name, path in self.paths.named().items() if isinstance(horizon, Horizon) else ():
            if path.stages and not path.age:
                age, step = self.paths.age(name, designs), designs(self.cohort_interval)
                mend = ". Lower 'cohort_interval', or give the path an 'age'."
                yield Rule(
                    path.place,
                    age < step - 1e-9,
                    "its stages take ",
                    age,
                    " years, less than the cohort interval",
                    mend,
                )
        yield from twice_counted(self.reference, self.traits, self.paths)
        if self.economics:
            yield from self.economics.rules(self.paths, self.traits, designs)
        yield from self.paths.rules(designs)
        yield from switch_rules(self)
        finite = self.model.population == "finite"
        yield from line_rules(self, designs)
        yield from reproduction_rules(self.paths, designs, managed=bool(self.contributions), finite=finite)
        yield from goal_rules(self.traits, designs)
        if self.model.estimates == "current":
            mend = "'estimates: current' were measured under today's design, so this needs a 'value'. Add it."
            for parameter in (self._as_written or self).parameters.values():
                yield Rule(parameter.place, parameter.searched and parameter.value is None, mend)
        stated = any(isinstance(source, Genotype) and source.reliability for source in self.sources())
        for source in self.sources():
            yield from source.rules(self.traits, designs)
            unstated = isinstance(source, Genotype) and not source.reliability
            if self.genome is None and (unstated or (isinstance(source, Sibs) and source.genotyped and not stated)):
                mend = "Add 'genome' and 'reference', or give the genotype source a 'reliability: {trait: 0.5}'."
                yield Rule(source.place, True, f"nothing says how accurate this genotype is. {mend}")
        for name, path in self.paths.named().items():
            lender = self.paths.lender(name)
            count = len(path.stages) + (len(lender.stages) if lender else 0)
            if self.model.criterion == "latest" and count > MOST_STAGES_ON_LATEST:
                message = f"criterion 'latest' allows {MOST_STAGES_ON_LATEST} stages, not {count}. Use 'index'."
                yield Rule(path.at("stages"), True, message)

    def screen(self, designs: Designs) -> dict[int, Rule]:
        """The designs of a batch that make no sense, by row, each with the first rule that it breaks."""
        with np.errstate(all="ignore"):
            empty = [
                Rule(self.parameters[name].place, ~np.isfinite(values), values, " is no value. Give a number.")
                for name, values in designs.parameters.items()
            ]
            rules = (*empty, *self.number_rules(designs, constants=False), *self.relation_rules(designs))
        return first_broken(rules, designs.count)

    def problems(self) -> list[Problem]:
        """All that is wrong, each cause once; nothing if a search could mend it by choosing other values."""
        searched = {name: UNKNOWN for name, parameter in self.parameters.items() if parameter.searched}
        needs_today = self.model.estimates == "current" and self._as_written is None
        if self.todays_problems and (needs_today or not searched or self._problems(self.designs(searched))):
            return self.todays_problems
        return []

    @cached_property
    def todays_problems(self) -> list[Problem]:
        return self._problems(self.designs())

    def _problems(self, today: Designs) -> list[Problem]:
        problems = first_problems(chain(self.number_rules(today), spelling_rules(self.all_numbers, self.parameters)))
        faulty = {problem.place for problem in problems}
        today.forget(number for place, number in self.all_numbers if place in faulty)
        results = self.result_names
        rules = chain(
            parameter_rules(self.parameters, today),
            self.relation_rules(today),
            self._size_rules(),
            objective_rules(("objective",), self.objective, results, self.parameters),
            limit_rules(self.limits, results, self.parameters),
        )
        return problems + first_problems(rules) or self._problems_when_measured(today)

    def _problems_when_measured(self, today: Designs) -> list[Problem]:
        stated = [one for one in self.parameters.values() if one.measured_under]
        if not stated or not self.anchored:
            return []
        return [
            Problem(stated[0].at("measured_under"), f"the design of that time makes no sense: {rule.problem()}")
            for rule in self.screen(self.todays_design(today)).values()
        ]

    def _size_rules(self) -> Iterator[Rule]:
        plan = self.horizon == "years"
        yield reference_size_rule(self.reference, self.traits, plan=plan)
        if self.paths:
            yield from record_count_rules(self.paths, self.traits, plan=plan)
