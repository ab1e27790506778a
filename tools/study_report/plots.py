"""The report's plots, as SVG."""

import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from study_report.inference import Estimate
from study_report.markup import one_line
from study_report.study import Model, Study

# Text stays text, for the browser to draw in any script, and $ does not start a formula.
STYLE = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 9, "svg.hashsalt": "study"}
MARKERS = "osD^vP*"


def grid(titles: list[str], width: float = 4.2, height: float = 3.2) -> tuple[Any, list[Any]]:
    columns = min(len(titles), 2 if len(titles) == 4 else 3)
    rows = -(-len(titles) // columns)
    figure = Figure(figsize=(width * columns + 2, height * rows), layout="constrained")
    panes = [figure.add_subplot(rows, columns, i + 1) for i in range(len(titles))]
    for pane, title in zip(panes, titles, strict=True):
        pane.set_title(one_line(title), fontsize=10)
        pane.spines[["top", "right"]].set_visible(False)
    return figure, panes


def add_legend(pane: Any, drawn: dict[str, Any]) -> None:
    # The space keeps a label that starts with _ from being hidden.
    labels = [" " + one_line(label) for label in drawn]
    pane.legend(drawn.values(), labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def values_and_margins(found: list[Estimate]) -> tuple[list[float], Any]:
    return [one.value for one in found], np.nan_to_num([one.margin for one in found])


def lines_of(study: Study) -> dict[str, list[Model]]:
    lines: dict[str, list[Model]] = {}
    for model in sorted(study.models, key=lambda model: model.settings.get("window", 0)):
        lines.setdefault(model.line, []).append(model)
    return lines


def scores_against(study: Study, place: Any, label: str, joined: bool) -> Any:
    figure, panes = grid([measure.title for measure in study.summaries])
    drawn = {}
    for pane, measure in zip(panes, study.summaries, strict=True):
        for i, (name, models) in enumerate(lines_of(study).items()):
            found = [model.estimate(measure) for model in models]
            x, colour = [place(model, i) for model in models], f"C{i}"
            values, margins = values_and_margins(found)
            if np.isnan(x).all():  # Such as published vectors, which have no window and no time.
                drawn[name] = pane.axhline(values[0], color=colour, linestyle=":")
                continue
            shape = MARKERS[i % len(MARKERS)] + ("-" if joined else "")
            drawn[name] = pane.errorbar(
                x, values, margins, fmt=shape, color=colour, elinewidth=0.6, ms=4
            )
        pane.set_xlabel(label)
    add_legend(panes[-1], drawn)
    return figure


def against_window(study: Study) -> Any:
    if not study.windows:
        return None
    middle = (len(lines_of(study)) - 1) / 2

    def place(model: Model, line: int) -> float:  # A little apart, so that the bars can be seen.
        return float(model.settings.get("window", np.nan)) + 0.04 * (line - middle)

    figure = scores_against(study, place, "window", joined=True)
    for pane in figure.axes:
        pane.set_xticks(study.windows)
    return figure


def against_time(study: Study) -> Any:
    def place(model: Model, _line: int) -> float:
        return np.nan if model.cost_note else model.cost("seconds")

    if not any(place(model, 0) > 0 for model in study.models):
        return None
    return scores_against(study, place, "seconds of training", joined=False)


def analogy_sections(study: Study) -> Any:
    sections = [m for m in study.measures if m.task == "analogy" and m.metric == "% right"]
    if not sections:
        return None
    models = study.best_of_each_series().models
    figure, (pane,) = grid(["analogies by section, % right"], 10, 4.5)
    width, drawn = 0.8 / len(models), {}
    for i, model in enumerate(models):
        found = [model.estimate(section) for section in sections]
        x = np.arange(len(sections)) - 0.4 + (i + 0.5) * width
        values, margins = values_and_margins(found)
        bars = {"yerr": margins, "error_kw": {"elinewidth": 0.5}}
        drawn[model.label] = pane.bar(x, np.nan_to_num(values), width, **bars)
    pane.set_xticks(
        range(len(sections)), [one_line(s.part) for s in sections], rotation=30, ha="right"
    )
    pane.set_ylim(0, 100)
    add_legend(pane, drawn)
    return figure


def losses(study: Study) -> Any:
    """Each series has a pane, since methods' losses are not comparable."""
    curves = {
        series: with_loss
        for series, models in study.series.items()
        if (with_loss := [model for model in models if model.cells[0]["loss"]])
    }
    if not curves:
        return None
    figure, panes = grid(list(curves), 3.6, 2.6)
    for pane, models in zip(panes, curves.values(), strict=True):
        drawn = {}
        for model in models:
            loss = np.mean([cell["loss"] for cell in model.cells if cell["loss"]], 0)
            name = model.label.removeprefix(model.series).lstrip(", ")
            (drawn[name],) = pane.plot(np.arange(1, len(loss) + 1), loss, ".-")
        pane.set(xlabel="epoch", ylabel="mean loss")
        pane.xaxis.set_major_locator(MaxNLocator(integer=True))
        if len(models) > 1:
            pane.legend(drawn.values(), [" " + one_line(name) for name in drawn], frameon=False)
    return figure


def word_maps(study: Study) -> Any:
    """The first two principal components of the chosen words' unit vectors, at the first seed."""
    models = [m for m in study.best_of_each_series().models if m.cells[0]["columns"] > 1]
    if not models or len(models[0].cells[0]["map"]) < 3:
        return None
    figure, panes = grid([model.label for model in models], 4.2, 4.2)
    for pane, model in zip(panes, models, strict=True):
        words = model.cells[0]["map"]
        vectors = np.array(list(words.values()))
        left, sizes, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
        points = left[:, :2] * sizes[:2]
        pane.scatter(*points.T, s=6)
        for word, point in zip(words, points, strict=True):
            pane.annotate(one_line(word), point, (2, 2), textcoords="offset points", fontsize=8)
        pane.set(xticks=[], yticks=[])
        pane.margins(0.12)
    return figure


def draw_all(study: Study) -> dict[str, str]:
    """Those that the study has data for, by name."""
    drawn = {}
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for name, draw in (
            ("score-by-window", against_window),
            ("analogies-by-section", analogy_sections),
            ("quality-by-time", against_time),
            ("loss", losses),
            ("word-map", word_maps),
        ):
            if figure := draw(study):
                figure.savefig(svg := io.StringIO(), format="svg", metadata={"Date": None})
                drawn[name] = svg.getvalue()
    return drawn
