"""Input and machines far from the usual, on which similar programs have failed."""

import fcntl
import gzip
import json
import os
import subprocess

import h5py
import numpy as np
import pytest

from harness import (
    PROGRAM,
    ROOT,
    as_json,
    assert_replicas_match_one_model,
    limited,
    load,
    refusal,
    run,
    train,
    training,
)

large = pytest.mark.skipif(
    "WORDSHARD_LARGE_TESTS" not in os.environ, reason="needs WORDSHARD_LARGE_TESTS"
)


def counts_in(path):
    with h5py.File(path) as file:
        return dict(zip(file["words"].asstr(), file["counts"][:].tolist(), strict=True))


def peak_megabytes(*arguments, **keywords):
    result = run(*arguments, prefix=["time", "-f", "%M"], **keywords)
    return int(result.stderr.split()[-1]) / 1024


def test_one_huge_line_is_trained_to_its_end_within_the_memory_cap(tmp_path, output):
    (text := tmp_path / "text").write_text("a b c d e " * 10_000_000 + "zebra stripes " * 500)
    line = ["train", "--method", "cbow", "--corpus", text, "--output", output, "--dim", 4]
    assert peak_megabytes(*line, "--epochs", 1, "--memory", "32M", "--threads", 2) < 100
    assert counts_in(output) == dict.fromkeys("abcde", 10**7) | {"zebra": 500, "stripes": 500}
    with h5py.File(output) as file:
        assert file["context_vectors"][-1].any()  # These start as zeros.


def test_counting_spills_within_its_cap(tmp_path, output):
    words = np.random.default_rng(1).integers(20_000, size=1_000_000)
    (text := tmp_path / "text").write_text(" ".join(map(str, words)))
    line = ["count", "--corpus", text, "--output", output, "--window", 10, "--scratch", tmp_path]
    assert peak_megabytes(*line, "--memory", "32M") < 90
    assert as_json("info", output)["cells"] * 12 > 110e6 and len(list(tmp_path.iterdir())) == 2


def test_repairs_are_reported_once_for_all_ranks(tmp_path, output):
    (text := tmp_path / "text").write_bytes(
        (b"caf\xe9 noir " * 5 + "語".encode() * 5000 + b" ") * 2
    )
    said = run(*training("cbow", text, output, "--bad-bytes", "replace"), ranks=2).stderr
    assert said.count("replaced 10 bad byte") == said.count("dropped 2 tokens") == 1
    assert counts_in(output) == {"caf\ufffd": 10, "noir": 10}


def test_thousands_of_files_need_few_descriptors(tmp_path, output):
    (folder := tmp_path / "texts").mkdir()
    for i in range(5000):
        (folder / str(i)).write_bytes((gzip.compress if i % 3 else bytes)(b"a b a"))
    run("count", "--corpus", folder, "--output", output, prefix=limited("-n 64"))
    assert counts_in(output) == {"a": 10_000, "b": 5000}


def test_a_shells_pipe_is_read_once(corpus, tmp_path, output):
    piped = ["bash", "-c", '"$@" --corpus <(gzip -c "$0")', corpus]
    run("count", "--output", output, prefix=piped)
    run("count", "--output", tmp_path / "plain.h5", "--corpus", corpus)
    assert counts_in(output) == counts_in(tmp_path / "plain.h5")


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_flood_of_one_off_tokens_loses_no_count(ranks, tmp_path, output):
    stretches = (" ".join(f"t{i}x{j}" for j in range(50_000)) for i in range(50))
    (text := tmp_path / "text").write_text("".join(f"{stretch} rare " for stretch in stretches))
    options = ["--min-count", 1, "--max-vocab", 3, "--output", output]
    run("count", "--corpus", text, *options, ranks=ranks)
    assert counts_in(output) == {"rare": 50, "t0x0": 1, "t0x1": 1}


def test_any_word_is_one_row_of_one_dataset(tmp_path, output):
    odd = ["and/or", ".", "東京"]
    (text := tmp_path / "text").write_text(" ".join(odd * 2 + list(map(str, range(1_000_000)))))
    options = ["--dim", 1, "--epochs", 1, "--min-count", 1, "--output", output]
    run("train", "--method", "cbow", "--corpus", text, *options)
    words, vectors = load(output)
    assert set(words[:3]) == set(odd) and len(set(words)) == len(vectors) == 1_000_003
    assert as_json("info", output)["cbow_gradient"] == "undivided"


