"""Opens a wordshard model from Python. Needs only h5py and numpy.

model = wordshard.Model("model.h5")
model["river"]
model.neighbors("river")
"""

import os
import unicodedata
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def ngram_hash(ngram: str) -> int:
    """fastText's: FNV-1a, with each byte sign-extended."""
    value = 2166136261
    for byte in ngram.encode():
        value = (value ^ (byte if byte < 128 else byte - 256)) * 16777619 % 2**32
    return value


@dataclass(frozen=True)
class Subwords:
    min_ngram: int
    max_ngram: int
    bucket_count: int
    buckets: NDArray[np.uint32]  # Those that have a row. The others hold zeros.
    vectors: Floats

    def buckets_of(self, word: str) -> list[int]:
        wrapped = f"<{word}>"
        return [
            ngram_hash(wrapped[start : start + length]) % self.bucket_count
            for start in range(len(wrapped))
            for length in range(self.min_ngram, min(self.max_ngram, len(wrapped) - start) + 1)
            if length > 1 or 0 < start < len(wrapped) - 1
        ]

    def compose(self, word: str) -> Floats | None:
        wanted = np.array(self.buckets_of(word), dtype=np.uint32)
        rows = np.searchsorted(self.buckets, wanted)
        inside = rows < len(self.buckets)
        rows = rows[inside][self.buckets[rows[inside]] == wanted[inside]]
        if len(rows) == 0:
            return None
        return np.asarray(self.vectors[rows].sum(axis=0) / len(wanted), dtype=np.float32)


class Model:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        with h5py.File(path, "r", locking=False) as file:
            self.settings: dict[str, Any] = dict(file.attrs)
            self.words: list[str] = list(file["words"].asstr()[:])
            self.counts: NDArray[np.uint64] = file["counts"][:]
            self.vectors: Floats = file["vectors"][:]
            self.subwords: Subwords | None = None
            if "subwords" in file:
                group = file["subwords"]
                rule = (int(group.attrs[name]) for name in ("min_ngram", "max_ngram", "buckets"))
                shortest, longest, count = rule
                self.subwords = Subwords(
                    shortest, longest, count, group["buckets"][:], group["vectors"][:]
                )
                self._word_rows: Floats = file["word_rows"][:]
        self._rows = {word: row for row, word in enumerate(self.words)}

    def spell(self, word: str) -> str:
        """The word as the model has it, or as its text rules would write it."""
        if word in self._rows:
            return word
        word = unicodedata.normalize("NFC", word)
        if self.settings.get("lowercase"):
            word = unicodedata.normalize("NFC", word.casefold())
        return word

    def __contains__(self, word: str) -> bool:
        """Whether the word is in the vocabulary."""
        return self.spell(word) in self._rows

    def __getitem__(self, word: str) -> Floats:
        """A fastText model builds an unknown word's vector from its n-grams."""
        spelt = self.spell(word)
        if spelt in self._rows:
            return np.asarray(self.vectors[self._rows[spelt]])
        vector = self.subwords.compose(spelt) if self.subwords else None
        if vector is None:
            raise KeyError(f"{word!r} has no vector")
        return vector

    def neighbors(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        vector = self[word]
        if not vector.any():
            raise KeyError(f"{word!r} has a vector of zeros, which is near to nothing")
        lengths = np.linalg.norm(self.vectors, axis=1) * np.linalg.norm(vector)
        cosines = self.vectors @ vector / np.maximum(lengths, 1e-30)
        best = np.argsort(-cosines, kind="stable")[: count + 1]
        itself = self.spell(word)
        found = [(self.words[row], float(cosines[row])) for row in best]
        return [entry for entry in found if entry[0] != itself][:count]

    def to_gensim(self) -> Any:
        """gensim's KeyedVectors; with subwords, its FastTextKeyedVectors."""
        from gensim.models import KeyedVectors
        from gensim.models.fasttext import FastTextKeyedVectors

        dim = self.vectors.shape[1]
        if subwords := self.subwords:
            keyed = FastTextKeyedVectors(
                dim, subwords.min_ngram, subwords.max_ngram, subwords.bucket_count
            )
            keyed.vectors_vocab = self._word_rows.copy()
            keyed.vectors_ngrams = np.zeros((subwords.bucket_count, dim), np.float32)
            keyed.vectors_ngrams[subwords.buckets] = subwords.vectors
        else:
            keyed = KeyedVectors(dim)
        keyed.index_to_key = list(self.words)
        keyed.key_to_index = dict(self._rows)
        keyed.vectors = self.vectors.copy()
        keyed.expandos["count"] = self.counts.astype(np.int64)
        return keyed
