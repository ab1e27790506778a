"""study, its statistics and its report, and fetch-data."""

import csv
import json
import subprocess
import sys
from html.parser import HTMLParser

import h5py
import numpy as np
import pytest

from harness import (
    ENVIRONMENT,
    ROOT,
    STUDY_GRID,
    as_json,
    attempt,
    command,
    load,
    run,
    train,
    wait_until,
)
from study_report import inference, markup


@pytest.fixture
def study(corpus, study_data, tmp_path):
    def line(config, *options):
        (tmp_path / "grid.ini").write_text(config)
        paths = ["--corpus", corpus, "--data", study_data, "--output", tmp_path / "out"]
        return ["study", tmp_path / "grid.ini", *paths, "--threads", 1, *options]

    return line


def rows(path, **wanted):
    with path.open(newline="") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


@pytest.mark.parametrize(("ranks", "at_once"), [(1, 1), (2, 1), (2, 2)])
def test_cells_equal_separate_runs_and_scores_equal_evals(
    ranks, at_once, study, corpus, study_data, tmp_path
):
    log = run(*study(STUDY_GRID, "--seeds", 2, "--side-by-side", at_once), ranks=ranks).stderr
    assert [log.count(work) for work in ("read ", "counting at", "training wove")] == [1, 1, 2]
    out = tmp_path / "out"
    cells = rows(out / "cells.csv", model="WOVe, window 1")
    _, alone = train("wove", corpus, tmp_path / "alone.h5", "--window", 1, "--seed", 2)
    assert np.array_equal(load(out / cells[1]["file"])[1], alone)

    tests = ["--evaluate", study_data, "--synonyms", study_data / "similarity"]
    reports = [as_json("eval", out / cell["file"], *tests) for cell in cells]
    for task, metric, name, scale in [
        ("similarity", "Spearman", "spearman", 100),
        ("similarity", "Pearson", "pearson", 100),
        ("analogy", "% right, micro", "accuracy", 100),
        ("analogy", "% right, macro", "macro", 100),
        ("synonyms", "hits", "hits", 1),
        ("synonyms", "% recall", "recall", 100),
        ("synonyms", "average rank", "average_rank", 1),
        ("synonyms", "average rank, targets with a hit", "average_rank_with_hit", 1),
        ("synonyms", "average rank, hits only", "average_rank_hits_only", 1),
    ]:
        row = rows(out / "results.csv", model="WOVe, window 1", task=task, metric=metric, part="")[
            0
        ]
        want = scale * np.mean([report[task][0][name] for report in reports])
        assert float(row["value"]) == pytest.approx(want, abs=1e-3)
        assert float(row["low"]) <= want <= float(row["high"])
        assert int(row["used"]) == reports[0][task][0]["used"]
    cost = rows(out / "cells.csv", model="CBOW, window 2")[0]
    assert min(float(cost[name]) for name in ("seconds", "cpu_seconds", "peak_bytes")) > 0
    assert (out / "report.html").read_text().count("<svg") == 6


def test_a_killed_study_and_a_changed_one_redo_only_what_they_must(study, tmp_path):
    config = "dim = 20\n[A]\nmethod = glove\nepochs = 200, 201, 202, 203, 204, 205\n"
    line = study(config, "--seeds", 1)
    process = subprocess.Popen(command(*line), env=ENVIRONMENT, stderr=subprocess.DEVNULL)
    models = tmp_path / "out/models"
    wait_until(lambda: len(list(models.glob("glove*.h5"))) >= 2)
    process.kill()
    process.wait()
    finished = len(list(models.glob("glove*.h5")))
    log = run(*line).stderr
    assert 0 < log.count("cell: ") == 6 - finished and "counting" not in log
    log = run(*study(config.replace("205", "206"), "--seeds", 1)).stderr
    assert log.count("cell: ") == log.count("scoring ") == 1


@pytest.mark.parametrize("ranks", [1, 2])
def test_failed_cells_are_reported_and_the_rest_compared(ranks, study, tmp_path):
    config = "dim = 20\nsample = 0\n[A]\nmethod = skipgram\nlearning-rate = 1e5, 1e-8, 0.025\n"
    result = attempt(*study(config + "[B]\nvectors = missing.vec\n", "--seeds", 2), ranks=ranks)
    assert result.returncode == 1 and "3 of 7 cells failed" in result.stderr
    report = (tmp_path / "out/report.html").read_text()
    assert "learnt nothing" in report and "diverged" in report and "missing.vec" in report
    (test,) = rows(tmp_path / "out/comparisons.csv", dataset="mean", metric="Spearman")
    assert (test["model"], test["verdict"]) == ("A, learning-rate 0.025", "wins")


