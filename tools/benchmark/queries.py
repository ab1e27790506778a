"""Times the commands and Python calls that do not train, beside gensim where it has the same."""

import argparse
import importlib
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from benchmark.measure import measure

BUILD = Path(__file__).resolve().parents[2] / "build"
DIM = 300
QUERIES = 1000
# gensim needs minutes for the whole of a large job, so it does a part, and its time is scaled up.
PEER_WORDS = 20_000
PEER_QUERIES = 50
SCALED = " (scaled)"


@dataclass(frozen=True)
class Timing:
    job: str
    ours: float
    peer: float | None = None
    remark: str = ""

    def row(self, size: str) -> str:
        peer = f"{self.peer:.3g} | {self.peer / self.ours:.1f}×" if self.peer else " | "
        return f"| {self.job} | {size} | {self.ours:.3g} | {peer} | {self.remark.strip()} |"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


@dataclass(frozen=True)
class Bench:
    build: Path
    folder: Path
    repeats: int

    def command(self, *line: object, stdin: str = os.devnull, repeats: int = 0) -> float:
        """The whole process."""
        program = [self.build / "wordshard", *line]
        return statistics.median(
            measure(program, os.environ, self.folder, self.folder / stdin).seconds
            for _ in range(repeats or self.repeats)
        )

    def write_lines(self, name: str, rows: Sequence[Sequence[str]]) -> None:
        (self.folder / name).write_text("".join(" ".join(row) + "\n" for row in rows))


def write_model(path: Path, size: int) -> list[str]:
    """Vectors in clusters around a common mean, as trained ones are, and words of all lengths."""
    rng = np.random.default_rng(1)
    words = [f"{'abcdefghij'[: row % 10]}{row}" for row in range(size)]
    centres = rng.standard_normal((1000, DIM), np.float32) + rng.standard_normal(DIM, np.float32)
    vectors = rng.standard_normal((size, DIM), np.float32) + centres[rng.integers(1000, size=size)]
    with h5py.File(path, "w") as file:
        file["words"] = words
        file["counts"] = 10**8 // np.arange(1, size + 1)
        file["vectors"] = vectors / np.float32(6)
    return words


def time_lookups(bench: Bench, word: str) -> Iterator[Timing]:
    yield Timing("info", bench.command("info", "model.h5"))
    yield Timing("vectors", bench.command("vectors", "model.h5", word))
    yield Timing("similarity", bench.command("similarity", "model.h5", word, word))
    yield Timing("neighbors, one", bench.command("neighbors", "model.h5", word))


def time_searches(bench: Bench, model: Any, keyed: Any) -> Iterator[Timing]:
    rng = np.random.default_rng(2)
    rows = rng.integers(len(model), size=(QUERIES, 4))
    asked = [[model.words[row] for row in four] for four in rows]
    words, few = [four[0] for four in asked], asked[:PEER_QUERIES]
    bench.write_lines("words.txt", [four[:1] for four in asked])
    bench.write_lines("triples.txt", [four[:3] for four in asked])
    bench.write_lines("questions.txt", [[":", "all"], *asked])
    bench.write_lines("few.txt", [[":", "all"], *few])

    def each(ask: Callable[..., object]) -> float:
        ask(*few[0])  # The first call prepares the vectors.
        return seconds(lambda: [ask(*four) for four in few]) / len(few)

    one = each(lambda word, *_: keyed.most_similar(word))
    time.sleep(0.5)  # numpy's threads spin for a while.
    yield Timing("Python: neighbors, one", each(lambda word, *_: model.neighbors(word)), one)
    batch = seconds(lambda: model.neighbors(words), bench.repeats)
    yield Timing("Python: neighbors, 1,000", batch, one * QUERIES, SCALED)
    ours = bench.command("neighbors", "model.h5", stdin="words.txt")
    yield Timing("neighbors, 1,000", ours, one * QUERIES, SCALED)
    ours = bench.command("analogy", "model.h5", stdin="triples.txt")
    peer = each(lambda a, b, c, _: keyed.most_similar([b, c], [a]))
    yield Timing("analogy, 1,000", ours, peer * QUERIES, SCALED)
    ours = bench.command("eval", "model.h5", "--analogy", "questions.txt", repeats=1)
    peer = seconds(lambda: keyed.evaluate_word_analogies(bench.folder / "few.txt", len(model)))
    yield Timing("eval, 1,000 analogies", ours, peer * QUERIES / len(few), SCALED)


