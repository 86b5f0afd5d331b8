"""Optima, frontiers and uncertainty as tables."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from ..core.results import Evaluation
from .numbers import count, digits_apart, measure, money
from .populations import money_rows
from .summary import frontier_wording, more_money
from .tables import Section, Table, design_table, section
from .words import cell, heading, label, limit_words, limited, quantity, with_unit
from .years import years_tables

if TYPE_CHECKING:
    from ..optimizer.search import Optimum
    from ..studies.frontiers import Frontier, ParetoFront
    from ..studies.uncertainty import Prospect, Uncertainty


def _table(columns: list[str], title: str, rows: list[list[str]]) -> list[Table]:
    return [Table(columns, [Section(title, rows)])] if rows else []


def limit_tables(designs: Mapping[str, Evaluation]) -> list[Table]:
    return _table(list(designs), "Limits", section("", list(designs.values()), _limits).rows)


def _limits(design: Evaluation) -> dict[str, str]:
    return {
        limit_words(one.limit, design.wording): cell(limited(one.limit), one.value)
        if one.met
        else f"{cell(limited(one.limit), one.value, digits_apart(one.value, one.bound))} (broken)"
        for one in design.limits
    }


def room(optimum: "Optimum", name: str) -> str:
    """The values of a parameter that do nearly as well as the best."""
    near = dict.fromkeys(map(count, optimum.near_optimal[name]))
    return (", " if name in optimum.options else " to ").join(near)


def margin_tables(optimum: "Optimum") -> list[Table]:
    best, extra, wording, aim = optimum.best, optimum.next_money, optimum.best.wording, quantity(optimum.objective)
    ranges = [
        [heading(name, wording), count(best.parameters[name]), room(optimum, name)] for name in optimum.near_optimal
    ]
    options = [
        [f"{label(name, wording)}: {option}", "breaks a limit" if value is None else cell(aim, value)]
        for name, values in optimum.options.items()
        for option, value in values.items()
    ]
    marginals = [
        [
            label(one.parameter, wording),
            count(one.value),
            cell(extra.measure, one.gain, 2),
            "; ".join(
                ["past its max"] * one.beyond_range + [f"breaks “{limit_words(each, wording)}”" for each in one.breaks]
            ),
        ]
        for one in extra.activities
    ]
    adds = f"Adds to {heading(extra.measure, wording)}"
    return [
        *_table(["Best", f"Within {100 * optimum.within:g}%"], "Room, if the others follow", ranges),
        *_table([heading(aim, wording)], "The best with each option", options),
        *_table(["Moves to", adds, ""], f"With {more_money(optimum)}", marginals),
        *_table([adds, "By moving to"], f"With {more_money(optimum)}, in one place", money_rows(optimum)),
    ]


def optimum_tables(optimum: "Optimum") -> list[Table]:
    designs = ({"Today": optimum.current} if optimum.current else {}) | {"Best": optimum.best}
    return [design_table(designs), *limit_tables(designs), *years_tables(optimum.best), *margin_tables(optimum)]


def _design_cells(design: Evaluation | None, searched: Sequence[str]) -> list[str]:
    return [count(design.parameters[name]) if design else "" for name in searched]


def frontier_tables(frontier: "Frontier") -> list[Table]:
    aim, wording = quantity(frontier.objective), frontier_wording(frontier)
    spent = "peak_cost" if frontier.varied == "budget" else "total_cost"
    rows = [
        [
            money(point.budget, ""),
            "no design" if point.objective_value is None else cell(aim, point.objective_value),
            money(getattr(point.best, spent) or point.best.cost, "") if point.best else "",
            *_design_cells(point.best, frontier.searched),
        ]
        for point in frontier.points
    ]
    columns = [heading(aim, wording), "spent", *(label(name, wording) for name in frontier.searched)]
    return _table(
        columns, with_unit("Budget" if frontier.varied == "budget" else "Total budget", frontier.currency), rows
    )


def pareto_tables(front: "ParetoFront") -> list[Table]:
    aims, wording = list(map(quantity, front.objectives)), front.points[0].design.wording
    rows = [
        [str(number), *map(cell, aims, point.objective_values), *_design_cells(point.design, front.searched)]
        for number, point in enumerate(front.points, start=1)
    ]
    columns = [*(heading(aim, wording) for aim in aims), *(label(name, wording) for name in front.searched)]
    return _table(columns, "Design", rows)


def uncertainty_tables(result: "Uncertainty") -> list[Table]:
    wording = result.wording
    prospects, aim = list(result.designs.values()), quantity(result.objective)

    def rows(cells: Mapping[str, Callable[["Prospect"], str]]) -> list[list[str]]:
        return [[name, *map(text, prospects)] for name, text in cells.items()]

    outcome = rows(
        {
            "at the stated values": lambda one: cell(aim, one.nominal),
            "mean": lambda one: cell(aim, one.mean),
            "5% point": lambda one: cell(aim, one.interval[0]),
            "95% point": lambda one: cell(aim, one.interval[1]),
            "mean regret (loss against hindsight)": lambda one: "" if one.regret is None else cell(aim, one.regret, 2),
        }
    )
    keeping = rows(
        {
            with_unit("mean cost", result.currency): lambda one: measure(one.mean_cost),
            "chance that all hold": lambda one: f"{one.chance_feasible:.0%}",
        }
    )
    design = [
        [heading(name, wording), *(count(one.parameters[name]) for one in prospects)]
        for name in prospects[0].parameters
    ]
    sections = [
        Section("Design", design),
        Section(heading(aim, wording), outcome),
        Section("Budget and limits", keeping),
    ]
    swings = [
        [
            label(one.input, wording),
            " to ".join(map(measure, one.input_values)),
            " to ".join(dict.fromkeys(cell(aim, end) for end in one.objective_values)),
            " to ".join(dict.fromkeys(map(measure, one.costs))),
        ]
        for one in result.tornado
    ]
    evens = [
        [label(one.input, wording), measure(one.value), one.better_below, one.better_above]
        for one in result.break_evens
    ]
    return [
        Table(list(result.designs), [one for one in sections if one.rows]),
        *_table(["90% interval", label(aim, wording), "cost"], "One input at a time", swings),
        *_table(["Value", "Better below", "Better above"], "Break-even", evens),
    ]
