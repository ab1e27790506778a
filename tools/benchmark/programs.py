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
    training_rate: float = 0  # Words or cells a second. Ours only.


@dataclass(frozen=True)
class Layout:
    ranks: int
    threads: int
    instruction_set: str = "auto"

    @property
    def name(self) -> str:
        if self.instruction_set != "auto":
            return f"{self.instruction_set.upper()} forced"
        return f"mpirun -np {self.ranks}" if self.ranks > 1 else f"--threads {self.threads}"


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
    preset: str

    def wordshard(self, program: Path, layout: Layout) -> Result:
        output, log = self.folder / "wordshard.h5", self.folder / "log.jsonl"
        output.unlink(missing_ok=True)
        log.unlink(missing_ok=True)
        options: dict[str, object] = {
            "method": self.method,
            "preset": self.preset,
            "corpus": self.corpus,
            "output": output,
            "dim": self.dim,
            "window": self.window,
            "epochs": self.epochs,
            "min-count": MIN_COUNT,
            "threads": layout.threads,
            "instruction-set": layout.instruction_set,
            "log": log,
        }
        if self.method == "swivel":
            options["fewest-steps"] = 1  # Repeats, on a small vocabulary, would not be counted.
        elif self.method != "glove":
            options |= {"negative": self.negative, "sample": SAMPLE}
        launcher = ["mpirun", "-np", layout.ranks] if layout.ranks > 1 else []
        as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        command = [*launcher, program, "train", *flags("--", options)]
        cost = measure(command, os.environ | as_root, self.folder)
        last = json.loads(log.read_text().splitlines()[-1])
        rate = last["cells_per_second" if self.method in EPOCHS else "words_per_second"]
        return Result(f"wordshard, {layout.name}", cost, output, rate)

    def short_lines(self) -> Path:
        """gensim and pSGNScc give each thread whole lines, and cut long ones short."""
        lines = self.folder / "lines.txt"
        with self.corpus.open() as text, lines.open("w") as cut:
            for words in map(str.split, text):
                cut.writelines(
                    " ".join(words[i : i + 1000]) + "\n" for i in range(0, len(words), 1000)
                )
        return lines

    def gensim(self) -> Result:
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
        command = [sys.executable, script, self.short_lines(), output, json.dumps(keywords)]
        return Result("gensim", self.run_peer(command), output)

    def psgnscc(self, program: Path) -> Result:
        output = self.folder / "psgnscc.bin"
        options: dict[str, object] = {
            "train": self.short_lines(),
            "output": output,
            "binary": 1,
            "size": self.dim,
            "window": self.window,
            "batch-size": 2 * self.window + 1,
            "negative": self.negative,
            "iter": self.epochs,
            "min-count": MIN_COUNT,
            "sample": SAMPLE,
            "threads": self.threads,
        }
        return Result("pSGNScc", self.run_peer([program, *flags("-", options)]), output)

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
