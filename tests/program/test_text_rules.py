"""A model records its text rules, and whatever uses it follows them."""

import json
import random
import shutil
import textwrap

import h5py
import pytest

import wordshard
from harness import ROOT, as_json, load, refusal, run

FOLDED = ROOT / "tests/data/format-1/folded"
FOLDED_WORDS = {"die", "strasse", "don’t", "_very_", "covid", "19"}
QUICK = ["--method", "cbow", "--epochs", 1, "--min-count", 1, "--threads", 1]
PROSE = ["--tokenize", "words", "--lowercase"]


@pytest.fixture
def trained(tmp_path, output):
    def train(text, *options, **keywords):
        (tmp_path / "text").write_text(text)
        corpus = ["--corpus", tmp_path / "text", "--output", output]
        train.messages = run("train", *QUICK, *corpus, *options, **keywords).stderr
        with h5py.File(output) as file:
            return dict(zip(file["words"].asstr(), file["counts"], strict=True))

    return train


def test_queries_and_tests_are_spelt_as_the_corpus_was(trained, output, tmp_path):
    counts = trained("Maße Masse don't don’t ILIK ılık\n", *PROSE, "--language", "TR-tr")
    assert counts == {"maße": 1, "masse": 1, "don't": 2, "ılık": 2}
    model = wordshard.Model(output)
    assert model.settings["language"] == "tr"
    for typed, word in [("DON’T", "don't"), ("ILIK", "ılık"), ("Maße", "maße"), ("MASSE", "masse")]:
        row = model.vectors[model.words.index(word)]
        assert as_json("vectors", output, typed)["vector"] == pytest.approx(row)
        assert model.spell(typed) == word
    (pairs := tmp_path / "pairs").write_text("Maße Maße 9\nMaße Masse 1\nDon’t Don't 9\n")
    (result,) = as_json("eval", output, "--similarity", pairs)["similarity"]
    assert result["used"] == 3 and result["spearman"] == pytest.approx(1)


@pytest.mark.parametrize("language", ["en", "tr", "ro", "fa"])
def test_python_spells_as_the_program_does(language, trained, output, tmp_path):
    rng = random.Random(1)
    letters, marks = "aIİßΣşŢﬁＡ𝐀µǄéя", "’‘ʼ´`\u2010\u2011\u00ad\u200b\u200c\u200e\u0301\ufe0f"
    words = ["".join(rng.choice(part) for part in (letters, marks, letters)) for _ in range(900)]
    words += ["كي\u200cي", "بـب", "ﻻ"]
    (tmp_path / "in").write_text("\n".join(words))
    files = ["--corpus", tmp_path / "in", "--output", tmp_path / "out"]
    run("prepare", *files, *PROSE, "--language", language)
    trained("one two\n", *PROSE, "--language", language)
    spelt = list(map(wordshard.Model(output).spell, words))
    assert spelt == (tmp_path / "out").read_text().splitlines()


def test_a_continuation_follows_the_rules_without_their_files(trained, output, tmp_path):
    (keep := tmp_path / "keep").write_text("贾母\n")
    (stop := tmp_path / "stop").write_text("L\nd\n")
    text, lists = "L'eau d’eau eau 贾母笑\n", ["--keep-words", keep, "--stop-words", stop]
    assert trained(text, *PROSE, "--language", "fr", *lists, ranks=2) == {
        "eau": 3,
        "贾母": 1,
        "笑": 1,
    }
    stop.write_text("eau\n")
    line = ["train", *QUICK, "--corpus", tmp_path / "text", "--init", output, "--output", output]
    assert "--stop-words differs" in refusal(*line, *lists)
    assert "--language differs" in refusal(*line, "--language", "it")
    assert "a code such as" in refusal(*line, "--language", "French")
    keep.unlink()
    assert trained(text, "--init", output) == {"eau": 6, "贾母": 2, "笑": 2}


