"""wordshard.train: its results, its text, its options and its messages."""

import inspect
import io
import itertools
import re
import sqlite3
import sys
import threading
import warnings

import h5py
import numpy as np
import pytest

import wordshard
from harness import BLOCK_METHODS, STREAM_METHODS, purity, refusal, run, train

pytestmark = pytest.mark.filterwarnings("ignore::wordshard.TrainingWarning")
QUICK = {"method": "skipgram", "dim": 8, "epochs": 2, "threads": 1, "sample": 0}


def quick(**options):
    return wordshard.train(**QUICK | options)


@pytest.mark.parametrize("method", STREAM_METHODS + BLOCK_METHODS)
def test_paths_lines_and_tokens_give_the_commands_bits(method, corpus, output):
    words, vectors = train(method, corpus, output, "--epochs", 2)
    options = {"block_size": 32} if method in BLOCK_METHODS else {"sample": 0}
    options |= {"buckets": 5000} if "fasttext" in method else {}
    lines = corpus.read_text().splitlines()
    for text in [{"corpus": corpus}, {"sentences": lines}, {"sentences": map(str.split, lines)}]:
        model = wordshard.train(method=method, dim=20, threads=1, epochs=2, **options, **text)
        assert model.words == words
        assert np.array_equal(model.vectors, vectors)


def test_a_model_learns_and_is_saved_whole_with_nothing_left_behind(corpus, tmp_path, output):
    (scratch := tmp_path / "scratch").mkdir()
    model = quick(corpus=[corpus], dim=20, scratch=scratch, threads=2)
    assert list(scratch.iterdir()) == []
    assert purity(model.words, model.vectors) > 0.9
    model.save(output)
    with h5py.File(output) as file:
        assert len(file["loss"]) == 2 and "context_vectors" in file


def test_it_writes_an_output_and_goes_on_from_a_model(corpus, output):
    first = quick(corpus=corpus, output=output)
    assert np.array_equal(wordshard.Model(output).vectors, first.vectors)
    lines = [["new", *first.words[:3]]] * 50
    second = quick(sentences=lines, init=first, freeze=True)
    assert "new" in second
    assert np.array_equal(second[first.words], first.vectors)


def test_tokens_stay_whole_and_the_callers_strings_do_not_grow():
    word = "".join(["São", " Paulo"])
    size = sys.getsizeof(word)
    rows = [[word, "a"], (word, "b"), np.array([word, "a"]), iter(["b", "", "a"]), [], "a b\n"]
    model = quick(sentences=rows, min_count=1)
    assert dict(zip(model.words, model.counts, strict=True)) == {"a": 4, word: 3, "b": 3}
    assert sys.getsizeof(word) == size


def test_one_sentence_may_be_longer_than_any_batch():
    model = quick(sentences=[itertools.islice(itertools.cycle("abc"), 150_000)], epochs=1)
    assert list(model.counts) == [50_000] * 3


def test_the_users_code_runs_on_the_users_thread():
    table = sqlite3.connect(":memory:")  # It refuses any other thread.
    table.execute("create table lines (text)")
    table.executemany("insert into lines values (?)", [("a b c",)] * 20)
    seen = []
    quick(
        sentences=(text for (text,) in table.execute("select text from lines")),
        on_epoch=lambda state: seen.append((state.epoch, state.epochs, threading.get_ident())),
    )
    assert seen == [(1, 2, threading.get_ident()), (2, 2, threading.get_ident())]


def test_the_callback_gets_the_stored_losses(corpus, output):
    losses = []
    quick(corpus=corpus, output=output, on_epoch=lambda state: losses.append(state.loss))
    with h5py.File(output) as file:
        assert losses == list(file["loss"])


