import gzip
import json
import os
import pty
import subprocess

import h5py
import numpy as np
import pytest

import wordshard
from harness import (
    ROOT,
    as_json,
    attempt,
    command,
    gensim,
    load,
    needs_gensim,
    refusal,
    run,
    topic_words,
    train,
)

KNOWN = topic_words()[0]
UNKNOWN = [KNOWN[0] + "s", "é語" + KNOWN[1], "głowa" + KNOWN[2][:4]]


def parse_rows(text):
    return np.array([line.split()[1:] for line in text.splitlines()], dtype=np.float32)


def ours(model, words):
    return parse_rows(run("vectors", model, input="\n".join(words)).stdout)


def by_fasttext(model, words):
    line = ["fasttext", "print-word-vectors", model]
    return parse_rows(subprocess.check_output(line, input="\n".join(words) + "\n", text=True))


@pytest.mark.parametrize(
    ("form", "keywords"),
    [("word2vec-text", {}), ("word2vec-binary", {"binary": True}), ("glove", {"no_header": True})],
)
@needs_gensim
def test_gensim_and_we_read_our_exports(form, keywords, fasttext_model, tmp_path):
    words, vectors = load(fasttext_model)
    path = tmp_path / "export"
    run("convert", fasttext_model, path, "--format", form)
    loaded = gensim.KeyedVectors.load_word2vec_format(str(path), **keywords)
    assert loaded.index_to_key == words and np.array_equal(loaded.vectors, vectors)
    path.write_bytes(gzip.compress(path.read_bytes()))
    assert np.array_equal(ours(path, words), vectors)


@needs_gensim
def test_fasttext_gensim_and_python_agree_on_known_and_unknown_words(fasttext_model, tmp_path):
    path = tmp_path / "export.bin"
    run("convert", fasttext_model, path, "--format", "fasttext")
    words = KNOWN + UNKNOWN
    want = ours(fasttext_model, words)
    module = wordshard.Model(fasttext_model)
    np.testing.assert_allclose(by_fasttext(path, words), want, rtol=1e-4, atol=1e-6)
    np.testing.assert_allclose(
        gensim.fasttext.load_facebook_model(str(path)).wv[words], want, atol=1e-6
    )
    np.testing.assert_allclose(ours(path, words), want, atol=1e-6)
    np.testing.assert_allclose([module[word.upper()] for word in words], want, atol=1e-6)
    np.testing.assert_allclose(module.to_gensim()[words], want, atol=1e-6)


@needs_gensim
def test_a_model_without_subwords_goes_to_fasttext_and_gensim_too(corpus, output, tmp_path):
    words, vectors = train("glove", corpus, output)
    run("convert", output, tmp_path / "a.bin", "--format", "fasttext")
    np.testing.assert_allclose(by_fasttext(tmp_path / "a.bin", words), vectors, rtol=1e-4)
    assert np.array_equal(
        gensim.fasttext.load_facebook_model(str(tmp_path / "a.bin")).wv[words], vectors
    )
    assert np.array_equal(wordshard.Model(output).to_gensim()[words], vectors)


def test_the_projector_gets_two_files_in_step(fasttext_model, tmp_path):
    run("convert", fasttext_model, tmp_path / "a", "--format", "projector")
    words, vectors = load(fasttext_model)
    assert (tmp_path / "a_metadata.tsv").read_text().splitlines() == words
    assert np.array_equal(
        np.loadtxt(tmp_path / "a_tensor.tsv", np.float32, delimiter="\t"), vectors
    )


def test_a_word_with_a_space_is_refused_or_replaced(tmp_path, output):
    with h5py.File(output, "w") as file:
        file["words"] = ["new york", "new_york"]
        file["vectors"] = np.eye(2)
    assert "'new york'" in refusal("convert", output, tmp_path / "a")
    assert "both become" in refusal("convert", output, tmp_path / "a", "--replace-spaces", "_")
    run("convert", output, tmp_path / "a", "--replace-spaces", "+")
    assert (tmp_path / "a").read_text() == "2 2\nnew+york 1 0\nnew_york 0 1\n"


