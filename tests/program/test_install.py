"""An installed copy, moved away from where it was installed."""

import os
import shutil
import subprocess
import sys

import pytest

from harness import BUILD, ENVIRONMENT, ROOT, STUDY_GRID, cached, topic_words

FROM_DEBIAN = cached("hwy_DIR").startswith("/usr/lib/") and shutil.which("dpkg-shlibdeps")
PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(user CXX)
find_package(wordshard 0.1 REQUIRED)
add_executable(user user.cc)
target_link_libraries(user PRIVATE wordshard::model)
add_executable(trainer trainer.cc)
target_link_libraries(trainer PRIVATE wordshard::training)
"""


def output_of(*line, **keywords):
    keywords = {"env": ENVIRONMENT} | keywords
    return subprocess.check_output([str(part) for part in line], text=True, **keywords)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "my prefix")


def test_it_runs_a_study_and_its_python_module(prefix, corpus, study_data, tmp_path):
    (tmp_path / "grid.ini").write_text(STUDY_GRID)
    paths = ["--corpus", corpus, "--data", study_data, "--output", "out"]
    output_of(prefix / "bin/wordshard", "study", "grid.ini", *paths, "--seeds", 1, cwd=tmp_path)
    assert (tmp_path / "out/report.html").exists()
    model = next((tmp_path / "out/models").glob("cbow*.h5"))
    code = f"import wordshard; print(len(wordshard.Model('{model}')['{topic_words()[0][0]}']))"
    environment = os.environ | {"PYTHONPATH": str(prefix / "lib/python3/dist-packages")}
    assert output_of(sys.executable, "-c", code, env=environment, cwd=tmp_path) == "20\n"


def test_its_job_scripts_find_the_program(prefix):
    script = 'source "$WORDSHARD_HOME/slurm/launch.sh" && "$WORDSHARD" --version'
    environment = os.environ | {"WORDSHARD_HOME": str(prefix / "share/wordshard")}
    assert output_of("bash", "-c", script, env=environment).startswith("wordshard ")


def test_another_project_runs_the_manuals_examples(prefix, fasttext_model, corpus, tmp_path):
    examples = (ROOT / "docs/install.md").read_text().split("```cpp\n")[1:]
    for name, example in zip(["user.cc", "trainer.cc"], examples, strict=True):
        (tmp_path / name).write_text(example.split("```")[0])
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", *(["-GNinja"] if shutil.which("ninja") else [])]
    output_of("cmake", "-S", tmp_path, "-B", tmp_path / "b", *options)
    output_of("cmake", "--build", tmp_path / "b")
    assert output_of(tmp_path / "b/user", fasttext_model) == "200 words of 20 numbers\n"
    said = output_of(tmp_path / "b/trainer", corpus, stderr=subprocess.STDOUT).splitlines()
    assert [line.split(":")[0] for line in said] == ["epoch 1", "epoch 2", "200 words"]
    assert "libmpi" not in output_of("ldd", tmp_path / "b/trainer")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("tr", "train"), ("train --max-v", "--max-vocab"), ("train --method sw", "swivel")],
)
def test_bash_completes(typed, offered, prefix):
    script = f"""
        source "$1/share/bash-completion/completions/wordshard"
        COMP_WORDS=("$1/bin/wordshard" {typed})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _wordshard "${{COMP_WORDS[0]}}" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[*]}}"
    """
    assert output_of("bash", "-c", script, "bash", prefix) == offered + "\n"


@pytest.mark.skipif(not FROM_DEBIAN, reason="a .deb needs a build from Debian's packages")
def test_the_package_carries_it_all_and_names_its_libraries(tmp_path):
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("*.deb")
    needs = output_of("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("libhdf5", "libopenmpi", "libdnnl", "python3-matplotlib"))
    output_of("dpkg-deb", "--extract", package, tmp_path)
    assert (tmp_path / "usr/share/wordshard/configs/gerth-2021.ini").exists()
    assert r"\-\-negative" in (tmp_path / "usr/share/man/man1/wordshard.1").read_text()
