import contextlib
import os
import random
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

from harness import (
    BLOCK_METHODS,
    ENVIRONMENT,
    ROOT,
    STREAM_METHODS,
    as_json,
    children,
    command,
    limited,
    load,
    purity,
    refusal,
    run,
    train,
    training,
    wait_until,
)

EPOCHS = {"glove": 600, "wove": 150, "swivel": 200}  # Each then trains for some tenths of a second.


class Job:
    def __init__(self, method, corpus, folder):
        self.folder = folder / "saved state"
        self.output = folder / "model.h5"
        self.messages = folder / "messages"
        self.unbroken = training(method, corpus, self.output, "--epochs", EPOCHS.get(method, 60))
        self.arguments = [*self.unbroken, "--checkpoint", self.folder]

    @contextlib.contextmanager
    def started(self, *options, **launch):
        line = command(*self.arguments, *options, **launch)
        with self.messages.open("w") as messages:
            process = subprocess.Popen(
                line, stdin=subprocess.DEVNULL, stderr=messages, env=ENVIRONMENT
            )
        try:
            yield process
        finally:
            if process.poll() is None:
                for pid in children(process.pid) or [process.pid]:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
            process.wait(30)

    def wait_for(self, text):
        wait_until(lambda: text in self.messages.read_text())

    def stop_by_signal(self, *options, **launch):
        with self.started("--on-signal", "stop", *options, **launch) as process:
            self.wait_for("epoch 1/")
            os.kill((children(process.pid) or [process.pid])[-1], signal.SIGUSR1)
            assert process.wait(30) == 75
        assert not self.output.exists()

    def result(self):
        return load(self.output)[1].tobytes(), as_json("info", self.output)["loss_by_epoch"]


@pytest.mark.parametrize("method", STREAM_METHODS + BLOCK_METHODS)
def test_a_run_stopped_by_signal_resumes_to_the_unbroken_bits(method, corpus, tmp_path):
    job = Job(method, corpus, tmp_path)
    blocks = method in BLOCK_METHODS
    job.stop_by_signal(ranks=2 if blocks else 1)
    messages = run(*job.arguments, "--resume", ranks=3 if blocks else 1).stderr
    assert "resuming at epoch" in messages and "epoch 1/" not in messages
    assert ("using the counts" in messages) == blocks
    vectors, losses = job.result()
    run(*job.unbroken)
    assert job.result() == (vectors, pytest.approx(losses))


@pytest.mark.parametrize("name", ["stopped-run", "stopped-swivel"])
def test_a_checkpoint_of_format_version_1_resumes_as_it_did(name, tmp_path, output):
    stored = shutil.copytree(ROOT / "tests/data/format-1" / name, tmp_path / "run")
    options = ["--config", stored / "options.ini", "--corpus", stored / "corpus.txt"]
    messages = run("train", *options, "--checkpoint", stored, "--resume", "--output", output).stderr
    assert "resuming at epoch" in messages
    # This version draws other windows and negatives, so a stream method's last steps differ.
    tolerance = 1e-3 if name == "stopped-swivel" else 0.2
    np.testing.assert_allclose(load(output)[1], np.loadtxt(stored / "finished.txt"), atol=tolerance)


def test_a_signal_to_a_sleeping_rank_stops_the_run(corpus, tmp_path):
    job = Job("glove", corpus, tmp_path)
    job.stop_by_signal(ranks=3, pooled=True)
    assert "resuming at epoch" in run(*job.arguments, "--resume", ranks=2, pooled=True).stderr
    assert purity(*load(job.output)) > 0.95


def test_replicas_resume_on_another_number_of_ranks(corpus, tmp_path):
    job = Job("skipgram", corpus, tmp_path)
    job.stop_by_signal(ranks=3)
    assert "resuming at epoch" in run(*job.arguments, "--resume", ranks=2).stderr
    assert purity(*load(job.output)) > 0.95


@pytest.mark.parametrize("method", ["fasttext-cbow", "glove"])
def test_kills_at_any_moment_lose_nothing(method, corpus, tmp_path):
    job = Job(method, corpus, tmp_path)
    rng = random.Random(1)
    kills_while_saving = 0
    for kill in range(20):
        ranks = 1 + kill % 3 if method in BLOCK_METHODS else 1
        with job.started("--resume", "--checkpoint-every", "0.002s", ranks=ranks) as process:
            job.wait_for("training")
            if kill == 2:  # On a busy machine every kill might come before the first checkpoint.
                wait_until((job.folder / "checkpoint.h5").exists)
            time.sleep(rng.uniform(0, 0.04))
            if kill % 2 == 1:
                wait_until(
                    lambda p=process: any(job.folder.glob("*.partial")) or p.poll() is not None
                )
        kills_while_saving += any(job.folder.glob("*.partial"))
    assert kills_while_saving > 0
    assert "resuming at epoch" in run(*job.arguments, "--resume").stderr
    assert not any(job.folder.glob("*.partial"))
    vectors, _ = job.result()
    run(*job.unbroken)
    assert job.result()[0] == vectors


def test_a_changed_run_is_refused_by_name(corpus, tmp_path):
    text = tmp_path / "text"
    text.write_text(corpus.read_text())
    job = Job("cbow", text, tmp_path)
    job.stop_by_signal()
    saved = (job.folder / "checkpoint.h5").read_bytes()
    assert "Add --resume" in refusal(*job.arguments)
    resume = [*job.arguments, "--resume"]
    assert "--dim was 20 and is now 21" in refusal(*resume, "--dim", 21, ranks=2)
    assert "--min-count was 5" in refusal(*resume, "--min-count", 300)
    assert "--method was cbow" in refusal(*resume, "--method", "fasttext-cbow")
    text.write_text("".join(reversed(corpus.read_text().splitlines(keepends=True))))
    assert "the corpus has changed" in refusal(*resume)
    assert (job.folder / "checkpoint.h5").read_bytes() == saved


def test_a_second_job_is_kept_out_and_a_killed_rank_ends_the_first(corpus, tmp_path):
    job = Job("skipgram", corpus, tmp_path)
    with job.started("--epochs", 100_000, ranks=2) as process:
        job.wait_for("epoch 1/")
        assert "another job is using" in refusal(*job.arguments, "--resume")
        os.kill(children(process.pid)[0], signal.SIGKILL)
        assert process.wait(20) != 0
    assert "signal 9" in job.messages.read_text()


def test_a_failed_save_leaves_the_last_checkpoint(corpus, tmp_path):
    job = Job("skipgram", corpus, tmp_path)
    job.arguments += ["--dim", 8000, "--window", 1, "--negative", 1]
    job.stop_by_signal()
    saved = (job.folder / "checkpoint.h5").read_bytes()
    again = [*job.arguments, "--resume", "--checkpoint-every", "0.01s"]
    assert "File too large" in refusal(*again, prefix=limited("-f 9000"))
    assert (job.folder / "checkpoint.h5").read_bytes() == saved


def test_a_finished_runs_folder_can_be_used_again(corpus, tmp_path, output):
    options = ["--checkpoint", tmp_path / "saved", "--checkpoint-every", "0.001s"]
    _, first = train("glove", corpus, output, *options)
    _, second = train("glove", corpus, output, *options, "--window", 7)
    assert not np.array_equal(first, second)
