"""prepare, and word lists."""

import bz2
import json
import random
import re

import pytest

from harness import limited, load, refusal, run, training


@pytest.fixture
def prepared(tmp_path):
    def prepare(text, *options):
        (tmp_path / "in").write_bytes(text if isinstance(text, bytes) else text.encode())
        run("prepare", "--corpus", tmp_path / "in", "--output", tmp_path / "out", *options)
        return (tmp_path / "out").read_bytes().decode()

    return prepare


def test_text_is_cleaned_by_the_rules_of_training(prepared):
    text = "\ufeff  The  Cafe\u0301,\u00a0in 1905!\r\n\r\n\t\r東京へ行く"
    assert prepared(text) == "The Café, in 1905!\n東京へ行く\n"
    assert (
        prepared(text, "--tokenize", "words", "--lowercase") == "the café in 1905\n東京 へ 行く\n"
    )
    assert prepared(text, "--form", "text8") == "the cafe in one nine zero five\n"
    assert prepared(b"caf\xe9", "--encoding", "latin1") == "café\n"


@pytest.mark.parametrize("threads", [1, 3])
def test_a_long_text_keeps_its_order_and_lines(threads, prepared):
    rng = random.Random(1)
    pieces = rng.choices(["é", "word", "語", " ", "  ", "\n"], [9, 9, 9, 9, 1, 0.01], k=600_000)
    lines = [" ".join(line.split()) for line in "".join(pieces).splitlines()]
    assert prepared("".join(pieces), "--threads", threads) == "\n".join(filter(None, lines)) + "\n"


def test_json_lines_give_their_field(prepared):
    rows = [{"body": 'a "b"\nc', "text": "no"}, {"body": None}, {"body": "😀 é"}]
    text = "\ufeff" + "\r\n\r\n".join(map(json.dumps, rows))
    assert prepared(text, "--from", "jsonl", "--field", "body") == 'a "b"\nc\n😀 é\n'


@pytest.mark.parametrize(
    ("source", "text", "cause"),
    [
        ("jsonl", "\n" + '{"id": 1}\n' * 9999, "in:2: it has no field 'text'"),
        ("jsonl", '{"text": "a"}\n{"text": "b', "in:2: this line is not JSON"),
        ("jsonl", '{"text": ' + "[" * 100_000 + "]" * 100_000 + "}", "'text' is not a string"),
        ("wikipedia", "<mediawiki><page><title>A</title>", "cut short"),
        ("text", " \n", "the corpus is empty"),
    ],
    ids=["field", "cut", "deep", "dump", "empty"],
)
def test_bad_input_leaves_the_earlier_output(source, text, cause, tmp_path):
    (tmp_path / "in").write_text(text)
    (output := tmp_path / "out").write_text("earlier")
    assert cause in refusal(
        "prepare", "--from", source, "--corpus", tmp_path / "in", "--output", output
    )
    assert output.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_two_passes_join_four_words(prepared):
    text = "".join(f"w{i} new york stock exchange x{i}\n" for i in range(30))
    options = ["--phrase-threshold", 1, "--phrases"]
    assert prepared(text, *options, 1).startswith("w0 new_york stock_exchange x0\n")
    assert prepared(text, *options, 2).startswith("w0 new_york_stock_exchange x0\n")


def test_a_real_dump_has_no_markup_left(shared, prepared):
    (dump,) = (shared / "data/samples").glob("enwiki*")
    text = prepared(dump.read_bytes(), "--from", "wikipedia")
    assert text == prepared(bz2.decompress(dump.read_bytes()), "--from", "wikipedia")
    assert text.startswith("Anarchism\nAnarchism is a political philosophy that advocates self-")
    marks = r"\[\[|]]|{{|}}|{\||<[a-z/!]|''|&#?\w+;|https?:|==|\dpx|#REDIRECT|Category:|\|\w+ ?="
    assert re.findall(marks, text) == [] and len(text.split()) > 400_000


@pytest.mark.parametrize(
    "listed",
    [
        "b\nrare\nabsent\n",
        '\ufeff"B"\t7\r\n\r\n RARE\t3\r\nabsent',
        "b, 7\n,\nrare,\ncovid19,57",
        '"b";\nrare;1\nx;',
        '"word","count"\n"b","7"\n"rare","3"\n"1,000","2"\n',
        '"b","7",\r\n"rare","3",\r\n"x","1",\r\n',
        "b,7,\nrare,3,\nx,1,\n",
        "b,\nrare,\nx\n",
        "My list,,\n,,\nCount,Word,Remarks\n7,b,checked\n3,rare,\n1,x,a note\n",
        "# Counted by uniq\ncount word\n 7 b\n 3 rare\n 1 x\n",
    ],
)
def test_a_word_list_decides_the_vocabulary(listed, tmp_path, output):
    (corpus := tmp_path / "text").write_text("a b " * 9 + "Rare")
    (words := tmp_path / "words").write_text(listed)
    line = training("cbow", corpus, output, "--word-list", words, "--lowercase")
    assert "1 of the 3 entries" in run(*line, ranks=2).stderr
    assert load(output)[0] == ["b", "rare"]
    words.write_text("a\nnew york\n")
    assert "words:2: 'new york' is more than one word" in refusal(*line)


def test_an_output_within_the_corpus_folder_is_not_read(tmp_path):
    (tmp_path / "a.txt").write_text("some words\n" * 200_000)
    run("prepare", "--corpus", tmp_path, "--output", tmp_path / "z.txt", prefix=limited("-f 20000"))
    assert (tmp_path / "z.txt").read_text() == (tmp_path / "a.txt").read_text()
