import os
from pathlib import Path

import pytest
from harness import topic_text, topic_words, train


@pytest.fixture(scope="session")
def shared():
    if "WORDSHARD_SHARED" not in os.environ:
        pytest.skip("WORDSHARD_SHARED does not name the outside data and tools")
    return Path(os.environ["WORDSHARD_SHARED"])


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "topics.txt"
    path.write_text(topic_text(topic_words(), 8000))
    return path


@pytest.fixture(scope="session")
def fasttext_model(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "fasttext.h5"
    train("fasttext-skipgram", corpus, path, "--lowercase")
    return path


@pytest.fixture
def output(tmp_path):
    return tmp_path / "model.h5"
