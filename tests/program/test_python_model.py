"""wordshard.Model, against h5py, numpy and gensim."""

import gc
import multiprocessing
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pytest

import wordshard
from harness import ENVIRONMENT, as_json, load, needs_gensim, run, topic_words, train, unit

A, B = topic_words()[0][:2]
C, D = topic_words()[1][:2]
UNKNOWN = A + "s"


@pytest.fixture
def model(fasttext_model):
    return wordshard.Model(fasttext_model)


def contents(path):
    found = {}
    with h5py.File(path) as file:
        file.visit(lambda name: found.update({name: None}))
        arrays = {name: file[name] for name in found if isinstance(file[name], h5py.Dataset)}
        return found | {name: array[:].tolist() for name, array in arrays.items()}


def assert_same_ranking(got, want):
    assert [word for word, _ in got] == [word for word, _ in want]
    assert [score for _, score in got] == pytest.approx([score for _, score in want], abs=1e-5)


@needs_gensim
def test_a_program_for_the_module_of_0_2_runs_unchanged(fasttext_model):
    words, vectors = load(fasttext_model)
    model = wordshard.Model(str(fasttext_model))
    vector = model[A]
    assert vector.dtype == np.float32 and np.array_equal(vector, vectors[words.index(A)])
    vector /= 2
    assert model[UNKNOWN].shape == (20,) and A in model and UNKNOWN not in model
    assert_same_ranking(model.neighbors(A), model.to_gensim().most_similar(A))
    assert len(model.neighbors(word=UNKNOWN, count=3)) == 3
    assert model.words == words and model.settings["method"] == "fasttext-skipgram"
    assert model.counts.sum() == 12 * 8000 and model.spell(A.upper()) == A


def test_it_is_a_collection_of_words(model, fasttext_model):
    words, vectors = load(fasttext_model)
    assert (len(model), list(model), model.dim) == (200, words, 20) and 7 not in model
    assert np.array_equal(model[words[3:1:-1]], vectors[[3, 2]]) and model[[]].shape == (0, 20)
    assert np.array_equal(model[np.array([UNKNOWN])][0], model[UNKNOWN])


def test_its_vectors_are_a_view_that_keeps_the_model_alive(fasttext_model):
    vectors = wordshard.Model(fasttext_model).vectors
    gc.collect()
    assert not vectors.flags.owndata and not vectors.flags.writeable
    assert np.array_equal(vectors, load(fasttext_model)[1])


def test_words_vectors_and_batches_find_the_same_neighbors(model):
    cosines = unit(model.vectors) @ unit(model[A])
    want = [(model.words[row], cosines[row]) for row in np.argsort(-cosines)[:6]]
    assert_same_ranking(model.neighbors(A, 5), want[1:])
    assert_same_ranking(model.neighbors(np.float64(model[A]) * 3, 6), want)
    assert (
        model.neighbors(model[A].tolist()) == model.neighbors(model.vectors)[model.words.index(A)]
    )
    with ThreadPoolExecutor(4) as pool:
        assert model.neighbors(model.words * 6) == list(pool.map(model.neighbors, model)) * 6
    assert model.neighbors([]) == [] == model.neighbors(A, 0)


@needs_gensim
def test_similarities_and_analogies_agree_with_gensim(model):
    keyed = model.to_gensim()
    assert model.similarity(A, UNKNOWN) == pytest.approx(keyed.similarity(A, UNKNOWN), abs=1e-6)
    assert list(model.similarity(A, [B, C])) == [model.similarity(A, B), model.similarity(A, C)]
    products = model.analogy(A, B, C, rule="3cosmul")
    assert_same_ranking(products, keyed.most_similar_cosmul([B, C], [A]))
    length = np.linalg.norm([-1, 1, 1] @ unit(model[A, B, C]))
    want = [(word, cosine * length) for word, cosine in keyed.most_similar([B, C], [A])]
    assert_same_ranking(model.analogy(A, B, C), want)
    assert model.analogy(A, B, [C, D]) == [model.analogy(A, B, C), model.analogy(A, B, D)]


def test_texts_are_split_by_the_models_rules_and_embedded(corpus, output):
    train("cbow", corpus, output, "--tokenize", "words", "--lowercase", "--epochs", 1)
    model, text = wordshard.Model(output), f"{A.upper()}, Don’t! ({C})"
    assert model.tokenize("It’s (nearly) DONE.") == ["it's", "nearly", "done"]
    tokens = [word for word in model.tokenize(text) if word in model]
    assert len(tokens) > 1
    np.testing.assert_allclose(model.embed(text), model[tokens].mean(0), atol=1e-6)
    shares = model.counts[[model.words.index(word) for word in tokens]] / model.counts.sum()
    want = np.average(model[tokens], 0, 1 / (0.001 + shares))
    got = model.embed(iter([text, tokens, "?"] * 6000), weights="frequency")
    np.testing.assert_allclose(got, [want, want, 0 * want] * 6000, atol=1e-6)


def test_unknown_words_count_in_a_text_if_they_have_ngrams(model):
    np.testing.assert_allclose(model.embed(f"{A} {UNKNOWN}"), model[A, UNKNOWN].mean(0), atol=1e-6)


