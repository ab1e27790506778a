"""A checkpoint outlives a change of the defaults."""

import os
import signal
import subprocess

import h5py
import pytest

from harness import ENVIRONMENT, command, refusal, run


@pytest.fixture
def resume(corpus, output, tmp_path):
    """Its checkpoint was made with values that are not today's defaults."""
    line = ["train", "--method", "glove", "--corpus", corpus, "--output", output, "--dim", 4]
    line += ["--checkpoint", tmp_path / "saved", "--resume"]
    run(*line, "--checkpoint-every", "0.001s", "--epochs", 3, "--weight-exponent", 0.5)
    return line


def test_another_versions_checkpoint_gives_what_is_left_out(resume, output, tmp_path):
    with h5py.File(tmp_path / "saved/checkpoint.h5", "r+") as checkpoint:
        checkpoint.attrs["wordshard_version"] = "0.2.0"
    assert "--epochs was 3 and is now 4" in refusal(*resume, "--epochs", 4)
    assert "resuming at epoch" in run(*resume).stderr
    with h5py.File(output) as model:
        assert (model.attrs["epochs"], model.attrs["weight_exponent"]) == (3, 0.5)


def test_it_still_does_when_this_version_has_saved_that_run_again(corpus, output, tmp_path):
    line = ["train", "--method", "glove", "--corpus", corpus, "--output", output, "--dim", 4]
    line += ["--checkpoint", tmp_path / "saved", "--resume", "--on-signal", "stop"]

    def stop_in_an_epoch(*options):
        piped = {"stderr": subprocess.PIPE, "text": True, "env": ENVIRONMENT}
        with subprocess.Popen(command(*line, *options), **piped) as process:
            assert any(said.startswith("epoch ") for said in process.stderr)
            process.send_signal(signal.SIGUSR1)
            process.communicate()
        assert process.returncode == os.EX_TEMPFAIL

    stop_in_an_epoch("--epochs", 100_000, "--weight-exponent", 0.5)
    with h5py.File(tmp_path / "saved/checkpoint.h5", "r+") as checkpoint:
        checkpoint.attrs["wordshard_version"] = "0.2.0"
    for _ in range(3):  # As a job is requeued.
        stop_in_an_epoch()
    with h5py.File(tmp_path / "saved/checkpoint.h5") as checkpoint:
        assert checkpoint["identity"].attrs["weight_exponent"] == 0.5


def test_this_versions_checkpoint_refuses_an_option_that_was_dropped(resume):
    assert "--weight-exponent was 0.5 and is now" in refusal(*resume, "--epochs", 3)