def test_what_the_users_code_raises_ends_the_run_and_writes_nothing(corpus, tmp_path):
    def broken(*_):
        raise ZeroDivisionError

    options = {"output": tmp_path / "model.h5", "scratch": tmp_path}
    with pytest.raises(ZeroDivisionError):
        quick(sentences=itertools.chain(["a b"] * 99_999, map(broken, [1])), **options)
    with pytest.raises(ZeroDivisionError):
        quick(corpus=corpus, epochs=1, on_epoch=broken, **options)
    for thread in threading.enumerate():  # On a busy machine, a run ends in the background.
        if thread.name == "wordshard":
            thread.join()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sentences": "a b c"}, "Give a path as corpus="),
        ({"sentences": ["a b", None]}, "sentence 2 is of type NoneType"),
        ({"sentences": [{"text": "a b"}]}, "sentence 1 is of type dict"),
        ({"sentences": [b"a b"]}, "sentence 1 is of type bytes"),
        ({"sentences": [["a"], [1, 2]]}, "sentence 2 has a token of type int"),
        ({"corpus": [["a", "b"]]}, "as sentences="),
        ({"corpus": io.StringIO("a b")}, "as sentences="),
        ({"corpus": "text", "dim": [4, 8]}, "dim takes one value"),
    ],
)
def test_values_of_the_wrong_type_are_refused(options, message):
    with pytest.raises(TypeError, match=message):
        quick(**options)


@pytest.mark.parametrize("wrong", [{"dim": 0}, {"vector_size": 8}, {"counts": "c.h5"}, {}])
def test_errors_are_the_commands(wrong, output):
    options = {"method": "cbow", "corpus": "missing"} | wrong
    line = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    with pytest.raises(wordshard.Error) as raised:
        wordshard.train(**options)
    assert refusal("train", *line, "--output", output) == f"wordshard: {raised.value}"


def test_bad_text_and_clashing_files_are_refused(tmp_path):
    with pytest.raises(wordshard.Error, match="line 2 .* UTF-8"):
        quick(sentences=["a b", ["\udcff"]])
    (text := tmp_path / "text").write_text("a b\n" * 9)
    with pytest.raises(wordshard.Error, match="would replace the input"):
        quick(corpus=text, output=text)
    with pytest.raises(wordshard.Error, match="only one of"):
        quick(corpus=text, sentences=["a b"])
    assert text.read_text() == "a b\n" * 9


def test_false_sets_an_option_and_none_leaves_it(tmp_path):
    (config := tmp_path / "config.ini").write_text("lowercase = true\nwindow = 3\n")
    model = quick(sentences=["A b"] * 9, config=config, lowercase=False, centre=False, window=None)
    assert "A" in model.words
    assert (model.settings["centre"], model.settings["window"]) == ("no", 3)


def test_warnings_are_pythons_and_nothing_is_printed(corpus, capfd):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        quick(corpus=corpus, x_max=3)
    assert str(caught[0].message) == "--x-max has no effect on skipgram"
    assert (caught[0].category, caught[0].filename) == (wordshard.TrainingWarning, __file__)
    assert capfd.readouterr() == ("", "")


def test_the_signature_and_docstring_have_every_option_of_the_command():
    flags = set(re.findall(r"^  --([a-z-]+)", run("train", "--help").stdout, re.M)) - {"dry-run"}
    keywords = {flag.replace("-", "_") for flag in flags} | {"sentences", "on_epoch", "progress"}
    parameters = inspect.signature(wordshard.train).parameters
    assert set(parameters) == keywords
    assert all(f"    {keyword}: " in wordshard.train.__doc__ for keyword in keywords)
    assert (parameters["dim"].default, parameters["dim"].annotation) == (300, int)
    assert "glove" in parameters["method"].annotation.__args__


@pytest.mark.parametrize("place", ["terminal", "notebook", "log"])
def test_progress_is_a_bar_where_one_can_be_redrawn(place, corpus, monkeypatch):
    members = {"isatty": lambda _: place == "terminal"}
    members |= {"__module__": "ipykernel.iostream"} if place == "notebook" else {}
    monkeypatch.setattr(sys, "stderr", stream := type("Stream", (io.StringIO,), members)())
    # The library tells of its progress ten times a second, so the first epoch is drawn out.
    pause = threading.Event().wait
    quick(corpus=corpus, on_epoch=lambda _: pause(0.11), progress=place == "log" or None)
    assert "epoch 2/2 100%" in stream.getvalue()
    assert ("\r[#" in stream.getvalue()) == (place != "log")