def time_embedding(bench: Bench, model: Any, keyed: Any) -> Iterator[Timing]:
    rows = np.random.default_rng(3).zipf(1.1, (20_000, 20)) % len(model)
    texts = [[model.words[row] for row in text] for text in rows]
    bench.write_lines("texts.txt", texts)
    peer = seconds(lambda: [keyed.get_mean_vector(text, pre_normalize=False) for text in texts])
    yield Timing("Python: embed, 20,000", seconds(lambda: model.embed(texts), bench.repeats), peer)
    yield Timing("embed, 20,000", bench.command("embed", "model.h5", stdin="texts.txt"), peer)


def time_formats(bench: Bench, model: Any, keyed: Any) -> Iterator[Timing]:
    part = type(keyed)(DIM)
    part.add_vectors(model.words[:PEER_WORDS], model.vectors[:PEER_WORDS])
    scale, remark = len(model) / len(part), SCALED if len(part) < len(model) else ""
    theirs = str(bench.folder / "theirs")

    def time_peer(binary: bool) -> tuple[float, float]:
        writing = seconds(lambda: part.save_word2vec_format(theirs, binary=binary))
        reading = seconds(lambda: part.load_word2vec_format(theirs, binary=binary))
        return scale * writing, scale * reading

    for form in ("word2vec-text", "word2vec-binary", "fasttext", "hdf5"):
        peer = time_peer(form.endswith("binary")) if form.startswith("word2vec") else (None, None)
        note = remark if peer[0] else ""
        ours = bench.command("convert", "model.h5", "ours", "--format", form, repeats=1)
        yield Timing(f"convert to {form}", ours, peer[0], note)
        if form != "hdf5":
            ours = bench.command("info", "ours", repeats=min(3, bench.repeats))
            rate = (bench.folder / "ours").stat().st_size / ours / 1e6
            yield Timing(f"load {form}", ours, peer[1], f"{rate:.0f} MB/s{note}")
        (bench.folder / "ours").unlink()


def time_text(bench: Bench, corpus: Path) -> Iterator[Timing]:
    from gensim.utils import simple_preprocess

    with corpus.open(errors="replace") as text:
        part = text.read(2_000_000)
    scale = corpus.stat().st_size / len(part.encode())
    rules = ["--tokenize", "words", "--lowercase"]
    ours = bench.command("prepare", "--corpus", corpus, *rules, "--output", "clean.txt", repeats=1)
    yield Timing("prepare", ours, scale * seconds(lambda: simple_preprocess(part)), SCALED)
    yield Timing("count", bench.command("count", "--corpus", corpus, "--output", "c.h5", repeats=1))


def run(build: Path, corpus: Path | None, sizes: Sequence[int], repeats: int) -> Iterator[str]:
    """The table's lines. gensim's times leave out its start, and for queries its loading."""
    sys.path.insert(0, str(build / "python"))
    wordshard = importlib.import_module("wordshard")
    yield "| Job | Input | Seconds | gensim | Speed | |\n|---|---|--:|--:|--:|---|"
    with tempfile.TemporaryDirectory(prefix="wordshard-bench-") as name:
        bench = Bench(build.resolve(), Path(name), repeats)
        for size in sizes:
            label = f"{size:,} × {DIM}"
            words = write_model(bench.folder / "model.h5", size)
            yield from (timing.row(label) for timing in time_lookups(bench, words[-1]))
            model = wordshard.Model(bench.folder / "model.h5")
            keyed = model.to_gensim()
            for timings in (time_searches, time_embedding, time_formats):
                yield from (timing.row(label) for timing in timings(bench, model, keyed))
        if corpus:
            with corpus.open("rb") as text:
                (bench.folder / "start.txt").write_bytes(text.read(10**6).rpartition(b" ")[0])
            for path in (bench.folder / "start.txt", corpus.resolve()):
                label = f"{path.stat().st_size / 1e6:.0f} MB"
                yield from (timing.row(label) for timing in time_text(bench, path))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=BUILD, help="our build folder, with the Python package")
    add("--corpus", type=Path, help="plain text, to time prepare and count on")
    add("--words", type=int, nargs="+", default=[10_000, 400_000], help="the models' sizes")
    add("--repeats", type=int, default=5, help="run our quick jobs this often, for the median")
    given = parser.parse_args(arguments)
    for line in run(given.build, given.corpus, given.words, given.repeats):
        print(line, flush=True)


if __name__ == "__main__":
    main()
