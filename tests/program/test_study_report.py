"""The report's headline, figures and LaTeX, from made-up scores."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest

from study_report import inference, markup, word_map
from study_report.headline import headline
from study_report.outputs import write_all
from study_report.study import Study
from study_report.tables import summary
from study_report.trouble import table_of

AWKWARD = "a_b & 100% {x} #1 ~^\\ [é] <$>"


def write_study(folder, models):
    """Takes each model's series, settings, and scores by dataset. The first is the headline."""
    rng, cells = np.random.default_rng(1), []
    for number, (series, settings, scores) in enumerate(models):
        measures = [
            {"task": "similarity", "dataset": name, "part": "", "metric": "Spearman"}
            | {"role": "detail" if i else "headline", "lower_is_better": False}
            | {"used": 99, "total": 99, "units": 99, "values": [value, *rng.normal(value, 1, 50)]}
            for i, (name, value) in enumerate(scores.items())
        ]
        words = {word: list(rng.normal(size=3)) for word in ("one", "two", AWKWARD)}
        (folder / f"{number}.json").write_text(json.dumps({"measures": measures, "map": words}))
        label = series + "".join(f", {key} {value}" for key, value in settings.items())
        cells.append(
            {"series": series, "line": series, "label": label, "scores": f"{number}.json"}
            | {"settings": {"seed": 1, "min_count": 77, **settings}, "among_seeds": []}
            | {"file": "", "columns": 3, "loss": [2, 1], "seconds": 1 + number}
        )
    cells.append({"series": "", "label": AWKWARD, "settings": {}, "failure": f"{AWKWARD} " * 9})
    text = {"label": AWKWARD, "corpus": AWKWARD, "tokens": 9, "words": 9, "checksum": "0"}
    facts = {"name": AWKWARD, "version": "0", "words": 9, "texts": [text], "cells": cells}
    (folder / "study.json").write_text(json.dumps(facts | {"tests": {"map_words": AWKWARD}}))
    return folder


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    models = [
        (f"{AWKWARD} {i}", {"window": window}, {"weighted mean": 9 * i + window, "set": 5})
        for i in range(7)
        for window in range(1, 9)
    ]
    write_all(folder := write_study(tmp_path_factory.mktemp("report"), models))
    return folder


@pytest.mark.parametrize(
    ("scores", "said"),
    [
        ((50, 40, 0), "and wins. It is ahead of B by 10.0"),
        ((41, 40, 9), "ties with B. On MEN alone, B is ahead of A, by 9.0"),
        ((41, 40, 1), "ties with B.$"),
    ],
)
def test_the_headline_hides_no_clear_result(scores, said, tmp_path):
    a, b, on_one_set = scores
    models = [
        ("A", {}, {"weighted mean": a, "MEN": 0}),
        ("B", {}, {"weighted mean": b, "MEN": on_one_set}),
    ]
    ((_, sentence),) = headline(Study(write_study(tmp_path, models)))
    assert re.search(said, sentence)


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def test_the_headline_names_the_beaten(tmp_path):
    models = [(name, {}, {"weighted mean": x}) for name, x in [("A", 41), ("B", 40), ("C", 9)]]
    ((_, sentence),) = headline(Study(write_study(tmp_path, models)))
    assert sentence.endswith("ties with B. It is ahead of C.")


def test_an_uncertain_best_hides_no_result_among_the_rest(tmp_path):
    models = [(name, {}, {"weighted mean": x}) for name, x in [("A", 41), ("B", 40), ("C", 20)]]
    write_study(tmp_path, models)
    edit(tmp_path / "0.json", lambda a: a["measures"][0].update(values=[41, *[0, 82] * 25]))
    study = Study(tmp_path)
    assert "ties with B and C. But B is ahead of C, by 20.0" in headline(study)[0][1]
    assert study.main_panel.verdict(study.headlines[0]) == "no clear best"


