"""Each fault gives one message and status 1 from every rank, and spares the existing model."""

import gzip
import lzma

import pytest

from harness import ENVIRONMENT, attempt, limited, mpirun, refusal, training

GOOD = b"a b c d e f g h\n" * 3000


@pytest.fixture(autouse=True)
def existing_model(output):
    output.write_text("an earlier model")
    yield
    assert output.read_text() == "an earlier model"
    assert not list(output.parent.glob("*.partial"))


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (None, [], "No such file"),
        (b" \n", [], "the corpus is empty"),
        (b"red\nblue\n", [], "2 tokens and 2 distinct words, and the highest count is 1. Lower"),
        (b"a a a a a a", [], "only one word"),
        (GOOD + b"caf\xe9 noir", [], f"offset {len(GOOD) + 3} (0xE9)"),
        (gzip.compress(GOOD)[:-20], [], "cannot unpack"),
        (gzip.compress(GOOD, 0).replace(b"a b", b"x b", 1), [], "incorrect data check"),
        (lzma.compress(GOOD)[:-20], [], "cannot unpack"),
        (b"7z\xbc\xaf\x27\x1c\0\4", [], "text: "),
        (GOOD, ["--dimm", 3], "use --dim"),
        (GOOD, ["--window", 0], "--window takes"),
        (GOOD, ["--learning-rate", 50], "diverged in epoch 1"),
        (GOOD, ["--evaluate", "/no/such/tests"], "/no/such/tests"),
        (GOOD, ["--scratch", "/no/such/folder"], "not a folder"),
        (GOOD, ["--resume"], "--checkpoint"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_is_refused(text, options, cause, ranks, tmp_path, output):
    if text is not None:
        (tmp_path / "text").write_bytes(text)
    assert cause in refusal(*training("skipgram", tmp_path / "text", output, *options), ranks=ranks)


def test_every_rank_exits_with_an_error(tmp_path, output):
    (tmp_path / "text").write_bytes(GOOD + b"\xff")
    report = [*mpirun(3), "bash", "-c", '"$@"; echo $?', "bash"]
    result = attempt(*training("cbow", tmp_path / "text", output), prefix=report)
    assert result.stdout.split() == ["1", "1", "1"]


@pytest.mark.parametrize("method", ["glove", "swivel"])
def test_a_block_method_that_diverges_or_has_no_pairs(method, corpus, tmp_path, output):
    (tmp_path / "text").write_text("a\nb\n" * 9)
    assert "share a line" in refusal(*training(method, tmp_path / "text", output), ranks=2)
    if method == "glove":
        assert "diverged" in refusal(*training(method, corpus, output, "--learning-rate", 1e6))


def test_an_output_that_cannot_be_written_is_found_before_reading(corpus, tmp_path):
    for path in (tmp_path / "no/model.h5", tmp_path):
        result = attempt(*training("cbow", corpus, path), ranks=2)
        assert "cannot write" in result.stderr and "tokens" not in result.stderr


def test_the_corpus_is_never_the_output(output):
    assert "would replace" in refusal(*training("cbow", output.parent, output))
    assert "would replace" in refusal("convert", output, output)


@pytest.mark.parametrize("method", ["cbow", "glove"])
def test_a_write_that_fails_gives_the_systems_reason(method, corpus, output):
    arguments = training(method, corpus, output, "--dim", 20000, "--epochs", 1, "--window", 1)
    assert "File too large" in refusal(*arguments, prefix=limited("-f 9000"))


def test_a_model_that_cannot_fit_is_refused_at_once(tmp_path, output):
    (tmp_path / "text").write_text(" ".join(map(str, range(200_000))))
    arguments = training("wove", tmp_path / "text", output, "--min-count", 1, "--block-size", 4096)
    arguments += ["--dim", 100_000, "--window", 100]
    assert "Lower --dim" in refusal(*arguments)
    assert "Lower --dim" in refusal(*arguments, "--checkpoint", tmp_path / "saved")
    assert not list(tmp_path.glob("saved/*counts*"))


@pytest.mark.parametrize("slurm", [{"SLURM_STEP_NUM_TASKS": "4"}, {"PMI_SIZE": "2"}])
def test_a_wrong_launch_is_explained(slurm, corpus, output):
    assert "srun --mpi=pmi" in refusal(*training("cbow", corpus, output), env=ENVIRONMENT | slurm)
