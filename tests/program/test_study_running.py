"""Studies of several texts, without test sets, in stages, side by side, and of earlier releases."""

import csv
import itertools
import json
import os
import re
import shutil
import signal
import subprocess

import h5py
import numpy as np
import pytest

from harness import (
    ENVIRONMENT,
    ROOT,
    attempt,
    children,
    command,
    load,
    refusal,
    run,
    train,
    unit,
    wait_until,
)

SMALL = "dim = 20\nsample = 0\nblock-size = 32\n"
BOTH_KINDS = SMALL + "[CBOW]\nmethod = cbow\n[GloVe]\nmethod = glove\n"
NO_REPORT = ["--python", "true"]


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def line(config, *options):
        (tmp_path / "grid.ini").write_text(config)
        return ["study", "grid.ini", "--output", "out", "--threads", 1, "--seeds", 1, *options]

    return line


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def nearest(path, words):
    theirs, vectors = load(path)
    vectors = unit(vectors[[theirs.index(word) for word in words]])
    return [set(row) for row in np.argsort(-vectors @ vectors.T)[:, 1:11]]


def test_texts_vary_and_stability_needs_no_test_sets(study, corpus, tmp_path):
    lines = corpus.read_text().splitlines(keepends=True)
    (tmp_path / "early text").write_text("".join(lines[:1500]))
    (tmp_path / "late").write_text("".join(lines[1500:3000]))
    config = SMALL + "[A]\nmethod = cbow\ncorpus = early text, late\nmax-vocab = 0, 150\n"
    log = run(*study(config, "--seeds", 3)).stderr
    assert log.count("read ") == 4
    cells = rows(tmp_path / "out/cells.csv")
    paths = [tmp_path / "out" / cell["file"] for cell in cells]
    assert cells[9]["model"] == "A, corpus late, max-vocab 150"
    _, alone = train("cbow", "late", tmp_path / "alone.h5", "--max-vocab", 150)
    assert np.array_equal(load(paths[9])[1], alone)

    results = rows(tmp_path / "out/results.csv")
    assert [row["corpus"] for row in results] == ["early text"] * 2 + ["late"] * 2
    for i, row in enumerate(results):
        of_corpus = paths[6 * (i // 2) :][:6]
        shared = sorted(set.intersection(*(set(load(path)[0]) for path in of_corpus)))
        pairs = itertools.combinations([nearest(p, shared) for p in paths[3 * i :][:3]], 2)
        want = 10 * np.mean([len(a & b) for pair in pairs for a, b in zip(*pair, strict=True)])
        assert float(row["value"]) == pytest.approx(want, abs=0.1)
        assert float(row["low"]) < want < float(row["high"]) and float(row["seconds"]) > 0


def test_stability_of_samples_is_on_the_words_of_their_own_corpus(study, corpus, tmp_path):
    lines = corpus.read_text().splitlines()[:1500]
    lines[:30] = [f"{line} rare{number}" for number, line in enumerate(lines[:30])]
    (tmp_path / "ours").write_text("\n".join(lines))
    foreign = [" ".join(f"x{word}" for word in line.split()) for line in lines]
    (tmp_path / "foreign").write_text("\n".join(foreign + lines[40:42] * 20))
    config = SMALL + "[A]\nmethod = cbow\ncorpus = ours, foreign\nresample = true\nmin-count = 1\n"
    run(*study(config, "--seeds", 2))
    paths = [tmp_path / "out" / cell["file"] for cell in rows(tmp_path / "out/cells.csv")][:2]
    first, second = (set(load(path)[0]) for path in paths)
    assert first != second
    lists = [nearest(path, sorted(first & second)) for path in paths]
    want = 10 * np.mean([len(a & b) for a, b in zip(*lists, strict=True)])
    assert float(rows(tmp_path / "out/results.csv")[0]["value"]) == pytest.approx(want, abs=0.1)


def test_a_score_that_no_model_has_draws_no_warning(study, corpus, tmp_path):
    (tmp_path / "pairs.txt").write_text("chat chien 5\neau mer 7\nroi pain 1\n")
    config = SMALL + "[A]\nmethod = cbow\nwindow = 2, 3\n"
    log = run(*study(config, "--corpus", corpus, "--similarity", "pairs.txt")).stderr
    assert "RuntimeWarning" not in log
    assert "<svg" in (tmp_path / "out/report.html").read_text()


def test_one_seed_and_no_test_sets_give_the_costs(study, corpus, tmp_path):
    line = study("corpus = missing\n" + BOTH_KINDS, "--corpus", corpus)
    line[line.index("out")] = "out/"
    assert "wrote 'out/report.html'" in run(*line).stderr
    assert "only costs" in (tmp_path / "out/report.html").read_text()
    assert all(float(cell["cpu_seconds"]) > 0 for cell in rows(tmp_path / "out/cells.csv"))


def test_resampled_cells_equal_separate_runs(study, corpus, tmp_path):
    run(*study("resample = true\n" + BOTH_KINDS, "--corpus", corpus, "--stage", "train"))
    for method in ("cbow", "glove"):
        _, alone = train(method, corpus, tmp_path / "alone.h5", "--resample")
        (path,) = (tmp_path / "out/models").glob(f"{method}-*.h5")
        assert np.array_equal(load(path)[1], alone)


@pytest.mark.parametrize("ranks", [1, 3])
def test_only_the_first_stage_reads_the_text(ranks, study, corpus, tmp_path):
    line = study(BOTH_KINDS, "--corpus", "-" if ranks == 1 else corpus, *NO_REPORT)
    run(*line, "--stage", "count", input=corpus.read_text() if ranks == 1 else "", ranks=ranks)
    logs = [run(*line, "--stage", "train", "--tasks", 2, "--task", i).stderr for i in (0, 1)]
    assert list((tmp_path / "out/texts").glob("*/tokens*"))
    logs.append(run(*line, "--stage", "report").stderr)
    assert not any("read " in log or "counting at" in log for log in logs)
    assert not list((tmp_path / "out/texts").glob("*/tokens*"))
    (path,) = (tmp_path / "out/models").glob("cbow-*.h5")
    assert np.array_equal(load(path)[1], train("cbow", corpus, tmp_path / "alone.h5")[1])


def test_a_later_stage_notices_a_changed_text_and_does_without_lost_tokens(study, corpus, tmp_path):
    text = shutil.copy(corpus, tmp_path / "text")
    line = study(SMALL + "[A]\nmethod = cbow\n", "--corpus", text, *NO_REPORT)
    run(*line, "--stage", "count")
    next((tmp_path / "out/texts").glob("*/tokens*")).unlink()
    run(*line, "--stage", "train")
    run(*line, "--stage", "report")
    text.write_text(corpus.read_text()[:50_000])
    assert "1 of 1 cells failed" in refusal(*line, "--stage", "report")


def test_faults_of_any_text_are_found_before_the_first_is_read(study, corpus):
    result = attempt(*study(f"[A]\nmethod = cbow\ncorpus = {corpus}, missing\n"))
    assert result.returncode == 1 and "missing" in result.stderr and "tokens" not in result.stderr
    line = study("[A]\nmethod = cbow\nmin-count = 1, 2\n", "--corpus", "-")
    assert "cannot be a pipe" in refusal(*line)
    assert "--corpus is missing" in refusal(*study("[A]\nmethod = cbow\n"))


def test_cells_side_by_side_have_their_own_threads_and_memory(study, corpus, tmp_path):
    config = "epochs = 1\nblock-size = 32\n[A]\nmethod = glove\ndim = 20, 20000\n"
    run(*study(config, "--corpus", corpus, "--threads", 4, *NO_REPORT))
    peaks = {}
    for path in (tmp_path / "out/models").glob("glove-*.h5"):
        with h5py.File(path) as file:
            assert (file.attrs["side_by_side"], file.attrs["threads"]) == (2, 2)
            peaks[file.attrs["dim"]] = file.attrs["peak_bytes"]
            if file.attrs["dim"] == 20:
                alone = train("glove", corpus, tmp_path / "alone.h5", "--epochs", 1)[1]
                assert np.array_equal(file["vectors"], alone)
    assert peaks[20000] - peaks[20] > 200 * 20000 * 4 * 2


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_cells_do_not_share_the_cores_that_openmp_binds_to(study, corpus):
    line = study(BOTH_KINDS, "--corpus", corpus, "--threads", 2, *NO_REPORT)
    log = run(*line, env=ENVIRONMENT | {"OMP_PROC_BIND": "true"}).stderr
    assert "one at a time" in log and log.count("with 2 thread(s)") == 2


def test_a_killed_cell_fails_alone_and_a_killed_study_leaves_no_cell_running(study, corpus):
    def start(epochs):
        config = SMALL + f"[A]\nmethod = skipgram\nepochs = {epochs}\n"
        line = study(config, "--corpus", corpus, "--threads", 2, *NO_REPORT)
        process = subprocess.Popen(
            command(*line), env=ENVIRONMENT, stderr=subprocess.PIPE, text=True
        )
        assert any("training skipgram" in line and "99999" in line for line in process.stderr)
        return process

    process = start("99999, 1")
    os.kill(children(process.pid)[0], signal.SIGKILL)
    log = process.stderr.read()
    assert process.wait() == 1 and "signal 9" in log and "1 of 2 cells failed" in log

    process = start("99999, 99998")
    wait_until(lambda: len(children(process.pid)) == 2)
    process.kill()
    process.communicate(timeout=30)  # The pipe closes only when the cells have ended too.


@pytest.fixture
def earlier(tmp_path):
    """A study of version 0.2.0, whose defaults for section C are not today's."""
    stored = ROOT / "tests/data/format-1"
    folder = shutil.copytree(stored / "study-0.2", tmp_path / "study")
    paths = ["--corpus", stored / "stopped-run/corpus.txt", "--output", ".", *NO_REPORT]

    def trained(edit=("", ""), ranks=1):
        """The settings of each cell that a run trains."""
        (folder / "grid.ini").write_text((folder / "grid.ini").read_text().replace(*edit))
        log = run("study", "grid.ini", *paths, cwd=folder, ranks=ranks).stderr
        return re.findall("settings: (.*)", log)

    return folder, trained


@pytest.mark.parametrize("reported", [True, False])
def test_a_study_of_version_0_2_keeps_its_cells_and_their_defaults(reported, earlier):
    folder, trained = earlier
    if not reported:
        (folder / "study.json").unlink()
    assert trained(ranks=1 if reported else 2) == []
    (second_seed,) = trained(("0.125", "0.125\nseed = 2"))
    assert "epochs=11 " in second_seed and "seed=2" in second_seed
    (edited,) = trained(("learning-rate = 0.125\n", ""))
    assert "0.125" not in edited and "epochs=11 " not in edited


def test_a_new_section_does_not_take_the_earlier_model_of_another(earlier):
    (added,) = earlier[1](("[C]", "[D]\nmethod = swivel\n[C]"))
    assert "0.125" not in added


def test_a_label_gives_the_value_that_was_kept(earlier):
    folder, trained = earlier
    trained(("[C]", "[C]\nmethod = swivel\nepochs = 2\n[C]"))
    labels = [cell["label"] for cell in json.loads((folder / "study.json").read_text())["cells"]]
    assert "C, epochs 11, learning-rate 0.125" in labels
