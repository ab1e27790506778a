"""The report as one HTML page."""

import html
from itertools import count

from study_report.headline import headline
from study_report.markup import as_html
from study_report.plots import Plot
from study_report.study import Study
from study_report.tables import Table
from study_report.trouble import span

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
ONLY_COSTS = "This study has only costs. For scores, name test sets, or train two seeds or more."


def seeds_of(study: Study) -> str:
    trained = [model for model in study.models if "seed" in model.settings]
    if not trained:
        return ""
    counts = [len(model.cells) for model in trained]
    seeds = span([str(count) for count in counts]) + (" seeds" if max(counts) > 1 else " seed")
    resampled = all(model.settings.get("resample") == "true" for model in trained)
    each = ", each on its own bootstrap sample of the lines" if resampled else ""
    return f", with {seeds} a model{each}"


def about(study: Study) -> str:
    texts = study.facts["texts"]
    source = ", ".join(dict.fromkeys(text["corpus"] for text in texts))
    source += f" ({texts[0]['tokens']:,} tokens)" if len(texts) == 1 else ""
    trainers = {cell.get("wordshard_version") for cell in study.facts["cells"]} - {None}
    scorer = study.facts["version"]
    versions = " and ".join(sorted(trainers)) or scorer
    parts = [f"Trained by wordshard {versions} on {source}{seeds_of(study)}."]
    if any(measure.task != "stability" for measure in study.measures):
        parts.append(f"The tests use the {study.facts['words']:,} words that all models share.")
    if trainers - {scorer}:
        parts.append(f"The scores are by version {scorer}.")
    if study.models and not study.headlines:
        parts.append(ONLY_COSTS)
    if study.chooses:
        parts.append("These results are for the best of each series:")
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
