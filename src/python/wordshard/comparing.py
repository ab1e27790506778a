"""Aligns models, compares groups of runs, and tests associations. See docs/comparing.md."""

import json
import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path as FilePath
from typing import Any, Literal

from wordshard import _core
from wordshard.errors import Error
from wordshard.model import Model, _strings
from wordshard.options import Path, arguments

Source = Model | Path
Runs = Source | Iterable[Source]
Words = Path | Iterable[str]


def align(
    source: Source, target: Source, anchors: Words | None = None, *, threads: int | None = None
) -> Model:
    """A copy of `source`, rotated to fit `target` on their shared words (orthogonal Procrustes).

    `anchors`, which are words or a file of them, are fitted instead.
    """
    whole = (source if isinstance(source, Model) else Model(source))._with_all_parts()
    pair = [(_name(source, "the source"), whole), (_name(target, "the target"), _vectors(target))]
    listed = [] if anchors is None else _words(anchors, "anchors")
    return Model._of(_core.align(pair, listed, arguments({"threads": threads})))


def compare(
    runs: Runs,
    against: Runs | None = None,
    *,
    words: Iterable[str] | None = None,
    top: int | None = None,
    neighbors: int | None = None,
    fdr: float | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Each word's stability over the runs or, with `against`, its change between two groups.

    Runs are models or their files. The result is what `wordshard compare --json` prints.
    """
    options = arguments({"top": top, "neighbors": neighbors, "fdr": fdr, "threads": threads})
    listed = [] if words is None else _words(_strings(words), "words")
    first = [(name, _vectors(run)) for name, run in _named(runs, "runs")]
    second = None
    if against is not None:
        second = [(name, _vectors(run)) for name, run in _named(against, "against")]
    return dict(json.loads(_core.compare(first, second, listed, options)))


def weat(
    runs: Runs,
    targets: Sequence[Words],
    attributes: Sequence[Words],
    *,
    case: Literal["fold", "exact"] = "fold",
    subwords: bool = False,
) -> dict[str, Any]:
    """How far the targets (X, Y) go with the attributes (A, B), in one model or several runs.

    Each list is words or a file of them. The result is "association" in `wordshard eval --json`.
    """
    if len(targets) != 2 or len(attributes) != 2:
        raise Error("give two lists of targets and two of attributes.")
    lists = [
        (_name(words, role), _words(words, role))
        for role, words in zip("XYAB", [*targets, *attributes], strict=True)
    ]
    models = [
        (name, Model(run)._core if subwords and not isinstance(run, Model) else _vectors(run))
        for name, run in _named(runs, "runs")
    ]
    if not models:
        raise Error("give at least one model.")
    options = arguments({"case": case, "subwords": subwords})
    result = dict(json.loads(_core.weat(models, lists, options)))
    for listed in *result["targets"], *result["attributes"]:
        if missing := ", ".join(listed["missing"]):
            warnings.warn(f"words of '{listed['name']}' without a vector: {missing}", stacklevel=2)
    return result


def _name(given: object, otherwise: str) -> bytes:
    return os.fsencode(given if isinstance(given, str | os.PathLike) else otherwise)


def _named(runs: Runs, group: str) -> list[tuple[bytes, Source]]:
    each = [runs] if isinstance(runs, Model | str | os.PathLike) else runs
    return [(_name(run, f"{group}[{i}]"), run) for i, run in enumerate(each)]


def _vectors(source: Source) -> _core.Model:
    if isinstance(source, Model):
        return source._core
    if not isinstance(source, str | os.PathLike):
        raise TypeError(
            f"give a wordshard.Model or a path, not {type(source).__name__}. "
            "gensim's vectors can be saved with save_word2vec_format."
        )
    FilePath(source).stat()  # A missing file raises FileNotFoundError, as for open().
    core = _core.load_vectors(os.fsencode(source))
    for note in core.notes():
        warnings.warn(note, stacklevel=2)
    return core


def _words(given: Words, role: str) -> list[str]:
    if isinstance(given, str | os.PathLike):
        return _core.read_words(os.fsencode(given))
    if not (words := _strings(given)):
        raise Error(f"the list of {role} is empty.")
    return words
