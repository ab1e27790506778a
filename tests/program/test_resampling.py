"""--resample through the commands. tests/loading checks the sample itself."""

import numpy as np
import pytest

from harness import BLOCK_METHODS, STREAM_METHODS, load, purity, refusal, run, train
from test_checkpoints import Job


@pytest.mark.parametrize(
    ("method", "options"),
    [(method, []) for method in STREAM_METHODS + BLOCK_METHODS]
    + [("skipgram", ["--loss", "hierarchical"])],
)
def test_a_model_lacks_the_words_that_its_sample_misses(method, options, corpus, tmp_path):
    """About a third of the words of one line are in no line of the sample."""
    lines = corpus.read_text().splitlines()
    lines[:30] = [f"{line} rare{number}" for number, line in enumerate(lines[:30])]
    (text := tmp_path / "text").write_text("\n".join(lines))
    words, vectors = train(
        method, text, tmp_path / "m.h5", "--resample", "--min-count", 1, *options
    )
    rare = sum(word.startswith("rare") for word in words)
    assert 10 < rare < 28
    assert sorted(words[:-rare]) == sorted(set(corpus.read_text().split()))
    assert np.isfinite(vectors).all()
    assert purity(words[:-rare], vectors[:-rare]) > 0.9


def test_counts_of_a_sample_give_the_model_that_the_sample_gives(corpus, tmp_path):
    counts, model = tmp_path / "c.h5", tmp_path / "m.h5"
    shape = ["--window", 3, "--block-size", 32, "--seed", 5]
    glove = ["train", "--method", "glove", "--dim", 8, "--epochs", 2, "--output", model, *shape]
    run("count", "--corpus", corpus, "--output", counts, "--resample", *shape, ranks=3)
    run(*glove, "--counts", counts)
    from_counts = load(model)[1]
    run(*glove, "--corpus", corpus, "--resample")
    assert np.array_equal(load(model)[1], from_counts)
    run(*glove, "--corpus", corpus)
    assert not np.array_equal(load(model)[1], from_counts)
    assert "count --resample" in refusal(*glove, "--counts", counts, "--resample")


@pytest.mark.parametrize("method", ["cbow", "glove"])
def test_a_run_resumes_on_the_same_sample(method, corpus, tmp_path):
    job = Job(method, corpus, tmp_path)
    job.stop_by_signal("--resample")
    assert "resuming" in run(*job.arguments, "--resample", "--resume").stderr
    resumed = job.result()
    run(*job.unbroken, "--resample")
    assert job.result() == resumed
