"""The charts of comparisons and batches, and any figure as SVG for a page."""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..core.files import printable
from ..core.results import Evaluation, Wording
from ..schemes.numbers import plain_number
from .words import capital, label, spaced

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from ..studies.outcomes import Outcome

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
"""Okabe and Ito's, which readers with any common colour blindness can tell apart."""

WIDTH = 7
"""Inches, as on A4 within its margins, so that text prints at its own size."""

_GAIN = "Gain per year"
_MOST_BARS = 12
_MOST_IN_ALL = 32
"""Bars that fit a sheet of paper."""
_drawing = threading.Lock()  # matplotlib's settings are global, and the app draws in threads


def picture(draw: Callable[[], "Figure"]) -> str:
    """Text stays text: it can be searched, and the browser finds a font for any script."""
    import matplotlib
    from matplotlib.backends.backend_svg import FigureCanvasSVG

    style = matplotlib.RcParams(
        {
            "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
            "font.size": 9,
            "axes.titlesize": 10,
            "svg.fonttype": "none",
            "svg.hashsalt": "breedopt",
        }
    )
    with _drawing, matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        text, figure = io.StringIO(), draw()
        figure.set_dpi(130)
        blank = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        # `savefig` would draw it twice.
        FigureCanvasSVG(figure).print_svg(text, metadata=blank)  # type: ignore[no-untyped-call]
    return text.getvalue()[text.getvalue().index("<svg") :]


def wrapped(text: str, width: int, lines: int = 3) -> str:
    return textwrap.fill(printable(text), width, max_lines=lines, placeholder="…")


def short_label(text: str, width: int = 34) -> str:
    """Users' text, wrapped, and kept from being read as mathematics or from spoiling an SVG."""
    return wrapped(text, width, 2).replace("$", r"\$")


def new_figure(height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(WIDTH, height), layout="constrained")


def numbered(axes: "Axes", which: str) -> None:
    for axis in (getattr(axes, f"{letter}axis") for letter in which):
        axis.set_major_formatter(lambda value, _: f"{round(value, 12) + 0.0:,.10g}")
        axis.get_major_locator().set_params(nbins=6)
        axis.grid(alpha=0.3)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def bars(series: Mapping[str, Mapping[str, float]], axis_label: str, shown: Callable[[float], str]) -> "Figure":
    """A cluster of bars for each item, with a bar for each series."""
    items = list(dict.fromkeys(item for values in series.values() for item in values))
    figure = new_figure(0.7 + len(items) * (0.16 * len(series) + 0.2) + 0.18 * len(series))
    axes, thickness = figure.subplots(), 0.8 / len(series)
    for position, values in enumerate(series.values()):
        lengths = [values.get(item, 0) for item in items]
        middles = np.arange(len(items)) + thickness * (position + 0.5) - 0.4
        drawn = axes.barh(middles, lengths, 0.92 * thickness, color=COLOURS[position])
        axes.bar_label(drawn, [shown(values[item]) if item in values else "" for item in items], padding=3)
    axes.set_yticks(range(len(items)), [short_label(item) for item in items])
    axes.axvline(0, color="black", linewidth=0.8)
    axes.use_sticky_edges = min(min(values.values(), default=0) for values in series.values()) >= 0
    axes.margins(x=0.16)
    axes.set(xlabel=short_label(axis_label, 60), ylim=(len(items) - 0.5, -0.5))
    numbered(axes, "x")
    axes.locator_params("x", nbins=4)
    if len(series) > 1:
        labels = [" " + short_label(name, 44) for name in series]  # matplotlib would drop a name that starts with _
        figure.legend(axes.patches[:: len(items)], labels, loc="outside upper center", ncols=2, frameon=False)
    return figure


def _cost_label(currency: str) -> str:
    return f"Cost ({currency or 'money'} per year)"


def allocation(design: Evaluation) -> dict[str, float]:
    costs: dict[str, float] = {}
    for item in design.costs:
        costs[spaced(item.name)] = costs.get(spaced(item.name), 0) + item.cost
    return {name: cost for name, cost in costs.items() if cost}


def plot_allocation(designs: Mapping[str, Evaluation]) -> "Figure":
    costs = {name: allocation(one) for name, one in designs.items()}
    largest = sorted((-abs(cost), item) for items in costs.values() for item, cost in items.items())
    for item in list(dict.fromkeys(item for _, item in largest))[min(_MOST_BARS, _MOST_IN_ALL // len(designs)) :]:
        for items in costs.values():
            items["all other items"] = items.get("all other items", 0) + items.pop(item, 0)
    currency = next(iter(designs.values())).currency
    return bars(costs, _cost_label(currency), lambda cost: f"{cost:,.0f}" if abs(cost) >= 100 else f"{cost:.3g}")


def _points(axes: "Axes", across: Sequence[float], group: Sequence["Outcome"]) -> None:
    """Shape tells the kinds apart as well as colour. A cloud goes in as one image, which keeps the page small."""
    points = np.column_stack([across, [one.results["gain_per_year"] for one in group]])
    within, many = np.array([one.feasible for one in group]), len(group) > 300
    kinds = (("past a limit or the budget", ~within, "x", COLOURS[1]), ("within limits", within, "o", COLOURS[0]))
    for kind, rows, marker, colour in kinds:
        if rows.any():
            size = 2.5 if many else 6
            axes.plot(*points[rows].T, marker, color=colour, markersize=size, label=kind, rasterized=many)
    if within[0]:
        axes.plot(*points[0], "*", color="black", markeredgecolor="white", markersize=16, label="best")


def plot_gain_and_cost(group: Sequence["Outcome"]) -> "Figure":
    """`group` is ranked."""
    figure = new_figure(3.6)
    axes = figure.subplots()
    _points(axes, [one.results["cost"] for one in group], group)
    axes.set(xlabel=short_label(_cost_label(group[0].currency), 60), ylabel=_GAIN)
    numbered(axes, "xy")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def varied_settings(group: Sequence["Outcome"]) -> dict[str, list[object]]:
    """The settings that differ, with every scenario's value."""
    names = dict.fromkeys(name for one in group for name in one.settings)
    values: dict[str, list[object]] = {
        name: [one.settings.get(name, one.parameters.get(name, one.results.get(name, "as written"))) for one in group]
        for name in names
    }
    return {name: cells for name, cells in values.items() if len(set(map(str, cells))) > 1}


def plot_settings(group: Sequence["Outcome"], settings: Mapping[str, list[object]]) -> "Figure":
    """Gain against each setting; those that are words get a column of points each."""
    rows = (len(settings) + 1) // 2
    figure = new_figure(0.4 + 2.4 * rows)
    for position, (name, values) in enumerate(settings.items(), start=1):
        axes = figure.add_subplot(rows, min(len(settings), 2), position)
        numbers = [number for value in values if (number := plain_number(value)) is not None]
        words = {word: at for at, word in enumerate(sorted(set(map(str, values))))}
        numeric = len(numbers) == len(values)
        _points(axes, numbers if numeric else [words[str(value)] for value in values], group)
        unit = f" ({short_label(group[0].currency, 10) or 'money'} per year)" if name == "budget" else ""
        axes.set(xlabel=short_label(capital(label(name, Wording())), 30) + unit, ylabel=_GAIN)
        numbered(axes, "xy" if numeric else "y")
        if numeric:
            axes.locator_params("x", nbins=3)
        else:
            labelled = list(words)[:: (len(words) + 3) // 4]
            axes.set_xticks([words[word] for word in labelled], [short_label(word, 10) for word in labelled])
            axes.set_xlim(-0.5, len(words) - 0.5)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return figure
