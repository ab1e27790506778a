"""What the tables of scores and costs hold, apart from how a format writes them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from study_report.notes import detail_note, summary_note
from study_report.scores import Measure
from study_report.study import Model, Panel, Study

MOST_COLUMNS = 6  # Of models or windows: as many as a page has room for.


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)
    bold: set[tuple[int, int]] = field(default_factory=set)
    prose: set[int] = field(default_factory=set)  # Columns of words, besides the first.
    note: str = ""  # Stands beneath.


def in_groups(count: int) -> Iterator[tuple[slice, str]]:
    """Even runs of a wide table's columns, each with what its title gains."""
    groups = -(-count // MOST_COLUMNS)
    for i in range(groups):
        suffix = f", part {i + 1} of {groups}" if groups > 1 else ""
        yield slice(count * i // groups, count * (i + 1) // groups), suffix


def number(value: float, digits: int) -> str:
    return f"{value:.{digits}f}" if np.isfinite(value) else "n/a"


def with_margin(model: Model, measure: Measure) -> str:
    found = model.estimate(measure)
    if not np.isfinite(found.value):
        return "n/a"
    margin = f" ± {number(found.margin, measure.digits)}" if np.isfinite(found.margin) else ""
    return (
        number(found.value, measure.digits) + margin + ("" if model.spans_seeds(measure) else "†")
    )


def coverage(study: Study, measure: Measure) -> str:
    score = study.coverage[measure]
    return f"{score.used}/{score.total}"


def summary(study: Study) -> Table:
    panel = study.main_panel
    table = Table(f"Summary ({panel.name})", ["", *map(study.heading, study.headlines)])
    leaders = [panel.leaders(measure) for measure in study.headlines]
    for row, model in enumerate(panel.models):
        table.rows.append([model.label, *(with_margin(model, m) for m in study.headlines)])
        table.bold |= {(row, i) for i, models in enumerate(leaders, 1) if model in models}
    table.rows.append(["Items covered", *(coverage(study, m) for m in study.headlines)])
    table.note = summary_note(study)
    return table


def verdicts(panels: list[Panel], measure: Measure) -> str:
    """Each once, with the windows at which it holds."""
    windows: dict[str, list[str]] = defaultdict(list)
    for panel in panels:
        windows[panel.verdict(measure)].append(panel.name.removeprefix("window "))
    return " ".join(
        f"Window{'s' if len(sizes) > 1 else ''} {', '.join(sizes)}: {verdict}."
        for verdict, sizes in windows.items()
        if verdict
    )


def by_window(study: Study, measure: Measure) -> Iterator[Table]:
    lines = list(dict.fromkeys(model.line for model in study.models))
    for columns, suffix in in_groups(len(study.panels)):
        panels = study.panels[columns]
        title = f"{study.heading(measure)}, by window ({coverage(study, measure)} covered){suffix}"
        table = Table(title, ["", *(panel.name for panel in panels)])
        table.rows = [[line] + [""] * len(panels) for line in lines]
        for column, panel in enumerate(panels, 1):
            for model in panel.models:
                table.rows[lines.index(model.line)][column] = with_margin(model, measure)
            table.bold |= {(lines.index(model.line), column) for model in panel.leaders(measure)}
        table.note = verdicts(panels, measure)
        table.note += f" {detail_note(measure)}" if measure.lower_is_better else ""
        yield table


def summary_tables(study: Study) -> Iterator[Table]:
    if study.headlines:
        yield summary(study)
    for measure in study.headlines if study.windows else []:
        yield from by_window(study, measure)


def side_by_side(
    study: Study, title: str, panel: Panel, measures: dict[Measure, str]
) -> Iterator[Table]:
    for columns, suffix in in_groups(len(panel.models)):
        models = panel.models[columns]
        header = ["", "Covered", *map(panel.short_label, models), "Verdict"]
        table = Table(f"{title} ({panel.name}){suffix}", header, prose={len(header) - 1})
        table.note = detail_note(next(iter(measures)))
        for row, (measure, name) in enumerate(measures.items()):
            scores = [with_margin(model, measure) for model in models]
            table.rows.append([name, coverage(study, measure), *scores, panel.verdict(measure)])
            leaders = panel.leaders(measure)
            table.bold |= {(row, i) for i, model in enumerate(models, 2) if model in leaders}
        yield table


def detail_tables(study: Study) -> Iterator[Table]:
    for measure in study.summaries if study.windows else []:
        if measure.role == "paper":
            yield from by_window(study, measure)
    groups: dict[str, dict[Measure, str]] = {}
    for measure in study.measures:
        if measure.task == "stability":  # It has no parts.
            continue
        if measure.task == "analogy":
            title = f"Analogies of {measure.dataset}, % right"
            name = (measure.part or "all") + measure.metric.removeprefix("% right")
        else:
            scale = " × 100" if measure.task == "similarity" else ""
            title, name = f"{measure.task.capitalize()}: {measure.metric}{scale}", measure.dataset
        groups.setdefault(title, {})[measure] = name
    for title, measures in groups.items():
        for panel in study.panels:
            yield from side_by_side(study, title, panel, measures)


def cost_table(study: Study) -> Table:
    header = ["", "Seeds", "Dimensions", "Threads", "Seconds", "CPU %", "Peak MB", "Note"]
    table = Table("Cost of training", header, prose={len(header) - 1})
    for model in study.models:
        seconds = model.cost("seconds")
        threads = model.cost("threads") * model.cost("ranks")
        cpu, peak = 100 * model.cost("cpu_seconds") / seconds, model.cost("peak_bytes") / 1e6
        sizes = [str(len(model.cells)), str(model.cells[0]["columns"]), number(threads, 0)]
        costs = [number(seconds, 1 if seconds >= 1 else 2), number(cpu, 0), number(peak, 0)]
        table.rows.append([model.label, *sizes, *costs, model.cost_note])
    if not any(model.cost_note for model in study.models):
        table.header, table.rows = header[:-1], [row[:-1] for row in table.rows]
    table.note = (
        "Means over the seeds, without reading and counting, which the study does once. "
        "100% of CPU is one busy core, and the peak is the memory of the largest rank."
    )
    abreast = max(cell.get("side_by_side", 1) for model in study.models for cell in model.cells)
    if abreast > 1:
        table.note += f" Up to {abreast} cells ran side by side, each with its own threads."
    return table
