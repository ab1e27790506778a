"""Stream methods on many threads and cache domains, and what a dry run says of them."""

import gzip
import re
import subprocess

import numpy as np
import pytest

from harness import BUILD, ROOT, STREAM_METHODS, purity, run, train, training


def planned(name, *arguments, **keywords):
    return int(re.search(rf"{name}:? *(\d+)", run(*arguments, "--dry-run", **keywords).stdout)[1])


@pytest.mark.parametrize(
    ("method", "ranks", "options"),
    [
        *((method, 1, ["--threads", 4]) for method in STREAM_METHODS),
        ("skipgram", 1, ["--threads", 4, "--loss", "hierarchical"]),
        ("cbow", 2, ["--threads", 3]),
    ],
)
def test_cache_domains_learn_like_one(method, ranks, options, corpus_by_topic, output):
    _, alone = train(method, corpus_by_topic, output, *options, "--threads", 1)
    words, merged = train(
        method, corpus_by_topic, output, *options, "--cache-domains", 3, ranks=ranks
    )
    assert purity(words, merged) > 0.95
    assert 0.5 < np.linalg.norm(merged) / np.linalg.norm(alone) < 2


def test_a_dry_run_counts_the_copies_of_hot_rows(corpus, output):
    line = training("cbow", corpus, output, "--dim", 8000, "--threads", 4)
    one, four = (planned("memory per rank", *line, "--cache-domains", n) for n in (1, 4))
    assert four - one == pytest.approx(4 * 2 * 200 * 8000 * 4 / 2**20, abs=2)


def test_a_dry_run_counts_what_workers_hold(corpus, output):
    line = training("fasttext-cbow", corpus, output, "--dim", 8000, "--buckets", 1)
    plain = planned("memory per rank", *training("cbow", corpus, output, "--dim", 8000))
    assert planned("memory per rank", *line) - plain > 200 * 8000 * 4 / 2**20


def test_a_dry_run_counts_the_starting_model(corpus, output, tmp_path):
    start = tmp_path / "start.h5"
    train("cbow", corpus, start, "--dim", 8000, "--epochs", 1, "--window", 1, "--negative", 1)
    line = training("cbow", corpus, output, "--dim", 8000, "--memory", "8M")
    more = planned("memory per rank", *line, "--init", start) - planned("memory per rank", *line)
    assert more == pytest.approx(2 * 200 * 8000 * 4 / 2**20, abs=2)


@pytest.mark.parametrize(
    ("method", "words", "options"),
    [
        ("cbow", map(str, range(1_500_000)), []),
        (
            "fasttext-cbow",
            (f"{i:05}" * 12 for i in range(60_000)),
            ["--min-count", 1, "--dim", 200],
        ),
    ],
    ids=["rare words", "long words"],
)
def test_a_dry_run_plans_for_the_real_peak(method, words, options, corpus, output):
    text = output.parent / "text"
    text.write_text(corpus.read_text() + " ".join(words))
    line = training(method, text, output, "--epochs", 1, *options)
    peak = int(run(*line, prefix=["/usr/bin/time", "-f", "%M"]).stderr.split()[-1]) / 1024
    assert 0.9 * peak < planned("memory per rank", *line) < 1.5 * peak


def test_a_dry_run_names_the_memory_option_that_its_plan_rests_on(corpus, output):
    assert planned("--memory", *training("cbow", corpus, output, "--memory", "48M")) == 48


def test_a_dry_run_knows_that_one_thread_unpacks_a_file(tmp_path, output):
    text = b"a b c d e f g h i j\n" * 3_000_000
    (tmp_path / "plain").write_bytes(text)
    (tmp_path / "one.gz").write_bytes(gzip.compress(text, 1))

    def seconds(name):
        line = training("cbow", tmp_path / name, output, "--threads", 64, "--dry-run")
        return float(re.search(r"modelled time: +([\d.]+)s", run(*line).stdout)[1])

    assert seconds("one.gz") - seconds("plain") == pytest.approx(30e6 * 20e-9, abs=0.15)


@pytest.mark.parametrize("method", ["skipgram", "glove"])
def test_a_dry_run_finds_a_small_corpus_little_work(method, corpus, output):
    line = training(method, corpus, output, "--threads", 200)
    assert 1 <= planned("threads with work", *line) < 200
    assert planned("nodes worth asking", *line) == 1


def test_the_manuals_projection_is_the_cost_models():
    table = subprocess.run(
        [BUILD / "projection"], capture_output=True, text=True, check=True
    ).stdout
    assert table.count("\n") == 12 and table in (ROOT / "docs/clusters.md").read_text()
