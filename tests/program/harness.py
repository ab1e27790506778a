"""Runs the built program, and makes text whose structure a model must find."""

import json
import os
import random
import re
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

try:
    from gensim import models as gensim
except ModuleNotFoundError:
    gensim = None
needs_gensim = pytest.mark.skipif(gensim is None, reason="needs gensim, which Debian 13 lacks")

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("WORDSHARD_BUILD", "build")
PROGRAM = BUILD / "wordshard"
STREAM_METHODS = ["skipgram", "cbow", "fasttext-skipgram", "fasttext-cbow"]
STREAM_METHODS += ["positional-cbow", "positional-fasttext-cbow"]
BLOCK_METHODS = ["glove", "wove", "swivel"]
MPI_SETTINGS = re.findall(r"^(\w+)=(.*)", (ROOT / "tests/support/mpi.env").read_text(), re.M)
ENVIRONMENT = os.environ | dict(MPI_SETTINGS) | {"PYTHONPATH": str(BUILD / "python")}
STUDY_GRID = """
dim = 20
block-size = 32
sample = 0
window = 1, 2
evaluate = .
synonyms = similarity
[WOVe]
method = wove
[CBOW]
method = cbow
"""
TOPICS = 8
TOPIC_WORDS = 25


def cached(name):
    """What CMake found."""
    return re.search(f"^{name}:.*?=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


def mpirun(ranks):
    return [cached("MPIEXEC_EXECUTABLE"), "--bind-to", "none", "-np", str(ranks)]


def command(*arguments, ranks=1, pooled=False):
    """Unless they are pooled, as by default, the ranks work as so many nodes would."""
    launcher = mpirun(ranks) if ranks > 1 else []
    if ranks > 1 and not pooled and arguments[0] in ("train", "count", "study"):
        arguments = (*arguments, "--model-per", "rank")
    return [str(part) for part in (*launcher, PROGRAM, *arguments)]


def attempt(*arguments, ranks=1, pooled=False, prefix=(), **keywords):
    keywords = {"env": ENVIRONMENT, "timeout": 120, "input": ""} | keywords
    line = [*prefix, *command(*arguments, ranks=ranks, pooled=pooled)]
    return subprocess.run(line, capture_output=True, text=True, errors="replace", **keywords)


def run(*arguments, **keywords):
    result = attempt(*arguments, **keywords)
    assert result.returncode == 0, result.stderr
    return result


def refusal(*arguments, **keywords):
    """The one message of a command that must fail."""
    result = attempt(*arguments, **keywords)
    messages = [line for line in result.stderr.splitlines() if line.startswith("wordshard: ")]
    assert result.returncode == 1 and len(messages) == 1, result.stderr
    return messages[0]


def limited(limit):
    """A prefix that runs a command under a ulimit."""
    return ["bash", "-c", f'ulimit {limit} && exec "$@"', "bash"]


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def training(method, corpus, output, *options):
    """Settings that suit a corpus of topics. Later options win."""
    small = ["--block-size", 32] if method in BLOCK_METHODS else ["--sample", 0]
    small += ["--buckets", 5000] if "fasttext" in method else []
    source = "--counts" if Path(corpus).suffix == ".h5" else "--corpus"
    common = ["--dim", 20, "--threads", 1, "--output", output]
    return ["train", "--method", method, source, corpus, *common, *small, *options]


def train(method, corpus, output, *options, **keywords):
    run(*training(method, corpus, output, *options), **keywords)
    return load(output)


def load(path):
    with h5py.File(path) as file:
        return list(file["words"].asstr()[:]), file["vectors"][:]


def topic_words(seed=0):
    rng = random.Random(seed)
    letters = "abcdefghijklmnopqrstuvwxyzéłя語"
    return [["".join(rng.choices(letters, k=6)) for _ in range(TOPIC_WORDS)] for _ in range(TOPICS)]


def topic_text(topics, lines):
    """Each line draws on one topic, with a few strays: GloVe learns nothing from unseen pairs."""
    rng = random.Random(1)
    weights = [1 / (3 + rank) for rank in range(len(topics[0]))]

    def line(topic):
        sources = [rng.choice(topics) if rng.random() < 0.08 else topic for _ in range(12)]
        return " ".join(rng.choices(words, weights)[0] for words in sources) + "\n"

    return "".join(line(rng.choice(topics)) for _ in range(lines))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def purity(words, vectors):
    """The share of each word's five nearest that are of its topic. Chance gives 1/8."""
    topic_of = {word: i for i, topic in enumerate(topic_words()) for word in topic}
    topics = np.array([topic_of[word] for word in words])
    nearest = np.argsort(-unit(vectors) @ unit(vectors).T)[:, 1:6]
    return (topics[nearest] == topics[:, None]).mean()


def assert_replicas_match_one_model(replicas, method, corpus, output, *options):
    _, alone = train(method, corpus, output, *options)
    words, merged = train(method, corpus, output, *options, ranks=replicas)
    assert purity(words, merged) > 0.95
    assert 0.5 < np.linalg.norm(merged) / np.linalg.norm(alone) < 2


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.002)


def children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]
