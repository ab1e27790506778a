"""What the report's tables hold, apart from how a format writes them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from study_report.measures import Measure
from study_report.study import Model, Panel, Study


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)
    bold: set[tuple[int, int]] = field(default_factory=set)


def number(value: float, digits: int) -> str:
    return f"{value:.{digits}f}" if np.isfinite(value) else "n/a"


def with_margin(model: Model, measure: Measure) -> str:
    digits = 0 if measure.metric == "hits" else 2 if measure.lower_is_better else 1
    found = model.estimate(measure)
    margin = f" ± {number(found.margin, digits)}" if np.isfinite(found.margin) else ""
    return number(found.value, digits) + margin + ("†" if len(model.cells) == 1 else "")


def coverage(model: Model, measure: Measure) -> str:
    score = model.scores[0][measure]
    return f"{score.used}/{score.total}"


def side_by_side(title: str, panel: Panel, measures: dict[Measure, str]) -> Table:
    labels = [model.label for model in panel.models]
    table = Table(f"{title} ({panel.name})", ["", "Covered", *labels, "Verdict"])
    for row, (measure, name) in enumerate(measures.items()):
        scores = [with_margin(model, measure) for model in panel.models]
        table.rows.append(
            [name, coverage(panel.models[0], measure), *scores, panel.verdict(measure)]
        )
        leaders = panel.leaders(measure)
        if len(leaders) < len(panel.models):
            table.bold |= {(row, 2 + panel.models.index(model)) for model in leaders}
    return table


def by_window(study: Study, measure: Measure) -> Table:
    panels = study.panels()
    title = f"{measure.title} ({coverage(study.models[0], measure)} covered)"
    table = Table(title, ["", *(panel.name for panel in panels)])
    rows = list(dict.fromkeys(model.line for model in study.models))
    table.rows = [[name] + [""] * len(panels) for name in [*rows, "Verdict"]]
    for column, panel in enumerate(panels, 1):
        leaders = panel.leaders(measure)
        for model in panel.models:
            table.rows[rows.index(model.line)][column] = with_margin(model, measure)
            if model in leaders and len(leaders) < len(panel.models):
                table.bold.add((rows.index(model.line), column))
        table.rows[-1][column] = panel.verdict(measure)
    return table


def summary_tables(study: Study) -> Iterator[Table]:
    if study.windows:
        yield from (by_window(study, measure) for measure in study.summaries)
    titles = {measure: measure.title for measure in study.summaries}
    yield side_by_side("Summary", study.best_of_each_series(), titles)


def detail_tables(study: Study) -> Iterator[Table]:
    groups: dict[str, dict[Measure, str]] = {}
    for measure in study.measures:
        if measure.task == "analogy":
            title = f"Analogies of {measure.dataset}, % right"
            name = (measure.part or "all") + measure.metric.removeprefix("% right")
        else:
            scale = " × 100" if measure.task == "similarity" else ""
            title, name = f"{measure.task.capitalize()}: {measure.metric}{scale}", measure.dataset
        groups.setdefault(title, {})[measure] = name
    for title, measures in groups.items():
        yield from (side_by_side(title, panel, measures) for panel in study.panels())


def cost_table(study: Study) -> Table:
    table = Table(
        "Cost of training", ["", "Seeds", "Columns", "Seconds", "CPU %", "Peak MB", "Note"]
    )
    for model in study.models:
        seconds = model.cost("seconds")
        cpu, peak = 100 * model.cost("cpu_seconds") / seconds, model.cost("peak_bytes") / 1e6
        sizes = [str(len(model.cells)), str(model.cells[0]["columns"])]
        table.rows.append(
            [
                model.label,
                *sizes,
                number(seconds, 1),
                number(cpu, 0),
                number(peak, 0),
                model.cost_note,
            ]
        )
    return table


def trouble_tables(study: Study) -> list[Table]:
    def table(key: str, title: str, heading: str) -> Table:
        rows = [
            [cell["label"], str(cell["settings"].get("seed", "")), cell[key]]
            for cell in study.facts["cells"]
            if key in cell
        ]
        return Table(title, ["", "Seed", heading], rows)

    tables = [table("failure", "Failed cells", "Cause"), table("warnings", "Warnings", "Warning")]
    return [table for table in tables if table.rows]