def test_analogies_search_every_word_and_say_how(tmp_path, output):
    vectors = np.random.default_rng(1).normal(size=(70_000, 30))
    vectors[:3] = np.eye(30)[:3]
    vectors[-1] = vectors[1] - vectors[0] + vectors[2]
    with h5py.File(output, "w") as file:
        file["words"], file["vectors"] = [f"w{i}x" for i in range(70_000)], vectors
    (questions := tmp_path / "questions").write_text(": s\nW0X w1x w2x w69999x\n")
    shown = run("eval", output, "--analogy", questions).stdout
    assert "70000 candidate words; case folded; analogies by 3CosAdd" in shown
    assert as_json("eval", output, "--analogy", questions)["analogy"][0]["correct"] == 1


def test_buckets_count_towards_memory_and_only_those_in_use_are_stored(corpus, output):
    def planned_megabytes(method):
        line = [
            "train",
            "--method",
            method,
            "--corpus",
            corpus,
            "--output",
            output,
            "--dim",
            10_000,
        ]
        return int(run(*line, "--dry-run").stdout.split("memory per rank:")[1].split("M")[0])

    run("train", "--method", "fasttext-cbow", "--corpus", corpus, "--output", output, "--epochs", 1)
    rows = as_json("info", output)["buckets_in_use"]
    assert output.stat().st_size < 10e6
    extra = planned_megabytes("fasttext-cbow") - planned_megabytes("cbow")
    held = 2 * 200  # Each word's mean takes two rows.
    assert extra == pytest.approx((rows + held) * 40_000 / 2**20, rel=0.1)


def test_a_run_that_diverges_after_a_checkpoint_keeps_it(corpus, tmp_path, output):
    saving = ["--checkpoint", tmp_path / "saved", "--checkpoint-every", "0.001s", "--epochs", 50]
    line = training("glove", corpus, output, *saving, "--resume")
    run(*line)
    output.unlink()
    with h5py.File(saved := tmp_path / "saved/checkpoint.h5", "r+") as file:
        file.attrs["step"] = 8 * 7  # Eight epochs of seven shifts.
        file["parameters/rows/vectors0"][0] = 1e30
    before = saved.read_bytes()
    assert "diverged in epoch 9" in refusal(*line)
    assert saved.read_bytes() == before and not output.exists()


@pytest.mark.parametrize("method", ["skipgram", "fasttext-skipgram"])
def test_many_replicas_over_many_epochs_stay_like_one_model(method, corpus_by_topic, output):
    assert_replicas_match_one_model(8, method, corpus_by_topic, output, "--epochs", 20)


def test_hdf5_files_need_no_locks(corpus, output):
    train("cbow", corpus, output)
    with output.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert as_json("info", output)["words"] == 200
        train("cbow", corpus, output)


def test_the_build_asks_for_no_particular_cpu():
    commands = json.loads((ROOT / "build/compile_commands.json").read_text())
    flags = {flag for entry in commands for flag in entry["command"].split()}
    assert "-O2" in flags and not [flag for flag in flags if flag.startswith(("-m", "-ffast"))]


@large
def test_more_than_2_to_the_31_tokens_in_more_than_4_gib(tmp_path, output):
    with (text := tmp_path / "text").open("w") as file:
        for _ in range(2200):
            file.write("a " * 999_999 + "b\n")
    options = ["--dim", 2, "--epochs", 1, "--sample", 1e-7, "--output", output]
    run("train", "--method", "cbow", "--corpus", text, *options, ranks=2, timeout=900)
    text.unlink()
    assert counts_in(output) == {"a": 2200 * 999_999, "b": 2200}
    assert as_json("info", output)["corpus_tokens"] == 2_200_000_000


@large
def test_a_matrix_of_more_than_2_to_the_31_values(output):
    with h5py.File(output, "w") as file:
        file["words"] = list(map(str, range(2**16 + 1)))
        file.create_dataset("vectors", (2**16 + 1, 2**15), "i1")[-1] = 7
    last = subprocess.check_output([PROGRAM, "vectors", output, str(2**16)]).split()
    output.unlink()
    assert set(last[1:]) == {b"7"}
