import bz2
import gzip
import json
import lzma
import os
import pty
import re
import subprocess
import tarfile
import zipfile
from collections import Counter

import h5py
import numpy as np
import pytest

from harness import (
    BLOCK_METHODS,
    ENVIRONMENT,
    STREAM_METHODS,
    as_json,
    assert_replicas_match_one_model,
    command,
    load,
    purity,
    run,
    topic_text,
    topic_words,
    train,
    training,
)


@pytest.mark.parametrize("method", STREAM_METHODS + BLOCK_METHODS)
@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_every_method_finds_the_topics(method, ranks, corpus, output):
    assert purity(*train(method, corpus, output, "--threads", 1 + ranks % 2, ranks=ranks)) > 0.95
    with h5py.File(output) as file:
        assert len(file["loss"]) == file.attrs["epochs"]
        assert file["loss"][-1] < file["loss"][0]


@pytest.mark.parametrize("method", STREAM_METHODS)
@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
def test_replicas_learn_like_one_model(method, loss, corpus_by_topic, output):
    assert_replicas_match_one_model(3, method, corpus_by_topic, output, "--loss", loss)


def test_replicas_of_a_tree_stay_stable_on_real_text(shared, tmp_path, output):
    with lzma.open(shared / "data/corpus/wiki100m.txt.xz") as text:
        (corpus := tmp_path / "text").write_bytes(text.read(30_000_000).rpartition(b" ")[0])

    def loss(ranks):
        options = ["--loss", "hierarchical", "--dim", 100, "--epochs", 2]
        run(
            "train",
            "--method",
            "cbow",
            "--corpus",
            corpus,
            "--output",
            output,
            *options,
            ranks=ranks,
        )
        return as_json("info", output)["loss_by_epoch"][-1]

    assert loss(8) == pytest.approx(loss(1), rel=0.03)


@pytest.mark.parametrize("ranks", [1, 3])
def test_one_thread_for_each_copy_repeats_exactly(ranks, corpus, output):
    def vectors(seed):
        options = ["--seed", seed, "--epochs", 1]
        return train("fasttext-cbow", corpus, output, *options, ranks=ranks)[1]

    assert np.array_equal(vectors(1), vectors(1))
    assert not np.array_equal(vectors(1), vectors(2))


@pytest.mark.parametrize(
    "options",
    [
        ["--dim", 33, "--window", 40, "--negative", 23],
        ["--window", 1, "--negative", 1],
        ["--instruction-set", "avx2"],
        ["--memory", "1K"],
    ],
)
def test_any_shape_of_step_learns(options, corpus, output):
    assert purity(*train("skipgram", corpus, output, *options)) > 0.95


def test_the_file_is_plain_hdf5_with_its_settings(corpus, output):
    train("cbow", corpus, output, "--seed", 7, ranks=2)
    counts = Counter(corpus.read_text().split())
    with h5py.File(output) as file:
        words = list(file["words"].asstr()[:])
        assert words == sorted(counts, key=lambda word: (-counts[word], word.encode()))
        assert list(file["counts"]) == [counts[word] for word in words]
        assert (file["counts"].dtype, file["vectors"].dtype) == (np.uint64, np.float32)
        assert file["vectors"].shape == file["context_vectors"].shape == (len(words), 20)
        settings = dict(file.attrs)
    assert settings["format_version"] == 1 and settings["method"] == "cbow"
    assert (settings["seed"], settings["window"], settings["learning_rate"]) == (7, 5, 0.09)
    assert as_json("info", output)["corpus_checksum"] == settings["corpus_checksum"]


def test_packed_files_folders_and_pipes_give_the_plain_texts_model(tmp_path, output):
    text = topic_text(topic_words(), 700)
    lines = text.encode().splitlines(keepends=True)
    parts = [b"".join(lines[i : i + 100]) for i in range(0, 700, 100)]
    folder = tmp_path / "my texts"
    (folder / "4").mkdir(parents=True)
    (folder / "0.txt").write_bytes(b"\xef\xbb\xbf" + parts[0].replace(b"\n", b"\r\n\r\n"))
    (folder / "1.gz").write_bytes(gzip.compress(parts[1][:99]) + gzip.compress(parts[1][99:]))
    (folder / "2").write_bytes(bz2.compress(parts[2].rstrip()))
    (folder / "3.xz").write_bytes(lzma.compress(parts[3]))
    (folder / "4/a.zst").write_bytes(subprocess.check_output(["zstd", "-c"], input=parts[4]))
    with zipfile.ZipFile(folder / "5.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", parts[5])
        archive.writestr("__MACOSX/._a.txt", b"\0\5")
    (tmp_path / "last").write_bytes(parts[6])
    with tarfile.open(folder / "6.tgz", "w:gz") as archive:
        archive.add(tmp_path / "last", "last")
    (folder / "7.empty").touch()
    (tmp_path / "plain").write_text(text)

    _, plain = train("glove", tmp_path / "plain", output)
    for ranks in (1, 3):
        assert np.array_equal(train("glove", folder, output, ranks=ranks)[1], plain)
        assert np.array_equal(train("glove", "-", output, ranks=ranks, input=text)[1], plain)


