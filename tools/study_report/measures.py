"""One model's scores, on the test items as they are and on resamplings of them.

Each score is a function of weights on the items. The first row of weights is all ones, and the
others count how often a bootstrap sample drew each item. All models get the same weights, so the
rows of any two pair up.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
RESAMPLES = 500


@dataclass(frozen=True)
class Measure:
    task: str
    dataset: str
    metric: str
    part: str = ""
    summary: bool = False

    @property
    def lower_is_better(self) -> bool:
        return self.metric.startswith("average rank")

    @property
    def title(self) -> str:
        return f"{self.task}, {self.part or self.dataset}: {self.metric}"


@dataclass(frozen=True)
class Score:
    values: Array
    used: int
    total: int
    units: int  # How many things were resampled.


@cache
def weights(name: str, items: int) -> Array:
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    rows = np.ones((1 + RESAMPLES, items))
    if items:
        rows[1:] = rng.multinomial(items, np.full(items, 1 / items), RESAMPLES)
    return rows


def ratio(numerator: Array, denominator: Array) -> Array:
    undefined = np.full_like(numerator, np.nan)
    return np.divide(numerator, denominator, out=undefined, where=denominator > 1e-12)


def pearson(x: Array, y: Array, counts: Array) -> Array:
    def centred(values: Array) -> Array:
        return values - ratio((counts * values).sum(1), counts.sum(1))[:, None]

    x, y = centred(x), centred(y)
    spread = np.sqrt((counts * x * x).sum(1) * (counts * y * y).sum(1))
    return ratio((counts * x * y).sum(1), spread)


def ranks(values: Array, counts: Array) -> Array:
    """Each item's rank in each sample, less a half. Ties share their mean rank."""
    order = np.argsort(values)
    below = np.pad(counts[:, order].cumsum(1), ((0, 0), (1, 0)))
    first, last = (np.searchsorted(values[order], values, side) for side in ("left", "right"))  # type: ignore[call-overload]
    return np.asarray(below[:, first] + below[:, last]) / 2


def mean_of(scores: list[Score]) -> Score:
    """Over those that are defined."""
    defined = [score.values for score in scores if np.isfinite(score.values[0])]
    values = np.mean(defined, 0) if defined else scores[0].values
    sizes = np.sum([(score.used, score.total, score.units) for score in scores], 0)
    return Score(values, *map(int, sizes))


def similarity(sets: list[Any]) -> Iterator[tuple[Measure, Score]]:
    """Sets overlap, so a pair has one weight in all of them."""
    keys = np.unique(np.array([key for entry in sets for key in entry["pairs"]], np.uint64))
    for metric in ("Spearman", "Pearson") if sets else ():
        scores = []
        for entry in sets:
            x, y = np.array(entry["ratings"], float), np.array(entry["cosines"], float)
            places = np.searchsorted(keys, np.array(entry["pairs"], np.uint64))
            counts, used = weights("pairs", len(keys))[:, places], len(x)
            if metric == "Spearman":
                x, y = ranks(x, counts), ranks(y, counts)
            scores.append(Score(100 * pearson(x, y, counts), used, entry["total"], used))
            yield Measure("similarity", entry["name"], metric), scores[-1]
        yield Measure("similarity", "mean", metric, summary=metric == "Spearman"), mean_of(scores)


def analogy(entry: Any) -> Iterator[tuple[Measure, Score]]:
    """Questions with one answer stand or fall together, so they are resampled together."""
    sums = []
    for number, section in enumerate(entry["sections"]):
        _, groups = np.unique(np.array(section["expected"], int), return_inverse=True)
        asked, right = np.bincount(groups), np.bincount(groups, section["right"])
        counts = weights(f"{entry['name']}/{number}", len(asked))
        sums.append((counts @ right, counts @ asked, section["total"], len(asked), section))

    def accuracy(parts: list[Any]) -> Score:
        right, asked, total, units = (np.sum([part[i] for part in parts], 0) for i in range(4))
        return Score(100 * ratio(right, asked), int(asked[0]), int(total), int(units))

    for part in sums:
        yield Measure("analogy", entry["name"], "% right", part[4]["name"]), accuracy([part])
    for name, kinds in (("semantic", [False]), ("syntactic", [True]), ("", [False, True])):
        if parts := [part for part in sums if bool(part[4]["syntactic"]) in kinds]:
            macro = mean_of([accuracy([part]) for part in parts])
            yield (
                Measure("analogy", entry["name"], "% right, micro", name, not name),
                accuracy(parts),
            )
            yield Measure("analogy", entry["name"], "% right, macro", name), macro


def synonyms(sets: list[Any], top: int) -> Iterator[tuple[Measure, Score]]:
    def terms(found_at: list[int]) -> ArrayLike:
        hits = [abs(place - gold) for gold, place in enumerate(found_at, 1) if place]
        mean = (sum(hits) + top * (len(found_at) - len(hits))) / len(found_at)
        return len(hits), len(found_at), sum(hits), mean, mean * bool(hits), bool(hits), 1

    def scores(name: str, sums: Array, total: int, pooled: bool) -> Iterator[tuple[Measure, Score]]:
        hits, pairs, differences, means, means_with_hit, with_hit, targets = sums.T
        for metric, values, summary in (
            ("hits", hits, pooled),
            ("% recall", 100 * ratio(hits, pairs), False),
            ("average rank", ratio(means, targets), pooled),
            ("average rank, targets with a hit", ratio(means_with_hit, with_hit), False),
            ("average rank, hits only", ratio(differences, hits), pooled),
        ):
            score = Score(values, int(targets[0]), total, int(targets[0]))
            yield Measure("synonyms", name, metric, summary=summary), score

    all_sums = []
    for entry in sets:
        targets = np.array([terms(places) for places in entry["found_at"]], float).reshape(-1, 7)
        all_sums.append(weights(entry["name"], len(targets)) @ targets)
        yield from scores(entry["name"], all_sums[-1], entry["total"], False)
    if sets:
        yield from scores("total", np.sum(all_sums, 0), sum(s["total"] for s in sets), True)


def scores_of(items: Any) -> dict[Measure, Score]:
    scores = dict(similarity(items["similarity"]))
    for entry in items["analogy"]:
        scores.update(analogy(entry))
    scores.update(synonyms(items["synonyms"], items["top"]))
    return scores
