"""compare finds the words that changed, and only those."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import orthogonal_procrustes

from comparing import made_up_runs, numbered, read_text, save_text
from harness import as_json, refusal, run, topic_text, topic_words, training, unit


def called(result):
    return {word["word"] for word in result["words"] if word["changed"]}


def resampled_runs(folder, name, lines):
    paths = [folder / f"{name}{seed}.h5" for seed in range(4)]
    (corpus := folder / f"{name}.txt").write_text("\n".join(lines))
    for seed, path in enumerate(paths, 1):
        run(*training("skipgram", corpus, path, "--resample", "--seed", seed, "--dim", 60))
    return paths


def test_swapped_words_come_first_and_no_swap_changes_nothing(tmp_path):
    topics = [topic for seed in range(5) for topic in topic_words(seed)]
    lines = topic_text(topics, 16_000).splitlines()
    chosen = [topic[10] for topic in topics[:20]]
    swap = dict(zip(chosen, reversed(chosen), strict=True))
    swapped = [" ".join(swap.get(word, word) for word in line.split()) for line in lines[8000:]]
    first = resampled_runs(tmp_path, "first", lines[:8000])

    found = as_json("compare", *first, "--against", *resampled_runs(tmp_path, "swapped", swapped))
    assert {word["word"] for word in found["words"][:20]} == set(chosen) <= called(found)
    assert len(called(found)) - 20 <= 0.005 * (found["shared_words"] - 20)
    top = found["words"][0]
    assert set(top["neighbors"]) < set(topics[chosen.index(top["word"])])
    assert set(top["against_neighbors"]) < set(topics[chosen.index(swap[top["word"]])])

    assert run("compare", *first).stderr == ""
    found = as_json("compare", *first, "--against", *resampled_runs(tmp_path, "same", lines[8000:]))
    assert len(called(found)) <= 0.005 * found["shared_words"]


@pytest.mark.parametrize(("runs", "other_runs", "scale"), [(2, 2, 1), (10, 10, 1), (2, 6, 0.3)])
def test_scores_are_normal_at_any_noise_and_number_of_runs(runs, other_runs, scale, tmp_path):
    rng = np.random.default_rng(runs)
    truth = rng.normal(size=(1000, 30))
    first = made_up_runs(tmp_path, "a", truth, runs, rng)
    truth[:30] = rng.normal(size=(30, 30))  # At one end, where they could bend the null.
    second = made_up_runs(tmp_path, "b", truth, other_runs, rng, scale)
    found = as_json("compare", *first, "--against", *second)
    assert set(numbered(30)) <= called(found) and found["changed_words"] == len(called(found)) <= 34
    scores = {word["word"]: word["score"] for word in found["words"]}
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    for band in np.array_split([scores[word] for word in numbered(1000)[30:]], 3):
        assert abs(band.mean()) < 0.2 and 0.85 < band.std() < 1.15


@pytest.fixture(scope="module")
def groups(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("groups"), np.random.default_rng(1)
    truth = rng.normal(size=(300, 12)) + 0.5
    first = made_up_runs(folder, "a", truth, 3, rng)
    truth[[7, 8]] = truth[[8, 7]]
    return first, made_up_runs(folder, "b", truth, 3, rng)


def matrix(path):
    return np.array(list(read_text(path).values()))


def test_q_values_are_benjamini_and_hochbergs(groups):
    words = as_json("compare", *groups[0], "--against", *groups[1], "--fdr", 0.6)["words"]
    bounds = stats.norm.sf([word["score"] for word in words]) * 300 / np.arange(1, 301)
    wanted = [bounds[i:].min() for i in range(300)]
    assert [word["q_value"] for word in words] == pytest.approx(wanted)
    assert [word["changed"] for word in words] == [q < 0.6 for q in wanted]


def test_stability_and_neighbours_are_numpys(groups):
    nearest = [np.argsort(-unit(matrix(p)) @ unit(matrix(p)).T)[:, 1:6] for p in groups[0]]
    found = as_json("compare", *groups[0], "--neighbors", 5)
    stabilities = [word["stability"] for word in found["words"]]
    assert len(stabilities) == 300 and stabilities == sorted(stabilities)
    for word in found["words"]:
        lists = [{f"w{i}" for i in rows[int(word["word"][1:])]} for rows in nearest]
        shares = [len(a & b) / 5 for a, b in itertools.combinations(lists, 2)]
        assert word["stability"] == pytest.approx(np.mean(shares))
        times = Counter(itertools.chain(*lists))
        assert all(times[near["word"]] == near["runs"] for near in word["neighbors"])
        assert [near["runs"] for near in word["neighbors"]] == [n for _, n in times.most_common(5)]
    by_word = {word["word"]: word["stability"] for word in found["words"]}
    assert [(band["first"], band["last"]) for band in found["bands"]] == [(1, 100), (101, 300)]
    assert found["bands"][0]["stability"] == pytest.approx(
        np.mean([by_word[w] for w in numbered(100)])
    )


def test_noise_is_the_distance_between_aligned_runs(groups):
    a, b = (unit(unit(matrix(path)) - unit(matrix(path)).mean(0)) for path in groups[0][:2])
    wanted = 1 - (a @ orthogonal_procrustes(a, b)[0] * b).sum(1)
    found = {word["word"]: word["noise"] for word in as_json("compare", *groups[0][:2])["words"]}
    assert [found[word] for word in numbered(300)] == pytest.approx(wanted, abs=1e-4)


def test_the_table_lists_what_is_asked_for(groups):
    both = ["compare", *groups[0], "--against", *groups[1]]
    rows = run(*both).stdout.splitlines()[4:]
    assert len(rows) == 60 and {row[:4] for row in rows[:4:2]} == {"* w7", "* w8"}
    whole = as_json(*both)["words"]
    assert as_json(*both, "--top", 3, "--threads", 3)["words"] == whole[:3]
    assert as_json(*both, "--words", "w9", "w7")["words"] == [
        w for w in whole if w["word"] in ("w7", "w9")
    ]
    assert run("compare", *groups[0], "--words", "w9").stdout.splitlines()[-1].startswith("w9 ")


def test_every_format_gives_the_same_result(groups, tmp_path):
    converted = [tmp_path / name for name in ("a.h5", "b.bin", "c.vec.gz")]
    for source, path in zip(groups[0], converted, strict=True):
        run("convert", source, path)
    wanted = as_json("compare", *groups[0], "--against", *groups[1])
    assert as_json("compare", *converted, "--against", *groups[1]) == wanted


def test_a_group_against_itself_has_no_change(groups):
    result = run("compare", *groups[0], "--against", *reversed(groups[0]))
    assert "5%: 0." in result.stdout and result.stderr == ""


def test_groups_that_cannot_be_compared_are_refused(groups, tmp_path):
    (a, b, _), rng = groups[0], np.random.default_rng(1)
    narrow = save_text(tmp_path / "narrow.vec", numbered(300), rng.normal(size=(300, 5)))
    few = save_text(tmp_path / "few.vec", numbered(40), rng.normal(size=(40, 12)))
    for arguments, cause in [
        ([a], "the group has 1 run,"),
        ([a, b, "--against", a], "the second group has 1 run,"),
        ([a, narrow], "has 12 dimensions and"),
        ([a, b, "--against", a, few], "share only 40 words"),
        ([a, b, "--against", b, b], "hold the same vectors"),
        ([*groups[0], *groups[1], "--against", *groups[1]], f"'{groups[1][0]}' is in both groups"),
        ([a, b, "--against", b, groups[1][0]], f"'{b}' is in both groups"),
        ([a, few, "--words", "w50"], f"'w50' is not in '{few}'"),
    ]:
        assert cause in refusal("compare", *arguments)


def test_runs_that_understate_the_noise_are_named(corpus, groups, tmp_path):
    paths = [tmp_path / f"{seed}.h5" for seed in range(4)]
    for seed, path in enumerate(paths):
        run(
            *training(
                "skipgram",
                corpus,
                path,
                "--seed",
                seed + 1,
                "--epochs",
                1,
                "--window",
                3 + seed // 2,
            )
        )
    assert "the very same lines" in run("compare", *paths).stderr
    assert "differ in --window" in run("compare", *paths[:2], "--against", *paths[2:]).stderr
    rng = np.random.default_rng(2)
    unrelated = made_up_runs(tmp_path, "c", rng.normal(size=(300, 12)), 2, rng)
    assert "differ throughout" in run("compare", *groups[0], "--against", *unrelated).stderr