def test_counts_keep_their_rules(output, tmp_path):
    counts = tmp_path / "counts.h5"
    run("count", "--corpus", FOLDED / "corpus.txt", *PROSE, "--language", "de", "--output", counts)
    line = ["train", "--method", "glove", "--epochs", 1, "--counts", counts, "--output", output]
    assert "--paragraphs differs" in refusal(*line, "--paragraphs")
    run(*line, "--language", "de")
    assert as_json("info", output)["language"] == "de" and "STRAẞE" in wordshard.Model(output)


@pytest.mark.parametrize("way", ["model", "init", "counts", "checkpoint"])
def test_files_of_the_first_edition_keep_their_rules(way, output, tmp_path):
    old = shutil.copytree(FOLDED, tmp_path / "old")
    text = ["--config", old / "options.ini", "--corpus", old / "corpus.txt"]
    resume = ["--checkpoint", old, "--resume", "--sample", 0, "--epochs", 20000]
    options = {
        "init": [*QUICK, *text, "--init", old / "model.h5"],
        "counts": ["--method", "glove", "--counts", old / "counts.h5", *PROSE],
        "checkpoint": ["--method", "cbow", *text, *resume],
    }
    if way == "model":
        output = old / "model.h5"
    else:
        messages = run("train", *options[way], "--output", output).stderr
        assert ("resuming" in messages) == (way == "checkpoint")
    assert set(load(output)[0]) == FOLDED_WORDS
    run("vectors", output, "Straße", "Don’t")
    assert wordshard.Model(output).spell("Straße") == "strasse"
    (pairs := tmp_path / "pairs").write_text("Straße Die 1\nDon’t Covid 2\n")
    assert as_json("eval", output, "--similarity", pairs)["similarity"][0]["used"] == 2


@pytest.mark.parametrize("begun", [True, False])
def test_a_study_keeps_the_edition_that_it_was_begun_with(begun, study_data, tmp_path):
    (models := tmp_path / "study/models").mkdir(parents=True)
    if begun:
        shutil.copy(FOLDED / "model.h5", models / "earlier.h5")
    (grid := tmp_path / "grid.ini").write_text("dim = 4\n[GloVe]\nmethod = glove\n")
    paths = ["--corpus", FOLDED / "corpus.txt", "--data", study_data, "--output", models.parent]
    run("study", grid, *paths, *PROSE, "--seeds", 1, "--stage", "count", ranks=2)
    with h5py.File(next(models.glob("counts-*.h5"))) as counts:
        assert ("strasse" in counts["words"].asstr()[:]) == begun


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_wrapped_book_has_the_pairs_of_its_paragraphs(ranks, tmp_path):
    rng = random.Random(2)
    paragraphs = [" ".join(f"w{rng.randrange(30)}" for _ in range(99)) for _ in range(400)]
    (whole := tmp_path / "whole").write_text("\n".join(paragraphs) + "\n")
    book = "\n\n".join(textwrap.fill(text, 70) for text in paragraphs)
    (wrapped := tmp_path / "wrapped").write_bytes(book.replace("\n", "\r\n").encode())

    def checksum(*options):
        run("count", *options, "--output", tmp_path / "counts.h5", "--threads", 2, ranks=ranks)
        return as_json("info", tmp_path / "counts.h5")["corpus_checksum"]

    assert checksum("--corpus", wrapped, "--paragraphs") == checksum("--corpus", whole)
    (posts := tmp_path / "posts").write_text(json.dumps({"text": book}))
    for source in (["--corpus", wrapped], ["--corpus", posts, "--from", "jsonl"]):
        run("prepare", *source, "--paragraphs", "--output", tmp_path / "out", "--threads", ranks)
        assert (tmp_path / "out").read_text() == whole.read_text()


def test_prose_that_is_split_at_spaces_is_told_of_its_scattered_forms(trained):
    assert len(trained("war war, war. War and peace “peace” C++ U.S. end\n")) == 10
    for part in ("30% of the vocabulary", "--tokenize words", "--lowercase another 10%"):
        assert part in trained.messages
    trained("war , and peace . C++ U.S.\n")
    assert "note" not in trained.messages
