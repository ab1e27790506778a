"""Ways to start the program, with slurm's variables set by hand."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import ENVIRONMENT, PROGRAM, attempt, load, mpirun, purity, refusal, run, training

ONE_TASK = {"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "1", "SLURM_PROCID": "0"}
FOUR_TASKS = ONE_TASK | {"SLURM_STEP_NUM_TASKS": "4"}
TERMINAL = {"SLURM_PTY_PORT": "40000", "SLURM_TASK_PID": "1"}


@pytest.fixture(scope="module")
def no_mpi(tmp_path_factory):
    """A prefix under which the first call of any MPI function aborts."""
    names = set(re.findall(rb"\0(MPI_[A-Z][a-z_]+)(?=\0)", PROGRAM.read_bytes()))
    assert b"MPI_Init_thread" in names
    source = b"".join(b"void %s(void) { __builtin_trap(); }\n" % name for name in names)
    library = tmp_path_factory.mktemp("mock") / "no_mpi.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=source, check=True)
    return ["env", f"LD_PRELOAD={library}"]


@pytest.mark.parametrize("method", ["cbow", "glove"])
def test_two_ranks_train_as_one_job(method, corpus, output, no_mpi):
    assert "on 2 rank(s)" in run(*training(method, corpus, output), ranks=2).stderr
    assert purity(*load(output)) > 0.95
    assert attempt(*training(method, corpus, output), prefix=mpirun(2) + no_mpi).returncode != 0


@pytest.mark.parametrize("method", ["cbow", "glove"])
@pytest.mark.parametrize(
    "variables",
    [
        pytest.param({}, id="no launcher"),
        pytest.param({"SLURM_STEP_ID": "0"}, id="a step"),
        pytest.param(ONE_TASK | {"PMIX_RANK": "0"}, id="one task with PMIx"),
        pytest.param({"SLURM_STEP_ID": "4294967290", "SLURM_NTASKS": "4"}, id="salloc"),
        pytest.param(FOUR_TASKS | TERMINAL, id="srun --pty"),
    ],
)
def test_a_lone_process_trains_with_no_mpi_call(method, variables, corpus, output, no_mpi):
    arguments = training(method, corpus, output, "--checkpoint", output.parent / "saved")
    assert "on 1 rank(s)" in run(*arguments, prefix=no_mpi, env=ENVIRONMENT | variables).stderr
    assert purity(*load(output)) > 0.95


@pytest.mark.parametrize(
    "variables", [FOUR_TASKS, FOUR_TASKS | TERMINAL | {"SLURM_PROCID": "2"}], ids=["srun", "nested"]
)
def test_copies_that_cannot_join_are_refused(variables, corpus, output):
    message = refusal(*training("cbow", corpus, output), env=ENVIRONMENT | variables)
    assert "4 separate copies" in message and not output.exists()


def test_commands_take_turns_in_one_step(corpus, output, no_mpi):
    script = f"""
        alone() {{ {" ".join(no_mpi)} "$@"; }}
        alone "$0" --version && alone "$0" train --help && "$0" "$@" && alone "$0" info {output}
    """
    prefix = [*mpirun(2), "sh", "-c", script]
    result = run(*training("cbow", corpus, output), prefix=prefix)
    assert result.stdout.count("Usage: ") == 1 and "on 2 rank(s)" in result.stderr
    assert result.stdout.endswith(run("info", output).stdout)


def test_a_command_that_needs_no_mpi_fails_the_job_with_one_message(output):
    assert "model.h5" in refusal("info", output, ranks=2)


def test_tasks_that_srun_does_not_join_each_run_their_own_command():
    assert run("--version", env=ENVIRONMENT | FOUR_TASKS | {"SLURM_PROCID": "3"}).stdout


@pytest.mark.parametrize(("variables", "hooks"), [({}, "off"), ({"PMIX_RANK": "0"}, "on")])
def test_ucx_installs_its_slow_hooks_only_where_a_network_may_be_used(variables, hooks, tmp_path):
    source = """
        #include <stdio.h>
        #include <stdlib.h>
        __attribute__((constructor)) void start() { puts(getenv("UCX_MEM_EVENTS") ? "off" : "on"); }
    """
    line = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libucm.so"]
    subprocess.run(line, input=source, text=True, check=True)
    environment = ENVIRONMENT | variables | {"LD_PRELOAD": str(tmp_path / "libucm.so")}
    assert run("--version", env=environment).stdout.split()[:2] == [hooks, "wordshard"]


def scratch_folders(arguments, **keywords):
    """Where a run that spills holds its nameless file."""
    line = [str(part) for part in (PROGRAM, *arguments, "--memory", "64K", "--epochs", 100_000)]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, **keywords) as process:
        assert any("epoch 1/" in said for said in process.stderr)
        files = [path.readlink() for path in Path(f"/proc/{process.pid}/fd").iterdir()]
        process.kill()
    return [file.parent for file in files if file.match("wordshard-* (deleted)")]


def is_in_memory(folder):
    return subprocess.check_output(["stat", "-fc", "%T", folder]).strip() in (b"tmpfs", b"ramfs")


def test_scratch_space_is_on_a_disk(corpus, output):
    arguments = training("cbow", corpus, output)
    (folder,) = scratch_folders(
        arguments, env=ENVIRONMENT | {"TMPDIR": "/dev/shm"}, cwd=PROGRAM.parent
    )
    assert is_in_memory("/dev/shm") and not is_in_memory(folder)
    on_disk = ENVIRONMENT | {"TMPDIR": str(PROGRAM.parent)}
    assert scratch_folders(arguments, env=on_disk) == [PROGRAM.parent]


def test_scratch_space_in_memory_counts_against_it(corpus, output):
    text = output.parent / "text"
    text.write_text(corpus.read_text() * 20)

    def plan(scratch):
        options = ["--dry-run", "--memory", "64K", "--scratch", scratch]
        said = run(*training("cbow", text, output, *options)).stdout
        return [int(re.search(rf"{of} per node: +(\d+)M", said)[1]) for of in ("memory", "scratch")]

    memory, scratch = plan(PROGRAM.parent)
    assert scratch > 2 and plan("/dev/shm")[0] == pytest.approx(memory + scratch, abs=1)
