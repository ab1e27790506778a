"""The report's figures, as SVG. A function gives a figure and its caption, if it has the data."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from study_report.inference import Estimate
from study_report.markup import one_line
from study_report.panes import add_legend, grid, style_of
from study_report.scores import Measure
from study_report.study import Model, Study
from study_report.word_map import word_maps

# Text stays text, for the browser to draw in any script, and $ does not start a formula.
STYLE = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 9, "svg.hashsalt": "study"}
BARS = "Marks are means over the seeds, and bars are 95% intervals."
Captioned = tuple[Any, str] | None


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    svg: str


def values_and_margins(found: list[Estimate]) -> tuple[list[float], Any]:
    return [one.value for one in found], np.nan_to_num([one.margin for one in found])


def possible(limits: tuple[float, float], measure: Measure) -> tuple[float, float]:
    """An interval may reach where no score can, and an axis need not follow it there."""
    low = -100 if measure.task == "similarity" else 0
    high = np.inf if measure.metric == "hits" else 100
    pad = 0.03 * (limits[1] - limits[0])
    return max(limits[0], low - pad), min(limits[1], high + pad)


def lines_of(study: Study) -> dict[str, list[Model]]:
    lines: dict[str, list[Model]] = {model.line: [] for model in study.models}
    for model in sorted(study.models, key=lambda model: model.settings.get("window", 0)):
        lines[model.line].append(model)
    return lines


def main_scores(study: Study) -> Captioned:
    if not study.headlines:
        return None
    models, lines = study.main_panel.models, list(lines_of(study))
    labels = [one_line(model.label) for model in models]
    size, names = (2.9, 0.9 + 0.24 * len(models)), 0.07 * max(map(len, labels))
    headings = [study.heading(measure) for measure in study.headlines]
    figure, panes = grid("Main scores", headings, size, names, sharey=True)
    for pane, measure in zip(panes, study.headlines, strict=True):
        for row, model in enumerate(models):
            values, margins = values_and_margins([model.estimate(measure)])
            if not np.isnan(values[0]):
                style = style_of(lines.index(model.line))
                pane.errorbar(values, [row], xerr=margins, ms=5, **style)
        pane.set_yticks(range(len(models)), labels)
        pane.set_ylim(len(models) - 0.5, -0.5)
        pane.set_xlim(possible(pane.get_xlim(), measure))
        pane.grid(axis="x", color="0.9")
    return figure, f"The main scores of {study.main_panel.name}; higher is better. {BARS}"


def scores_against(
    study: Study, title: str, place: Callable[[Model, int], float], label: str, line_style: str
) -> Any:
    figure, panes = grid(title, [study.heading(m) for m in study.headlines], (3.7, 2.9))
    drawn = {}
    for pane, measure in zip(panes, study.headlines, strict=True):
        for i, (name, models) in enumerate(lines_of(study).items()):
            values, margins = values_and_margins([model.estimate(measure) for model in models])
            x = [place(model, i) for model in models]
            if "seed" not in models[0].settings:  # Published vectors have no window and no time.
                drawn[name] = pane.axhline(values[0], color=f"C{i}", linestyle=":")
            elif not np.isnan(np.add(x, values)).all():
                drawn[name] = pane.errorbar(
                    x, values, margins, ls=line_style, elinewidth=0.6, ms=4, **style_of(i)
                )
        pane.set(xlabel=label, ylim=possible(pane.get_ylim(), measure))
    if drawn:
        add_legend(figure, drawn)
    return figure


def against_window(study: Study) -> Captioned:
    if not study.windows or not study.headlines:
        return None
    lines = len(lines_of(study))

    def place(model: Model, line: int) -> float:  # A little apart, so that the bars can be seen.
        shift = (line - (lines - 1) / 2) * min(0.04, 0.5 / lines)
        return float(model.settings.get("window", np.nan)) + shift

    figure = scores_against(study, "Scores by window", place, "window", "-")
    for pane in figure.axes:
        pane.set_xticks(study.windows)
    return figure, (
        f"The main scores against the window. {BARS} The marks of one window are shifted a little, "
        "so that all can be seen."
    )


def against_time(study: Study) -> Captioned:
    def place(model: Model, _line: int = 0) -> float:
        return np.nan if model.cost_note else model.cost("seconds")

    times = [place(model) for model in study.models if place(model) > 0]
    if not times or not study.headlines:
        return None
    wide = max(times) > 8 * min(times)
    label = "seconds of training" + (", on a log scale" if wide else "")
    figure = scores_against(study, "Scores by training time", place, label, "none")
    for pane in figure.axes if wide else []:
        pane.set_xscale("log")
        pane.xaxis.set(major_locator=LogLocator(subs=(1, 3)), minor_formatter=NullFormatter())
        pane.xaxis.set_major_formatter("{x:g}")
    shared = len(times) < sum("seed" in model.settings for model in study.models)
    caption = f"The main scores against training time; up and to the left is better. {BARS}"
    return figure, caption + (" Models with a note on their cost are left out." if shared else "")


def analogy_sections(study: Study) -> Captioned:
    sections = [m for m in study.measures if m.task == "analogy" and m.metric == "% right"]
    sections = [section for section in sections if study.coverage[section].used]
    if not sections:
        return None
    models, lines = study.best_of_each_series.models, list(lines_of(study))
    size = (min(11, 2 + len(sections) * (0.3 + 0.08 * len(models))), 4.2)
    figure, (pane,) = grid("Analogies by section", [""], size)
    width, drawn = 0.8 / len(models), {}
    for i, model in enumerate(models):
        values, margins = values_and_margins([model.estimate(section) for section in sections])
        x = np.arange(len(sections)) - 0.4 + (i + 0.5) * width
        bars = {"error_kw": {"elinewidth": 0.5}, "color": f"C{lines.index(model.line)}"}
        drawn[model.label] = pane.bar(x, np.nan_to_num(values), width, yerr=margins, **bars)
    names = [one_line(section.part) for section in sections]
    pane.set_xticks(range(len(sections)), names, rotation=30, ha="right", rotation_mode="anchor")
    tallest = max(bar.get_height() for bar in pane.patches)
    pane.set(ylabel="% right", ylim=(0, min(100, pane.get_ylim()[1], 1.6 * tallest or 1)))
    pane.margins(x=0.01)
    add_legend(figure, drawn)
    who = "each model" if len(models) == len(study.models) else "the best model of each series"
    return figure, (
        f"The share of each section's questions that {who} answers rightly, with "
        "95% intervals, which the axis may cut. A section with no question covered is left out."
    )


def losses(study: Study) -> Captioned:
    curves = {
        series: with_loss
        for series, models in study.series.items()
        if (with_loss := [model for model in models if len(model.cells[0]["loss"]) > 1])
    }
    if not curves:
        return None
    figure, panes = grid("Loss in training", list(curves), (3.7, 2.6))
    drawn: dict[str, Any] = {}
    styles: dict[str, dict[str, str]] = {}  # The same settings look the same in every pane.
    for pane, models in zip(panes, curves.values(), strict=True):
        for model in models:
            loss = np.array([cell["loss"] for cell in model.cells if cell["loss"]], float).mean(0)
            name = model.label.removeprefix(model.series).lstrip(", ")
            style = styles.setdefault(name, style_of(len(drawn))) if name else {"color": "0.2"}
            (curve,) = pane.plot(np.arange(1, len(loss) + 1), loss, ms=3, lw=1, **style)
            drawn |= {name: curve} if name else {}
        pane.set(xlabel="epoch", ylabel="mean loss")
        pane.xaxis.set_major_locator(MaxNLocator(integer=True))
    if drawn:
        add_legend(figure, drawn)
    return figure, (
        "The loss of each epoch, as a mean over the seeds. Methods define their losses "
        "differently, so each series has its own pane and scale."
    )


def draw_all(study: Study) -> list[Plot]:
    plots = []
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for name, draw in (
            ("main-scores", main_scores),
            ("score-by-window", against_window),
            ("analogies-by-section", analogy_sections),
            ("quality-by-time", against_time),
            ("loss", losses),
            ("word-map", word_maps),
        ):
            if drawn := draw(study):
                figure, caption = drawn
                figure.savefig(svg := io.StringIO(), format="svg", metadata={"Date": None})
                plots.append(Plot(name, caption, svg.getvalue()))
    return plots
