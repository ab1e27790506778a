"""The package's align, compare and weat give what the commands do."""

import numpy as np
import pytest

import wordshard
from comparing import made_up_runs, numbered
from harness import as_json, load, run, topic_words, train


@pytest.fixture(scope="module")
def groups(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("groups"), np.random.default_rng(1)
    truth = rng.normal(size=(200, 12))
    first = made_up_runs(folder, "a", truth, 3, rng)
    truth[5] *= -1
    return first, made_up_runs(folder, "b", truth, 2, rng)


def test_compare_takes_models_and_paths(groups):
    first, second = groups
    found = wordshard.compare(map(wordshard.Model, first), against=second, fdr=0.1)
    assert found == as_json("compare", *first, "--against", *second, "--fdr", 0.1)
    assert found["words"][0]["word"] == "w5" and found["words"][0]["changed"] is True
    found = wordshard.compare(first, words="w9", neighbors=3)
    assert found == as_json("compare", *first, "--words", "w9", "--neighbors", 3)
    with pytest.raises(wordshard.Error, match="second group has 0 runs"):
        wordshard.compare(first, against=[])
    with pytest.raises(wordshard.Error, match="has 1 run,"):
        wordshard.compare(wordshard.Model(first[0]))
    with pytest.raises(TypeError, match="Model or a path, not ndarray"):
        wordshard.compare([np.eye(3), np.eye(3)])


def test_an_aligned_model_is_whole(fasttext_model, corpus, tmp_path, output):
    train("cbow", corpus, target := tmp_path / "target.h5", "--epochs", 1)
    run("align", fasttext_model, target, "--output", output)
    source = wordshard.Model(fasttext_model)
    aligned = wordshard.align(source, wordshard.Model(target))
    np.testing.assert_array_equal(aligned.vectors, load(output)[1])
    np.testing.assert_array_equal(source.vectors, load(fasttext_model)[1])
    aligned.save(tmp_path / "aligned.bin", "fasttext")
    unknown = topic_words()[0][0] + "s"
    wanted = wordshard.Model(output)[unknown]
    np.testing.assert_allclose(
        wordshard.Model(tmp_path / "aligned.bin")[unknown], wanted, atol=1e-5
    )
    with pytest.warns(UserWarning, match="not in both models: none"):
        anchored = wordshard.align(source, target, [*source.words[:50], "none"])
    assert not np.allclose(anchored.vectors, aligned.vectors, atol=1e-3)


def test_weat_takes_words_and_files(groups, tmp_path):
    lists = [numbered(20)[i::4] for i in range(4)]
    files = [tmp_path / name for name in "xyab"]
    for path, words in zip(files, lists, strict=True):
        path.write_text("\n".join(words))
    wanted = as_json("eval", *groups[0], "--targets", *files[:2], "--attributes", *files[2:])
    assert wordshard.weat(groups[0], files[:2], files[2:]) == wanted["association"]
    alone = wordshard.weat(wordshard.Model(groups[0][1]), lists[:2], lists[2:])
    assert alone["runs"] == wanted["association"]["runs"][1:2]
    with pytest.warns(UserWarning, match="'B' without a vector: none"):
        wordshard.weat(groups[0], lists[:2], [lists[2], [*lists[3], "none"]])
    with pytest.raises(wordshard.Error, match="has no n-grams"):
        wordshard.weat(groups[0], files[:2], files[2:], subwords=True)
