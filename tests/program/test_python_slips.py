"""A newcomer's slips get the result that was meant, or a message that names the cure."""

import warnings

import pytest

import wordshard
from harness import refusal

QUICK = {"method": "cbow", "dim": 8, "epochs": 1}


@pytest.mark.parametrize("name", ["v.vec", "v.BIN", "v.txt", "v.h5.gz"])
def test_hdf5_is_not_written_under_the_name_of_another_format(name, corpus, tmp_path):
    output = tmp_path / name
    for command in (["train", "--method", "cbow"], ["count"]):
        assert "End its name in .h5" in refusal(*command, "--corpus", corpus, "--output", output)
    with pytest.raises(wordshard.Error, match=r"Model\.save"):
        wordshard.train(corpus=corpus, output=output, **QUICK)
    assert not output.exists()


def test_sentences_may_come_first_and_blank_tokens_are_dropped():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = wordshard.train([["a", " ", "b c", "\n\n", "\t"]] * 50, **QUICK)
    assert list(model) == ["a", "b c"]
    assert not any("blank" in str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "corpus=.*sentences="),
        ({"corpus_file": "t"}, "corpus=.*no option corpus_file="),
        ({"corpus": "t", "stop_words": ["the"]}, "stop_words takes the path of a file"),
        ({"corpus": "t", "on_epoch": 3}, "on_epoch takes a function"),
    ],
)
def test_a_wrong_keyword_names_the_right_one(options, message):
    with pytest.raises((TypeError, wordshard.Error), match=message):
        wordshard.train(**options, **QUICK)


def test_a_list_option_that_took_the_models_is_named():
    assert "--words takes all" in refusal("compare", "--words", "war", "a.h5", "b.h5")


def test_nul_bytes_get_advice_that_helps(tmp_path):
    (text := tmp_path / "text").write_bytes("a b c\n".encode("utf-16-le"))
    message = refusal("count", "--corpus", text, "--output", tmp_path / "c.h5")
    assert "--encoding" in message and "--bad-bytes" not in message
