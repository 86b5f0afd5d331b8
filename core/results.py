"""One design's results, as attributes for Python and as a mapping for JSON."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, ClassVar


@dataclass(frozen=True)
class Result(Mapping[str, Any]):
    """Reads as `result.cost` or as `result["cost"]`."""

    as_html: ClassVar[Callable[["Result"], str | None]]
    """The package's front door supplies it, so that nothing down here imports the reports."""

    def __iter__(self) -> Iterator[str]:
        return iter(_names(type(self)))

    def __len__(self) -> int:
        return len(_names(type(self)))

    def __getitem__(self, name: str) -> Any:
        if name not in _names(type(self)):
            raise KeyError(name)
        return getattr(self, name)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, the same as `--json` prints."""
        return {name: _plain(value) for name, value in self.items()}

    def _repr_html_(self) -> str | None:
        """Tables, for a notebook."""
        return Result.as_html(self)


@cache
def _names(kind: type[Result]) -> tuple[str, ...]:
    return tuple(one.name for one in fields(kind) if one.repr)


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


@dataclass(frozen=True)
class Wording:
    """What the scheme calls things, for reports. Parameters go by name, and traits as `traits.NAME`."""

    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    currency: str = ""
    goal_unit: str = "goal units"
    priced: bool = False
    """The goal is in money."""
    example_inputs: bool = False


@dataclass(frozen=True)
class TraitResult(Result):
    unit: str
    gain_per_year: float
    gain_per_generation: float
    genomic_reliability: float
    """In the unselected base."""
    index_value: float
    """The value per unit on which the indexes are built: `value`, unless desired gains set it."""
    genetic_variance: float
    """This and the next two are among the candidates, at the scheme's horizon."""
    phenotypic_variance: float
    heritability: float
    base_genetic_variance: float
    base_heritability: float
    discounted_return: float | None = None
    discounted_expressions: float | None = None
    """Of one unit of superiority in every path's first cohort."""


@dataclass(frozen=True)
class YearResult(Result):
    """Accuracy and variance are those of the cohort born as the year starts; the merit is of those born as it ends."""

    year: int
    gain: float
    cumulative_gain: float
    merit_born: float
    """It trails `cumulative_gain` while selected parents have not yet had their offspring."""
    traits: dict[str, float]
    """Cumulative gain by trait."""
    accuracy: float
    """Of the last stage, as a mean over the paths."""
    genomic_reliability: dict[str, float]
    genetic_variance: float
    genic_share: float
    """Of the genic variance, what drift and selection have left."""
    inbreeding: float
    """Since the plan began."""
    cost: float
    returns: float | None
    net_present_value: float | None
    """Of the years so far."""


@dataclass(frozen=True)
class IndexWeight(Result):
    source: str
    trait: str | None
    weight: float
    """In the goal, per unit of the record."""


@dataclass(frozen=True)
class StageResult(Result):
    age: float
    entering: float
    kept: float
    accuracy: float
    """The correlation of the stage's criterion with the breeding goal, among all the path's candidates."""
    within_family_accuracy: float
    """The same among full sibs."""
    superiority: float
    """In the breeding goal, of those left after this stage."""
    traits: dict[str, float]
    """The same, by trait."""
    index_weights: list[IndexWeight]
    parents: float | None = None
    """How many of those entering become parents, where these are not simply the lines finally kept."""


@dataclass(frozen=True)
class PathResult(Result):
    age: float
    superiority: float
    gain_per_year: float
    """The path's part of the whole."""
    traits: dict[str, float]
    """Its superiority by trait."""
    stages: list[StageResult]
    ages: list[StageResult]
    """In place of stages, when generations overlap."""
    parents_used: float
    effective_parents: float
    """The number that, used equally, would have the same sum of squared contributions."""
    offspring_per_parent: float
    """In a cohort. Where use is unequal, that of the average offspring's own parent."""


@dataclass(frozen=True)
class CostResult(Result):
    name: str
    count: float
    price: float
    cost: float


@dataclass(frozen=True)
class LimitResult(Result):
    limit: str
    value: float
    bound: float
    met: bool


@dataclass(frozen=True)
class Evaluation(Result):
    name: str
    currency: str
    model: dict[str, str | int]
    parameters: dict[str, float | str]
    cost: float
    budget: float | None
    feasible: bool
    limits: list[LimitResult]
    gain_per_year: float
    gain_per_generation: float
    generation_interval: float
    inbreeding_per_generation: float
    inbreeding_per_year: float
    effective_size: float
    traits: dict[str, TraitResult]
    genetic_correlations: dict[str, dict[str, float]]
    paths: dict[str, PathResult]
    costs: list[CostResult]
    years: list[YearResult]
    """Empty, and the figures after `notes` None, unless the scheme is a plan over years."""
    notes: list[str] = field(default_factory=list)
    """Inputs that do nothing or are probably not meant, and figures that the model had to bound."""
    wording: Wording = field(default_factory=Wording, repr=False, compare=False)
    variety_merit: float | None = None
    """Of lines: the mean of those finally kept, above the unselected base."""
    chance_to_beat_check: float | None = None
    cumulative_gain: float | None = None
    cumulative_gain_sd: float | None = None
    """Among programmes that follow the plan, by chance alone."""
    cumulative_inbreeding: float | None = None
    upfront_cost: float | None = None
    peak_cost: float | None = None
    total_cost: float | None = None
    total_budget: float | None = None
    discounted_return: float | None = None
    """This and the rest need `economics`."""
    discounted_cost: float | None = None
    net_present_value: float | None = None
    return_on_investment: float | None = None
    payback_year: float | None = None


@dataclass(frozen=True)
class PopulationEvaluation(Evaluation):
    """One of several. Its costs are its own, without those that all share, and its returns are those of its genes."""

    share: float = 1.0


@dataclass(frozen=True)
class JointEvaluation(Evaluation):
    """Gains are sums by share, and inbreeding is that of the worst population. Paths go by `population.path`."""

    populations: dict[str, PopulationEvaluation] = field(default_factory=dict)
