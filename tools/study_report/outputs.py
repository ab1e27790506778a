"""Writes the report's files."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from study_report.markup import as_latex, as_markdown, for_csv
from study_report.page import page
from study_report.plots import draw_all
from study_report.settings import settings_tables
from study_report.study import Study
from study_report.tables import cost_table, detail_tables, summary_tables
from study_report.trouble import trouble_tables


def write_csv(path: Path, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    def cell(value: object) -> object:
        if isinstance(value, float):
            return float(f"{value:.6g}") if np.isfinite(value) else ""
        return for_csv(value)

    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(cell, row) for row in rows)


def result_rows(study: Study) -> Iterator[Iterable[object]]:
    for model in study.models:
        settings = [model.settings.get(name, "") for name in ("method", "window", "dim")]
        costs = [model.cost(name) for name in ("seconds", "cpu_seconds", "peak_bytes")]
        for measure, first in model.scores[0].items():
            found = model.estimate(measure)
            yield (
                *(model.series, model.label, *settings, len(model.cells)),
                *(measure.task, measure.dataset, measure.part, measure.metric),
                *(found.value, found.value - found.margin, found.value + found.margin),
                *(first.used, first.total, *costs, model.cost_note),
                model.settings.get("corpus", ""),
            )


def cell_rows(study: Study) -> Iterator[Iterable[object]]:
    for model in study.models:
        for cell, scores in zip(model.cells, model.scores, strict=True):
            costs = [cell.get(name, "") for name in ("seconds", "cpu_seconds", "peak_bytes")]
            values = [float(scores[m].values[0]) if m in scores else "" for m in study.summaries]
            yield (model.label, cell["settings"].get("seed", ""), cell["file"], *costs, *values)


def comparison_rows(study: Study) -> Iterator[Iterable[object]]:
    best = [study.best_of_each_series, study.main_panel] if study.windows else []
    for panel in dict.fromkeys(study.panels + best):
        for measure in study.measures:
            for test in panel.comparisons(measure):
                yield (
                    *(panel.name, measure.task, measure.dataset, measure.part, measure.metric),
                    *(test.better.label, test.worse.label),
                    *(test.difference.value, test.difference.margin, float(test.adjusted_p)),
                    "wins" if test.decided else "tie",
                )


def write_all(folder: Path) -> None:
    study = Study(folder)
    sections = {
        "Problems": trouble_tables(study),
        "Results": list(summary_tables(study)),
        "Cost": [cost_table(study)] if study.models else [],
        "All scores": list(detail_tables(study)),
        "Settings": list(settings_tables(study)),
    }
    tables = [table for section in sections.values() for table in section]
    plots = draw_all(study) if study.models else []

    costs = "seconds cpu_seconds peak_bytes".split()
    names = "series model method window dim seeds task dataset part metric".split()
    figures = "value low high used total".split()
    header = [*names, *figures, *costs, "cost_note", "corpus"]
    write_csv(folder / "results.csv", header, result_rows(study))
    titles = [measure.title for measure in study.summaries]
    write_csv(folder / "cells.csv", ["model", "seed", "file", *costs, *titles], cell_rows(study))
    names = (
        "panel task dataset part metric model other difference margin adjusted_p verdict".split()
    )
    write_csv(folder / "comparisons.csv", names, comparison_rows(study))
    (folder / "tables.md").write_text("".join(map(as_markdown, tables)), "utf-8")
    (folder / "tables.tex").write_text(as_latex(tables), "utf-8")
    for plot in plots:
        (folder / f"{plot.name}.svg").write_text(plot.svg, "utf-8")
    (folder / "report.html").write_text(page(study, sections, plots), "utf-8")
