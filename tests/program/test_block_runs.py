"""Resuming a block method on any ranks, and judging short runs."""

import shutil

import h5py
import numpy as np
import pytest

from harness import as_json, load, refusal, run, train, training


@pytest.fixture(scope="module")
def stopped(corpus, tmp_path_factory):
    """The last checkpoint of a finished run, its options and its vectors."""
    folder = tmp_path_factory.mktemp("stopped")
    options = ["--window", 2, "--epochs", 3, "--dim", 21]
    saving = ["--checkpoint", folder / "saved", "--checkpoint-every", "0.000001s"]
    _, vectors = train("wove", corpus, folder / "model.h5", *options, *saving)
    return folder / "saved", options, vectors


def resuming(stopped, corpus, output):
    saved, options, _ = stopped
    folder = shutil.copytree(saved, output.parent / "saved")
    return folder, training("wove", corpus, output, *options, "--checkpoint", folder, "--resume")


def rewrite(path, name, change=np.array, **storage):
    with h5py.File(path, "r+") as file:
        values = change(file.pop(name)[:])
        file.create_dataset(name, data=values, **storage)


@pytest.mark.parametrize(("ranks", "threads"), [(1, 3), (2, 2), (9, 1)])
def test_any_ranks_and_threads_resume_to_the_same_bits(ranks, threads, stopped, corpus, output):
    _, line = resuming(stopped, corpus, output)
    assert "resuming at epoch" in run(*line, "--threads", threads, ranks=ranks).stderr
    assert np.array_equal(load(output)[1], stopped[2])


def test_a_repacked_checkpoint_and_its_counts_resume(stopped, corpus, output):
    folder, line = resuming(stopped, corpus, output)
    rewrite(folder / "checkpoint.h5", "parameters/rows/vectors0", compression="gzip")
    rewrite(folder / "checkpoint.h5", "parameters/columns/vectors1", dtype=">f8")
    rewrite(folder / "checkpoint-counts.h5", "cells/packed", compression="gzip")
    messages = run(*line, "--threads", 2, ranks=2).stderr
    assert "resuming at epoch" in messages and "using the counts" in messages
    assert np.array_equal(load(output)[1], stopped[2])


def test_a_checkpoint_with_other_rows_is_refused(stopped, corpus, output):
    folder, line = resuming(stopped, corpus, output)
    rewrite(folder / "checkpoint.h5", "parameters/rows/vectors0", lambda rows: rows[:-1])
    assert "/parameters/rows/vectors0" in refusal(*line, ranks=2)


@pytest.mark.parametrize("unseen", ["sampled", "all"])
def test_one_epoch_of_swivel_is_judged_by_what_it_learnt(unseen, corpus, output):
    options = ["--block-size", 4096, "--epochs", 1, "--unseen", unseen]
    train("swivel", corpus, output, *options)
    assert "learnt nothing" not in as_json("info", output).get("warnings", "")


def test_a_blow_up_within_the_only_epoch_is_noticed(corpus, output):
    options = ["--block-size", 4096, "--epochs", 1, "--unseen", "all", "--learning-rate", 30]
    assert "diverged" in refusal(*training("swivel", corpus, output, *options))


def test_swivels_penalty_shortens_vectors_but_spares_a_starting_model(corpus, tmp_path, output):
    def length(penalty, *options):
        options = ["--length-penalty", penalty, "--epochs", 3, *options]
        return np.linalg.norm(train("swivel", corpus, output, *options)[1])

    assert length(100) < 0.8 * length(0)
    start = shutil.copy(output, tmp_path / "start.h5")
    assert length(100, "--init", start) == length(0, "--init", start)


def test_gloves_decay_shortens_vectors_and_is_off_in_the_reference(corpus, output):
    def vectors(*options):
        return train("glove", corpus, output, "--preset", "reference", "--epochs", 3, *options)[1]

    plain = vectors()
    assert np.array_equal(plain, vectors("--cell-decay", 0, "--weight-exponent", 0.75))
    assert np.linalg.norm(vectors("--cell-decay", 0.3)) < 0.8 * np.linalg.norm(plain)
