"""The job scripts, with mocks of slurm, of NFS and of a site. test_cluster.py has real slurm."""

import os
import shutil
import subprocess

import pytest

from harness import ROOT

# As on NFS, an exclusive lock needs a file that is open for writing.
NFS_FLOCK = f"""
[[ $(ls -l /proc/$$/fd/$1) == l?w* ]] || {{ echo "flock: $1: Bad file descriptor" >&2; exit 65; }}
exec {shutil.which("flock")} "$@"
"""
# Takes long enough that two builds would overlap.
CMAKE = """
[[ $1 == --build ]] || exit 0
echo built >>calls && sleep 0.3 && cp mocks/cmake "$2/wordshard"
"""
ARRAY = {"SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "2"}


class Clone:
    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(ROOT / "slurm", folder / "slurm")
        (folder / "tools").mkdir()
        (folder / "mocks").mkdir()
        for name in ["CMakeLists.txt", "tools/setup.sh"]:
            shutil.copy(ROOT / name, folder / name)
        self.mock("cmake", CMAKE)
        for name in ["srun", "mpirun", "scontrol"]:
            self.mock(name, f'echo {name} "$@" >>calls')

    def mock(self, name, script, folder="mocks"):
        (path := self.folder / folder / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
        path.chmod(0o755)

    def start(self, script, *arguments, **variables):
        path = f"{self.folder}/mocks:{os.environ['PATH']}"
        job = {"PATH": path, "SLURM_SUBMIT_DIR": str(self.folder), "SLURM_JOB_ID": "7"}
        line = ["bash", f"slurm/{script}.sbatch", *arguments]
        return subprocess.Popen(line, cwd=self.folder, env=job | variables)

    def calls(self):
        return (self.folder / "calls").read_text().splitlines()

    def run(self, *arguments, **variables):
        assert self.start(*arguments, **variables).wait() == 0
        return self.calls()


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path / "my clone")


def test_jobs_that_start_together_on_nfs_build_once_and_all_run(clone):
    clone.mock("flock", NFS_FLOCK)
    jobs = [clone.start("train", "model.h5") for _ in range(3)]
    assert [job.wait() for job in jobs] == [0, 0, 0]
    assert [call.split()[0] for call in clone.calls()] == ["built", "srun", "srun", "srun"]


def test_a_job_runs_where_there_are_no_locks(clone):
    clone.mock("flock", "exit 65")
    assert " train --output model.h5 " in clone.run("train", "model.h5")[-1]


@pytest.mark.parametrize(("variables", "requeued"), [({}, "7"), (ARRAY, "7_2")])
def test_a_job_requeues_itself_alone(variables, requeued, clone):
    clone.mock("srun", "trap 'exit 75' USR1; sleep 0.2; kill -USR1 $PPID; sleep 1; exit 75")
    assert clone.run("train", "model.h5", **variables)[-1] == f"scontrol requeue {requeued}"


def test_a_job_requeues_though_its_launcher_ends_as_the_warning_comes(clone):
    # The job's shell is held, so that it learns of both at once.
    wake = "(while grep -qs '^State:.[^Z]' /proc/$$/status; do :; done; kill -CONT $PPID) &"
    clone.mock("srun", f"sleep 0.2; kill -STOP $PPID; kill -USR1 $PPID; {wake} exit 75")
    assert clone.run("train", "model.h5")[-1] == "scontrol requeue 7"


@pytest.mark.parametrize(("work", "last_call"), [(":", "scontrol"), ("touch model.h5", "built")])
def test_a_warned_job_requeues_unless_the_model_was_written(work, last_call, clone):
    clone.mock("mpirun", f"trap '' USR1; sleep 0.2; kill -USR1 $PPID; sleep 0.2; {work}")
    assert clone.run("train", "model.h5", WORDSHARD_LAUNCHER="mpirun")[-1].startswith(last_call)


def test_the_tasks_of_an_array_put_their_number_in_arguments(clone):
    arguments = ["counts-%a.h5", "model-%a.h5", "--", "--seed", "%a"]
    *_, count, train = clone.run("count-train", *arguments, **ARRAY)
    assert count.endswith("count --output counts-2.h5")
    assert "--checkpoint model-2.h5.checkpoint" in train and train.endswith("--seed 2")
    assert clone.run("train", "100%a.h5")[-1].endswith("100%a.h5.jsonl")


def test_a_studys_array_may_start_at_one(clone):
    array = ARRAY | {"SLURM_ARRAY_TASK_MIN": "1", "SLURM_ARRAY_TASK_COUNT": "2"}
    assert clone.run("study", "grid.ini", **array)[-1].endswith("--tasks 2 --task 1")


def test_a_sites_scripts_may_read_unset_variables(clone):
    site = clone.folder / "slurm/site.sh"
    site.write_text(f'WORDSHARD_SRUN_MPI="pmi2$NOT_SET"\n{site.read_text()}')
    assert clone.run("train", "model.h5")[-1].startswith("srun --mpi=pmi2 ")


@pytest.mark.parametrize(("site", "fence"), [({}, "ring"), ({"SLURM_PMIX_FENCE": "tree"}, "tree")])
def test_srun_gets_a_fence_that_holds_every_node(site, fence, clone):
    clone.mock("srun", "echo $SLURM_PMIX_FENCE >>calls")
    assert clone.run("train", "model.h5", **site)[-1] == fence


def test_a_job_uses_the_mpirun_of_the_builds_conda_environment(clone):
    for name in ["conda-meta", "bin"]:
        (clone.folder / "build/env" / name).mkdir(parents=True)
    clone.mock("mpirun", "echo from conda >>calls", "build/env/bin")
    assert clone.run("train", "model.h5", WORDSHARD_LAUNCHER="mpirun")[-1] == "from conda"
