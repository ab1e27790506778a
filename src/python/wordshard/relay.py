"""Runs work on a thread of its own, while the caller's thread does what that work asks of it.

The caller's thread thus stays free to take Ctrl-C, and runs all of the user's code. What the work
sets for its threads, such as OpenMP's pool and thread count, ends with them.
"""

import atexit
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import TypeVar

Result = TypeVar("Result")
# Work that cannot stop at once, such as a write to disk, is left to end in the background.
SECONDS_TO_STOP = 0.5
SECONDS_TO_STOP_AT_EXIT = 10


class Relay:
    def __init__(self) -> None:
        self._tasks: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._answers: SimpleQueue[object] = SimpleQueue()
        self._abandoned = False

    def post(self, task: Callable[[], object]) -> None:
        """Has the caller's thread run the task, in its turn."""
        self._tasks.put(task)

    def ask(self, task: Callable[[], object]) -> object:
        """Also waits for its result, which is None if the caller has left. For one thread only."""
        if self._abandoned:
            return None
        self.post(lambda: self._answers.put(task()))
        return self._answers.get()

    def run(self, work: Callable[[], Result], cancel: Callable[[], None]) -> Result:
        """If a task or a signal handler raises, cancels the work and raises that."""
        outcome: Future[Result] = Future()
        thread = threading.Thread(
            target=self._work, args=(work, outcome), name="wordshard", daemon=True
        )
        try:
            thread.start()
            while not (outcome.done() and self._tasks.empty()):
                self._serve()
        except BaseException:
            cancel()
            self._abandoned = True
            self._answers.put(None)
            raise
        finally:
            if thread.is_alive():
                thread.join(SECONDS_TO_STOP)
            if thread.is_alive():
                atexit.register(thread.join, SECONDS_TO_STOP_AT_EXIT)
        return outcome.result()

    def _serve(self) -> None:
        try:
            # A signal that reaches another thread does not end this wait.
            task = self._tasks.get(timeout=0.1)
        except Empty:
            return
        task()

    def _work(self, work: Callable[[], Result], outcome: "Future[Result]") -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)
        self.post(lambda: None)  # Wakes the caller.
