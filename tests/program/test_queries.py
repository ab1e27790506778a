"""The commands that read vectors, against numpy and Python's own reading of numbers."""

import json
import subprocess
from decimal import Decimal
from fractions import Fraction

import h5py
import numpy as np
import pytest

import wordshard
from harness import as_json, attempt, command, load, refusal, run, topic_words, unit

WORDS = [f"w{row}" for row in range(3000)]
FORMATS = ["hdf5", "word2vec-text", "word2vec-binary", "glove", "fasttext"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("queries") / "model.h5"
    with h5py.File(path, "w") as file:
        file["words"] = WORDS
        file["vectors"] = np.random.default_rng(1).normal(size=(len(WORDS), 70)).astype("f4")
    return path


def rows_in(text):
    return np.array([line.split() for line in text.splitlines()], np.float32)


def test_a_file_of_queries_gets_the_nearest_words_in_order(stored):
    cosines = unit(load(stored)[1]) @ unit(load(stored)[1]).T
    asked = [*WORDS[:600], "unknown", *WORDS[600:1100]]
    result = attempt("neighbors", stored, "--json", "--top", 3, input="\r\n".join(asked))
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 1 and "'unknown' has no vector" in result.stderr
    assert [answer["word"] for answer in answers] == WORDS[:1100]
    for answer, row in zip(answers, cosines, strict=False):
        want = np.argsort(-row)[1:4]
        assert [entry["word"] for entry in answer["neighbors"]] == [WORDS[i] for i in want]
        assert [entry["cosine"] for entry in answer["neighbors"]] == pytest.approx(row[want], 1e-4)


def test_each_line_is_answered_before_the_next_is_sent(stored):
    vectors = unit(load(stored)[1])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(["timeout", "60", *command("similarity", stored)], **pipes) as process:
        for row in range(0, 200, 2):  # The later ones find the matrix loaded.
            process.stdin.write(f"w{row} w{row + 1}\n")
            want = vectors[row] @ vectors[row + 1]
            assert float(process.stdout.readline()) == pytest.approx(want, abs=1e-6)
    assert as_json("similarity", stored, "w0", "w0") == {
        "a": "w0",
        "b": "w0",
        "cosine": pytest.approx(1),
    }
    assert "2 words" in refusal("similarity", stored, "w0")


def test_cosines_stay_beside_their_pairs_where_one_has_none(stored):
    vectors = unit(load(stored)[1])
    want = pytest.approx([1, np.nan, np.nan, vectors[0] @ vectors[1]], abs=1e-6, nan_ok=True)
    typed = attempt("similarity", stored, *["w0", "w0", "w0", "none", "none", "w0", "w0", "w1"])
    piped = attempt("similarity", stored, input="w0 w0\nw0 none\nw0 w1 w2\nw0 w1\n")
    for result in typed, piped:
        assert result.returncode == 1 and rows_in(result.stdout).ravel() == want
    assert attempt("similarity", stored, "w0", "none").stdout == ""
    assert attempt("similarity", stored, "--json", input="w0 none\nw0\n").stdout == ""


def test_a_lookup_reads_only_its_own_rows(stored, output):
    output.write_bytes(stored.read_bytes())
    with h5py.File(output, "r+") as file:
        file["vectors"][9, 0] = np.nan
    assert as_json("vectors", output, "w8")["vector"] == pytest.approx(load(stored)[1][8])
    assert "not a finite" in refusal("vectors", output, "w9")
    assert "though 'w8' is" in refusal("vectors", output, "W8")


def test_an_unknown_word_reads_only_its_own_ngrams(fasttext_model, output):
    word = topic_words()[0][0][:4]
    whole = wordshard.Model(fasttext_model)[word]
    assert np.array_equal(np.float32(as_json("vectors", fasttext_model, word)["vector"]), whole)


@pytest.mark.parametrize("form", FORMATS)
def test_max_vocab_loads_the_first_words_of_any_format(form, stored, tmp_path):
    path, vectors = tmp_path / "vectors", load(stored)[1]
    run("convert", stored, path, "--format", form)
    if form not in ("hdf5", "fasttext"):  # Nothing after them is looked at.
        path.write_bytes(path.read_bytes()[:-1000])
    first = ["--max-vocab", 1000]
    model = wordshard.Model(path, max_vocab=1000)
    assert model.words == WORDS[:1000] and np.array_equal(model.vectors, vectors[:1000])
    assert as_json("info", path, *first)["words"] == 1000
    assert len(as_json("neighbors", path, "w0", "--top", 5000, *first)["neighbors"]) == 999
    assert "no vector" in refusal("vectors", path, "w1000", *first)
    assert not rows_in(run("embed", path, *first, input="w1000").stdout).any()
    run("convert", path, tmp_path / "first.h5", *first)
    assert load(tmp_path / "first.h5")[0] == WORDS[:1000]


def test_every_way_to_write_a_number_gives_the_nearest_float(tmp_path):
    rng = np.random.default_rng(2)
    values = rng.normal(size=3000) * 10.0 ** rng.integers(-6, 2, 3000)
    texts = [f"{value:.{rng.integers(20)}{rng.choice(list('fffge'))}}" for value in values]
    for low in np.float32(rng.uniform(1, 9, 1000)):  # Next to the middle between two floats.
        middle = (float(low) + float(np.nextafter(low, np.float32(10)))) / 2
        texts.append(f"{Decimal(middle) + Decimal(int(rng.integers(-3, 4))) / 10**16:.16f}")
    rows = np.reshape(texts, (-1, 40))
    lines = (f"w{i} {' '.join(row)}\n" for i, row in enumerate(rows))
    (tmp_path / "a.txt").write_text("".join(lines))
    for text, got in zip(texts, wordshard.Model(tmp_path / "a.txt").vectors.flat, strict=True):
        around = [got, *np.nextafter(got, np.float32([-np.inf, np.inf]))]
        errors = [abs(Fraction(float(value)) - Fraction(text)) for value in around]
        assert errors[0] == min(errors), text


@pytest.mark.parametrize("field", ["0.5x", "0,5", "0.5-0.5", "nan", "0.5 0.5", "", "0.5\x80"])
def test_a_bad_row_far_into_a_text_file_is_placed(field, stored, tmp_path):
    run("convert", stored, path := tmp_path / "a.txt", "--format", "glove")
    lines = path.read_text().splitlines()
    fields = lines[2500].split()
    lines[2500] = " ".join([*fields[:30], field, *fields[31:]])
    path.write_text("\n\n".join(lines) + "\n")
    assert "a.txt:5001: 'w2500' has" in refusal("info", path)


def test_embed_gives_a_vector_for_every_line(stored):
    vectors = load(stored)[1]
    text = "\ufeffw1 w2 w2\r\n\r\nunknown\nw2999 unknown w0"
    result = run("embed", stored, input=text)
    want = [vectors[[1, 2, 2]].mean(0), 0 * vectors[0], 0 * vectors[0], vectors[[2999, 0]].mean(0)]
    np.testing.assert_allclose(rows_in(result.stdout), want, atol=1e-6)
    assert "2 of 4 lines" in result.stderr
    shares = 1 / np.arange(1, 3001) / np.sum(1 / np.arange(1, 3001))  # The file has no counts.
    want = np.average(vectors[[9, 99]], 0, 1 / (0.001 + shares[[9, 99]]))
    line = run("embed", stored, "--json", "--weights", "frequency", input="w9 w99").stdout
    np.testing.assert_allclose(json.loads(line)["vector"], want, atol=1e-4)
    assert "standard input:2" in refusal("embed", stored, input="w1\ncafé", encoding="latin1")
