"""wordshard.train as a guest in another program's process."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import wordshard
from harness import ENVIRONMENT, gensim

pytestmark = pytest.mark.filterwarnings("ignore::wordshard.TrainingWarning")
# Runs that would last for hours, or for ever. Each says when it has reached its phase.
ENDLESS = {
    "iterating": "sentences=chain(map(ready, [1]), repeat(['a', 'b'])), method='cbow'",
    "iterating over nothing": "sentences=chain(map(ready, [1]), [repeat('')]), method='cbow'",
    "streams": "corpus=corpus, method='fasttext-skipgram', epochs=100_000, on_epoch=ready",
    "blocks": "corpus=corpus, method='glove', epochs=100_000, on_epoch=ready",
}
INTERRUPTED = """
import sys, threading, wordshard
from itertools import chain, repeat
corpus, scratch = sys.argv[1:]
def ready(first):
    if getattr(first, "epoch", 1) == 1:
        print("ready", flush=True)
    return ""
try:
    wordshard.train({}, dim=8, threads=2, scratch=scratch)
except KeyboardInterrupt:
    for thread in set(threading.enumerate()) - {{threading.current_thread()}}:
        thread.join()
    print(len(wordshard.train(corpus=corpus, method="cbow", dim=4, epochs=1)))
"""
UNCHANGED = """
import ctypes, os, re, sys
{first}
def library(name):
    return ctypes.CDLL(re.search(rf"/\\S*/{{name}}[-.]\\S*", open("/proc/self/maps").read())[0])
def state():
    handler = ctypes.c_void_p()
    library("libhdf5(_serial)?").H5Eget_auto2(ctypes.c_int64(0), ctypes.byref(handler), None)
    status = open("/proc/self/status").read()
    # The C library takes signal 33 for itself when it first starts a thread.
    signals = [int(mask, 16) & ~(1 << 32) for mask in re.findall(r"Sig[BIC]\\w+:\\s(\\w+)", status)]
    environment = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    variables = list(iter(map(environment.__getitem__, range(1 << 20)).__next__, None))
    return (handler.value, library("libg?omp").omp_get_max_threads(), signals, variables,
            os.sched_getaffinity(0), sys.float_info.min / 2, ctypes.CDLL("libm.so.6").fegetround(),
            os.listdir("/proc/self/fd"), os.listdir(), os.getcwd())
import wordshard
assert not re.search("libmpi|libuc[ms]", open("/proc/self/maps").read()) or {others}
{second}
import gc
before = state()
for method in ["fasttext-cbow", "swivel"]:
    wordshard.train(corpus=sys.argv[1], method=method, dim=8, epochs=1, threads=2)
gc.collect()
assert state() == before, (before, state())
if {others}:
    wordshard.train(corpus=sys.argv[1], method="cbow", dim=8, epochs=1, output="model.h5")
    assert h5py.File("model.h5")["vectors"].shape == (200, 8)
"""
OTHERS = "import h5py, numpy" + (", gensim" if gensim else "")


@pytest.mark.parametrize("phase", ENDLESS)
def test_ctrl_c_stops_the_work_and_another_run_can_follow(phase, corpus, tmp_path):
    line = [sys.executable, "-c", INTERRUPTED.format(ENDLESS[phase]), corpus, tmp_path]
    with subprocess.Popen(
        line,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        text=True,
        # A shell's background job starts with the signal ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "200\n"
        finally:
            child.kill()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("first", "second"), [("", ""), (OTHERS, ""), ("", OTHERS)])
def test_it_changes_nothing_in_the_process(first, second, corpus, tmp_path):
    code = UNCHANGED.format(first=first, second=second, others=bool(first or second))
    environment = ENVIRONMENT | {"TMPDIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code, corpus], env=environment, cwd=tmp_path, check=True)


def test_a_launchers_variables_mean_nothing_to_it(corpus, monkeypatch):
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "4")
    monkeypatch.setenv("OMPI_COMM_WORLD_RANK", "2")
    assert wordshard.train(corpus=corpus, method="cbow", dim=4, epochs=1).settings["ranks"] == 1


def test_python_runs_while_the_library_waits_for_its_text(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    # Opening a pipe waits for its reader, so this writes only after the library has begun.
    writer = threading.Thread(target=pipe.write_text, args=["a b c\n" * 50_000])
    writer.start()
    assert len(wordshard.train(corpus=pipe, method="cbow", dim=4, epochs=1)) == 3
    writer.join()


def test_runs_on_several_threads_give_the_bits_of_one_alone(corpus):
    def vectors(method):
        return wordshard.train(corpus=corpus, method=method, dim=8, epochs=1, threads=1).vectors

    methods = ["skipgram", "glove"] * 2
    with ThreadPoolExecutor(4) as pool:
        assert all(map(np.array_equal, list(pool.map(vectors, methods)), map(vectors, methods)))
