import json
import random
import subprocess

import h5py
import numpy as np
import pytest

import wordshard
from harness import as_json, load, needs_gensim, run, topic_words, training, unit


@pytest.fixture
def tests(tmp_path):
    rng = random.Random(1)
    topics = [[*topic[:6], topic[0] + "unknown"] for topic in topic_words()]
    words = sum(topics, [])
    folder = tmp_path / "tests"
    folder.mkdir()
    pairs = {tuple(rng.sample(rng.choice([words, *topics]), 2)) for _ in range(300)}
    rows = [f"{a.upper()}\t{b}\t{rng.randint(0, 40) / 4}\n" for a, b in sorted(pairs)]
    (folder / "pairs.tsv").write_text("".join(rows))
    with (folder / "questions.txt").open("w") as questions:
        for section in ("family", "gram-plural"):
            print(":", section, file=questions)
            for _ in range(400):
                first, second = rng.sample(topics, 2)
                print(*rng.sample(first, 2), *rng.sample(second, 2), file=questions)
    return folder


@needs_gensim
def test_scores_agree_with_gensim(fasttext_model, tests):
    report = as_json("eval", fasttext_model, "--evaluate", tests)
    keyed = wordshard.Model(fasttext_model).to_gensim()
    pearson, spearman, unknown = keyed.evaluate_word_pairs(str(tests / "pairs.tsv"))
    (pairs,) = report["similarity"]
    assert (pairs["pearson"], pairs["spearman"]) == pytest.approx(
        (pearson[0], spearman[0]), abs=1e-3
    )
    assert 100 * (1 - pairs["used"] / pairs["total"]) == pytest.approx(unknown)
    accuracy, sections = keyed.evaluate_word_analogies(str(tests / "questions.txt"))
    (questions,) = report["analogy"]
    assert accuracy > 0 and questions["accuracy"] == pytest.approx(accuracy)
    for got, want in zip(questions["sections"], sections[:-1], strict=True):
        assert got["correct"] == len(want["correct"])
        assert got["used"] == len(want["correct"] + want["incorrect"]) < got["total"]
    (pairs,) = as_json("eval", fasttext_model, "--similarity", tests / "pairs.tsv", "--subwords")[
        "similarity"
    ]
    assert pairs["used"] == pairs["total"]


def test_the_synonym_test_agrees_with_numpy(fasttext_model, tests):
    words, vectors = load(fasttext_model)
    cosines = unit(vectors) @ unit(vectors).T - 9 * np.eye(len(words))
    gold = {}
    for a, b, score in map(str.split, (tests / "pairs.tsv").read_text().lower().splitlines()):
        gold.setdefault(a, []).append((b, float(score)))
    means, hits = [], []
    for target in gold.keys() & set(words):
        nearest = [words[row] for row in np.argsort(-cosines[words.index(target)])[:10]]
        partners = [word for word, _ in sorted(gold[target], key=lambda entry: -entry[1])]
        found = [abs(nearest.index(word) - i) for i, word in enumerate(partners) if word in nearest]
        means.append((sum(found) + 10 * (len(partners) - len(found))) / len(partners))
        hits += found
    (got,) = as_json("eval", fasttext_model, "--synonyms", tests / "pairs.tsv")["synonyms"]
    assert (got["hits"], got["used"], got["total"]) == (len(hits), len(means), len(gold))
    assert got["average_rank"] == pytest.approx(np.mean(means))
    assert got["average_rank_hits_only"] == pytest.approx(np.mean(hits))


def test_training_prints_and_stores_what_eval_finds(corpus, tests, output):
    printed = run(*training("cbow", corpus, output, "--evaluate", tests), ranks=2).stdout
    assert printed.splitlines() == run("eval", output, "--evaluate", tests).stdout.splitlines()
    report = as_json("eval", output, "--evaluate", tests)
    with h5py.File(output) as file:
        assert json.loads(file["evaluation"].attrs["json"]) == report
        assert dict(file["evaluation/similarity/0"].attrs) == report["similarity"][0]


@pytest.fixture(scope="module")
def wikipedia_model(shared, tmp_path_factory):
    path = tmp_path_factory.mktemp("wikipedia") / "model.h5"
    corpus = shared / "data/corpus/wiki100m.txt.xz"
    options = ["--dim", 48, "--epochs", 1, "--max-vocab", 20000, "--output", path]
    run("train", "--method", "skipgram", "--corpus", corpus, *options, ranks=2)
    return path


def test_scores_agree_with_the_numpy_referee(shared, wikipedia_model):
    want = json.loads(subprocess.check_output([shared / "tools/score", wikipedia_model]))
    folders = [shared / "data/similarity", shared / "data/analogy"]
    report = as_json("eval", wikipedia_model, "--evaluate", *folders)
    others = ("EN-MC-28", "EN-SCWS", "EN-SIMLEX-999")
    ten = [entry["spearman"] for entry in report["similarity"] if entry["name"] not in others]
    (questions,) = report["analogy"]
    assert want["sim10"] > 35 and 100 * np.mean(ten) == pytest.approx(want["sim10"], abs=0.06)
    assert questions["used"] == want["asked"]
    for ours, theirs in [("accuracy", "analogy"), ("semantic",) * 2, ("syntactic",) * 2]:
        assert 100 * questions[ours] == pytest.approx(want[theirs], abs=0.08)


@pytest.mark.parametrize(
    ("published", "twin"),
    [
        ("combined.csv", "WS-353-ALL"),
        ("combined.tab", "WS-353-ALL"),
        ("wordsim353.tsv", "WS-353-ALL"),
        ("SimLex-999.txt", "SIMLEX-999"),
        ("simlex999.txt", "SIMLEX-999"),
        ("MTURK-771.csv", "MTurk-771"),
        ("rw.txt", "RW-STANFORD"),
        ("ratings.txt", "SCWS"),
    ],
)
def test_sets_as_published_score_like_their_clean_twins(published, twin, shared, wikipedia_model):
    paths = [shared / "data/as-published" / published, shared / f"data/similarity/EN-{twin}.txt"]
    got, want = as_json("eval", wikipedia_model, "--similarity", *paths)["similarity"]
    assert (got["used"], got["total"]) == (want["used"], want["total"])
    assert got["spearman"] == pytest.approx(want["spearman"], abs=1e-3)


@needs_gensim
def test_men_in_its_natural_form_scores_as_gensim_reads_it(shared, wikipedia_model):
    """Its twin in similarity/ has lemmas, so other words."""
    path = shared / "data/as-published/MEN_dataset_natural_form_full"
    (got,) = as_json("eval", wikipedia_model, "--similarity", path)["similarity"]
    _, want, _ = wordshard.Model(wikipedia_model).to_gensim().evaluate_word_pairs(path, " ")
    assert got["total"] == 3000 and got["spearman"] == pytest.approx(want[0], abs=1e-4)
