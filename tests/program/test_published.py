"""Vectors, test sets and sources as they are published."""

import gzip
import json
import shutil

import h5py
import numpy as np
import pytest

import wordshard
from harness import ROOT, as_json, refusal, run, train

CASES = ROOT / "tests/data/cases"


def expected(case):
    return json.loads((CASES / case / "expected.json").read_text())


@pytest.mark.parametrize(
    ("case", "note"),
    [("cut-character", "not UTF-8"), ("stray-label", "1 label"), ("blank-word", "blank")],
)
def test_one_odd_word_blocks_no_other(case, note, tmp_path):
    (model,) = (CASES / case).glob("model.*")
    assert note in run("convert", model, tmp_path / "copy.h5").stderr
    for path in (model, tmp_path / "copy.h5"):
        for word, vector in expected(case).items():
            assert as_json("vectors", path, word)["vector"] == pytest.approx(vector, abs=1e-4)
    (cut := tmp_path / "cut").write_bytes(model.read_bytes()[:-9])
    assert "cut short" in refusal("info", cut)


def test_a_models_checksum_is_read_though_its_rows_end_before_it(tmp_path):
    packed = gzip.compress((CASES / "stray-label/model.bin").read_bytes() + bytes(200_000))
    (tmp_path / "m.gz").write_bytes(packed[:-8] + bytes(4) + packed[-4:])
    assert "incorrect data check" in refusal("info", tmp_path / "m.gz")


@pytest.mark.parametrize("user_block", [0, 2048])
@pytest.mark.parametrize("strings", ["S9", h5py.string_dtype(), h5py.string_dtype(length=9)])
@pytest.mark.parametrize("numbers", ["f4", "f8"])
def test_any_hdf5_with_words_and_vectors_will_do(numbers, strings, user_block, output):
    with h5py.File(output, "w", userblock_size=user_block) as file:
        file["words"] = np.array([b"oak", b"\xff", "café".encode(), b"oak", b"ninebytes"], strings)
        file["vectors"] = np.arange(10, dtype=numbers).reshape(5, 2)
    result = run("vectors", output, "oak", "café", "ninebytes")
    assert (
        result.stdout == "oak 0 1\ncafé 4 5\nninebytes 8 9\n" and "listed before" in result.stderr
    )
    with pytest.warns(UserWarning, match="skipped 1 of 5"):
        model = wordshard.Model(output)
    assert model.words == ["oak", "café", "ninebytes"] and list(model["café"]) == [4, 5]


@pytest.mark.parametrize("form", ["link", "raw file"])
def test_vectors_that_lie_in_another_file_are_read_from_there(form, output, tmp_path):
    vectors = np.arange(100, dtype="f4").reshape(50, 2)
    other = str(tmp_path / "other.h5")
    with h5py.File(other, "w") as file:
        file["matrix"] = vectors
    with h5py.File(output, "w") as file:
        file["words"] = [f"w{row}" for row in range(50)]
        if form == "link":
            file["vectors"] = h5py.ExternalLink(other, "matrix")
        else:
            file.create_dataset("vectors", data=vectors, external=tmp_path / "raw")
    assert run("vectors", output, "w1").stdout == "w1 2 3\n"
    assert np.array_equal(wordshard.Model(output).vectors, vectors)


def test_info_names_a_dataset_of_the_wrong_shape(output):
    with h5py.File(output, "w") as file:
        file["words"], file["vectors"] = ["oak", "elm"], [1.0, 2.0]
    assert "/vectors has 1 dimensions, not 2" in refusal("info", output)


def test_converting_to_hdf5_keeps_everything(corpus, study_data, output, tmp_path):
    def contents(path):
        found = {}

        def add(name, item):
            values = item[:].tolist() if isinstance(item, h5py.Dataset) else None
            found[name] = (values, {key: str(value) for key, value in item.attrs.items()})

        with h5py.File(path) as file:
            add("/", file)
            file.visititems(add)
        return found

    train("wove", corpus, output, "--epochs", 1, "--window", 2, "--evaluate", study_data)
    run("convert", output, tmp_path / "copy.h5")
    assert {"positions/offsets", "loss", "evaluation"} <= set(contents(output))
    assert contents(tmp_path / "copy.h5") == contents(output)


@pytest.mark.parametrize("option", ["--similarity", "--evaluate"])
@pytest.mark.parametrize("case", ["score-first", "phrases-in-tests"])
def test_rated_pairs(case, option):
    pairs = CASES / case / "pairs.txt"
    for rule in ("fold", "exact"):
        scores = as_json("eval", CASES / case / "model.vec", option, pairs, "--case", rule)
        (result,) = scores["similarity"]
        assert {key: result[key] for key in ("used", "spearman")} == pytest.approx(expected(case))
    assert "pairs.txt" in refusal("eval", CASES / case / "model.vec", "--analogy", pairs)


@pytest.mark.parametrize("option", ["--analogy", "--evaluate"])
@pytest.mark.parametrize(
    ("case", "name"),
    [("numbered-analogies", "questions.csv"), ("pairs-as-analogies", "worker-tool.txt")],
)
def test_questions(case, name, option):
    model, questions = CASES / case / "model.vec", CASES / case / name
    (result,) = as_json("eval", model, option, questions)["analogy"]
    assert [result["correct"], result["total"]] == expected(case)
    assert name in refusal("eval", model, "--similarity", questions)


def test_a_folder_or_archive_of_pairs_has_a_section_for_each_file(tmp_path):
    (folder := tmp_path / "bats").mkdir()
    (folder / "E01.txt").write_text("baker\tkiln/oven\nsmith\tloom/forge\n")
    (folder / "I01.txt").write_text("baker\toven\nweaver\tforge\n")
    for path in (folder, shutil.make_archive(folder, "zip", tmp_path, "bats")):
        scores = as_json("eval", CASES / "pairs-as-analogies/model.vec", "--analogy", path)
        (result,) = scores["analogy"]
        sections = [(part["name"], part["used"]) for part in result["sections"]]
        assert result["name"] == "bats" and sections == [("E01", 2), ("I01", 2)]
        assert [part["correct"] for part in result["sections"]] == [2, 1]


def test_a_header_is_no_question(shared):
    questions = shared / "data/other/fr-syntactic-google.tsv"
    scores = as_json("eval", CASES / "score-first/model.vec", "--evaluate", questions)
    assert scores["analogy"][0]["total"] == 9464


@pytest.mark.parametrize(
    ("source", "path", "text", "note"),
    [
        ("jsonl", "json-notices/stream.jsonl", "morning ferry\nlate again\n", "skipped 1 of 3"),
        ("wikipedia", "wiki-variants/dump.xml", "渡轮\n码头使用软件售票。\n", "kept 1"),
    ],
)
def test_sources(source, path, text, note, tmp_path):
    result = run("prepare", "--from", source, "--corpus", CASES / path, "--output", tmp_path / "p")
    assert (tmp_path / "p").read_text() == text and note in result.stderr
