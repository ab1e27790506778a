"""Only methods/ and kernels/ know a method's name, options or layout."""

import json
import re

import h5py
import pytest

from harness import ROOT, refusal, run

# What the other modules may include of methods/.
INTERFACES = {"method_table", "method_options", "start", "stream_method", "block_method", "tiles"}
# These are programs too, and the code that reads or writes their files must name them.
PROGRAMS = "word2vec|fasttext|glove"
KNOWS_FORMATS = (
    "/model/|/cooc/count(_formats|s_file)|/app/(convert_command|shared_options)|/python/"
    "|/eval/evaluation.h|/app/eval_command"
)
# A model file's /subwords group has attributes of these names, whatever made it.
STORED = {"min-ngram", "max-ngram"}
# The keys in the file names of stored studies. No new method or option joins them.
FROZEN_LIST = r"(?s)kFirstOptions =.*?;"


def outside_sources():
    folders = ["src", "include", "tools/study_report"]
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    return {
        str(path.relative_to(ROOT)): re.sub(FROZEN_LIST, "", path.read_text())
        for path in paths
        if path.suffix in (".cc", ".h", ".py", ".pyi")
        and path.parent.name not in ("methods", "kernels")
    }


def defaults(method, *arguments):
    return json.loads(run("defaults", "--method", method, *arguments).stdout)


def method_names():
    described = " ".join(run("defaults", "--help").stdout.split())
    return re.search(r"What to train. One of: (.*?)\.", described)[1].split(", ")


def places(pattern, exempt="^$"):
    return [
        f"{name}: {found[0]}"
        for name, text in outside_sources().items()
        if not re.search(exempt, name)
        for found in re.finditer(pattern, text, re.I)
    ]


def test_no_other_module_names_a_method():
    names = method_names()
    assert len(names) >= 7
    own = [name for name in names if not re.fullmatch(PROGRAMS, name)]
    assert places("|".join([*own, "skip-gram"])) == []
    assert places(PROGRAMS, exempt=KNOWS_FORMATS) == []
    assert places(r"""["']method["']\W*[=!]= *["']|method\(\)\.(name|family) *[=!]=""") == []


def test_no_other_module_names_a_methods_options_or_layout():
    used = [set(defaults(method)) for method in method_names()]
    shared = set.intersection(*used) | {"weighting", "block_size"}  # Counting is cooc's.
    own = {key.replace("_", "-") for key in set.union(*used) - shared}
    assert {"x-max", "negative", "split-dim"} <= own
    assert places(rf"--({'|'.join(own)})\b") == []
    keys = [name.replace("-", "[-_]") for name in own - STORED if "-" in name]
    assert places(rf"""["']({"|".join(keys)})["']|\bOf<|["']positions/""") == []


def test_other_modules_include_only_the_methods_interfaces():
    pattern = rf'methods/(?!({"|".join(INTERFACES)})\.h)\w+\.h"'
    assert places(pattern) == ['src/model/fasttext_file.cc: methods/fasttext_arguments.h"']
    header = (ROOT / "include/wordshard/methods/fasttext_arguments.h").read_text()
    assert set(re.findall(r'#include "wordshard/(\w+)/', header)) == {"base"}


@pytest.mark.parametrize("method", ["cbow", "wove"])
def test_defaults_prints_what_training_records(method, corpus, output):
    run("train", "--method", method, "--corpus", corpus, "--output", output, "--dim", 4)
    with h5py.File(output) as model:
        printed = defaults(method, "--tokens", model["counts"][:].sum(), "--set", "dim=4")
        assert {"epochs", "learning_rate", "window"} <= set(printed)
        assert printed == {key: model.attrs[key] for key in printed}


def test_defaults_gives_the_reference_programs_values():
    printed = defaults("glove", "--set", "preset=reference")
    assert (printed["epochs"], printed["learning_rate"], printed["x_max"]) == (15, 0.05, 10)


@pytest.mark.parametrize(
    ("typed", "hint"),
    [(["-minn", 2], "use --min-ngram"), (["--negative", 0], "use --loss hierarchical")],
)
def test_a_method_gives_the_hints_for_its_options(typed, hint):
    assert hint in refusal("train", *typed)