def test_it_evaluates_as_the_command_does(model, fasttext_model, study_data):
    before = model.vectors.copy()
    options = ["--evaluate", study_data, "--analogy-rule", "3cosmul", "--subwords"]
    scores = model.evaluate(study_data, analogy_rule="3cosmul", subwords=True)
    assert scores == as_json("eval", fasttext_model, *options) and scores["analogy"]
    assert np.array_equal(model.vectors, before)


@pytest.mark.parametrize(
    ("name", "form"), [("a.vec.gz", None), ("a.bin", None), ("a.bin", "fasttext"), ("a", "glove")]
)
def test_it_saves_and_opens_other_formats(name, form, model, fasttext_model, tmp_path):
    model.save(tmp_path / name, form)
    again = wordshard.Model(tmp_path / name)
    assert again.words == model.words
    np.testing.assert_allclose(again.vectors, model.vectors, atol=1e-6)
    again.save(tmp_path / "again.h5")
    run("convert", tmp_path / name, tmp_path / "want.h5")
    assert contents(tmp_path / "again.h5") == contents(tmp_path / "want.h5")


def test_it_saves_all_of_a_file_that_has_gone(fasttext_model, output, tmp_path):
    shutil.copy(fasttext_model, output)
    model, stale = wordshard.Model(output), wordshard.Model(shutil.copy(output, tmp_path / "b.h5"))
    output.unlink()
    model.save(output)
    assert contents(output) == contents(fasttext_model) and "loss" in contents(output)
    assert np.array_equal(pickle.loads(pickle.dumps(model))[UNKNOWN], model[UNKNOWN])
    (tmp_path / "b.h5").touch()
    stale.save(output)
    with h5py.File(tmp_path / "b.h5", "r+") as file:
        file["vectors"][0] = 0
    with pytest.raises(wordshard.Error, match="has changed"):
        stale.save(output)


def test_saving_over_its_own_file_loses_nothing(model, output, tmp_path):
    with pytest.warns(UserWarning, match="without n-grams"):
        model.save(path := tmp_path / "a.bin")
    model.save(path, "fasttext")
    model.save(output)
    for source, max_vocab in [(path, 0), (output, 10)]:
        before = source.read_bytes()
        with pytest.raises(wordshard.Error, match="would lose"):
            wordshard.Model(source, max_vocab).save(source)
        assert source.read_bytes() == before


@needs_gensim
def test_changing_its_attributes_cannot_part_words_from_vectors(model):
    model.words.reverse()
    assert np.array_equal(model.to_gensim()[A], model[A])
    assert np.array_equal(model[list(model)], model.vectors)
    with pytest.raises(AttributeError):
        model.vectors = unit(model.vectors)


@pytest.mark.parametrize(
    ("ask", "kind", "message"),
    [
        (lambda model: model["0"], KeyError, "^'0' has no vector"),
        (lambda model: model.neighbors([A, "0"]), wordshard.NoVectorError, "'0' has no"),
        (lambda model: model.neighbors([1, 2]), wordshard.Error, "has 2 numbers"),
        (lambda model: model.neighbors(np.zeros(20)), wordshard.Error, "zeros"),
        (lambda model: model.neighbors(np.full(20, np.nan)), wordshard.Error, "finite"),
        (lambda model: model.neighbors(A, -1), wordshard.Error, "cannot be -1"),
        (lambda model: model.similarity([A], [A, B]), wordshard.Error, "not 1 and 2"),
        (lambda model: model.embed([b"\xff"]), TypeError, "not bytes"),
        (lambda model: model.embed([], "tfidf"), wordshard.Error, "equal, frequency"),
        (lambda model: model.evaluate(), wordshard.Error, "test set"),
        (lambda model: model.evaluate(cas="exact"), wordshard.Error, "--case"),
        (lambda model: model.save("model.h5.gz"), wordshard.Error, "compressed"),
        (lambda model: wordshard.Model("missing.h5"), FileNotFoundError, "missing.h5"),
        (lambda model: wordshard.Model(__file__), wordshard.Error, "neither a header"),
    ],
)
def test_mistakes_are_exceptions(ask, kind, message, model):
    with pytest.raises(kind, match=message):
        ask(model)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_can_search_after_its_parent_used_threads(output):
    with h5py.File(output, "w") as file:
        file["words"] = [str(row) for row in range(20_000)]
        file["vectors"] = np.random.default_rng(1).normal(size=(20_000, 4))
    model = wordshard.Model(output, threads=2)
    want = model.neighbors("0")
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(model.neighbors("0") != want), daemon=True
    )
    child.start()
    child.join(30)
    assert child.exitcode == 0


@pytest.mark.parametrize("imports", ["wordshard, h5py", "h5py, wordshard"])
def test_it_opens_a_file_that_h5py_has_open(imports, fasttext_model):
    code = f"""import sys, {imports}
with h5py.File(sys.argv[1]) as file:
    assert (wordshard.Model(sys.argv[1]).vectors == file["vectors"][:]).all()"""
    subprocess.run([sys.executable, "-c", code, fasttext_model], env=ENVIRONMENT, check=True)
