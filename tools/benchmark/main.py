"""Chooses what to run, and prints the table."""

import argparse
import json
import lzma
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark import queries
from benchmark.programs import Contest, Layout, Result
from benchmark.work import work_of

BUILD = Path(__file__).resolve().parents[2] / "build"
METHODS = ["skipgram", "cbow", "fasttext-skipgram", "fasttext-cbow", "glove", "swivel"]
TEN_SETS = [
    *("MC-30", "WS-353-SIM", "MTurk-287", "MTurk-771", "WS-353-REL"),
    *("MEN-TR-3k", "RW-STANFORD", "WS-353-ALL", "YP-130", "RG-65"),
]
SHORT_CORPUS_BYTES = 20_000_000
PAR_BATCH = 24  # As in its authors' scripts.


@dataclass(frozen=True)
class Scored:
    result: Result
    sim10: float
    analogies: float
    shares: str = " | "

    def matches(self, peer: "Scored") -> bool:
        return self.sim10 >= peer.sim10 and self.analogies >= peer.analogies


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
    add("--par", type=existing_path, help="PAR-Word2Vec's program for CPUs, likewise")
    add("--build", type=existing_path, default=BUILD, help="our build folder")
    add("--methods", nargs="+", default=METHODS)
    add("--threads", type=int, default=2)
    add("--mpirun", nargs="*", default=METHODS[:2], help="also run these as ranks")
    add("--one-thread", action="store_true", help="also run ours on one thread")
    add("--avx2", action="store_true", help="also run ours with AVX2 forced")
    add("--repeats", type=int, default=1, help="run ours this often, and show the median run")
    add("--fewest-epochs", action="store_true", help="also time the fewest that match each peer")
    add("--queries", action="store_true", help="also time the commands that do not train")
    add("--no-peers", action="store_true")
    add("--short", action="store_true", help="one epoch on the first 20 MB")
    add("--preset", choices=["tuned", "reference"], default="tuned", help="ours")
    add("--dim", type=int)
    add("--negative", type=int)
    add("--window", type=int)
    add("--epochs", type=int)
    return parser.parse_args()


def output_as_json(*command: object) -> Any:
    return json.loads(subprocess.check_output([str(part) for part in command]))


def scores(arguments: argparse.Namespace, vectors: Path) -> tuple[float, float]:
    sets = [arguments.data / f"similarity/EN-{name}.txt" for name in TEN_SETS]
    questions = arguments.data / "analogy/questions-words.txt"
    tests = ["--similarity", *sets, "--analogy", questions]
    report = output_as_json(arguments.build / "wordshard", "eval", vectors, *tests, "--json")
    sim10 = statistics.mean(entry["spearman"] or 0 for entry in report["similarity"])
    return 100 * sim10, 100 * (report["analogy"][0]["accuracy"] or 0)


def run_peers(contest: Contest, arguments: argparse.Namespace) -> Iterator[Result]:
    if contest.method in ("skipgram", "cbow"):
        yield contest.gensim()
    if contest.method == "skipgram" and arguments.psgnscc:
        batch = 2 * contest.reference["window"] + 1
        yield contest.batched_word2vec("pSGNScc", arguments.psgnscc, batch)
    if contest.method == "skipgram" and arguments.par:
        yield contest.batched_word2vec("PAR-Word2Vec", arguments.par, PAR_BATCH)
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


def mean_of(runs: list[Scored]) -> Scored:
    sim10 = statistics.mean(run.sim10 for run in runs)
    return Scored(runs[0].result, sim10, statistics.mean(run.analogies for run in runs))


def row(method: str, name: str, runs: list[Scored], peers: list[Scored]) -> str:
    """The median time and the mean scores, and then each run's time."""
    times = sorted(run.result.cost.seconds for run in runs)
    seconds = statistics.median(times)
    cells = [
        *(method, name, f"{seconds:.1f}"),
        ", ".join(f"{peer.result.cost.seconds / seconds:.1f}×" for peer in peers),
        f"{max(run.result.cost.peak_mb for run in runs):.0f}",
        f"{mean_of(runs).sim10:.1f}",
        f"{mean_of(runs).analogies:.1f}",
        min(runs, key=lambda run: abs(run.result.cost.seconds - seconds)).shares,
        " ".join(f"{time:.1f}" for time in times),
    ]
    return f"| {' | '.join(cells)} |"


def rows(
    contest: Contest, arguments: argparse.Namespace, limits: dict[str, float]
) -> Iterator[str]:
    def ours(setting: Contest, layout: Layout, seed: int) -> Scored:
        result = setting.wordshard(arguments.build / "wordshard", layout, "--seed", seed)
        shares = shares_of_limits(setting, result, limits)
        return Scored(result, *scores(arguments, result.vectors), shares)

    peers: list[Scored] = []
    for result in [] if arguments.no_peers else run_peers(contest, arguments):
        peers.append(Scored(result, *scores(arguments, result.vectors)))
        yield row(contest.method, result.program, peers[-1:], peers[:-1])
    # Layouts take turns, so that a slow spell of the machine falls on all alike.
    seeds = range(1, arguments.repeats + 1)
    runs: dict[Layout, list[Scored]] = {}
    for seed in seeds:
        for layout in layouts(contest, arguments):
            runs.setdefault(layout, []).append(ours(contest, layout, seed))
    for of_layout in runs.values():
        yield row(contest.method, of_layout[0].result.program, of_layout, peers)

    unmatched = peers if arguments.fewest_epochs else []
    layout = Layout(1, contest.threads)
    for epochs in range(1, contest.reference["epochs"]):
        if not unmatched:
            break
        fewer = contest.at_epochs(epochs)
        short = [ours(fewer, layout, seeds[0])]
        if any(map(short[0].matches, unmatched)):
            short += [ours(fewer, layout, seed) for seed in seeds[1:]]
        matched = [peer for peer in unmatched if mean_of(short).matches(peer)]
        unmatched = [peer for peer in unmatched if peer not in matched]
        yield row(contest.method, f"wordshard, --epochs {epochs}", short, matched)


def reference_settings(method: str, arguments: argparse.Namespace) -> dict[str, Any]:
    ask = [arguments.build / "wordshard", "defaults", "--method", method]
    settings: dict[str, Any] = output_as_json(*ask, "--set", "preset=reference")
    given = vars(arguments) | {"epochs": arguments.epochs or (1 if arguments.short else None)}
    for name in settings.keys() & {"dim", "window", "negative", "epochs"}:
        settings[name] = given[name] or settings[name]
    return settings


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
        "| Method | Program | Seconds | Speed | Peak MB | sim10 | Analogies | Arithmetic | Rows "
        "| Each run |\n"
        "|---|---|--:|--:|--:|--:|--:|--:|--:|---|",
        flush=True,
    )
    with tempfile.TemporaryDirectory(prefix="wordshard-bench-") as name:
        folder = Path(name)
        corpus = folder / "corpus.txt"
        unpack(arguments.corpus, corpus, arguments.short)
        for method in arguments.methods:
            reference = reference_settings(method, arguments)
            contest = Contest(
                method, corpus, folder, arguments.threads, reference, arguments.preset
            )
            for line in rows(contest, arguments, limits):
                print(line, flush=True)
        if arguments.queries:
            print()
            queries.main(["--build", str(arguments.build), "--corpus", str(corpus)])
