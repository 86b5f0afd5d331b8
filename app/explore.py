"""The tab Explore: controls, and the design's figures and charts."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ..core.results import Evaluation
from ..optimizer.search import optimize
from ..reports.display import as_html
from ..reports.populations import population_sentences
from ..reports.summary import breaches, example_notes, note_sentences, optimum_summary, plain_notes
from ..reports.tables import gains
from ..reports.words import capital, cell, heading, quantity, spaced
from ..schemes.scheme import Scheme
from ..studies.comparison import MOST_COMPARED
from ..studies.frontiers import Frontier, trace_frontier
from ..studies.profiles import Profile
from ..studies.sensitivity import objective_of
from .charts import frontier_chart, learning_chart, money_chart, years_charts
from .controls import controls
from .drafts import Draft, Search, Workspace
from .widgets import errors_shown, literal, show_error, working

_METRICS = ("gain_per_year", "cost", "inbreeding_per_generation", "net_present_value")


def explore(workspace: Workspace, draft: Draft) -> None:
    reading, sound = draft.reading, draft.last_sound()
    st.subheader(literal(sound.name or "Scheme") if sound else "Scheme", anchor=False)
    left, right = st.columns([4, 5], gap="medium")
    with left:
        _buttons(workspace, draft)
        if sound:
            with errors_shown():
                controls(draft, sound, workspace.chosen)
    with right, st.container(key="results"):
        if reading.scheme and reading.evaluation:
            _figures(draft, reading.evaluation)
            _charts(draft, Profile(reading.scheme, reading.evaluation))
        elif reading.error:
            show_error(reading.error, scheme=sound)
            st.caption("Mend it here, in Form or in Edit, or press Undo.")


def _buttons(workspace: Workspace, draft: Draft) -> None:
    scheme, full = draft.reading.scheme, len(workspace.entries) >= MOST_COMPARED
    with st.container(horizontal=True):
        about = "Move the sliders to the best design, at these prices and this budget"
        searching = st.button("Optimize", type="primary", help=about, disabled=scheme is None)
        st.button("Reset", on_click=draft.reset, help="Put the sliders back", disabled=not draft.unmoved)
        if st.button("Add to the comparison", disabled=draft.reading.evaluation is None) and scheme:
            if full:
                st.toast(f"A comparison holds {MOST_COMPARED} designs. Remove one under Compare first.")
            else:
                workspace.keep(scheme.name or "Scheme", draft.text)
    with st.container():
        if workspace.entries:
            st.caption(f"The tab Compare holds {len(workspace.entries)} of at most {MOST_COMPARED} designs.")
        if searching and scheme and draft.text not in draft.searches:
            with working("Searching") as tell:
                optimum = optimize(scheme, progress=tell)
                draft.move({name: optimum.best.parameters[name] for name in optimum.ranges})
                draft.searches[draft.text] = Search(scheme, optimum)
                st.rerun()


def _figures(draft: Draft, design: Evaluation) -> None:
    before = draft.before_moving()
    with st.container(horizontal=True):
        for name in _METRICS:
            if (value := design.get(name)) is not None:
                moved = value / was - 1 if before and (was := before.get(name) or 0) > 0 else 0
                delta = f"{moved:+.1%}" if abs(moved) >= 0.0005 else None
                label = literal(capital(heading(name, design.wording)))
                st.metric(label, cell(name, value), delta, "off", width=124)
    with st.container():
        by_trait = "; ".join(f"{label} {value}" for label, value in list(gains(design).items())[: len(design.traits)])
        since = ["Changes are since the sliders were first moved."] if before else []
        st.caption(literal(" ".join([f"Gain per year: {by_trait}.", *since, *example_notes(design)])))
        for sentence in population_sentences(design):
            st.caption(literal(sentence))
        notes = note_sentences(design.notes)
        for sentence in [*breaches("This design", design), *plain_notes(design)]:
            st.warning(literal(sentence))
        if search := draft.searches.get(draft.text):
            st.success("\n\n".join(literal(one) for one in optimum_summary(search.optimum) if one not in notes))


def _charts(draft: Draft, design: Profile) -> None:
    """Only the one that is open is worked out."""
    scheme, evaluation, search = design.scheme, design.evaluation, draft.searches.get(draft.text)
    searched = any(one.searched for one in scheme.parameters.values())
    views: dict[str, Callable[[], object]] = {
        "Money": partial(money_chart, evaluation),
        **({"Learning curve": partial(_learning, design)} if _learners(design) else {}),
        **(
            {"Frontier": partial(_frontier, design)}
            if searched and (evaluation.budget or evaluation.total_budget)
            else {}
        ),
        **({"Years": partial(years_charts, evaluation)} if evaluation.years else {}),
        "All figures": lambda: st.html(as_html(search.optimum if search else evaluation, sentences=False) or ""),
    }
    for tab, view in zip(st.tabs(list(views), key="chart", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab, errors_shown():
                view()


def _learners(design: Profile) -> dict[str, Profile]:
    return {name: one for name, one in design.populations().items() if one.learns}


def _learning(design: Profile) -> None:
    learners = _learners(design)
    name = st.radio("Population", learners, format_func=spaced, horizontal=True) if len(learners) > 1 else None
    learning_chart(learners[name or next(iter(learners))])
    st.caption("How well a genotype predicts a stranger as the reference grows. The dots are this design.")


def _frontier(design: Profile) -> None:
    """The curve does not depend on the design, so it is searched again only when something else changes."""
    scheme, known = design.scheme, st.session_state.setdefault("frontiers", dict[str, Frontier]())
    if (question := _question(scheme)) not in known:
        with working("Finding the best design for each budget") as tell:
            known[question] = trace_frontier(scheme, progress=tell, like=design.evaluation)
    if question in known:
        frontier_chart(known[question], design.evaluation, objective_of(scheme, design.evaluation))
        what = heading(quantity(scheme.objective.text), design.evaluation.wording)
        st.caption(literal(f"The line is the best {what} that each budget can buy. The diamond is this design."))


def _question(scheme: Scheme) -> str:
    current = scheme.anchored
    parameters = {
        name: one.model_copy(
            update={"value": (one.measured_under or one.value) if current else None, "measured_under": None}
        )
        for name, one in scheme.parameters.items()
        if one.searched
    }
    return repr(scheme.model_copy(update={"parameters": scheme.parameters | parameters}))
