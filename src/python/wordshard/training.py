"""Training. The library checks the options and does the work."""

import inspect
import logging
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from itertools import takewhile
from pathlib import Path

from wordshard import _core
from wordshard.display import Display
from wordshard.errors import Error
from wordshard.model import Model
from wordshard.relay import Relay
from wordshard.train_options import OPTIONS, PATH_TYPES, manual, named_values

TrainingState = _core.TrainingState
LOG = logging.getLogger("wordshard")
PACKAGE = Path(__file__).parent
TEXT_KEYWORDS = ("corpus", "counts", "config")  # A config file may name the text.


class TrainingWarning(UserWarning):
    """An option has no effect, or the vectors are likely to be poor."""


class _Listener:
    """The library calls this from its own threads."""

    def __init__(
        self,
        sentences: _core.Sentences,
        on_epoch: Callable[[TrainingState], object] | None,
        display: Display,
    ) -> None:
        self.relay = Relay()
        self._sentences, self._on_epoch, self._display = sentences, on_epoch, display

    def fill(self, batch: _core.TextBatch) -> bool:
        return bool(self.relay.ask(lambda: self._sentences.fill(batch)))

    def note(self, line: str) -> None:
        self.relay.post(lambda: self._tell(line))

    def warning(self, line: str) -> None:
        self.relay.post(lambda: self._warn(line))

    def progress(self, state: TrainingState) -> None:
        self.relay.post(lambda: self._display.bar(state.bar()))

    def epoch(self, state: TrainingState) -> None:
        self.note(str(state))
        if self._on_epoch is not None:
            self.relay.ask(partial(self._on_epoch, state))

    def open(self, path: bytes) -> Model:
        return Model(os.fsdecode(path))

    def _tell(self, line: str) -> None:
        LOG.info("%s", line)
        self._display.line(line)

    def _warn(self, line: str) -> None:
        self._display.clear()
        folders = [Path(frame.filename).parent for frame in inspect.stack(0)]
        ours = list(takewhile(lambda folder: folder == PACKAGE, folders))
        warnings.warn(line, TrainingWarning, stacklevel=len(ours) + 1)


def train(
    sentences: Iterable[str | Iterable[str]] | None = None,
    *,
    on_epoch: Callable[[TrainingState], object] | None = None,
    progress: bool | None = None,
    **options: object,
) -> Model:
    """Trains word vectors on `corpus`, `counts` or `sentences`. Ctrl-C stops it.

    In Python only:
        sentences: Any iterable, which is read once. A str is a line of text, and a list holds
            tokens, which are never split.
        on_epoch: Gets a TrainingState after each epoch. What it raises ends the run.
        progress: Whether to show it. By default, only in a terminal or a notebook.

    The others are the options of 'wordshard train'. `output` may be left out, and `init` may be a
    Model. None leaves an option to its default, or to the preset.
    """
    if isinstance(sentences, PATH_TYPES):
        raise TypeError("sentences takes an iterable of sentences. Give a path as corpus=.")
    if on_epoch is not None and not callable(on_epoch):
        raise TypeError(f"on_epoch takes a function, not {on_epoch!r}.")
    if sentences is None and all(options.get(key) is None for key in TEXT_KEYWORDS):
        named = [key for key in options if key not in {option.keyword for option in OPTIONS}]
        unknown = f" There is no option {named[0]}=." if named else ""
        raise Error(
            "the text is missing. Give a path as corpus=, lines or lists of tokens as sentences=, "
            f"or a file from 'count' as counts=.{unknown}"
        )
    display = Display(progress)
    listener = _Listener(_core.Sentences(() if sentences is None else sentences), on_epoch, display)
    stop = _core.Cancellation()
    with ExitStack() as cleanup:
        cleanup.callback(display.clear)
        if isinstance(start := options.get("init"), Model):
            folder = cleanup.enter_context(tempfile.TemporaryDirectory())
            start.save(path := Path(folder, "model.h5"))
            options["init"] = path
        values = list(named_values(options))
        work = partial(_core.train, values, sentences is not None, listener, stop)
        model: Model = listener.relay.run(work, stop.ask)
    return model


def _add_declared_options(function: Callable[..., Model]) -> None:
    signature = inspect.signature(function)
    sentences, *own, _ = signature.parameters.values()
    parameters = [sentences, *(option.parameter() for option in OPTIONS), *own]
    vars(function)["__signature__"] = signature.replace(parameters=parameters)
    function.__doc__ = f"{inspect.getdoc(function)}\n\n{manual()}"


_add_declared_options(train)