@pytest.mark.parametrize("method", STREAM_METHODS + BLOCK_METHODS)
def test_two_words_on_more_ranks_than_tokens_train(method, tmp_path, output):
    (tmp_path / "tiny").write_text("a b")
    options = ["--min-count", 1, "--epochs", 1]
    words, vectors = train(method, tmp_path / "tiny", output, *options, ranks=3)
    assert words == ["a", "b"] and np.isfinite(vectors).all()
    assert output.stat().st_size < 100_000


def test_a_batch_log_gets_plain_lines_and_a_script_gets_json(corpus, output, tmp_path):
    log = tmp_path / "log"
    options = ["--log", log, "--x-max", 3, "--epochs", 5]
    result = run(*training("cbow", corpus, output, *options), ranks=2)
    assert result.stdout == "" and "\r" not in result.stderr
    assert result.stderr.count("words/s") == 5
    assert "--x-max has no effect on cbow" in result.stderr
    last = json.loads(log.read_text().splitlines()[-1])
    assert last["epoch"] == 5 and last["loss"] == as_json("info", output)["loss_by_epoch"][-1]
    assert min(last["words_per_second"], last["bytes_sent"], last["seconds_waiting"]) > 0


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_terminal_gets_a_bar(ranks, corpus, output):
    ours, theirs = pty.openpty()
    line = command(
        *training("skipgram", corpus, output, "--epochs", 50, "--negative", 2000), ranks=ranks
    )
    process = subprocess.Popen(line, stdin=subprocess.DEVNULL, stderr=theirs, env=ENVIRONMENT)
    os.close(theirs)
    shown = b""
    try:
        while b"....] epoch" not in shown and b"epoch 3/" not in shown:
            shown += os.read(ours, 4096)
    finally:
        process.terminate()
        process.wait()
    assert b"....] epoch" in shown


def test_threads_follow_the_cpus_that_are_allowed(corpus, output):
    one_cpu = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    arguments = ["train", "--method", "cbow", "--corpus", corpus, "--output", output]
    assert "1 thread(s)" in run(*arguments, prefix=one_cpu).stderr
    assert "--bind-to none" in run(*arguments, "--threads", 2, prefix=one_cpu).stderr


@pytest.mark.parametrize("binding", ["OMP_PROC_BIND=true", "OMP_PLACES=cores"])
def test_binding_threads_keeps_their_number(binding, corpus, output):
    arguments = ["train", "--method", "cbow", "--corpus", corpus, "--output", output, "--dry-run"]
    free, bound = (run(*arguments, prefix=prefix).stdout for prefix in ([], ["env", binding]))
    assert re.search(r"\d+ thread", bound)[0] == re.search(r"\d+ thread", free)[0]


@pytest.mark.parametrize("method", ["skipgram", "glove"])
def test_a_dry_run_writes_nothing_and_predicts_the_traffic(
    method, corpus, output, tmp_path, tmp_path_factory
):
    log = tmp_path / "log"
    options = ["--dim", 2000, "--epochs", 1, "--log", log]
    text = tmp_path_factory.mktemp("longer") / "text"
    text.write_text(corpus.read_text() * 4)  # Every round then has a run.
    arguments = training(method, text, output, *options)
    plan = run(*arguments, "--dry-run", "--checkpoint", tmp_path / "saved", ranks=2).stdout
    assert "#SBATCH --ntasks-per-node=2" in plan and not list(tmp_path.iterdir())
    predicted = int(plan.split("traffic per epoch:")[1].split("M")[0])
    run(*arguments, ranks=2)
    sent = json.loads(log.read_text().splitlines()[-1])["bytes_sent"] / 2**20
    assert sent == pytest.approx(predicted, abs=1, rel=0.1) and load(output)[1].shape[1] == 2000
