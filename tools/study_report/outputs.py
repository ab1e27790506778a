"""Writes the report's files."""

import csv
import html
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from study_report.markup import as_html, as_latex, as_markdown, for_csv
from study_report.plots import draw_all
from study_report.study import Study
from study_report.tables import Table, cost_table, detail_tables, summary_tables, trouble_tables

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 76em; margin: 2em auto; padding: 0 1em; }
p { max-width: 52em; }
.table { overflow-x: auto; margin: 1.5em 0; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
caption { text-align: left; font-size: 15px; font-weight: 600; padding-bottom: .4em; }
th, td { padding: .25em .7em; text-align: right; border-bottom: 1px solid #ddd; }
th:first-child, td:first-child { text-align: left; }
td { white-space: nowrap; }
td:last-child, tr:last-child td { white-space: normal; }
svg { max-width: 100%; height: auto; }
"""
HOW_TO_READ = """Each score is the mean over seeds ± half of its 95% interval, which allows for the
seeds and for the choice of test items; † marks one seed, and so the items alone. A model wins only
if a paired test, with Holm's correction, puts it ahead of every other beside it. Bold marks the
best and those that tie with it. Lower is better for average rank. The best of a series is chosen
by the first row of the summary, which flatters it a little. Costs leave out reading and counting,
which the study does once."""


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
        for measure in study.measures:
            found, first = model.estimate(measure), model.scores[0][measure]
            yield (
                *(model.series, model.label, *settings, len(model.cells)),
                *(measure.task, measure.dataset, measure.part, measure.metric),
                *(found.value, found.value - found.margin, found.value + found.margin),
                *(first.used, first.total, *costs, model.cost_note),
            )


def cell_rows(study: Study) -> Iterator[Iterable[object]]:
    for model in study.models:
        for cell, scores in zip(model.cells, model.scores, strict=True):
            costs = [cell.get(name, "") for name in ("seconds", "cpu_seconds", "peak_bytes")]
            values = [float(scores[measure].values[0]) for measure in study.summaries]
            yield (model.label, cell["settings"].get("seed", ""), cell["file"], *costs, *values)


def comparison_rows(study: Study) -> Iterator[Iterable[object]]:
    best = [study.best_of_each_series()] if study.windows else []
    for panel in study.panels() + best:
        for measure in study.measures:
            for test in panel.comparisons(measure):
                yield (
                    *(panel.name, measure.task, measure.dataset, measure.part, measure.metric),
                    *(test.better.label, test.worse.label),
                    *(test.difference.value, test.difference.margin, float(test.adjusted_p)),
                    "wins" if test.decided else "tie",
                )


def page(study: Study, first: list[Table], plots: Iterable[str], rest: list[Table]) -> str:
    facts = study.facts
    title = html.escape(facts["name"])
    about = (
        f"Trained by wordshard {facts['version']} on {facts['corpus']}, "
        f"with {facts['tokens']:,} tokens. "
        f"All models are scored on the {facts['words']:,} words that they share."
    )
    figures = "".join(f"<figure>{svg[svg.index('<svg') :]}</figure>\n" for svg in plots)
    return (
        f'<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{title}</title>\n'
        f"<style>{STYLE}</style>\n<h1>{title}</h1>\n<p>{html.escape(about)}</p>\n"
        f"<p>{HOW_TO_READ}</p>\n{''.join(map(as_html, first))}<h2>Plots</h2>\n{figures}"
        f"<h2>All scores</h2>\n{''.join(map(as_html, rest))}</html>\n"
    )


def write_all(folder: Path) -> None:
    study = Study(folder)
    first = trouble_tables(study)
    first += [*summary_tables(study), cost_table(study)] if study.models else []
    rest = list(detail_tables(study))
    plots = draw_all(study) if study.models else {}

    costs = "seconds cpu_seconds peak_bytes".split()
    names = "series model method window dim seeds task dataset part metric".split()
    figures = "value low high used total".split()
    write_csv(folder / "results.csv", [*names, *figures, *costs, "cost_note"], result_rows(study))
    titles = [measure.title for measure in study.summaries]
    write_csv(folder / "cells.csv", ["model", "seed", "file", *costs, *titles], cell_rows(study))
    names = (
        "panel task dataset part metric model other difference margin adjusted_p verdict".split()
    )
    write_csv(folder / "comparisons.csv", names, comparison_rows(study))
    (folder / "tables.md").write_text("".join(map(as_markdown, first + rest)), "utf-8")
    (folder / "tables.tex").write_text("".join(map(as_latex, first + rest)), "utf-8")
    for name, svg in plots.items():
        (folder / f"{name}.svg").write_text(svg, "utf-8")
    (folder / "report.html").write_text(page(study, first, plots.values(), rest), "utf-8")
