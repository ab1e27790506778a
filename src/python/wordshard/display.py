"""Shows a run's progress on standard error."""

import shutil
import sys


class Display:
    """A bar in a terminal or a notebook. Elsewhere only lines, and only if they are asked for."""

    def __init__(self, wanted: bool | None) -> None:
        self._stream = stream = sys.stderr
        self._in_notebook = type(stream).__module__.startswith("ipykernel")
        redraws = self._in_notebook or (stream is not None and stream.isatty())
        self._lines = redraws if wanted is None else wanted and stream is not None
        self._bars = self._lines and redraws
        self._bar_width = 0

    def bar(self, text: str) -> None:
        if not self._bars:
            return
        if not self._in_notebook:  # A line that wraps cannot be drawn over.
            text = text[: shutil.get_terminal_size().columns - 1]
        self._write("\r" + text.ljust(self._bar_width))
        self._bar_width = len(text)

    def line(self, text: str) -> None:
        if self._lines:
            self.clear()
            self._write(text + "\n")

    def clear(self) -> None:
        if self._bar_width:
            self._write("\r" + " " * self._bar_width + "\r")
        self._bar_width = 0

    def _write(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()
