"""The ranks of a node work as one process, which has the threads, CPUs and memory of all."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import (
    ENVIRONMENT,
    PROGRAM,
    STUDY_GRID,
    as_json,
    attempt,
    children,
    limited,
    load,
    mpirun,
    purity,
    run,
    train,
    training,
)

CPUS = sorted(os.sched_getaffinity(0))[:2]
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


def bound_apart(*wrapper):
    """A prefix that starts two ranks, each on a CPU of its own."""
    rank = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
    script = f'cpus=({CPUS[0]} {CPUS[-1]}); exec taskset -c "${{cpus[{rank}]}}" "$@"'
    return [*mpirun(2), "bash", "-c", script, "bash", *wrapper]


def test_ranks_beyond_the_row_blocks_have_work(corpus, output):
    line = training("swivel", corpus, output, "--block-size", 4096, "--unseen", "all", "--dry-run")

    def busy(*options, **launch):
        return re.search(r"with work: +(\d+) of 2", run(*line, *options, **launch).stdout)[1]

    assert busy(ranks=2, pooled=True) == busy("--threads", 2)
    assert "note: only" not in run(*line[:-1], ranks=2, pooled=True).stderr
    assert "note: only 1 of the 2" in run(*line[:-1], ranks=2).stderr


@pytest.mark.parametrize("method", ["fasttext-cbow", "glove"])
def test_pooled_ranks_send_nothing_and_record_the_launch(method, corpus, output, tmp_path):
    options = ["--log", tmp_path / "log"]
    words, vectors = train(
        method, "-", output, *options, ranks=3, pooled=True, input=corpus.read_text()
    )
    assert purity(words, vectors) > 0.95
    assert '"bytes_sent": 0,' in (tmp_path / "log").read_text().splitlines()[-1]
    info = as_json("info", output)
    assert (info["ranks"], info["threads"]) == (3, 1)
    if method == "glove":
        assert np.array_equal(train(method, corpus, output)[1], vectors)


def test_memory_is_pooled(corpus, output):
    text = output.parent / "text"
    text.write_text(corpus.read_text() * 20)

    def scratch(memory, **launch):
        plan = run(*training("cbow", text, output, "--memory", memory, "--dry-run"), **launch)
        return int(re.search(r"scratch per node: +(\d+)M", plan.stdout)[1])

    assert scratch("2M", ranks=3, pooled=True) == scratch("6M") < scratch("2M")


def test_every_rank_ends_with_the_failure(corpus, output):
    report = [*mpirun(3), "bash", "-c", '"$@"; echo $?', "bash"]
    result = attempt(*training("cbow", corpus, output, "--learning-rate", 900), prefix=report)
    assert (
        result.stdout.split() == ["1"] * 3 and result.stderr.count("wordshard: training div") == 1
    )


@pytest.mark.parametrize(("lanes", "pooled"), [(1, 4), (2, 2), (4, 1)])
def test_the_ranks_of_a_studys_cell_pool(lanes, pooled, corpus, study_data, tmp_path):
    (tmp_path / "grid.ini").write_text(STUDY_GRID)
    paths = ["--corpus", corpus, "--data", study_data, "--output", tmp_path / "out"]
    line = ["study", tmp_path / "grid.ini", *paths, "--seeds", 2, "--side-by-side", lanes]
    run(*line, "--stage", "count", "--scratch", tmp_path / "out")
    run(*line, "--stage", "train", ranks=4, pooled=True)
    models = [as_json("info", path) for path in (tmp_path / "out/models").glob("*cbow*.h5")]
    layouts = {(model["ranks"], model["side_by_side"], model["model_per"]) for model in models}
    assert layouts == {(pooled, lanes, "node")}


@needs_two_cpus
@pytest.mark.parametrize("binding", ["false", "close"])
def test_the_working_rank_runs_on_the_cpus_of_all(binding, corpus, output):
    line = [*bound_apart(), PROGRAM, *training("cbow", corpus, output, "--epochs", 100_000)]
    environment = ENVIRONMENT | {"OMP_PROC_BIND": binding}
    pipes = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(map(str, line), env=environment, **pipes) as job:
        try:
            assert any("epoch 20/" in said for said in job.stderr)
            ranks = descendants(job.pid)
            threads = [path for pid in ranks for path in Path(f"/proc/{pid}/task").iterdir()]
            busiest = sorted(
                threads, key=lambda path: int((path / "schedstat").read_text().split()[0])
            )
            masks = [sorted(os.sched_getaffinity(int(path.name))) for path in busiest[-2:]]
        finally:
            job.terminate()
    assert masks == [CPUS, CPUS] and busiest[-1].parent == busiest[-2].parent


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def assert_each_works(prefix, corpus, output):
    log = output.parent / "log"
    said = run(*training("cbow", corpus, output, "--log", log), prefix=prefix).stderr
    assert "each works as a node would" in said and purity(*load(output)) > 0.95
    assert '"bytes_sent": 0,' not in log.read_text()
    assert as_json("info", output)["model_per"] == "rank"


@needs_two_cpus
def test_ranks_whose_cpus_are_kept_apart_each_work(corpus, output, tmp_path):
    source = "int sched_setaffinity(void) { return 0; }"  # As a cgroup cuts a mask down.
    mock = tmp_path / "mock.so"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", mock], input=source, text=True, check=True)
    assert_each_works(bound_apart("env", f"LD_PRELOAD={mock}"), corpus, output)


def test_ranks_with_a_limit_on_their_own_memory_each_work(corpus, output):
    assert_each_works([*mpirun(2), *limited("-v 2000000")], corpus, output)
