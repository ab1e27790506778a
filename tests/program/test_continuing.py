"""--init and --freeze."""

import numpy as np
import pytest

from harness import (
    BLOCK_METHODS,
    STREAM_METHODS,
    as_json,
    load,
    purity,
    refusal,
    run,
    topic_text,
    topic_words,
    train,
    training,
)

TOPICS = topic_words()


@pytest.fixture(scope="module", params=STREAM_METHODS + BLOCK_METHODS)
def started(request, corpus, tmp_path_factory):
    """A method, and a folder with its model in two formats and text on six of the topics."""
    folder = tmp_path_factory.mktemp("start")
    train(request.param, corpus, folder / "start.h5")
    run("convert", folder / "start.h5", folder / "start.vec")
    topics = [["newcomer", *TOPICS[0][1:]], ["other", *TOPICS[1][1:]], *TOPICS[2:6]]
    (folder / "new").write_text(topic_text(topics, 2000))
    return request.param, folder


def go_on(started, start, output, *options, **keywords):
    """The vectors of the starting words, before and after."""
    method, folder = started
    old_words, before = load(folder / "start.h5")
    width = ["--dim", before.shape[1]] if start == "start.vec" else []
    options = ["--init", folder / start, *width, *options]
    words, after = train(method, folder / "new", output, *options, **keywords)
    assert set(words) == {"newcomer", "other", *old_words}
    return old_words, before, after[[words.index(word) for word in old_words]]


def newcomer_found_its_topic(output):
    nearest = as_json("neighbors", output, "newcomer", "--top", 5)["neighbors"]
    return {entry["word"] for entry in nearest} <= set(TOPICS[0])


@pytest.mark.parametrize("start", ["start.h5", "start.vec"])
def test_training_goes_on_with_new_words(started, start, output):
    words, before, after = go_on(started, start, output)
    assert purity(words, after) > 0.95 and newcomer_found_its_topic(output)
    seen = np.isin(words, (started[1] / "new").read_text().split())
    assert np.abs(after - before)[seen].max(axis=1).min() > 1e-3
    if "fasttext" not in started[0]:  # There, the others share n-grams with these.
        np.testing.assert_allclose(after[~seen], before[~seen], atol=1e-5)


@pytest.mark.parametrize("start", ["start.h5", "start.vec"])
def test_frozen_words_keep_their_vectors_and_new_ones_join_them(started, start, output):
    ranks = 2 if start == "start.h5" else 1
    options = ["--freeze"]
    _, before, after = go_on(started, start, output, *options, ranks=ranks)
    assert np.array_equal(after, before)
    # To place a new word among frozen ones, Swivel needs both of their vectors, not only the sum.
    assert newcomer_found_its_topic(output) or (started[0], start) == ("swivel", "start.vec")


def test_a_run_that_cannot_move_gives_back_its_start(started, output):
    _, before, after = go_on(started, "start.h5", output, "--learning-rate", 1e-9)
    np.testing.assert_allclose(after, before, atol=1e-4)


def test_frozen_ngrams_keep_unknown_words_and_the_export_in_step(corpus, tmp_path, output):
    words, before = train("fasttext-cbow", corpus, start := tmp_path / "start.h5")
    said = run(*training("fasttext-cbow", corpus, output, "--init", start, "--freeze")).stderr
    assert "no vector has changed" in said
    unknown = [as_json("vectors", model, words[0] + "x") for model in (start, output)]
    assert unknown[0] == unknown[1]
    run("convert", output, tmp_path / "model.bin", "--format", "fasttext")
    run("convert", tmp_path / "model.bin", tmp_path / "back.h5")
    np.testing.assert_allclose(load(tmp_path / "back.h5")[1], before, atol=1e-5)


def test_stored_counts_serve_if_they_have_every_starting_word(corpus, tmp_path, output):
    _, before = train("swivel", corpus, start := tmp_path / "start.h5")
    counting = ["count", "--corpus", corpus, "--block-size", 32, "--output", tmp_path / "counts.h5"]
    line = training("swivel", tmp_path / "counts.h5", output, "--init", start)
    run(*counting)
    run(*line)
    assert purity(*load(output)) > 0.95 and not np.allclose(load(output)[1], before, atol=1e-3)
    run(*counting, "--max-vocab", 100)
    assert "lacks the word" in refusal(*line)


def test_a_starting_woves_window_wins_over_that_of_the_counts(corpus, tmp_path, output):
    train("wove", corpus, start := tmp_path / "start.h5", "--window", 2, "--split-dim")
    run("count", "--corpus", corpus, "--block-size", 32, "--output", tmp_path / "counts.h5")
    train("wove", tmp_path / "counts.h5", output, "--init", start)
    assert as_json("info", output)["window"] == 2


def test_options_that_contradict_the_start_are_refused(corpus, fasttext_model, output):
    line = training("fasttext-skipgram", corpus, output)
    assert "--freeze needs --init" in refusal(*line, "--freeze")
    for option, value in [("--centre", "yes"), ("--own-row-share", 1), ("--dim", 21)]:
        assert f"{option} differs" in refusal(*line, "--init", fasttext_model, option, value)
