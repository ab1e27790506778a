"""Tables of the cells that failed, and of warnings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from study_report.study import Study
from study_report.tables import Table

NUMBER = re.compile(r"(?<= )(-?\d+(?:\.\d+)?(?:e[+-]\d+)?)(?=[.,;:]?(?: |$))")
GROUPS = ("series", "label")  # Of cells, the larger first.


def span(numbers: list[str]) -> str:
    low, high = min(numbers, key=float), max(numbers, key=float)
    return low if low == high else f"{low} to {high}"


def merged(messages: list[str]) -> str:
    """Takes messages that differ only in their numbers."""
    pieces = zip(*map(NUMBER.split, messages), strict=True)
    return "".join(span(list(piece)) if i % 2 else piece[0] for i, piece in enumerate(pieces))


def messages_of(cells: list[Any], key: str) -> Iterator[tuple[str, list[int]]]:
    """Each with its cells' places. A model's seeds have their own losses, but share a message."""
    alike: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)
    for place, cell in enumerate(cells):
        text: str = cell.get(key, "")
        for message in filter(None, text.split("\n") if key == "warnings" else [text]):
            alike[cell["label"], *NUMBER.split(message)[::2]][place] = message
    for by_place in alike.values():
        yield merged(list(by_place.values())), list(by_place)


def table_of(cells: list[Any], key: str, title: str, heading: str) -> Table:
    """A row for each message. It names a whole series or model where all its cells have it."""
    members: dict[tuple[str, str], set[int]] = defaultdict(set)
    for place, cell in enumerate(cells):
        for group in GROUPS:
            members[group, cell[group]].add(place)
    having: dict[str, set[int]] = defaultdict(set)
    for message, places in messages_of(cells, key):
        having[message].update(places)

    def name(cell: Any, among: set[int]) -> str:
        whole: list[str] = [cell[g] for g in GROUPS if members[g, cell[g]] <= among]
        return whole[0] if whole else f"{cell['label']}, seed {cell['settings']['seed']}"

    rows = [
        ["; ".join(dict.fromkeys(name(cells[place], among) for place in sorted(among))), message]
        for message, among in having.items()
    ]
    return Table(title, ["Models", heading], rows, prose={1})


def trouble_tables(study: Study) -> list[Table]:
    kinds = [("failure", "Failed cells", "Cause"), ("warnings", "Warnings", "Warning")]
    tables = [table_of(study.facts["cells"], *kind) for kind in kinds]
    return [table for table in tables if table.rows]