@pytest.mark.parametrize(("second", "named"), [(60, True), (31, False)])
def test_the_best_of_a_series_hides_no_clear_result_on_another_score(second, named, tmp_path):
    models = [
        (series, {"window": window}, {"weighted mean": x, "words": y})
        for series, window, x, y in [("A", 1, 50, 30), ("A", 2, 49, second), ("B", 1, 9, 9)]
    ]
    write_study(tmp_path, models)
    stability = {"task": "stability", "role": "headline"}
    for i in range(3):
        edit(tmp_path / f"{i}.json", lambda scores: scores["measures"][1].update(stability))
    first, other = (sentence for _, sentence in headline(Study(tmp_path)))
    assert "window 2" not in first and ("“A, window 2” scores 60.0" in other) == named


@pytest.mark.parametrize(
    ("task", "seeds", "marked"),
    [
        ("similarity", 1, True),
        ("similarity", 2, False),
        ("stability", 2, True),
        ("stability", 3, False),
    ],
)
def test_an_interval_that_leaves_out_the_seeds_is_marked(task, seeds, marked, tmp_path):
    write_study(tmp_path, [("A", {}, {"weighted mean": 40})] * seeds)
    for seed in range(seeds):
        edit(tmp_path / f"{seed}.json", lambda scores: scores["measures"][0].update(task=task))
    table = summary(Study(tmp_path))
    assert table.rows[0][1].endswith("†") == ("†" in table.note) == marked


def test_seeds_share_a_warning_that_differs_only_in_its_numbers():
    cells = [
        {"series": label[0], "label": label, "settings": {"seed": seed}, "warnings": warnings}
        for label, seed, warnings in [
            ("A", 1, "needs 5000 and has 1001.\ncollapsed"),
            ("A", 2, "needs 5000 and has 998."),
            ("B, dim 1", 1, "collapsed"),
            ("B, dim 2", 1, "needs 5000 and has 7."),
        ]
    ]
    assert table_of(cells, "warnings", "", "").rows == [
        ["A", "needs 5000 and has 998 to 1001."],
        ["A, seed 1; B, dim 1", "collapsed"],
        ["B, dim 2", "needs 5000 and has 7."],
    ]


def test_the_latex_has_true_signs():
    assert markup.for_latex("-9.8 ± 1.0†") == r"$-$9.8 $\pm$ 1.0$^\dagger$"


def test_the_page_has_every_setting_and_captions_and_only_numbers_in_their_columns(large):
    page = (large / "report.html").read_text()
    assert page.count("<svg") == page.count("<figcaption>") == 5
    assert re.search("min-count</td><td[^>]*>77<", page) and "principal components" in page
    assert "wins" in page and not re.search("<td>[^<]*(wins|tie)", page)


def test_the_latex_has_a_label_of_its_own_for_each_table(large):
    latex = (large / "tables.tex").read_text()
    labels = re.findall(r"\\label\{([\w:.-]+)\}", latex)
    assert len(set(labels)) == latex.count(r"\toprule") == latex.count(r"\begin{table}") > 20
    assert "tab:cost-of-training" in labels and r"\hline" not in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_and_fits_the_page(large):
    (large / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{tables}\end{document}"
    )
    line = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper"]
    done = subprocess.run(line, cwd=large, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout and "too large" not in done.stdout


@pytest.mark.parametrize("spread", [0, 10, 60])
def test_labels_keep_clear_of_each_other_and_of_the_dots(spread):
    rng, pane = np.random.default_rng(spread), np.array([250.0, 230.0])
    dots = np.clip(rng.normal(pane / 2, spread, (40, 2)), 5, pane - 5)
    halves = np.array([word_map.half_size("w語"[i % 2] * (1 + i % 7)) for i in range(40)])
    places = np.array(word_map.place_labels(dots, halves, pane))
    low, high = places - halves, places + halves
    assert (low >= 0).all() and (high <= pane).all()
    assert ((low[:, None] < high) & (low < high[:, None])).all(2).sum() == 40  # Itself alone.
    assert not ((low[:, None] < dots) & (dots < high[:, None])).all(2).any()


def test_the_jackknife_gives_a_mean_over_pairs_its_variance():
    pairs = np.random.default_rng(1).random((5, 5))
    pairs = (pairs + pairs.T) * (1 - np.eye(5))
    without = [np.delete(np.delete(pairs, i, 0), i, 1).sum() / 12 for i in range(5)]
    rows = inference.jackknifed(pairs.sum(1, keepdims=True) / 4)
    assert rows.var(ddof=1) / 5 == pytest.approx(4 * np.var(without))
