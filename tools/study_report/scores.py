"""The scores as the program wrote them. None is computed here.

A score's first value is on the test items as they are, and the others are on bootstrap samples of
them. All models get the same samples, so the values of any two pair up.
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Measure:
    task: str
    dataset: str
    part: str
    metric: str
    role: str  # "headline", "paper" for a total that a paper gives, or "detail".
    lower_is_better: bool

    @property
    def title(self) -> str:
        return f"{self.task}, {self.part or self.dataset}: {self.metric}"

    @property
    def digits(self) -> int:
        return 0 if self.metric == "hits" else 2 if self.lower_is_better else 1


@dataclass(frozen=True)
class Score:
    values: Array
    used: int
    total: int
    units: int  # How many things were resampled.


def read_scores(entries: list[Any]) -> dict[Measure, Score]:
    def measure(entry: Any) -> Measure:
        return Measure(**{field.name: entry[field.name] for field in fields(Measure)})

    return {
        measure(entry): Score(
            np.array(entry["values"], float), entry["used"], entry["total"], entry["units"]
        )
        for entry in entries
    }
