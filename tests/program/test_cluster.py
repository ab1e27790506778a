"""Real slurm, with two hosts that reach each other only through TCP."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile

import numpy as np
import pytest

from harness import (
    BLOCK_METHODS,
    PROGRAM,
    ROOT,
    STUDY_GRID,
    command,
    load,
    purity,
    train,
    training,
    wait_until,
)

TWO_BY_TWO = ["-N2", "--ntasks-per-node=2", "--cpus-per-task=1"]


@pytest.fixture(scope="module")
def cluster(shared):
    if os.geteuid() != 0:
        pytest.skip("the test cluster needs root")
    tool, folder = shared / "tools/test-cluster", tempfile.mkdtemp(dir="/tmp")

    def on_cluster(*arguments, **variables):
        line = [str(part) for part in (tool, "run", folder, *arguments)]
        # The fence is the manual's advice for an srun of one's own.
        site = {"WORDSHARD_HOME": str(ROOT), "SLURM_PMIX_FENCE": "ring"}
        environment = os.environ | site | variables
        return subprocess.run(
            line, env=environment, input="", capture_output=True, text=True, timeout=300
        )

    subprocess.run([tool, "up", folder, "2"], check=True)
    yield on_cluster
    subprocess.run([tool, "down", folder], check=True)
    shutil.rmtree(folder)


@pytest.fixture
def folder(corpus, tmp_path):
    path = tmp_path / "my project"
    path.mkdir()
    shutil.copy(corpus, path / "my text")
    return path


def submission(script, folder, *options):
    return [
        "sbatch",
        *TWO_BY_TWO,
        "-o",
        folder.parent / "job.out",
        *options,
        ROOT / "slurm" / script,
    ]


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_both_scripts_run_on_two_hosts(launcher, cluster, folder):
    model, corpus = folder / "my model.h5", folder / "my text"
    options = ["--method", "skipgram", "--corpus", corpus, "--dim", 20, "--sample", 0]
    job = cluster(
        *submission("train.sbatch", folder, "--wait"), model, *options, WORDSHARD_LAUNCHER=launcher
    )
    assert job.returncode == 0, (folder.parent / "job.out").read_text()
    assert purity(*load(model)) > 0.95
    assert "on 4 rank(s)" in (folder.parent / "job.out").read_text()

    model = folder / "my glove.h5"
    counting = [folder / "my counts.h5", model, "--corpus", corpus, "--block-size", 32]
    options = [*counting, "--", "--method", "glove", "--dim", 20]
    job = cluster(
        *submission("count-train.sbatch", folder, "--wait"), *options, WORDSHARD_LAUNCHER=launcher
    )
    assert job.returncode == 0, (folder.parent / "job.out").read_text()
    assert np.array_equal(load(model)[1], train("glove", corpus, folder / "alone.h5")[1])


@pytest.mark.parametrize("method", BLOCK_METHODS)
def test_two_hosts_give_the_bits_of_one(method, cluster, corpus, output):
    _, want = train(method, corpus, output)
    output.unlink()
    job = cluster("srun", "--mpi=pmix", *TWO_BY_TWO, PROGRAM, *training(method, corpus, output))
    assert job.returncode == 0, job.stderr
    assert np.array_equal(load(output)[1], want)


def test_hosts_with_unequal_numbers_of_ranks_merge(cluster, corpus, output):
    job = cluster("srun", "--mpi=pmix", "-N2", "-n3", PROGRAM, *training("cbow", corpus, output))
    assert job.returncode == 0, job.stderr
    assert purity(*load(output)) > 0.95


@pytest.mark.parametrize(("on_first", "pools"), [(3, 2), (4, 3)])
def test_a_host_with_twice_the_ranks_forms_two_pools(on_first, pools, cluster, corpus, output):
    hosts = ",".join(["node1"] * on_first + ["node2"] * (6 - on_first))
    launch = ["srun", "--mpi=pmix", "--overcommit", "-n6", "--distribution=arbitrary", "-w", hosts]
    line = [*launch, PROGRAM, *training("glove", corpus, output)]
    assert f"pooled in {pools}\n" in cluster(*line, "--dry-run").stdout
    assert cluster(*line).returncode == 0
    assert np.array_equal(load(output)[1], train("glove", corpus, output.parent / "alone.h5")[1])


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_a_job_that_is_warned_of_its_time_limit_requeues_and_finishes(launcher, cluster, folder):
    model, log = folder / "model.h5", folder.parent / "job.out"
    options = ["--method", "glove", "--corpus", folder / "my text", "--dim", 20]
    options += ["--block-size", 32, "--epochs", 3000]
    submitted = submission("train.sbatch", folder, "--parsable")
    job = cluster(*submitted, model, *options, WORDSHARD_LAUNCHER=launcher).stdout.strip()
    wait_until(lambda: log.exists() and "epoch 1/" in log.read_text())
    cluster("scancel", "--batch", "--signal=USR1", job)  # As slurm does before the limit.
    wait_until(lambda: "wrote" in log.read_text(), 120)
    assert "Requeueing" in log.read_text() and "resuming at epoch" in log.read_text()
    _, unbroken = train("glove", folder / "my text", folder / "alone.h5", "--epochs", 3000)
    assert np.array_equal(load(model)[1], unbroken)


def test_a_lost_rank_on_another_host_ends_the_job(cluster, folder):
    log, pids = folder.parent / "job.out", folder / "pid"
    wrapper = folder / "wrapper"
    wrapper.write_text(
        f'#!/bin/sh\n[ "$SLURM_PROCID" != 3 ] || echo $$ >"{pids}"\nexec "{PROGRAM}" "$@"\n'
    )
    wrapper.chmod(0o755)
    options = ["--method", "cbow", "--corpus", folder / "my text", "--epochs", 100_000]
    submitted = submission("train.sbatch", folder, "--parsable")
    job = cluster(*submitted, folder / "model.h5", *options, WORDSHARD=str(wrapper)).stdout.strip()
    wait_until(lambda: log.exists() and "epoch 1/" in log.read_text())
    os.kill(int(pids.read_text()), signal.SIGKILL)
    wait_until(lambda: "JobState=FAILED" in cluster("scontrol", "show", "job", job).stdout, 30)
    assert "task 3: Killed" in log.read_text()


@pytest.mark.parametrize("wrapper", [[], ["env", "-u", "SLURM_STEP_ID"]])
def test_a_wrong_launch_writes_nothing(wrapper, cluster, corpus, output):
    job = cluster("srun", "-n2", *wrapper, PROGRAM, *training("cbow", corpus, output))
    assert job.returncode != 0 and "--mpi=pmix" in job.stderr
    assert not list(output.parent.iterdir())


@pytest.mark.parametrize(
    "shell",
    [
        "salloc -N2 -n4 srun --interactive --preserve-env --pty",
        "srun -N2 -n4 --pty",
        "srun -N2 -n4 --mpi=pmix --pty",
    ],
)
def test_an_interactive_shell_runs_one_rank_or_launches_several(shell, cluster, corpus, tmp_path):
    train_line = shlex.join(command(*training("cbow", corpus, tmp_path / "model.h5")))
    launchers = ["", "", "srun --overlap --mpi=pmix -n4", "mpirun --oversubscribe -np 2"]
    # Only the first task's shell has a terminal, and is typed at.
    lines = ['[ "$SLURM_PROCID" = 0 ] || exit 0', "export SLURM_OVERLAP=1"]
    lines += [f"{launcher} {train_line} >>{tmp_path}/log 2>&1" for launcher in launchers]
    (tmp_path / "typed").write_text("\n".join(lines) + "\n")
    cluster("script", "-qc", f"{shell} bash {tmp_path}/typed", "/dev/null")
    log = (tmp_path / "log").read_text()
    assert re.findall(r"on (\d) rank", log) == ["1", "1", "4", "2"], log
    assert log.count("wrote") == 4


def test_the_array_task_with_the_arrays_own_id_requeues_alone(cluster, folder):
    options = ["--method", "glove", "--corpus", folder / "my text", "--dim", 20, "--seed", "%a"]
    options += ["--block-size", 32, "--epochs", 2000]
    line = ["sbatch", "--parsable", "--array=1-2", "-N1", "-c1", "-o", folder / "%a.out"]
    job = cluster(*line, ROOT / "slurm/train.sbatch", folder / "%a.h5", *options).stdout.strip()
    first, last = folder / "1.out", folder / "2.out"
    wait_until(lambda: all(log.exists() and "epoch 1/" in log.read_text() for log in (first, last)))
    assert f"JobId={job} " in cluster("scontrol", "show", "job", f"{job}_2").stdout
    cluster("scancel", "--batch", "--signal=USR1", f"{job}_2")
    wait_until(lambda: not cluster("squeue", "--noheader").stdout, 120)
    assert "resuming at epoch" in last.read_text() and first.read_text().count("epoch 1/") == 1
    assert "REQUEUE" not in first.read_text()
    assert not np.array_equal(load(folder / "1.h5")[1], load(folder / "2.h5")[1])


def test_a_study_runs_as_a_job_array(cluster, folder, study_data):
    (folder / "my grid.ini").write_text(STUDY_GRID)
    resources = ["--cpus-per-task=1", "-o", folder.parent / "%j.out"]
    paths = ["--corpus", folder / "my text", "--data", study_data, "--output", folder / "my study"]
    job = cluster(
        ROOT / "slurm/study.sh", 2, *resources, "--", folder / "my grid.ini", *paths, "--seeds", 2
    )
    assert job.returncode == 0, job.stderr
    wait_until(lambda: not cluster("squeue", "--noheader").stdout, 120)
    logs = [path.read_text() for path in folder.parent.glob("*.out")]
    assert sorted(log.count("cell: ") for log in logs) == [0, 0, 3, 3], logs
    assert "".join(logs).count("counting at") == "".join(logs).count("distinct words") == 1
    assert "Failed" not in (folder / "my study/report.html").read_text()
