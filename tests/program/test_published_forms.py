"""Generated files in the forms of published ones, so that these checks need no outside data."""

import bz2
import random
import re
import subprocess

import numpy as np
import pytest
from scipy.stats import spearmanr

from harness import ROOT, as_json, gensim, load, needs_gensim, run, topic_words, unit

WORDS = sum(topic_words(), [])
SIMLEX = "word1 word2 POS SimLex999 conc(w1) conc(w2) concQ Assoc(USF) SimAssoc333 SD(SimLex)"
# A header and a row of each, with a space for the separator and ~ for a space.
LAYOUTS = {
    "MEN": (" ", "", "{a} {b} {score:.6f}\n"),
    "MTurk": (",", "", "{a} {b} {score}\r\n"),
    "WordSim": (",", "Word~1 Word~2 Human~(mean)\r\n", "{a} {b} {score}\r\n"),
    "WordSim, tabs": ("\t", "#~A~title\n#~Word~1 Word~2 Human~(mean)\n", "{a} {b} {score}\n"),
    "SimLex": ("\t", SIMLEX + "\r\n", "{a} {b} N {score} {other} 2.81 2 7.25 1 0.41\r\n"),
    "Rare words": ("\t", "", "{a} {b} {score} {ratings}\n"),
    "SCWS": ("\t", "", "{row} {a} n {b} v a~<b>~{a}~</b>~,~b of~<b>~{b}~</b> {score} {ratings}\n"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_similarity_sets_score_as_scipy_does(layout, fasttext_model, tmp_path):
    separator, text, line = LAYOUTS[layout]
    words, vectors = load(fasttext_model)
    vector_of, rng = dict(zip(words, unit(vectors), strict=True)), random.Random(1)
    scores, cosines = [], []
    for row in range(1, 61):
        a, b = rng.sample(WORDS[:50], 2)
        ratings = rng.choices(range(11), k=10)
        scores.append(sum(ratings) / 10)
        cosines.append(vector_of[a] @ vector_of[b])
        fields = {"row": row, "ratings": " ".join(map(str, ratings)), "other": rng.random()}
        text += line.format(a=a, b=b, score=scores[-1], **fields)
    (path := tmp_path / "set").write_bytes(text.replace(" ", separator).replace("~", " ").encode())
    (got,) = as_json("eval", fasttext_model, "--similarity", path)["similarity"]
    assert (got["used"], got["total"]) == (60, 60)
    assert got["spearman"] == pytest.approx(spearmanr(scores, cosines)[0], abs=1e-3)


@pytest.fixture(scope="module")
def peer_files(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("peers")
    model = gensim.FastText(corpus_file=str(corpus), vector_size=8, bucket=500, epochs=1, workers=1)
    gensim.fasttext.save_facebook_model(model, str(folder / "gensim.bin"))
    model.wv.save_word2vec_format(str(folder / "word2vec"), binary=True)
    model.wv.save_word2vec_format(str(folder / "glove"), write_header=False)
    options = "-dim 8 -bucket 500 -epoch 1 -thread 1 -verbose 0".split()
    paths = ["-input", corpus, "-output", folder / "fasttext"]
    subprocess.run(["fasttext", "skipgram", *paths, *options], check=True)
    return folder


@pytest.mark.parametrize(
    "name", ["gensim.bin", "word2vec", "glove", "fasttext.bin", "fasttext.vec"]
)
@needs_gensim
def test_files_that_peers_write_give_what_gensim_reads(name, peer_files, output):
    path = str(peer_files / name)
    form = {"binary": name == "word2vec", "no_header": name == "glove"}
    if name.endswith(".bin"):
        keyed = gensim.fasttext.load_facebook_vectors(path)
    else:
        keyed = gensim.KeyedVectors.load_word2vec_format(path, **form)
    run("convert", path, output)
    words, vectors = load(output)
    assert words == keyed.index_to_key
    rows = [words.index(word) for word in WORDS]
    np.testing.assert_allclose(vectors[rows], keyed[WORDS], atol=1e-6)


def test_a_dump_of_several_bzip2_streams_gives_its_articles(tmp_path):
    def page(word):
        markup = f"{{{{box|a=1}}}}'''{word}''' is [[a place|here]].&lt;ref&gt;x&lt;/ref&gt;"
        revision = f"<revision><text>{markup}\n[[Category:X]]</text></revision>"
        return f"<page><title>{word}</title><ns>0</ns>{revision}</page>"

    parts = ["<mediawiki>", *map(page, WORDS), "</mediawiki>"]
    dump, text = tmp_path / "dump.xml.bz2", tmp_path / "text"
    dump.write_bytes(b"".join(bz2.compress(part.encode()) for part in parts))
    run("prepare", "--from", "wikipedia", "--corpus", dump, "--output", text)
    assert text.read_text() == "".join(f"{word}\n{word} is here.\n" for word in WORDS)


@pytest.mark.parametrize("name", ["gerth-2021.ini", "xiao-li-zeng.ini"])
def test_the_papers_configs_make_a_report(name, corpus, study_data, tmp_path):
    config = ROOT / "configs" / name
    for test_set in re.findall(r"= ((?:similarity|analogy)/\S+)", config.read_text()):
        (path := tmp_path / "data" / test_set).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(next((study_data / path.parent.name).iterdir()).read_bytes())
    (text := tmp_path / "text").write_text(corpus.read_text()[:100_000])
    paths = ["--corpus", text, "--data", tmp_path / "data", "--output", tmp_path / "study"]
    run("study", config, *paths, "--seeds", 1)
    assert "Failed" not in (tmp_path / "study/report.html").read_text()