def test_published_vectors_narrow_the_vocabulary_and_equal_models_tie(
    study, corpus, tmp_path, output
):
    words, vectors = train("glove", corpus, output)
    with h5py.File(tmp_path / "theirs.h5", "w") as file:
        # As in cased vectors, a rare lower-case form follows the usual one.
        file["words"] = [word.upper() for word in words[:150]] + words[:150]
        file["vectors"] = np.vstack([vectors[:150], vectors[50:]])
    config = "[Ours]\nmethod = glove\ndim = 20\nblock-size = 32\n"
    config += f"[Theirs]\nvectors = {tmp_path}/theirs.h5"
    run(*study(config, "--seeds", 1, "--lowercase"))
    assert json.loads((tmp_path / "out/study.json").read_text())["words"] == 150
    ours, theirs = rows(tmp_path / "out/results.csv", dataset="pairs", metric="Spearman")
    assert (ours["value"], ours["used"]) == (theirs["value"], theirs["used"])
    assert int(ours["used"]) < int(ours["total"])
    assert {row["verdict"] for row in rows(tmp_path / "out/comparisons.csv")} == {"tie"}


def test_names_stay_text_in_every_format(study, tmp_path):
    name = "=<script>$x_1$ | \\input{a} 100% & *b*"
    run(*study(f"dim = 8\n[{name}]\nmethod = cbow\n[_plain]\nmethod = glove", "--seeds", 1))
    out, texts, tags = tmp_path / "out", [], set()
    parser = HTMLParser()
    parser.handle_data = lambda text: texts.append(text.strip())
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed((out / "report.html").read_text())
    assert "script" not in tags and min(texts.count(name), texts.count("_plain")) > 5
    assert rows(out / "results.csv")[0]["model"] == "'" + name
    assert r"=\<script\>\$x\_1\$ \| \\input{a} 100% \& \*b\*" in (out / "tables.md").read_text()
    latex = r"\$x\_1\$ \textbar{} \textbackslash{}input\{a\} 100\% \& {*}b{*}"
    assert latex in (out / "tables.tex").read_text()
    assert markup.for_csv(-1.5) == -1.5


@pytest.mark.parametrize("config", ["gerth-2021.ini", "xiao-li-zeng.ini"])
def test_the_papers_configs_run(config, shared, tmp_path):
    paths = ["--corpus", shared / "data/samples/lee_background.cor", "--data", shared / "data"]
    run(
        "study",
        ROOT / "configs" / config,
        *paths,
        "--output",
        tmp_path,
        "--seeds",
        1,
        "--max-vocab",
        600,
    )
    assert len(rows(tmp_path / "cells.csv")) == (21 if config.startswith("gerth") else 6)


def test_intervals_cover_the_truth_and_equal_models_seldom_differ():
    rng = np.random.default_rng(1)
    counts = np.vstack([np.ones(100), rng.multinomial(100, [0.01] * 100, 500)]) / 100
    covered = false_wins = 0
    for _ in range(400):
        difficulty = rng.normal(size=100)

        def model(items=difficulty):
            seeds = rng.normal(0, 0.05, (3, 1))
            return (items + rng.normal(0, 0.5, 100) + seeds) @ counts.T

        found = inference.estimate(model(), 100)
        covered += abs(found.value) < found.margin
        false_wins += inference.difference(model(), model(), 100).p_value < 0.05
    assert 365 < covered < 395 and 5 < false_wins < 35
    assert inference.difference(model() + 9, model(), 3).p_value == 1
    assert inference.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_fetch_data_rebuilds_the_sets_from_a_mirror_and_checks_them(shared, tmp_path):
    def fetch(folder, mirror, *only):
        line = [ROOT / "tools/fetch-data", folder, "--mirror", mirror, "--only", *only]
        return subprocess.run(line, capture_output=True, text=True)

    (downloads := tmp_path / "downloads").mkdir()
    for path in (shared / "data").glob("*/*.txt"):
        if path.name not in ("EN-MC-28.txt", "EN-SCWS.txt"):
            (downloads / path.name).symlink_to(path)
    assert fetch(tmp_path / "first", downloads, "similarity", "analogy").returncode == 0
    assert fetch(tmp_path / "data", tmp_path / "first", "similarity", "analogy").returncode == 0
    for path in [*(shared / "data/similarity").iterdir(), *(shared / "data/analogy").iterdir()]:
        assert (tmp_path / "data" / path.parent.name / path.name).read_bytes() == path.read_bytes()

    (mirror := tmp_path / "mirror").mkdir()
    (mirror / "text8").write_text("not the real one")
    subprocess.run(
        [sys.executable, "-m", "zipfile", "-c", "text8.zip", "text8"], cwd=mirror, check=True
    )
    result = fetch(tmp_path / "other", mirror, "corpus")
    assert result.returncode == 1 and "checksum is wrong" in result.stderr
    assert not (tmp_path / "other").exists()
