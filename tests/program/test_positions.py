"""CBOW with a learnt weight vector for each position."""

import random

import h5py
import numpy as np
import pytest

from harness import run


@pytest.fixture(scope="module")
def ordered_text(tmp_path_factory):
    """A line's middle word is set by the word before it. The word after it, alike, is noise."""
    rng = random.Random(1)
    path = tmp_path_factory.mktemp("ordered") / "text.txt"
    lines = [(rng.randrange(30), rng.randrange(30)) for _ in range(30_000)]
    path.write_text("".join(f"side{a} middle{a} side{b}\n" for a, b in lines))
    return path


def last_loss(method, text, output, *options, ranks=1):
    shape = ["--dim", 32, "--window", 1, "--sample", 0, "--epochs", 5, "--threads", 1]
    line = ["train", "--method", method, "--corpus", text, "--output", output, *shape]
    run(*line, *options, ranks=ranks)
    with h5py.File(output) as model:
        return model["loss"][-1]


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("plain", ["cbow", "fasttext-cbow"])
def test_the_weights_tell_left_from_right(plain, ranks, ordered_text, output):
    method = f"positional-{plain}"
    blind = last_loss(plain, ordered_text, output)
    fixed = last_loss(method, ordered_text, output, "--position-rate", 0)
    assert fixed == pytest.approx(blind, abs=0.02)
    learnt = last_loss(method, ordered_text, output, ranks=ranks)
    assert learnt < blind - 0.1
    with h5py.File(output) as model:
        weights = model["position_weights"][:]
    assert weights.shape == (2, 32)
    np.testing.assert_allclose(np.mean(weights**2, axis=0), 1, rtol=1e-5)
