"""A study's cells, gathered into models, and the comparisons between those."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from study_report.inference import LEVEL, Estimate, difference, estimate, holm, jackknifed
from study_report.scores import Array, Measure, Score, read_scores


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
        rows = np.array([scores[measure].values for scores in self.scores])
        return jackknifed(rows) if measure.task == "stability" else rows

    def estimate(self, measure: Measure) -> Estimate:
        if measure not in self.scores[0]:  # One seed has no stability.
            return Estimate(np.nan, np.nan, 1)
        return estimate(self.samples(measure), self.scores[0][measure].units)

    def less(self, other: "Model", measure: Measure) -> Estimate:
        units = self.scores[0][measure].units
        return difference(self.samples(measure), other.samples(measure), units)

    def merit(self, measure: Measure) -> float:
        if measure not in self.scores[0]:
            return -np.inf
        value = np.mean([scores[measure].values[0] for scores in self.scores])
        value *= -1 if measure.lower_is_better else 1
        return float(value) if np.isfinite(value) else -np.inf

    def spans_seeds(self, measure: Measure) -> bool:
        """Whether its interval allows for the seeds. Two give just one value of stability."""
        return len(self.cells) > (2 if measure.task == "stability" else 1)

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
    tested: dict[Measure, list[Comparison]] = field(default_factory=dict)

    def ranked(self, measure: Measure) -> list[Model]:
        """Those that have this score, best first."""
        scored = [model for model in self.models if model.merit(measure) > -np.inf]
        return sorted(scored, key=lambda model: -model.merit(measure))

    def comparisons(self, measure: Measure) -> list[Comparison]:
        if measure not in self.tested:
            pairs = list(combinations(self.ranked(measure), 2))
            gaps = [a.less(b, measure) for a, b in pairs]
            adjusted = holm([gap.p_value for gap in gaps])
            self.tested[measure] = [
                Comparison(*pair, gap, p)
                for pair, gap, p in zip(pairs, gaps, adjusted, strict=True)
            ]
        return self.tested[measure]

    def against_best(self, measure: Measure) -> list[Comparison]:
        return self.comparisons(measure)[: len(self.ranked(measure)) - 1]

    def others_differ(self, measure: Measure) -> Comparison | None:
        """The clearest result among the rest, where the best is too uncertain to beat any."""
        if self.leaders(measure):
            return None
        decided = [test for test in self.comparisons(measure) if test.decided]
        return min(decided, key=lambda test: test.adjusted_p) if decided else None

    def leaders(self, measure: Measure) -> list[Model]:
        """The best, and those that it was not shown to beat. Empty if it beat none."""
        tests = self.against_best(measure)
        if not any(test.decided for test in tests):
            return []
        return [tests[0].better, *(test.worse for test in tests if not test.decided)]

    def verdict(self, measure: Measure) -> str:
        scored, leaders = len(self.ranked(measure)), self.leaders(measure)
        if scored < 2:
            return "" if scored else "no score"
        if len(leaders) == 1:
            return f"{self.short_label(leaders[0])} wins"
        if np.isnan(self.against_best(measure)[0].difference.error):
            return "too few items"
        if self.others_differ(measure):
            return "no clear best"
        return f"tie of {len(leaders) or 'all'}" if scored > 2 else "tie"

    def short_label(self, model: Model) -> str:
        for name in ("series", "line"):
            if [getattr(other, name) for other in self.models].count(getattr(model, name)) == 1:
                return str(getattr(model, name))
        return model.label


class Study:
    def __init__(self, folder: Path) -> None:
        self.facts = json.loads((folder / "study.json").read_text("utf-8", "replace"))
        models: dict[tuple[str, str], Model] = {}
        for cell in self.facts["cells"]:
            if "failure" in cell:
                continue
            scored = json.loads((folder / cell["scores"]).read_text("utf-8", "replace"))
            blank = Model(cell["series"], cell["line"], cell["label"], cell["settings"])
            model = models.setdefault((cell["series"], cell["label"]), blank)
            model.cells.append(cell | {"map": scored["map"]})
            model.scores.append(read_scores(scored["measures"] + cell["among_seeds"]))
        self.models = list(models.values())
        # Any model's score tells how many of the items are covered.
        self.coverage = {key: score for m in self.models for key, score in m.scores[0].items()}
        self.measures = list(self.coverage)
        self.headlines = [measure for measure in self.measures if measure.role == "headline"]
        self.summaries = [measure for measure in self.measures if measure.role != "detail"]
        self.series: dict[str, list[Model]] = defaultdict(list)
        for model in self.models:
            self.series[model.series].append(model)

    @cached_property
    def windows(self) -> list[int]:
        """Empty unless some series varies its window."""
        by_series = [{m.settings.get("window") for m in ms} - {None} for ms in self.series.values()]
        varied = any(len(windows) > 1 for windows in by_series)
        return sorted({w for windows in by_series for w in windows if w}) if varied else []

    @cached_property
    def panels(self) -> list[Panel]:
        """One for each window, if that varies. Published vectors stand in all."""
        return [
            Panel(f"window {w}", [m for m in self.models if m.settings.get("window", w) == w])
            for w in self.windows
        ] or [Panel("all models", self.models)]

    @cached_property
    def best_of_each_series(self) -> Panel:
        """By the first headline measure."""

        def merit(model: Model) -> list[float]:
            return [model.merit(measure) for measure in self.headlines]

        best = [max(models, key=merit) for models in self.series.values()]
        return Panel("the best of each series", best)

    @cached_property
    def main_panel(self) -> Panel:
        """The models that the headline compares."""
        if not self.windows:
            return self.panels[0]
        alone = len(self.series) == 1
        return Panel("all models", self.models) if alone else self.best_of_each_series

    @property
    def chooses(self) -> bool:
        """Whether the headline leaves some models out."""
        return bool(self.headlines) and self.main_panel is self.best_of_each_series

    def heading(self, measure: Measure) -> str:
        if measure.role == "headline" and measure.task != "analogy":
            return {
                "similarity": "Similarity, weighted Spearman × 100",
                "synonyms": "Synonyms, distinct hits",
                "stability": "Stability, % of neighbours shared",
            }[measure.task]
        if measure.role == "headline":
            alone = sum(other.task == "analogy" for other in self.headlines) == 1
            return "Analogies, % right" if alone else f"Analogies of {measure.dataset}, % right"
        return f"{measure.task.capitalize()}, {measure.dataset}: {measure.metric}"
