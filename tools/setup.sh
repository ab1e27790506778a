# shellcheck shell=bash
# Installing and building, for tools/demo, tools/test, .ci/run and the job scripts.
# docs/install.md says how the source of packages is chosen.

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build_folder=$checkout/${WORDSHARD_BUILD:-build}
environment=$build_folder/env

build_packages=(
  g++ cmake ninja-build openmpi-bin libopenmpi-dev libboost-serialization-dev
  libboost-program-options-dev libhdf5-dev libgtest-dev libgmock-dev libhwy-dev libdnnl-dev
  libicu-dev libarchive-dev zlib1g-dev libfmt-dev libexpat1-dev libxml2-dev nlohmann-json3-dev
  libeigen3-dev
  libbz2-dev liblz4-dev liblzma-dev libzstd-dev python3-numpy python3-scipy python3-matplotlib
)

have() { command -v "$1" >/dev/null; }

missing_debian_packages() {
  local package
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      echo "$package"
  done
}

install_debian_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_debian_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! have sudo; then
      echo "Put conda, mamba or micromamba on the PATH, which need no root." \
        "Or ask an administrator to run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Releases before Debian 12, whose C library is 2.36, have libraries that are too old.
has_current_apt() {
  have apt-get && have dpkg-query &&
    dpkg --compare-versions "$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)" ge 2.36
}

# Asks the groups and not sudo, which reports those who try it without the right.
is_administrator() { ((EUID == 0)) || [[ " $(id -nG) " =~ \ (sudo|admin|wheel)\  ]]; }

conda_program() {
  type -P micromamba || type -P mamba || type -P conda || type -P "${MAMBA_EXE:-${CONDA_EXE:-}}"
}

# Whether the conda environment in the named folder has all of tools/environment.yml.
is_complete() {
  local package
  while read -r package; do
    compgen -G "$1/conda-meta/$package-[0-9]*.json" >/dev/null || return 1
  done < <(sed -n '/^dependencies:/,$s/^  - \([a-z0-9_-]*\).*/\1/p' "$checkout/tools/environment.yml")
}

install_environment() {
  is_complete "$environment" && return
  # What was configured for other libraries must be found again.
  rm -rf "$environment" "$build_folder"/{CMakeCache.txt,CMakeFiles,build.ninja,Makefile}
  mkdir -p "$build_folder"
  if is_complete "${CONDA_PREFIX:-}"; then
    ln -s "$CONDA_PREFIX" "$environment"
  elif conda_program >/dev/null; then
    echo "Installing tools/environment.yml in $environment" >&2
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$(conda_program)" env create --quiet \
      --prefix "$environment" --file "$checkout/tools/environment.yml" >&2
  else
    echo "tools/environment.yml needs conda, mamba or micromamba on the PATH." >&2
    return 1
  fi
}

# Puts the build's conda environment, if it has one, before the system's programs.
enter_environment() {
  [[ -d $environment/conda-meta ]] || return 0
  CONDA_PREFIX=$(realpath "$environment")
  export CONDA_PREFIX PATH=$CONDA_PREFIX/bin:$PATH CC=gcc CXX=g++
}

# Prints apt, conda or none. The arguments are the Debian packages that are wanted.
package_source() {
  if [[ -n ${WORDSHARD_PACKAGES:-} ]]; then
    echo "$WORDSHARD_PACKAGES"
  elif [[ -d $environment ]] || is_complete "${CONDA_PREFIX:-}"; then
    echo conda
  elif has_current_apt && { is_administrator || [[ -z $(missing_debian_packages "$@") ]]; }; then
    echo apt
  elif conda_program >/dev/null; then
    echo conda
  elif has_current_apt; then
    echo apt
  else
    echo none
  fi
}

# Installs what a build needs and, where apt is the source, the named Debian packages too.
set_up() {
  case $(package_source "${build_packages[@]}" "$@") in
    apt) install_debian_packages "${build_packages[@]}" "$@" ;;
    conda) install_environment ;;
    none)
      echo "Using the libraries that are here. To have them installed without root, put conda," \
        "mamba or micromamba on the PATH." >&2
      ;;
    *) echo "WORDSHARD_PACKAGES must be apt, conda or none." >&2 && return 1 ;;
  esac
  enter_environment
}

install_if_offered() {
  [[ $(package_source "$1") == apt ]] && is_administrator || return 0
  [[ -z $(apt-cache madison "$1") ]] || install_debian_packages "$1"
}

# Prints the first Python that has the named modules. Debian's alone sees Debian's packages.
python_with() {
  local python IFS=,
  for python in "$environment/bin/python3" /usr/bin/python3 python3; do
    "$python" -c "import $*" 2>/dev/null && echo "$python" && return
  done
  echo "No python3 here can import $*." >&2
  return 1
}

# Arguments go to CMake.
configure() {
  local generator=()
  if [[ ! -f $build_folder/CMakeCache.txt ]] && have ninja; then generator=(-G Ninja); fi
  cmake -S "$checkout" -B "$build_folder" "${generator[@]}" "$@"
}

# Builds the named targets, on at most 16 cores: a shared login node limits the memory of each user.
build() {
  local cores
  cores=$(env -u OMP_NUM_THREADS nproc)
  cmake --build "$build_folder" --target "$@" \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < 16 ? cores : 16))}"
}
