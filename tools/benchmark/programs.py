"""Runs wordshard and each peer with the same settings, from text to saved vectors."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmark.measure import Cost, measure

MIN_COUNT = 5
SAMPLE = 1e-4
X_MAX = 10
EPOCHS = {"glove": 15, "swivel": 10}
WINDOWS = {"swivel": 10}


@dataclass(frozen=True)
class Result:
    program: str
    cost: Cost
    vectors: Path


@dataclass(frozen=True)
class Contest:
    method: str
    corpus: Path
    folder: Path
    threads: int
    dim: int
    window: int
    negative: int
    epochs: int

    @property
    def log(self) -> Path:
        return self.folder / "log.jsonl"

    def wordshard(self, program: Path, ranks: int, threads: int, instruction_set: str) -> Result:
        output = self.folder / "wordshard.h5"
        output.unlink(missing_ok=True)
        self.log.unlink(missing_ok=True)
        options: dict[str, object] = {
            "method": self.method,
            "corpus": self.corpus,
            "output": output,
            "dim": self.dim,
            "window": self.window,
            "epochs": self.epochs,
            "min-count": MIN_COUNT,
            "threads": threads,
            "instruction-set": instruction_set,
            "log": self.log,
        }
        if self.method == "glove":
            options["x-max"] = X_MAX
        elif self.method == "swivel":
            options["fewest-steps"] = 1  # Repeats, on a small vocabulary, would not be counted.
        else:
            options |= {"negative": self.negative, "sample": SAMPLE}
        launcher = ["mpirun", "-np", ranks] if ranks > 1 else []
        as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        command = [*launcher, program, "train", *flags("--", options)]
        name = f"mpirun -np {ranks}" if ranks > 1 else f"--threads {threads}"
        cost = measure(command, os.environ | as_root, self.folder)
        return Result(f"wordshard, {name}", cost, output)

    def gensim(self) -> Result:
        # gensim gives each thread whole lines, and cuts long ones short.
        lines = self.folder / "lines.txt"
        with self.corpus.open() as text, lines.open("w") as cut:
            for words in map(str.split, text):
                cut.writelines(
                    " ".join(words[i : i + 1000]) + "\n" for i in range(0, len(words), 1000)
                )
        skipgram = self.method == "skipgram"
        keywords = {
            "sg": int(skipgram),
            "alpha": 0.025 if skipgram else 0.05,
            "vector_size": self.dim,
            "window": self.window,
            "negative": self.negative,
            "epochs": self.epochs,
            "min_count": MIN_COUNT,
            "sample": SAMPLE,
            "workers": self.threads,
        }
        output = self.folder / "gensim.bin"
        script = Path(__file__).with_name("gensim_word2vec.py")
        command = [sys.executable, script, lines, output, json.dumps(keywords)]
        return Result("gensim", self.run_peer(command), output)

    def fasttext(self, program: Path) -> Result:
        options: dict[str, object] = {
            "input": self.corpus,
            "output": "fasttext",
            "dim": self.dim,
            "ws": self.window,
            "neg": self.negative,
            "epoch": self.epochs,
            "minCount": MIN_COUNT,
            "t": SAMPLE,
            "thread": self.threads,
            "verbose": 0,
        }
        mode = self.method.removeprefix("fasttext-")
        cost = self.run_peer([program, mode, *flags("-", options)])
        (self.folder / "fasttext.bin").unlink()
        return Result("fastText", cost, self.folder / "fasttext.vec")

    def glove(self, programs: Path) -> Result:
        words, cells, shuffled = (self.folder / name for name in ("vocab", "cells", "shuffled"))
        options: dict[str, object] = {
            "input-file": shuffled,
            "vocab-file": words,
            "save-file": "glove",
            "vector-size": self.dim,
            "x-max": X_MAX,
            "iter": self.epochs,
            "threads": self.threads,
        }
        count = [programs / "cooccur", "-vocab-file", words, "-window-size", self.window]
        cost = (
            self.run_peer([programs / "vocab_count", "-min-count", MIN_COUNT], self.corpus, words)
            .then(self.run_peer(count, self.corpus, cells))
            .then(self.run_peer([programs / "shuffle"], cells, shuffled))
            .then(self.run_peer([programs / "glove", *flags("-", options)]))
        )
        return Result("GloVe", cost, self.folder / "glove.txt")

    def run_peer(
        self, command: list[object], stdin: Path = Path("/dev/null"), stdout: Path | None = None
    ) -> Cost:
        # Where these are set, they hold OpenBLAS to an older CPU's kernels.
        slowing = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
        environment = {name: value for name, value in os.environ.items() if name not in slowing}
        return measure(command, environment, self.folder, stdin, stdout)


def flags(dashes: str, options: dict[str, object]) -> list[object]:
    return [part for name, value in options.items() for part in (dashes + name, value)]
