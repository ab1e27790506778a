"""What a method must compute and move, to set beside the machine's limits."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from benchmark.programs import Contest

FLOAT_BYTES = 4


@dataclass(frozen=True)
class Work:
    """For each word of the corpus, or each cell."""

    operations: float
    row_bytes: float  # Of the rows that are read and written back, were there no cache.


def ngrams_of(word: str) -> int:
    return sum(max(0, len(f"<{word}>") - n + 1) for n in range(3, 7))


def work_of(contest: Contest, model: Path) -> Work:
    dim = contest.reference["dim"]
    if contest.method == "swivel":  # Three products. Each row serves a whole block.
        return Work(6 * dim, 0)
    if contest.method == "glove":  # Three dot products and two updates.
        return Work(10 * dim, 2 * dim * FLOAT_BYTES)

    with h5py.File(model) as file:
        words, frequencies = file["words"].asstr()[:], file["counts"][:] / file["counts"][:].sum()
    ratios = contest.reference["sample"] / frequencies
    kept = frequencies * np.minimum(1, np.sqrt(ratios) + ratios)
    subwords = "buckets" in contest.reference
    ngrams = float(np.average([subwords * ngrams_of(word) for word in words], weights=kept))
    neighbors, outputs = contest.reference["window"] + 1, contest.reference["negative"] + 1
    step = 6 * neighbors * outputs if "skipgram" in contest.method else 6 * outputs + 3 * neighbors
    return Work(
        kept.sum() * (step + 2 * ngrams) * dim,
        kept.sum() * (1 + ngrams + outputs) * dim * FLOAT_BYTES,
    )