@needs_gensim
def test_queries_agree_with_gensim(fasttext_model):
    module = wordshard.Model(fasttext_model)
    keyed = module.to_gensim()
    a, b, c = KNOWN[0], KNOWN[1], topic_words()[1][0]

    def same(entries, score, want):
        assert [entry["word"] for entry in entries] == [word for word, _ in want]
        assert [entry[score] for entry in entries] == pytest.approx([x for _, x in want], abs=1e-5)

    for word in (a, UNKNOWN[0]):
        entries = as_json("neighbors", fasttext_model, word)["neighbors"]
        same(entries, "cosine", keyed.most_similar(word))
        same(entries, "cosine", module.neighbors(word))
    answers = as_json("analogy", fasttext_model, a, b, c, "--analogy-rule", "3cosmul")["answers"]
    same(answers, "score", keyed.most_similar_cosmul([b, c], [a]))
    first = json.loads(run("analogy", fasttext_model, "--json", input=f"{a} {b} {c}\r\n").stdout)
    assert first["answers"][0]["word"] == keyed.most_similar([b, c], [a])[0][0]


def test_a_word_without_a_vector_is_named_and_the_rest_are_answered(corpus, output):
    train("fasttext-cbow", corpus, output, "--buckets", 2_000_000)
    assert output.stat().st_size < 500_000
    for name in ("vectors", "neighbors"):
        result = attempt(name, output, "0123", KNOWN[0])
        assert result.returncode == 1 and result.stdout.startswith(KNOWN[0])
        assert "'0123' has no vector" in result.stderr
    assert "3 words" in refusal("analogy", output, *KNOWN[:2])
    with pytest.raises(KeyError):
        wordshard.Model(output)["0123"]


def test_a_terminal_gets_each_answer_before_the_next_question(fasttext_model):
    keyboard, terminal = pty.openpty()
    line = command("vectors", fasttext_model)
    with subprocess.Popen(line, stdin=terminal, stdout=subprocess.PIPE, text=True) as process:
        os.write(keyboard, f"{KNOWN[0]}\n".encode())
        assert process.stdout.readline().startswith(KNOWN[0])
        os.write(keyboard, b"\x04")
    assert process.returncode == 0


def test_files_of_format_version_1_still_open(output):
    stored = ROOT / "tests/data/format-1"
    model = stored / "model.h5"
    expected = (stored / "vectors.txt").read_text()
    words = [line.split()[0] for line in expected.splitlines()]
    np.testing.assert_allclose(ours(model, words), parse_rows(expected), atol=1e-6)
    run("convert", stored / "counts.h5", output, "--format", "triples")
    assert output.read_text() == "a\ta\t1\na\tb\t2\nb\ta\t2\n"  # Of the text "a b a".


@needs_gensim
def test_peers_files_give_what_gensim_reads(shared, tmp_path):
    paths = sorted((shared / "data/peer-files").iterdir())
    assert len(paths) == 8
    for path in paths:
        if path.name == "lee_fasttext.bin":
            assert "early layout" in refusal("info", path)
            continue
        run("convert", path, tmp_path / "a.h5")
        words, vectors = load(tmp_path / "a.h5")
        if path.suffix == ".bin" and path.name != "euclidean_vectors.bin":
            keyed = gensim.fasttext.load_facebook_vectors(str(path))
            np.testing.assert_allclose(
                ours(path, ["ночью", "runs"]), keyed["ночью", "runs"], atol=1e-6
            )
            # gensim gives this one word n-grams; fastText and we do not.
            np.testing.assert_allclose(ours(path, ["</s>"]), by_fasttext(path, ["</s>"]), rtol=1e-4)
            keyed.vectors[words.index("</s>")] = vectors[words.index("</s>")]
        else:
            keyed = gensim.KeyedVectors.load_word2vec_format(
                str(path), binary=path.suffix == ".bin", no_header="glove" in path.name
            )
        assert words == keyed.index_to_key, path
        np.testing.assert_allclose(vectors, keyed.vectors, atol=1e-6, err_msg=path.name)
