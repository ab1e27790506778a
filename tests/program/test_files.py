"""No command overwrites what it reads, and none reads its own files as text."""

import os
import shutil
import signal
import subprocess

import h5py
import pytest

from harness import ENVIRONMENT, command, refusal, run, wait_until

TEXT = "a b c d\n" * 50
TRAIN = "train --method cbow --dim 2 --epochs 1 --threads 1"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "text").mkdir()
    for name, text in [
        ("c", TEXT),
        ("text/c", TEXT),
        ("w", "a\nb\n"),
        ("v.vec", "a 1 2\nb 3 4\n"),
        ("p_metadata.tsv", "a 1 2\nb 3 4\n"),
        ("a", "min-count = 1\n"),
        ("results.csv", "a,b,1\nb,c,2\n"),
        ("grid", "similarity = results.csv\n[CBOW]\nmethod = cbow\n"),
    ]:
        (folder / name).write_text(text)
    run("count", "--corpus", "c", "--output", "n.h5", cwd=folder)
    run(*TRAIN.split(), "--corpus", "c", "--output", "m.h5", cwd=folder)
    return folder


@pytest.fixture
def folder(originals, tmp_path, monkeypatch):
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    os.link("c", "hard")
    (tmp_path / "soft").symlink_to("c")
    (tmp_path / "dangling").symlink_to("x")
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "line",
    [
        f"{TRAIN} --corpus c --init v.vec --output v.vec",
        f"{TRAIN} --corpus c --config a --output a",
        f"{TRAIN} --corpus c --config a --log ./a --output x",
        f"{TRAIN} --corpus c --log c --output x",
        f"{TRAIN} --corpus text --log text/c --output x",
        f"{TRAIN} --corpus c --log hard --output x",
        f"{TRAIN} --corpus c --init m.h5 --log m.h5 --output x",
        f"{TRAIN} --corpus c --log dangling --output x",
        f"{TRAIN} --corpus c --checkpoint x/ --output x",
        f"{TRAIN} --corpus c --checkpoint x --output x/checkpoint.h5",
        f"{TRAIN} --corpus c --output soft",
        f"{TRAIN} --corpus c --keep-words w --output w",
        f"{TRAIN} --corpus c --evaluate results.csv --output results.csv",
        "train --method glove --counts n.h5 --output text/../n.h5",
        "count --corpus c --word-list w --output w",
        "count --corpus c --config a --output a",
        "prepare --corpus c --stop-words w --output w",
        "convert n.h5 x --format glove-counts --vocab-file ./x",
        "convert n.h5 x --format glove-counts --vocab-file n.h5",
        "convert p_metadata.tsv p --format projector",
        "study grid --corpus c --output .",
    ],
)
def test_a_clash_is_refused_before_anything_is_written(line, folder):
    before = contents(folder)
    assert "Name another file" in refusal(*line.split())
    assert contents(folder) == before


def test_a_clash_is_refused_on_several_ranks_and_through_standard_input(folder):
    assert "would change" in refusal(*f"{TRAIN} --corpus c --log c --output x".split(), ranks=2)
    with (folder / "c").open() as text:
        assert "would replace" in refusal(
            "prepare", "--corpus", "-", "--output", "c", stdin=text, input=None
        )
    assert (folder / "c").read_text() == TEXT


def test_a_model_in_hdf5_may_be_replaced_by_its_continuation(folder):
    run(*f"{TRAIN} --corpus c --init m.h5 --output m.h5".split())
    with h5py.File("m.h5") as model:
        assert list(model["counts"]) == [100] * 4


def test_our_own_files_are_never_corpus(folder):
    (folder / "text/out.txt.0123abcd.partial").write_text("left by a kill\n" * 9)
    (folder / "text/mine.partial").write_text("e\n")
    within = "--output text/m.h5 --log text/log --checkpoint text/saved --checkpoint-every 0.001s"
    for options in (within, within, "--output x"):
        with (folder / "text/messages").open("a") as messages:
            line = command(*f"{TRAIN} --corpus text {options}".split())
            subprocess.run(line, env=ENVIRONMENT, stderr=messages, check=True)
    assert (folder / "text/messages").read_text().count("read 201 tokens") == 3
    assert (folder / "text/log").read_text().count("epoch_ended") == 2
    for name in ("text/log", "text/out.txt.0123abcd.partial"):
        assert "not text" in refusal("prepare", "--corpus", "text/c", name, "--output", "y")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_removes_the_partial_file(number, tmp_path):
    with subprocess.Popen(
        command("prepare", "--corpus", "-", "--output", tmp_path / "out"),
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(TEXT.encode() * 5000)
        process.stdin.flush()
        wait_until(lambda: any(tmp_path.glob("*.partial")))
        process.send_signal(number)
        assert process.wait() == -number
    assert list(tmp_path.iterdir()) == []
