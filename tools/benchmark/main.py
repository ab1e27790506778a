"""Chooses what to run, and prints the table."""

import argparse
import json
import lzma
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark.programs import EPOCHS, WINDOWS, Contest, Layout, Result
from benchmark.work import work_of

BUILD = Path(__file__).resolve().parents[2] / "build"
METHODS = ["skipgram", "cbow", "fasttext-skipgram", "fasttext-cbow", "glove", "swivel"]
TEN_SETS = [
    *("MC-30", "WS-353-SIM", "MTurk-287", "MTurk-771", "WS-353-REL"),
    *("MEN-TR-3k", "RW-STANFORD", "WS-353-ALL", "YP-130", "RG-65"),
]
SHORT_CORPUS_BYTES = 20_000_000


def existing_path(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Time wordshard and its peers in one run.")
    add = parser.add_argument
    add("--corpus", type=existing_path, required=True, help="plain text, or .xz")
    add("--data", type=existing_path, required=True, help="holds similarity/ and analogy/")
    add("--fasttext", type=existing_path, help="fastText's program, built for this CPU")
    add("--glove", type=existing_path, help="the folder of GloVe's four programs")
    add("--psgnscc", type=existing_path, help="pSGNScc's program, a second peer for skip-gram")
    add("--build", type=existing_path, default=BUILD, help="our build folder")
    add("--methods", nargs="+", choices=METHODS, default=METHODS)
    add("--threads", type=int, default=2)
    add("--mpirun", nargs="*", choices=METHODS, default=METHODS[:2], help="also run these as ranks")
    add("--one-thread", action="store_true", help="also run ours on one thread")
    add("--avx2", action="store_true", help="also run ours with AVX2 forced")
    add("--repeats", type=int, default=1, help="run ours this often, and show the median run")
    add("--no-peers", action="store_true")
    add("--short", action="store_true", help="one epoch on the first 20 MB")
    add("--preset", choices=["tuned", "reference"], default="tuned", help="ours")
    add("--dim", type=int, default=300)
    add("--negative", type=int, default=5)
    add("--window", type=int)
    add("--epochs", type=int)
    return parser.parse_args()


def output_as_json(*command: object) -> Any:
    return json.loads(subprocess.check_output([str(part) for part in command]))


def scores(arguments: argparse.Namespace, vectors: Path) -> str:
    sets = [arguments.data / f"similarity/EN-{name}.txt" for name in TEN_SETS]
    questions = arguments.data / "analogy/questions-words.txt"
    tests = ["--similarity", *sets, "--analogy", questions]
    report = output_as_json(arguments.build / "wordshard", "eval", vectors, *tests, "--json")
    sim10 = statistics.mean(entry["spearman"] or 0 for entry in report["similarity"])
    return f"{100 * sim10:.1f} | {100 * (report['analogy'][0]['accuracy'] or 0):.1f}"


def run_peers(contest: Contest, arguments: argparse.Namespace) -> Iterator[Result]:
    if contest.method in ("skipgram", "cbow"):
        yield contest.gensim()
    if contest.method == "skipgram" and arguments.psgnscc:
        yield contest.psgnscc(arguments.psgnscc)
    if contest.method.startswith("fasttext") and arguments.fasttext:
        yield contest.fasttext(arguments.fasttext)
    if contest.method == "glove" and arguments.glove:
        yield contest.glove(arguments.glove)


def layouts(contest: Contest, arguments: argparse.Namespace) -> Iterator[Layout]:
    yield Layout(1, contest.threads)
    if contest.method in arguments.mpirun:
        yield Layout(contest.threads, 1)
    if arguments.one_thread:
        yield Layout(1, 1)
    if arguments.avx2:
        yield Layout(1, contest.threads, "avx2")


def shares_of_limits(contest: Contest, ours: Result, limits: dict[str, float]) -> str:
    if contest.method == "swivel" and contest.preset == "tuned":  # Most pairs cost it nothing.
        return " | "
    work = work_of(contest, ours.vectors)
    arithmetic = ours.training_rate * work.operations / 1e9 / limits["float32_gflops"]
    traffic = ours.training_rate * work.row_bytes / 1e9 / limits["memory_gbps"]
    return f"{arithmetic:.0%} | {traffic:.0%}"


def rows(
    contest: Contest, arguments: argparse.Namespace, limits: dict[str, float]
) -> Iterator[str]:
    peers: list[Result] = []

    def row(result: Result, shares: str) -> str:
        seconds = result.cost.seconds
        speed = ", ".join(f"{peer.cost.seconds / seconds:.1f}×" for peer in peers)
        cost = f"{seconds:.1f} | {speed} | {result.cost.peak_mb:.0f}"
        quality = scores(arguments, result.vectors)
        return f"| {contest.method} | {result.program} | {cost} | {quality} | {shares} |"

    for peer in [] if arguments.no_peers else run_peers(contest, arguments):
        yield row(peer, " | ")
        peers.append(peer)
    # Layouts take turns, so that a slow spell of the machine falls on all alike.
    runs: dict[Layout, list[tuple[float, str]]] = {}
    for _ in range(arguments.repeats):
        for layout in layouts(contest, arguments):
            ours = contest.wordshard(arguments.build / "wordshard", layout)
            line = row(ours, shares_of_limits(contest, ours, limits))
            runs.setdefault(layout, []).append((ours.cost.seconds, line))
    for timed_lines in runs.values():
        yield sorted(timed_lines)[len(timed_lines) // 2][1]


def unpack(source: Path, corpus: Path, short: bool) -> None:
    opened = lzma.open(source) if source.suffix == ".xz" else source.open("rb")
    with opened as text, corpus.open("wb") as copy:
        if short:
            copy.write(text.read(SHORT_CORPUS_BYTES).rpartition(b" ")[0])
        else:
            shutil.copyfileobj(text, copy)


def main() -> None:
    arguments = parse_arguments()
    limits = output_as_json(arguments.build / "machine-limits", arguments.threads)
    print(
        f"On {arguments.threads} threads: {limits['float32_gflops']:.0f} GFLOP/s in float32 "
        f"products, and {limits['memory_gbps']:.0f} GB/s of rows read and written back.\n\n"
        "| Method | Program | Seconds | Speed | Peak MB | sim10 | Analogies | Arithmetic | Rows |\n"
        "|---|---|--:|--:|--:|--:|--:|--:|--:|",
        flush=True,
    )
    with tempfile.TemporaryDirectory(prefix="wordshard-bench-") as name:
        folder = Path(name)
        unpack(arguments.corpus, folder / "corpus.txt", arguments.short)
        for method in arguments.methods:
            contest = Contest(
                method=method,
                corpus=folder / "corpus.txt",
                folder=folder,
                threads=arguments.threads,
                dim=arguments.dim,
                window=arguments.window or WINDOWS.get(method, 5),
                negative=arguments.negative,
                epochs=arguments.epochs or (1 if arguments.short else EPOCHS.get(method, 5)),
                preset=arguments.preset,
            )
            for line in rows(contest, arguments, limits):
                print(line, flush=True)
