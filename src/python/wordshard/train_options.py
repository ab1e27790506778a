"""The options of training as keywords, all taken from their one declaration in the library."""

import inspect
import io
import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Literal, NamedTuple

from wordshard import _core
from wordshard.options import Path

PATH_TYPES = (str, bytes, os.PathLike)
# By what --help shows for the value. Any other value is a path.
TYPES = {"": bool, "N": int, "X": float, "NAME": str, "CODE": str, "SIZE": str, "TIME": str}


class Option(NamedTuple):
    name: str
    section: str
    help: str
    placeholder: str
    choices: list[str]
    default: object
    takes_many: bool
    required: bool

    @property
    def keyword(self) -> str:
        return self.name.replace("-", "_")

    def parameter(self) -> inspect.Parameter:
        kind = Literal[*self.choices] if self.choices else TYPES.get(self.placeholder, Path)
        return inspect.Parameter(
            self.keyword,
            inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty if self.required else self.default,
            annotation=Path | Iterable[Path] if self.takes_many else kind,
        )

    def description(self) -> str:
        text = re.sub(r"--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), self.help)
        default = f" Default: {self.default!r}." if self.default else ""
        line = f"{self.keyword}: {text}{default}"
        return textwrap.fill(line, 96, initial_indent="    ", subsequent_indent=" " * 8)


OPTIONS = [Option(*declared) for declared in _core.train_options()]


def manual() -> str:
    return "\n\n".join(
        "\n".join([f"{section}:", *(option.description() for option in options)])
        for section, options in groupby(OPTIONS, lambda option: option.section)
    )


def named_values(given: Mapping[str, object]) -> Iterator[tuple[str, bytes]]:
    """As the library takes them. None leaves an option out, but False sets it."""
    lists = {option.keyword for option in OPTIONS if option.takes_many}
    files = {option.keyword for option in OPTIONS if option.placeholder == "FILE"}
    for keyword, value in given.items():
        if value is None:
            continue
        if isinstance(value, PATH_TYPES):
            yield keyword, os.fsencode(value)
        elif keyword in lists:
            yield from ((keyword, path) for path in _paths(keyword, value))
        elif isinstance(value, Iterable):
            wanted = "the path of a file" if keyword in files else "one value"
            raise TypeError(f"{keyword} takes {wanted}, not a {type(value).__name__}.")
        elif isinstance(value, bool):
            yield keyword, b"yes" if value else b"no"
        else:
            yield keyword, str(value).encode()


def _paths(keyword: str, value: object) -> Iterator[bytes]:
    paths = value if isinstance(value, Iterable) and not isinstance(value, io.IOBase) else [value]
    for path in paths:
        if not isinstance(path, PATH_TYPES):
            remedy = " Give text or lists of tokens as sentences=." if keyword == "corpus" else ""
            raise TypeError(f"{keyword} takes paths, not a {type(path).__name__}.{remedy}")
        yield os.fsencode(path)
