"""eval's association test, against scipy."""

import numpy as np
import pytest
from scipy import stats

from comparing import associations, effect_size, made_up_runs, numbered, p_value, read_text
from harness import as_json, refusal, run, topic_words


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    rng = np.random.default_rng(1)
    return made_up_runs(tmp_path_factory.mktemp("runs"), "a", rng.normal(size=(60, 10)), 3, rng)


def options(folder, lists):
    for name, words in zip("xyab", lists, strict=True):
        (folder / name).write_text("\n".join(words))
    return ["--targets", folder / "x", folder / "y", "--attributes", folder / "a", folder / "b"]


def lists_of(*sizes):
    words = iter(numbered(60))
    return [[next(words) for _ in range(size)] for size in sizes]


@pytest.mark.parametrize("sizes", [(8, 8, 8, 8), (3, 9, 1, 5), (9, 2, 4, 3), (25, 20, 5, 5)])
def test_effect_size_and_p_value_are_scipys(sizes, runs, tmp_path):
    lists = lists_of(*sizes)
    found = as_json("eval", runs[0], *options(tmp_path, lists))["association"]
    scores = associations(read_text(runs[0]), *lists)
    assert found["effect_size"] == pytest.approx(effect_size(*scores), abs=1e-5)
    assert found["exact"] == (sizes[0] < 25) and found["interval"] is None
    if found["exact"]:
        assert found["p_value"] == pytest.approx(p_value(*scores))
    else:
        assert found["p_value"] == pytest.approx(p_value(*scores, 50_000), abs=0.015)


def test_the_interval_does_not_shrink_as_that_of_a_mean_would(runs, tmp_path):
    lists = lists_of(6, 6, 4, 4)
    found = as_json("eval", *runs, *options(tmp_path, lists))["association"]
    scores = [associations(read_text(path), *lists) for path in runs]
    effects = [effect_size(*pair) for pair in scores]
    assert [one["effect_size"] for one in found["runs"]] == pytest.approx(effects, abs=1e-5)
    wanted = stats.t.interval(0.95, 2, np.mean(effects), np.std(effects, ddof=1) * np.sqrt(4 / 3))
    assert found["interval"] == pytest.approx(wanted, abs=1e-4)
    assert found["p_value"] == pytest.approx(p_value(*np.mean(scores, axis=0)))
    assert (
        f"of {wanted[0]:.2f} to {wanted[1]:.2f} over 3 runs"
        in run("eval", *runs, *options(tmp_path, lists)).stdout
    )


def test_unknown_and_repeated_words_do_not_count(runs, tmp_path):
    x, *others = lists_of(4, 4, 4, 4)
    clean = as_json("eval", runs[0], *options(tmp_path, [x, *others]))["association"]
    found = as_json("eval", runs[0], *options(tmp_path, [["none", *x, "W0"], *others]))[
        "association"
    ]
    assert (found["targets"][0]["used"], found["targets"][0]["missing"]) == (x, ["none"])
    assert (found["effect_size"], found["p_value"]) == (clean["effect_size"], clean["p_value"])


def test_a_word_that_heads_all_four_lists_is_their_header(runs, tmp_path):
    lists = lists_of(4, 4, 4, 4)
    clean = as_json("eval", runs[0], *options(tmp_path, lists))
    headed = options(tmp_path, [["w59", *words] for words in lists])
    assert as_json("eval", runs[0], *headed) == clean
    assert "'w59'" in run("eval", runs[0], *headed).stderr


def test_lists_that_give_no_test_are_refused(runs, tmp_path):
    arguments = options(tmp_path, [["none"], *lists_of(4, 4, 4)])
    assert "none of the 1 words" in refusal("eval", runs[0], *arguments)
    assert "four lists" in refusal("eval", runs[0], *arguments[:-1])
    x, y, a, b = lists_of(5, 5, 5, 5)
    for lists in [x, y, a, a[::-1]], [x[:1], x[:1], a, b]:
        assert "no effect size" in refusal("eval", runs[0], *options(tmp_path, lists))


def test_several_models_take_the_other_tests_too(fasttext_model, study_data, tmp_path):
    first, second, *_ = topic_words()
    tests = ["--similarity", study_data / "similarity"]
    tests += options(tmp_path, [first[:5], second[:5], first[5:], second[5:]])
    alone = as_json("eval", fasttext_model, *tests)
    assert alone["association"]["effect_size"] > 1.5
    both = as_json("eval", fasttext_model, fasttext_model, *tests)
    assert [model["similarity"] for model in both["models"]] == [alone["similarity"]] * 2
    assert (
        "the interval is too narrow" in run("eval", fasttext_model, fasttext_model, *tests).stderr
    )
