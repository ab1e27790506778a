"""Tables of every setting, so that a reader can repeat the study."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from study_report.study import Model, Study
from study_report.tables import Table, in_groups


def shown(settings: dict[str, Any]) -> dict[str, str]:
    """By option's name, as a config would give them."""
    return {
        key.replace("_", "-"): f"{value:g}" if isinstance(value, float) else str(value) or "none"
        for key, value in settings.items()
    }


@cache
def settings_of(model: Model) -> dict[str, str]:
    seeds = [str(cell["settings"]["seed"]) for cell in model.cells if "seed" in model.settings]
    return shown(model.settings) | ({"seed": ", ".join(seeds)} if seeds else {})


def values_of(name: str, models: list[Model]) -> set[str]:
    return {settings_of(model).get(name, "") for model in models}


def corpus_table(study: Study) -> Table:
    table = Table("Corpora as they were read", ["", "Tokens", "Words", "Checksum"])
    for text in study.facts["texts"]:
        sizes = [f"{text[key]:,}" for key in ("tokens", "words")]
        table.rows.append([text["label"], *sizes, text["checksum"]])
    table.note = "Tokens of words that are not in the vocabulary are left out."
    return table


def settings_tables(study: Study) -> Iterator[Table]:
    yield corpus_table(study)
    trained = [model for model in study.models if "seed" in model.settings]
    names = sorted({name for model in study.models for name in settings_of(model)})
    common = [n for n in names if len(values := values_of(n, trained)) == 1 and "" not in values]
    rows = [[name, settings_of(trained[0])[name]] for name in common]
    rows += map(list, shown(study.facts["tests"]).items())
    yield Table("Settings of all models, and of the scoring", ["", "Value"], rows, prose={1})

    def entry(name: str, models: list[Model]) -> str:
        values = list(dict.fromkeys(settings_of(model).get(name, "") for model in models))
        return ", ".join(values) if len(", ".join(values)) < 25 or len(values) == 1 else "varies"

    names = [name for name in names if name not in common]
    several = len(study.series) > 1 or not trained
    for columns, suffix in in_groups(len(study.series) if names and several else 0):
        series = dict(list(study.series.items())[columns])
        rows = [[name, *(entry(name, models) for models in series.values())] for name in names]
        rows = [row for row in rows if any(row[1:])]
        note = "" if all(map(all, rows)) else "A gap is a setting that the series does not use."
        yield Table(f"Settings of each series{suffix}", ["", *series], rows, note=note)
    for title, models in study.series.items():
        varied = [name for name in names if len(values_of(name, models)) > 1]
        if several and len(varied) == 1 and entry(varied[0], models) != "varies":
            continue
        for columns, suffix in in_groups(len(varied)):
            rows = [
                [model.label, *(settings_of(model).get(name, "") for name in varied[columns])]
                for model in models
            ]
            yield Table(f"Settings that vary in {title}{suffix}", ["", *varied[columns]], rows)
