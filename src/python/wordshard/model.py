"""Word vectors in memory. All the work is the C++ library's."""

import json
import operator
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path as FilePath
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from wordshard import _core
from wordshard.errors import Error
from wordshard.held_file import HeldFile
from wordshard.options import Path, arguments

Floats = NDArray[np.float32]
Ranking = list[tuple[str, float]]
Rule = Literal["3cosadd", "3cosmul"]
Format = Literal["hdf5", "word2vec-text", "word2vec-binary", "glove", "fasttext", "projector"]
TEXTS_AT_ONCE = 16384


class Model:
    """Word vectors from HDF5, word2vec text or binary, GloVe text or fastText .bin.

    A word is looked up as it is typed, and then as the model's text rules spell it. A model with
    n-grams makes vectors for unknown words; otherwise they raise NoVectorError, a KeyError.
    """

    def __init__(self, path: Path, max_vocab: int = 0, *, threads: int | None = None) -> None:
        """Loads the file's first `max_vocab` words, or all. Uses all CPUs, or `threads`."""
        FilePath(path).stat()  # A missing file raises FileNotFoundError, as for open().
        self._path: FilePath | None = FilePath(path).absolute()
        self._max_vocab = max_vocab
        self._loading = arguments({"max_vocab": max_vocab, "threads": threads})
        # Only saving needs the matrices of training, which stay in an HDF5 file until then.
        self._file = HeldFile(path) if _core.is_hdf5(os.fsencode(path)) else None
        self._core = _core.load(os.fsencode(path), self._loading, self._file is None)
        for note in self._core.notes():
            warnings.warn(note, stacklevel=2)

    @classmethod
    def _of(cls, core: _core.Model) -> "Model":
        model = cls.__new__(cls)
        model._loading, model._file, model._core = [], None, core
        model._path, model._max_vocab = None, 0
        return model

    @cached_property
    def _queries(self) -> _core.Queries:
        return _core.Queries(self._core, self._loading)

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary, in the order of the rows."""
        return self._core.words()

    @property
    def vectors(self) -> Floats:
        """A row for each word: a read-only view of the model's own memory."""
        return self._core.vectors()

    @cached_property
    def counts(self) -> NDArray[np.uint64]:
        """How often the corpus has each word; zeros if the file does not say."""
        return self._core.counts()

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What the file records of its training, such as "method" and "window"."""
        return self._core.settings()

    @property
    def dim(self) -> int:
        """How many numbers a vector has."""
        return int(self.vectors.shape[1])

    def __repr__(self) -> str:
        return f"<wordshard.Model of {len(self)} words x {self.dim}>"

    def __len__(self) -> int:
        return self._core.size()

    def __iter__(self) -> Iterator[str]:
        return iter(self._core.words())

    def __contains__(self, word: object) -> bool:
        """Whether the word is in the vocabulary."""
        return isinstance(word, str) and self._core.find(word) is not None

    def __getitem__(self, words: str | Iterable[str]) -> Floats:
        """A copy of a word's vector, or a matrix with a row for each of several words."""
        vectors = self._core.vectors_of(_strings(words))
        return vectors.reshape(-1) if isinstance(words, str) else vectors

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := FilePath(folder, "model.h5"))
            return _unpickled, (path.read_bytes(),)

    def spell(self, word: str) -> str:
        """The word as the model has it, or as its text rules would write it."""
        return self._core.spell(_string(word))

    def tokenize(self, text: str) -> list[str]:
        """The text's words, by the rules that the model's corpus was read with."""
        return self._queries.tokenize(_string(text))

    # A string is a sequence of strings too, but the first match wins.
    @overload
    def neighbors(self, word: str, count: int = 10) -> Ranking: ...  # type: ignore[misc]
    @overload
    def neighbors(self, word: Sequence[str], count: int = 10) -> list[Ranking]: ...
    @overload
    def neighbors(self, word: Iterable[Any], count: int = 10) -> list[Any]: ...
    def neighbors(self, word: Iterable[Any], count: int = 10) -> list[Any]:
        """The `count` nearest words to a word or a vector, with their cosines, best first.

        A list of words, or a matrix, gives a list of such answers, far faster than a loop.
        """
        _check_count(count)
        if isinstance(word, str):
            return self._queries.near_words([word], count)[0]
        numeric = isinstance(word, np.ndarray) and word.dtype.kind in "fiu"
        items: Any = word if numeric else list(word)
        if not numeric and (not items or isinstance(items[0], str | bytes)):
            return self._queries.near_words(_strings(items), count)
        vectors = np.asarray(items, np.float32)
        if vectors.ndim not in (1, 2):
            raise Error(f"give a vector or a matrix, not an array of shape {vectors.shape}.")
        answers = self._queries.near_vectors(np.atleast_2d(vectors), count)
        if vectors.ndim == 1:
            return answers[0]
        return answers

    @overload
    def similarity(self, a: str, b: str) -> float: ...  # type: ignore[misc]
    @overload
    def similarity(self, a: Iterable[str], b: Iterable[str]) -> Floats: ...
    def similarity(self, a: Iterable[str], b: Iterable[str]) -> float | Floats:
        """The cosine of two words. Lists give an array, pair by pair."""
        cosines = [self._core.similarity(*pair) for pair in _side_by_side(a, b)]
        return cosines[0] if _all_single(a, b) else np.array(cosines, np.float32)

    @overload
    def analogy(  # type: ignore[misc]
        self, a: str, b: str, c: str, count: int = 10, *, rule: Rule = "3cosadd"
    ) -> Ranking: ...
    @overload
    def analogy(
        self,
        a: Iterable[str],
        b: Iterable[str],
        c: Iterable[str],
        count: int = 10,
        *,
        rule: Rule = "3cosadd",
    ) -> list[Ranking]: ...
    def analogy(
        self,
        a: Iterable[str],
        b: Iterable[str],
        c: Iterable[str],
        count: int = 10,
        *,
        rule: Rule = "3cosadd",
    ) -> list[Any]:
        """The `count` best answers to "a is to b as c is to what?", with their scores.

        Lists ask many questions at once.
        """
        _check_count(count)
        options = arguments({"analogy_rule": rule})
        answers = self._queries.analogies(_side_by_side(a, b, c), options, count)
        if _all_single(a, b, c):
            return answers[0]
        return answers

    def embed(
        self,
        texts: str | Iterable[str | Iterable[str]],
        weights: Literal["equal", "frequency"] = "equal",
    ) -> Floats:
        """A row for each text, which is a string or its tokens: the mean of its words' vectors.

        "frequency" weights a word by 0.001 / (0.001 + its share of the corpus). Words without a
        vector are passed over, and a text with no other gets zeros. One string gives one vector.
        """
        options = arguments({"weights": weights})
        if isinstance(texts, str):
            return np.array(self._queries.embed([texts], options)[0])
        each = (text if isinstance(text, str) else _strings(text) for text in texts)
        parts = [self._queries.embed([], options)]
        while batch := list(islice(each, TEXTS_AT_ONCE)):
            parts.append(self._queries.embed(batch, options))
        return np.concatenate(parts)

    def evaluate(self, *paths: Path, **options: object) -> dict[str, Any]:
        """Scores on test sets or folders of them: what `wordshard eval --json` prints.

        Takes that command's options, as in `evaluate("data/", case="exact", synonyms="pairs.txt")`.
        """
        sets = [flag for path in paths for flag in arguments({"evaluate": path})]
        scores, notes = self._queries.evaluate(sets + arguments(options))
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return dict(json.loads(scores))

    def save(
        self, path: Path, format: Format | None = None, *, replace_spaces: str | None = None
    ) -> None:
        """Writes the model as `wordshard convert` does, whole or not at all.

        By default .h5 is HDF5, .bin is word2vec's binary form, and any other ending is its text.
        """
        options = arguments({"format": format, "replace_spaces": replace_spaces})
        conversion = _core.Conversion(os.fsencode(path), options)
        self._check_saving(FilePath(path), format, conversion.takes_all_parts())
        if self._file is None or not conversion.takes_all_parts():
            conversion.save(self._core)
            return
        with self._source(self._file) as source:
            conversion.convert(source, self._loading)

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors; with n-grams, as its FastTextKeyedVectors."""
        from gensim.models import KeyedVectors
        from gensim.models.fasttext import FastTextKeyedVectors

        if ngrams := self._core.ngrams():
            shortest, longest, bucket_count, buckets, rows = ngrams
            keyed = FastTextKeyedVectors(self.dim, shortest, longest, bucket_count)
            keyed.vectors_vocab = self._with_all_parts().word_rows().copy()
            keyed.vectors_ngrams = np.zeros((bucket_count, self.dim), np.float32)
            keyed.vectors_ngrams[buckets] = rows
        else:
            keyed = KeyedVectors(self.dim)
        keyed.index_to_key = self._core.words()
        keyed.key_to_index = {word: row for row, word in enumerate(keyed.index_to_key)}
        keyed.vectors = self.vectors.copy()
        keyed.expandos["count"] = self._core.counts().astype(np.int64)
        return keyed

    def _with_all_parts(self) -> _core.Model:
        if self._file is None:
            return self._core
        with self._source(self._file) as source:
            return _core.load(source, self._loading, True)

    @contextmanager
    def _source(self, file: HeldFile) -> Iterator[bytes]:
        with file.named() as source:
            if file.touched() and not self._is_in(source):
                raise Error(f"'{self._path}' has changed since it was opened. Open it again.")
            yield source

    def _is_in(self, source: bytes) -> bool:
        try:
            stored = _core.load(source, self._loading, False)
        except Error:
            return False
        same_words = stored.words() == self._core.words()
        return same_words and np.array_equal(stored.vectors(), self.vectors)

    def _check_saving(self, path: FilePath, format: Format | None, all_parts: bool) -> None:
        has_ngrams = self._core.ngrams() is not None
        if self._path and self._path.exists() and path.exists() and path.samefile(self._path):
            has_more = self._file is not None or has_ngrams or self._core.counts().any()
            if len(self) == self._max_vocab or (has_more and not all_parts):
                raise Error(f"saving over '{path}' would lose part of it. Choose another name.")
        if has_ngrams and format is None and path.suffix.lower() == ".bin":
            message = f"'{path}' is word2vec's format, without n-grams. format='fasttext' has them."
            warnings.warn(message, stacklevel=3)


def _unpickled(contents: bytes) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        (path := FilePath(folder, "model.h5")).write_bytes(contents)
        return Model(path)


def _string(text: object) -> str:
    """The bindings would take bytes too, and the library relies on valid UTF-8."""
    if not isinstance(text, str):
        raise TypeError(f"a word or a text is a str, not {type(text).__name__}")
    return text


def _strings(words: Iterable[str]) -> list[str]:
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        return [_string(words)]
    return [_string(word) for word in words]


def _all_single(*words: Iterable[str]) -> bool:
    return all(isinstance(word, str) for word in words)


def _side_by_side(*columns: Iterable[str]) -> list[tuple[str, ...]]:
    """A single word stands beside each word of the lists."""
    lists = [column if isinstance(column, str) else _strings(column) for column in columns]
    sizes = {len(words) for words in lists if not isinstance(words, str)} or {1}
    if len(sizes) > 1:
        raise Error(f"the lists must have one length, not {' and '.join(map(str, sorted(sizes)))}.")
    size = sizes.pop()
    repeated = ([words] * size if isinstance(words, str) else words for words in lists)
    return list(zip(*repeated, strict=True))


def _check_count(count: int) -> None:
    if operator.index(count) < 0:
        raise Error(f"count cannot be {count}.")
