"""Made-up runs, and scipy's answers for them."""

import numpy as np
from scipy import stats

from harness import unit


def save_text(path, words, vectors):
    rows = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, vectors, strict=True))
    path.write_text(f"{len(words)} {vectors.shape[1]}\n" + "".join(rows))
    return path


def numbered(count):
    return [f"w{i}" for i in range(count)]


def rotation(dim, rng):
    return np.linalg.qr(rng.normal(size=(dim, dim)))[0]


def made_up_runs(folder, name, truth, runs, rng, scale=1):
    """As a bootstrap gives them: the text strays from the truth as far as a run does from the text.

    Later words are noisier, as rare words are, and each run has a space of its own.
    """
    noise = scale * np.linspace(0.1, 0.6, len(truth))[:, None]
    text = truth + noise * rng.normal(size=truth.shape)
    paths = [folder / f"{name}{run}.vec" for run in range(runs)]
    for path in paths:
        vectors = (text + noise * rng.normal(size=truth.shape)) @ rotation(truth.shape[1], rng)
        save_text(path, numbered(len(truth)), vectors.astype(np.float32))
    return paths


def read_text(path):
    rows = [line.split() for line in path.read_text().splitlines()[1:]]
    return {row[0]: np.array(row[1:], float) for row in rows}


def associations(vectors, x, y, a, b):
    def cosines(words, others):
        return (
            unit(np.array([vectors[w] for w in words]))
            @ unit(np.array([vectors[w] for w in others])).T
        )

    return [cosines(words, a).mean(1) - cosines(words, b).mean(1) for words in (x, y)]


def effect_size(x, y):
    return (x.mean() - y.mean()) / np.concatenate([x, y]).std(ddof=1)


def p_value(x, y, splits=np.inf):
    return stats.permutation_test(
        (x, y),
        lambda x, y, axis: x.sum(axis) - y.sum(axis),
        vectorized=True,
        n_resamples=splits,
        alternative="greater",
    ).pvalue
