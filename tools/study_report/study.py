"""A study's cells, gathered into models, and the comparisons between those."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from study_report.inference import LEVEL, Estimate, difference, estimate, holm
from study_report.measures import Array, Measure, Score, scores_of


@dataclass(eq=False)
class Model:
    """One setting of one series, with a cell for each seed."""

    series: str
    line: str  # The series, with its swept settings other than the window.
    label: str
    settings: dict[str, Any]
    cells: list[Any] = field(default_factory=list)
    scores: list[dict[Measure, Score]] = field(default_factory=list)

    def samples(self, measure: Measure) -> Array:
        return np.array([scores[measure].values for scores in self.scores])

    def estimate(self, measure: Measure) -> Estimate:
        return estimate(self.samples(measure), self.scores[0][measure].units)

    def less(self, other: "Model", measure: Measure) -> Estimate:
        units = self.scores[0][measure].units
        return difference(self.samples(measure), other.samples(measure), units)

    def merit(self, measure: Measure) -> float:
        value = self.samples(measure)[:, 0].mean() * (-1 if measure.lower_is_better else 1)
        return float(value) if np.isfinite(value) else -np.inf

    @property
    def cost_note(self) -> str:
        """Why the cost is not that of one whole run of its own, if it is not."""
        return next((cell["cost_note"] for cell in self.cells if "cost_note" in cell), "")

    def cost(self, name: str) -> float:
        """The mean over the seeds. NaN for published vectors."""
        values = [cell[name] for cell in self.cells if name in cell]
        return float(np.mean(values)) if values else np.nan


@dataclass(frozen=True)
class Comparison:
    better: Model
    worse: Model
    difference: Estimate
    adjusted_p: float

    @property
    def decided(self) -> bool:
        return self.adjusted_p < LEVEL


@dataclass(eq=False)
class Panel:
    """Models that are set side by side. For each measure, their pairs are one family of tests."""

    name: str
    models: list[Model]

    def ranked(self, measure: Measure) -> list[Model]:
        return sorted(self.models, key=lambda model: -model.merit(measure))

    def comparisons(self, measure: Measure) -> list[Comparison]:
        pairs = list(
            combinations((m for m in self.ranked(measure) if m.merit(measure) > -np.inf), 2)
        )
        gaps = [a.less(b, measure) for a, b in pairs]
        adjusted = holm([gap.p_value for gap in gaps])
        return [
            Comparison(*pair, gap, p) for pair, gap, p in zip(pairs, gaps, adjusted, strict=True)
        ]

    def leaders(self, measure: Measure) -> list[Model]:
        """The best, and those that it was not shown to beat."""
        best = self.ranked(measure)[0]
        against_best = [test for test in self.comparisons(measure) if test.better is best]
        return [best, *(test.worse for test in against_best if not test.decided)]

    def verdict(self, measure: Measure) -> str:
        if not np.isfinite(self.ranked(measure)[0].merit(measure)):
            return "no score"
        leaders = [self.short_label(model) for model in self.leaders(measure)]
        if len(leaders) == 1:
            return f"{leaders[0]} wins" if len(self.models) > 1 else ""
        return "tie of all" if len(leaders) == len(self.models) else "tie: " + "; ".join(leaders)

    def short_label(self, model: Model) -> str:
        alone = [other.series for other in self.models].count(model.series) == 1
        return model.series if alone else model.label


class Study:
    def __init__(self, folder: Path) -> None:
        self.facts = json.loads((folder / "study.json").read_text("utf-8", "replace"))
        self.failures = [cell for cell in self.facts["cells"] if "failure" in cell]
        models: dict[tuple[str, str], Model] = {}
        for cell in self.facts["cells"]:
            if "failure" in cell:
                continue
            items = json.loads((folder / cell["scores"]).read_text("utf-8", "replace"))
            blank = Model(cell["series"], cell["line"], cell["label"], cell["settings"])
            model = models.setdefault((cell["series"], cell["label"]), blank)
            model.cells.append(cell | {"map": items["map"]})
            model.scores.append(scores_of(items))
        self.models = list(models.values())
        self.measures = list(self.models[0].scores[0]) if self.models else []
        self.summaries = [measure for measure in self.measures if measure.summary]
        self.series: dict[str, list[Model]] = defaultdict(list)
        for model in self.models:
            self.series[model.series].append(model)

    @property
    def windows(self) -> list[int]:
        """Empty unless some series varies its window."""
        by_series = [{m.settings.get("window") for m in ms} - {None} for ms in self.series.values()]
        varied = any(len(windows) > 1 for windows in by_series)
        return sorted({w for windows in by_series for w in windows if w}) if varied else []

    def panels(self) -> list[Panel]:
        """One for each window, if that varies. Published vectors stand in all."""
        return [
            Panel(f"window {w}", [m for m in self.models if m.settings.get("window", w) == w])
            for w in self.windows
        ] or [Panel("all models", self.models)]

    def best_of_each_series(self) -> Panel:
        """By the first summary measure."""
        best = [Panel("", models).ranked(self.summaries[0])[0] for models in self.series.values()]
        return Panel("the best of each series", best)
