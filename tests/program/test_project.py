"""The layout of the source, and the manual's examples."""

import re
import shutil
import subprocess
import sys

import pytest

from harness import BUILD, ENVIRONMENT, ROOT, run, topic_text, topic_words

MODULES = [
    *("base", "kernels", "comm", "store", "text", "prepare", "cooc"),
    *("model", "methods", "eval", "compare", "job", "loading", "checkpoints"),
    *("streams", "blocks", "training", "study", "app"),
]
ON_RANKS = MODULES[MODULES.index("job") :]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def sources(module):
    folders = [ROOT / "src" / module, ROOT / "include/wordshard" / module]
    return [path for folder in folders for path in folder.iterdir()]


def test_a_module_includes_only_those_above_it():
    assert {path.name for path in (ROOT / "include/wordshard").iterdir()} == set(MODULES)
    for level, module in enumerate(MODULES):
        allowed = set(MODULES[: level + 1]) - (set() if module in ("comm", *ON_RANKS) else {"comm"})
        for path in sources(module):
            # That header needs only base, as test_methods_apart.py checks.
            text = path.read_text().replace('"wordshard/methods/fasttext_arguments.h"', "")
            assert set(re.findall(r'#include "(?:wordshard/)?(\w+)/', text)) <= allowed, path
            assert module == "comm" or "<mpi.h>" not in text, path
            assert module == "store" or "<hdf5.h>" not in text, path


def test_the_manual_lists_the_options_as_they_are_declared():
    page = subprocess.check_output([ROOT / "tools/commands-page.sh"], text=True)
    assert (ROOT / "docs/commands.md").read_text() == page


@pytest.mark.parametrize("config", ["demo.ini", "prose.ini"])
def test_the_shipped_configs_train(config, corpus, output):
    run(
        "train",
        "--config",
        ROOT / "configs" / config,
        "--corpus",
        corpus,
        "--output",
        output,
        "--epochs",
        1,
        "--encoding",
        "utf-8",
    )
    assert "words" in run("info", output).stdout


def test_the_tutorial_and_the_readmes_job_run_as_shown(corpus, study_data, tmp_path):
    (tmp_path / "text").mkdir()
    shutil.copy(corpus, tmp_path / "text")
    (tmp_path / "later").mkdir()
    (tmp_path / "later/text.txt").write_text(topic_text(topic_words()[::-1], 8000))
    for name, target in [("data", study_data), ("build", BUILD), ("corpus.txt", corpus)]:
        (tmp_path / name).symlink_to(target)
    steps = [
        code for page in PAGES for code in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)
    ]
    assert len(steps) >= 5
    script = "\n".join(steps).replace("river", topic_words()[0][0])
    script = script.replace("python3 ", f"{sys.executable} ")
    environment = ENVIRONMENT | {"PATH": f"{BUILD}:{ENVIRONMENT['PATH']}"}
    subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, check=True, stdin=subprocess.DEVNULL
    )
    assert (tmp_path / "study/report.html").exists()
    assert (tmp_path / "change.png").exists()


def test_every_command_that_the_manual_shows_has_only_real_options():
    shown = [
        line
        for page in PAGES
        for line in re.findall(r"^ *wordshard (\w+) (.*--.*)", page.read_text(), re.M)
    ]
    assert len(shown) > 10
    for name, arguments in shown:
        described = run(name, "--help").stdout
        assert all(f"  {option} " in described for option in re.findall(r"--[a-z-]+", arguments))
