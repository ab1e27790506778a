import os
import random
import sys
from pathlib import Path

import pytest

from harness import BUILD, topic_text, topic_words, train

sys.path.insert(0, str(BUILD / "python"))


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
def corpus_by_topic(tmp_path_factory):
    """One topic after another, so that no rank's share could teach it them all."""
    path = tmp_path_factory.mktemp("corpus") / "by-topic.txt"
    path.write_text("".join(topic_text([topic], 1000) for topic in topic_words()))
    return path


@pytest.fixture(scope="session")
def fasttext_model(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "fasttext.h5"
    train("fasttext-skipgram", corpus, path, "--lowercase")
    return path


@pytest.fixture
def output(tmp_path):
    return tmp_path / "model.h5"


@pytest.fixture(scope="session")
def study_data(tmp_path_factory):
    """Test sets on the corpus's topics."""
    folder, topics, rng = tmp_path_factory.mktemp("data"), topic_words(), random.Random(1)

    def pair():
        first = rng.choice(topics)
        second = rng.choice([first, rng.choice(topics)])
        score = 5 * (first is second) + rng.random()
        return f"{rng.choice(first)} {rng.choice(second)} {score}\n"

    def question():
        return " ".join(map(rng.choice, rng.sample(topics, 2) * 2)) + "\n"

    def questions(section):
        return f": {section}\n" + "".join(question() for _ in range(99))

    for name, text in [
        ("similarity/pairs.txt", "".join(pair() for _ in range(300))),
        ("analogy/questions.txt", questions("things") + questions("gram1")),
    ]:
        (folder / name).parent.mkdir()
        (folder / name).write_text(text)
    return folder
