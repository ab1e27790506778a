"""The report as one HTML page."""

import html
from itertools import count

from study_report.headline import headline
from study_report.markup import as_html
from study_report.plots import Plot
from study_report.study import Study
from study_report.tables import Table

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72em; margin: 2em auto; padding: 0 1em; }
p, li, figcaption { max-width: 54em; }
li { margin: .3em 0; }
nav a { margin-right: 1em; }
h2 { margin-top: 1.6em; }
h3 { font-size: 15px; margin: 0 0 .4em; }
.table { overflow-x: auto; margin: 1.5em 0; break-inside: avoid; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: .25em .7em; text-align: right; border-bottom: 1px solid #ddd; }
th { vertical-align: bottom; max-width: 11em; border-bottom-color: #555; }
td { white-space: nowrap; vertical-align: top; }
.words { text-align: left; white-space: normal; max-width: 48em; }
.note, figcaption { font-size: 13px; color: #444; margin: .5em 0; }
figure { margin: 2.5em 0; break-inside: avoid; }
svg { max-width: 100%; height: auto; }
"""
HOW_TO_READ = """A score is the mean over seeds ± half of its 95% interval, which allows for the
seeds and for the choice of test items; † marks one seed, and so the items alone. A model wins only
if a paired test, with Holm's correction, puts it ahead of every other beside it. That test can part
models whose intervals overlap. Bold marks the best and those that tie with it."""
MEANINGS = {
    "similarity": "Similarity is the mean of the sets' correlations, each weighted by the pairs "
    "that it covers. A pair that is in several sets is shared among them.",
    "synonyms": "A synonym hit is a rated partner among a word's nearest. Distinct hits count a "
    "pair once, however many sets have it. For average rank, lower is better.",
    "stability": "Stability is the share of a word's nearest neighbours that two seeds have in "
    "common, among the words that all models of its corpus have. It shows how far one run's "
    "neighbours can be trusted, not how good they are.",
}


def chooses(study: Study) -> bool:
    return bool(study.headlines) and study.main_panel is study.best_of_each_series


def about(study: Study) -> str:
    texts = study.facts["texts"]
    source = ", ".join(dict.fromkeys(text["corpus"] for text in texts))
    source += f", with {texts[0]['tokens']:,} tokens" if len(texts) == 1 else ""
    trainers = {cell.get("wordshard_version") for cell in study.facts["cells"]} - {None}
    scorer = study.facts["version"]
    return (
        f"Trained by wordshard {' and '.join(sorted(trainers)) or scorer} on {source}. "
        f"All models are scored{f' by {scorer}' if trainers - {scorer} else ''} "
        f"on the {study.facts['words']:,} words that they share."
        + (" These results are for the best of each series:" if chooses(study) else "")
    )


def how_to_read(study: Study) -> str:
    if not study.headlines:
        return "This study has only costs. For scores, name test sets, or train two seeds or more."
    tasks = {measure.task for measure in study.headlines}
    parts = [HOW_TO_READ, *(text for task, text in MEANINGS.items() if task in tasks)]
    if chooses(study):
        parts.append("The first score chooses the best of a series, which flatters it a little.")
    return " ".join(parts)


def unbroken(text: str) -> str:
    return text.replace(" ± ", "&nbsp;±&nbsp;")


def figure(plot: Plot, number: int) -> str:
    return (
        f"<figure>{plot.svg[plot.svg.index('<svg') :]}"
        f"<figcaption><b>Figure {number}.</b> {html.escape(plot.caption)}</figcaption></figure>\n"
    )


def page(study: Study, sections: dict[str, list[Table]], plots: list[Plot]) -> str:
    numbers = count(1)
    bodies = {}
    for name, tables in sections.items():
        bodies[name] = "".join(as_html(table, next(numbers)) for table in tables)
        if name == "Results":
            bodies[name] += f'<p class="note">{how_to_read(study)}</p>\n' if study.models else ""
            bodies["Figures"] = "".join(map(figure, plots, count(1)))
    anchors = {name: name.lower().replace(" ", "-") for name, body in bodies.items() if body}
    links = " ".join(f'<a href="#{anchor}">{name}</a>' for name, anchor in anchors.items())
    results = "".join(
        f"<li><b>{html.escape(heading)}.</b> {unbroken(html.escape(text))}</li>\n"
        for heading, text in headline(study)
    )
    title = html.escape(study.facts["name"])
    return (
        f'<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{title}</title>\n'
        f"<style>{STYLE}</style>\n<h1>{title}</h1>\n<p>{html.escape(about(study))}</p>\n"
        f"<ul>\n{results}</ul>\n<nav>{links}</nav>\n"
        + "".join(f'<h2 id="{anchors[name]}">{name}</h2>\n{bodies[name]}' for name in anchors)
        + "</html>\n"
    )
