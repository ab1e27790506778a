"""Keeps a file's contents within reach after its name is deleted or given to another."""

import os
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class HeldFile:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path).absolute()
        self._descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._opened = os.fstat(self._descriptor)

    def touched(self) -> bool:
        """Whether it may have been changed in place since it was opened."""
        now = os.fstat(self._descriptor)
        return (now.st_size, now.st_mtime_ns) != (self._opened.st_size, self._opened.st_mtime_ns)

    @contextmanager
    def named(self) -> Iterator[bytes]:
        """A path with the file's contents."""
        if self._path.exists() and os.path.samestat(self._path.stat(), self._opened):
            yield bytes(self._path)
            return
        with tempfile.NamedTemporaryFile(suffix=".h5") as copy:
            done = 0
            while sent := os.sendfile(copy.fileno(), self._descriptor, done, 1 << 30):
                done += sent
            yield os.fsencode(copy.name)
