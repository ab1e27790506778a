"""Wall time and peak memory of a command and all that it starts."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float
    output: str

    def then(self, later: "Cost") -> "Cost":
        return Cost(self.seconds + later.seconds, max(self.peak_mb, later.peak_mb), later.output)


def tree_kib(pid: int) -> int:
    """The proportional set size, in which a page that processes share counts once in all."""
    folder = Path(f"/proc/{pid}")
    try:
        rollup = (folder / "smaps_rollup").read_text()
        children = " ".join(path.read_text() for path in folder.glob("task/*/children"))
    except OSError:  # It has just ended.
        return 0
    own = sum(int(line.split()[1]) for line in rollup.splitlines() if line.startswith("Pss:"))
    return own + sum(tree_kib(int(child)) for child in children.split())


def measure(
    command: Sequence[object],
    environment: Mapping[str, str],
    folder: Path,
    stdin: Path = Path("/dev/null"),
    stdout: Path | None = None,
) -> Cost:
    arguments = [str(argument) for argument in command]
    peak_kib = 0
    ended = threading.Event()

    def watch(pid: int) -> None:
        nonlocal peak_kib
        while not ended.wait(SAMPLE_SECONDS):
            peak_kib = max(peak_kib, tree_kib(pid))

    with (
        stdin.open("rb") as source,
        tempfile.TemporaryFile() as messages,
        (stdout or Path("/dev/null")).open("wb") as results,
    ):
        start = time.monotonic()
        process = subprocess.Popen(
            arguments, env=environment, cwd=folder, stdin=source, stdout=results, stderr=messages
        )
        threading.Thread(target=watch, args=(process.pid,), daemon=True).start()
        status = process.wait()
        seconds = time.monotonic() - start
        ended.set()
        messages.seek(0)
        output = messages.read().decode(errors="replace")
    if status != 0:
        sys.exit(f"{' '.join(arguments)} failed:\n{output[-2000:]}")
    return Cost(seconds, peak_kib * 1024 / 1e6, output)
