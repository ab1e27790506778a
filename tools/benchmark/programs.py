"""Runs wordshard and each peer with the same settings, from text to saved vectors."""

import json
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmark.measure import Cost, measure

MIN_COUNT = 5
# What we take from the peers' settings. The rest are our preset's.
EQUAL = ("dim", "window", "epochs", "negative", "sample")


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
    # The reference programs' settings, as 'wordshard defaults' gives them.
    reference: dict[str, Any]
    preset: str

    @property
    def reads_text_each_epoch(self) -> bool:
        return "negative" in self.reference

    def at_epochs(self, epochs: int) -> "Contest":
        return replace(self, reference=self.reference | {"epochs": epochs})

    def named(self, **names: str) -> dict[str, object]:
        """The reference's values, under a peer's names for them."""
        return {theirs: self.reference[ours] for ours, theirs in names.items()}

    def wordshard(self, program: Path, layout: Layout, *more: object) -> Result:
        output, log = self.folder / "wordshard.h5", self.folder / "log.jsonl"
        output.unlink(missing_ok=True)
        log.unlink(missing_ok=True)
        options: dict[str, object] = {
            "method": self.method,
            "preset": self.preset,
            "corpus": self.corpus,
            "output": output,
            "min-count": MIN_COUNT,
            "threads": layout.threads,
            "instruction-set": layout.instruction_set,
            "log": log,
        }
        options |= {name: self.reference[name] for name in EQUAL if name in self.reference}
        if (
            "fewest_steps" in self.reference
        ):  # Repeats, on a small vocabulary, would not be counted.
            options["fewest-steps"] = 1
        launcher = ["mpirun", "-np", layout.ranks] if layout.ranks > 1 else []
        as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        command = [*launcher, program, "train", *flags("--", options), *more]
        cost = measure(command, os.environ | as_root, self.folder)
        last = json.loads(log.read_text().splitlines()[-1])
        rate = last["words_per_second" if self.reads_text_each_epoch else "cells_per_second"]
        return Result(f"wordshard, {layout.name}", cost, output, rate)

    def short_lines(self) -> Path:
        """The word2vec peers give each thread whole lines, and cut long ones short."""
        lines = self.folder / "lines.txt"
        if lines.exists():
            return lines
        with self.corpus.open() as text, lines.open("w") as cut:
            for words in map(str.split, text):
                cut.writelines(
                    " ".join(words[i : i + 1000]) + "\n" for i in range(0, len(words), 1000)
                )
        return lines

    def gensim(self) -> Result:
        keywords = self.named(learning_rate="alpha", dim="vector_size", window="window")
        keywords |= self.named(negative="negative", epochs="epochs", sample="sample")
        keywords |= {"sg": int(self.method == "skipgram"), "min_count": MIN_COUNT}
        keywords["workers"] = self.threads
        output = self.folder / "gensim.bin"
        script = Path(__file__).with_name("gensim_word2vec.py")
        command = [sys.executable, script, self.short_lines(), output, json.dumps(keywords)]
        return Result("gensim", self.run_peer(command), output)

    def batched_word2vec(self, name: str, program: Path, batch: int) -> Result:
        """pSGNScc and PAR-Word2Vec, which have the same flags."""
        output = self.folder / "batched.bin"
        options = self.named(dim="size", window="window", negative="negative", epochs="iter")
        options |= self.named(sample="sample", learning_rate="alpha")
        options |= {"train": self.short_lines(), "output": output, "binary": 1}
        options |= {"batch-size": batch, "min-count": MIN_COUNT, "threads": self.threads}
        return Result(name, self.run_peer([program, *flags("-", options)]), output)

    def fasttext(self, program: Path) -> Result:
        options = self.named(dim="dim", window="ws", negative="neg", epochs="epoch", sample="t")
        options |= {"input": self.corpus, "output": "fasttext", "minCount": MIN_COUNT}
        options |= {"thread": self.threads, "verbose": 0}
        mode = self.method.removeprefix("fasttext-")
        cost = self.run_peer([program, mode, *flags("-", options)])
        (self.folder / "fasttext.bin").unlink()
        return Result("fastText", cost, self.folder / "fasttext.vec")

    def glove(self, programs: Path) -> Result:
        words, cells, shuffled = (self.folder / name for name in ("vocab", "cells", "shuffled"))
        options = self.named(dim="vector-size", x_max="x-max", epochs="iter")
        options |= {"input-file": shuffled, "vocab-file": words, "save-file": "glove"}
        options["threads"] = self.threads
        window = self.reference["window"]
        count = [programs / "cooccur", "-vocab-file", words, "-window-size", window]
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
