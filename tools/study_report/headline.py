"""The study's main results, in sentences."""

from collections.abc import Iterator
from math import comb

import numpy as np

from study_report.inference import LEVEL
from study_report.scores import Measure
from study_report.study import Comparison, Model, Study
from study_report.tables import with_margin

MOST_NAMES = 3


def named(model: Model) -> str:
    return f"“{model.label}”" if "," in model.label else model.label


def listed(models: list[Model]) -> str:
    names = [named(model) for model in models]
    if len(names) > MOST_NAMES + 1:
        names[MOST_NAMES:] = [f"{len(names) - MOST_NAMES} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def the_rest(models: list[Model]) -> str:
    return listed(models) if len(models) < MOST_NAMES else f"the other {len(models)}"


def lead(test: Comparison, measure: Measure) -> str:
    gap = test.difference
    margin = f" ± {gap.margin:.{measure.digits}f}" if np.isfinite(gap.margin) else ""
    return f"{abs(gap.value):.{measure.digits}f}{margin}"


def ahead(test: Comparison, measure: Measure) -> str:
    return f"{named(test.better)} is ahead of {named(test.worse)}, by {lead(test, measure)}"


def exceptions(study: Study, headline: Measure, tie: Comparison) -> Iterator[str]:
    """Single sets that part two models which tie overall, allowing for how many were tried."""
    parts = [
        measure
        for measure in study.measures
        if (measure.task, measure.role) == (headline.task, "detail")
        and measure.metric == headline.metric.removesuffix(", micro")
        and (headline.task != "analogy" or measure.dataset == headline.dataset)
    ]
    for part in parts:
        for test in study.main_panel.comparisons(part):
            same_pair = {test.better, test.worse} == {tie.better, tie.worse}
            if same_pair and test.adjusted_p * len(parts) < LEVEL:
                yield f" On {part.part or part.dataset} alone, {ahead(test, part)}."


def sentence(study: Study, measure: Measure) -> str:
    panel = study.main_panel
    ranked, tests = panel.ranked(measure), panel.against_best(measure)
    if not ranked:
        return "No model has this score."
    best = f"{named(ranked[0])} scores {with_margin(ranked[0], measure)}"
    if not tests:
        return f"{best}."
    ties = [test for test in tests if not test.decided]
    if not ties:
        result = "is the most stable" if measure.task == "stability" else "wins"
        gap = lead(tests[0], measure)
        return f"{best}, and {result}. It is ahead of {named(ranked[1])} by {gap}."
    if not np.isfinite(ties[0].difference.margin):
        return f"{best}, but too few items are covered to compare the models."
    beaten = [test.worse for test in tests if test.decided]
    tied = [test.worse for test in ties]
    text = f"{best}, and ties with {listed(tied) if beaten else the_rest(tied)}."
    if beaten:
        text += f" It is ahead of {the_rest(beaten)}."
    if clear := panel.others_differ(measure):
        text += f" But {ahead(clear, measure)}."
    return text + "".join(exceptions(study, measure, ties[0]))


def passed_over(study: Study, measure: Measure) -> str:
    """The first score chooses the best of a series, so on another a better one may be left out."""
    chosen = study.main_panel.ranked(measure)
    top = max(study.models, key=lambda model: model.merit(measure))
    if not chosen or top in chosen:
        return ""
    if top.less(chosen[0], measure).p_value * comb(len(study.models), 2) >= LEVEL:
        return ""
    return f" Of all models, {named(top)} scores {with_margin(top, measure)}, which is better."


def headline(study: Study) -> list[tuple[str, str]]:
    """A heading and a sentence or two for each headline measure."""
    return [
        (study.heading(measure), sentence(study, measure) + passed_over(study, measure))
        for measure in study.headlines
    ]
