"""Opens a wordshard model from Python. Needs only h5py and numpy.

model = wordshard.Model("model.h5")
model["river"]
model.neighbors("river")
"""

import os
import re
import unicodedata
import warnings
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


# The rules of src/text/spelling.cc, which gives their reasons.
FANCY_FORMS = re.compile(
    "[\u00b5\u0132\u0133\u017f\u01c4-\u01cc\u01f1-\u01f3\u2160-\u217f\u2f00-\u2fd5\ufb00-\ufc5d"
    "\ufc64-\ufdc7\ufe80-\ufefc\uff01-\uff9f\U0001d400-\U0001d7ff]+"
)
INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u0640\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f"
    "\U000e0100-\U000e01ef]"
)
IDLE_JOINERS = re.compile("(?<![\u0590-\U0010ffff])[\u200c\u200d]+")
INNER_APOSTROPHE = re.compile("(?<=[^\\W\\d_])[`\u00b4\u02bb\u02bc\u2032](?=[^\\W\\d_])")
MARKS = str.maketrans("\u2018\u2019\u05f3\u05f4\u2010\u2011\u2012\u2212", "'''\"----")
OWN_LETTERS = {
    "ro": str.maketrans("\u015f\u0163\u015e\u0162", "\u0219\u021b\u0218\u021a"),
    "fa": str.maketrans("\u064a\u0643", "\u06cc\u06a9"),
}


def spelling(word: str, settings: dict[str, Any]) -> str:
    """The word as a corpus that is read by a model's text rules has it."""
    tailored, language = settings.get("text_rules", 1) > 1, settings.get("language", "")
    if tailored and settings.get("tokenize") == "words":
        word = FANCY_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), word)
        word = IDLE_JOINERS.sub("", INVISIBLE.sub("", unicodedata.normalize("NFC", word)))
        word = INNER_APOSTROPHE.sub("'", word.translate(MARKS | OWN_LETTERS.get(language, {})))
    word = unicodedata.normalize("NFC", word)
    if not settings.get("lowercase"):
        return word
    if tailored and language in ("tr", "az"):
        word = word.replace("I", "\u0131")
    word = word.replace("\u0130", "i").lower() if tailored else word.casefold()
    return unicodedata.normalize("NFC", word)


def usable_rows(listed: list[bytes]) -> dict[str, int]:
    """Without the words that are not UTF-8, are blank or have come before."""
    rows: dict[str, int] = {}
    for row, raw in enumerate(listed):
        word = raw.decode(errors="replace")
        if raw.strip() and word.encode() == raw:
            rows.setdefault(word, row)
    return rows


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
            listed = list(file["words"][:])
            rows = usable_rows(listed)
            kept: slice | list[int] = slice(None)
            if skipped := len(listed) - len(rows):
                kept = list(rows.values())
                warnings.warn(f"{path}: skipped {skipped} odd or repeated words", stacklevel=2)
            counts = file["counts"][:] if "counts" in file else np.zeros(len(listed), np.uint64)
            self.words: list[str] = list(rows)
            self.counts: NDArray[np.uint64] = counts[kept]
            self.vectors: Floats = file["vectors"][:][kept].astype(np.float32, copy=False)
            self.subwords: Subwords | None = None
            if "subwords" in file:
                group = file["subwords"]
                rule = (int(group.attrs[name]) for name in ("min_ngram", "max_ngram", "buckets"))
                shortest, longest, count = rule
                self.subwords = Subwords(
                    shortest, longest, count, group["buckets"][:], group["vectors"][:]
                )
                self._word_rows: Floats = file["word_rows"][:][kept]
        self._rows = {word: row for row, word in enumerate(self.words)}

    def spell(self, word: str) -> str:
        """The word as the model has it, or as its text rules would write it."""
        if word in self._rows:
            return word
        word = spelling(word, self.settings)
        return word if word in self._rows else word.replace(" ", "_")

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
