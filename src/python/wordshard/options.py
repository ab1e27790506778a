"""Keyword arguments as a command line, so that the C++ declarations check and explain them."""

import os
from collections.abc import Mapping

Path = str | os.PathLike[str]


def arguments(options: Mapping[str, object]) -> list[bytes]:
    """None and False leave an option out. A list gives it once for each element."""
    line: list[str | bytes] = []
    for key, given in options.items():
        flag = "--" + key.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                line.append(flag)
            elif value is not None and value is not False:
                text = os.fsdecode(value) if isinstance(value, bytes | os.PathLike) else value
                line.append(f"{flag}={text}")
    return [os.fsencode(argument) for argument in line]
