"""align, against scipy's orthogonal Procrustes."""

import h5py
import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

from comparing import numbered, read_text, rotation, save_text
from harness import load, refusal, run, topic_words, train


@pytest.mark.parametrize(("dim", "words"), [(1, 20), (7, 40), (40, 5000)])
@pytest.mark.parametrize("anchored", [False, True])
def test_the_rotation_is_scipys(dim, words, anchored, tmp_path, output):
    rng = np.random.default_rng(dim)
    source = rng.normal(size=(words, dim)) * rng.uniform(0.2, 3, (words, 1))
    target = source @ rotation(dim, rng) + rng.normal(size=source.shape)
    names, kept = np.array(numbered(words)), rng.permutation(words)[5:]
    save_text(tmp_path / "source.vec", names, source)
    save_text(tmp_path / "target.vec", [*names[kept], "new"], np.vstack([target[kept], target[0]]))
    fitted = kept[: 2 * dim] if anchored else kept
    (tmp_path / "anchors").write_text("\n".join([*names[fitted], names[fitted[0]], "new"]))
    anchors = ["--anchors", "anchors"] if anchored else []
    said = run(
        "align", "source.vec", "target.vec", "--output", output, *anchors, cwd=tmp_path
    ).stderr
    assert f"on {len(fitted)} words" in said
    assert ("not in both models: new" in said) == anchored
    wanted = source @ orthogonal_procrustes(source[fitted], target[fitted])[0]
    assert load(output)[0] == list(names)
    np.testing.assert_allclose(load(output)[1], wanted, atol=1e-4)


@pytest.mark.parametrize("dim", [17, 50, 100])
def test_equal_and_zero_singular_values_still_give_a_rotation(dim, tmp_path, output):
    rng = np.random.default_rng(dim)
    flat = rng.normal(size=(2 * dim, 3)) @ rng.normal(size=(3, dim))
    for source in (np.eye(dim), flat, np.tile(np.eye(dim)[:5], (dim, 1))):
        for target in (source, source @ rotation(dim, rng)):
            models = [
                save_text(tmp_path / name, numbered(len(source)), vectors)
                for name, vectors in [("a.vec", source), ("b.vec", target)]
            ]
            run("align", *models, "--output", output)
            np.testing.assert_allclose(load(output)[1], target, atol=1e-4)


def test_every_row_turns_and_queries_give_the_same_answers(
    fasttext_model, corpus, tmp_path, output
):
    train("skipgram", corpus, tmp_path / "target.h5", "--epochs", 1)
    run("align", fasttext_model, tmp_path / "target.h5", "--output", output)
    with h5py.File(fasttext_model) as before, h5py.File(output) as after:
        turn = orthogonal_procrustes(before["vectors"][:], after["vectors"][:])[0]
        assert abs(turn - np.eye(len(turn))).max() > 0.5
        for name in ("vectors", "word_rows", "context_vectors", "subwords/vectors"):
            np.testing.assert_allclose(before[name][:] @ turn, after[name][:], atol=1e-3)
    unknown = topic_words()[0][0].upper() + "s"
    answers = [
        run("neighbors", model, unknown).stdout.split() for model in (fasttext_model, output)
    ]
    assert answers[0][:5] == answers[1][:5]


def test_the_name_gives_the_format_and_threads_change_no_bit(tmp_path):
    rng = np.random.default_rng(1)
    target = rng.normal(size=(7000, 20))
    models = [
        save_text(tmp_path / name, numbered(7000), vectors)
        for name, vectors in [("a.vec", target @ rotation(20, rng)), ("b.vec", target)]
    ]
    for threads in (1, 3):
        run("align", *models, "--output", tmp_path / f"{threads}.vec", "--threads", threads)
    assert (tmp_path / "1.vec").read_bytes() == (tmp_path / "3.vec").read_bytes()
    np.testing.assert_allclose(list(read_text(tmp_path / "1.vec").values()), target, atol=1e-4)


def test_models_that_cannot_be_aligned_are_refused(tmp_path, output):
    rng = np.random.default_rng(1)
    model = save_text(tmp_path / "a.vec", numbered(30), rng.normal(size=(30, 8)))
    narrow = save_text(tmp_path / "b.vec", numbered(30), rng.normal(size=(30, 7)))
    apart = save_text(tmp_path / "c.vec", numbered(60)[25:], rng.normal(size=(35, 8)))
    (anchors := tmp_path / "anchors").write_text("w1\nw2\nother\n")
    for arguments, cause in [
        ([narrow], "has 8 dimensions and"),
        ([narrow, "--anchors", anchors], "has 8 dimensions and"),
        ([apart], "share only 5 of their 60 words"),
        ([model, "--anchors", anchors], "only 2 of the 3 anchors"),
    ]:
        assert cause in refusal("align", model, *arguments, "--output", output)
    assert not output.exists()
    assert "SOURCE" in refusal("align", model, apart, "--output", model)
