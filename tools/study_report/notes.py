"""What stands beneath a table, so that it can be read in a paper without the rest."""

from study_report.scores import Measure
from study_report.study import Study

SCORES = (
    "A score is the mean over the seeds ± half of its 95% interval, which allows for the seeds and "
    "for the choice of test items. Bold marks the best and those that tie with it, unless it beats "
    "none. A model wins if paired tests, with Holm's correction, put it ahead of every other; they "
    "can part models whose intervals overlap."
)
FEW_SEEDS = (
    "A † marks an interval for the test items alone, which may be too narrow: allowing for the "
    "seeds takes two of them, and three for stability."
)
HEADLINES = {
    "similarity": "Similarity is the mean of the sets' correlations, each weighted by the pairs "
    "that it covers. A pair that is in several sets is shared among them.",
    "synonyms": "A synonym hit is a rated partner among a word's nearest. Distinct hits count a "
    "pair once, however many sets have it.",
    "stability": "Stability is the share of a word's nearest neighbours that two seeds have in "
    "common, among the words that all models of its corpus have. It shows how far one run's "
    "neighbours can be trusted, not how good they are.",
}
DETAILS = {
    "similarity": "The mean counts all sets alike, and the weighted mean by the pairs covered.",
    "analogy": "Micro pools the questions, and macro is the mean of the sections.",
}


def summary_note(study: Study) -> str:
    measures, tasks = study.headlines, {measure.task for measure in study.headlines}
    parts = [SCORES]
    if not all(model.spans_seeds(measure) for model in study.models for measure in measures):
        parts.append(FEW_SEEDS)
    parts += [text for task, text in HEADLINES.items() if task in tasks]
    if study.chooses:
        parts.append("The first score chooses the best of a series, which flatters it a little.")
    return " ".join(parts)


def detail_note(measure: Measure) -> str:
    return "Lower is better." if measure.lower_is_better else DETAILS.get(measure.task, "")
