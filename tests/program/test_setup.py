"""Where packages come from, and what CMake says of those that are missing."""

import re
import shutil
import subprocess

import pytest

from harness import ENVIRONMENT, ROOT, cached

TOOLS = ["bash", "cut", "dirname", "ln", "mkdir", "realpath", "rm", "sed"]
APT = {
    "apt-get": 'echo apt-get "$@"',
    "dpkg": "[[ $2 != 2.35 ]]",
    "dpkg-query": "exit 1",
    "env": 'shift; "$@"',
    "getconf": "echo glibc 2.36",
    "id": "echo sudo",
    "sudo": '"$@"',
}
RECIPE = (ROOT / "tools/install/recipe.yaml").read_text()
NEEDS = re.findall(
    r"^ *wordshard_needs\((\w+) ([\d.]+) (\S+) ([\w-]+)",
    (ROOT / "CMakeLists.txt").read_text() + (ROOT / "src/dependencies.cmake").read_text(),
    re.M,
)
CONDA_PACKAGES = re.findall(
    r"^  - ([\w-]+)", (ROOT / "tools/environment.yml").read_text().split("dependencies:")[1], re.M
)


@pytest.fixture
def set_up(tmp_path):
    """Runs set_up as a user who is not root, with only the given mocks to install from."""
    (programs := tmp_path / "bin").mkdir()
    (tmp_path / "tools").mkdir()
    shutil.copy(ROOT / "tools/environment.yml", tmp_path / "tools")
    script = (ROOT / "tools/setup.sh").read_text()
    (tmp_path / "tools/setup.sh").write_text(script.replace("EUID", "1000"))
    for name in TOOLS:
        (programs / name).symlink_to(shutil.which(name))

    def run(mocks, **variables):
        for name, body in mocks.items():
            (programs / name).write_text(f"#!{programs}/bash\n{body}\n")
            (programs / name).chmod(0o755)
        line = ["bash", "-euc", "source tools/setup.sh; set_up; echo PATH=$PATH"]
        keywords = {"cwd": tmp_path, "env": {"PATH": str(programs)} | variables, "text": True}
        return subprocess.run(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **keywords)

    return run


def filling(prefix):
    """A script that makes what looks like the whole environment."""
    records = "".join(f"; : >{prefix}/conda-meta/{name}-1-0.json" for name in CONDA_PACKAGES)
    return f"mkdir -p {prefix}/conda-meta{records}"


CONDA = f'echo "ran $1 $2"; {filling("$5")}'


@pytest.mark.parametrize("program", ["conda", "mamba", "micromamba"])
@pytest.mark.parametrize(
    "system",
    [{}, APT | {"id": "echo users"}, APT | {"getconf": "echo glibc 2.35"}],
    ids=["no apt", "no root", "old apt"],
)
def test_conda_installs_once_where_apt_cannot(program, system, set_up, tmp_path):
    first, second = (set_up(system | {program: CONDA}).stdout for _ in range(2))
    assert "ran env create" in first and "apt-get" not in first
    assert second.startswith(f"PATH={tmp_path}/build/env/bin:")


def test_an_administrator_gets_debians_packages(set_up):
    said = set_up(APT | {"conda": CONDA}).stdout
    assert "apt-get install" in said and "ran env" not in said
    assert "ran env" in set_up({}, WORDSHARD_PACKAGES="conda").stdout


def test_an_active_environment_is_used_if_it_has_everything(set_up, tmp_path):
    subprocess.run(["bash", "-c", filling("mine")], cwd=tmp_path, check=True)
    active = {"CONDA_PREFIX": str(tmp_path / "mine")}
    assert set_up({"conda": CONDA}, **active).stdout.startswith(f"PATH={tmp_path}/mine/bin:")
    (tmp_path / "mine/conda-meta/libhwy-1-0.json").unlink()
    assert "ran env create" in set_up({}, **active).stdout
    assert (tmp_path / "mine/conda-meta/fmt-1-0.json").exists()


def test_with_no_way_to_install_both_ways_are_named(set_up):
    result = set_up({name: body for name, body in APT.items() if name != "sudo"} | {"id": "echo"})
    assert result.returncode == 1
    assert "micromamba" in result.stdout and "apt-get install g++" in result.stdout


def test_cmake_names_every_library_that_is_missing_or_too_old(tmp_path):
    (header := tmp_path / "oneapi/dnnl/dnnl_version.h").parent.mkdir(parents=True)
    header.write_text("#define DNNL_VERSION_MAJOR 2\n#define DNNL_VERSION_MINOR 5\n")
    line = ["cmake", "-S", ROOT, "-B", tmp_path / "build", "-G", cached("CMAKE_GENERATOR")]
    line += [f"-DoneDNN_INCLUDE_DIR={tmp_path}", "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON"]
    result = subprocess.run(line, env=ENVIRONMENT, capture_output=True, text=True)
    assert result.returncode != 0
    assert re.findall(r"(\w+) [\d.]+ or later \(Debian", result.stderr) == ["fmt", "oneDNN"]


@pytest.mark.parametrize(("name", "version", "debian", "conda"), NEEDS)
def test_each_library_is_in_every_list(name, version, debian, conda):
    assert debian in (ROOT / "tools/setup.sh").read_text().split()
    assert conda in CONDA_PACKAGES
    assert name in ("OpenMP", "GTest") or f"- {conda}" in RECIPE
    row = rf"^\|[^|]*{name}[^|]*\| {version} \|"
    assert re.search(row, (ROOT / "docs/install.md").read_text(), re.M | re.I)


def test_the_recipe_has_the_programs_version():
    assert f"  version: {cached('CMAKE_PROJECT_VERSION')}\n" in RECIPE
