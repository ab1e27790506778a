# shellcheck shell=bash
# What tools/demo, tools/test and .ci/run share. They source it from the top of the checkout.

build_packages=(
  g++ cmake ninja-build openmpi-bin libopenmpi-dev libboost-serialization-dev
  libboost-program-options-dev libhdf5-dev libgtest-dev libgmock-dev libhwy-dev libdnnl-dev
  libicu-dev libarchive-dev zlib1g-dev libfmt-dev libexpat1-dev libxml2-dev nlohmann-json3-dev
  python3-numpy python3-scipy python3-matplotlib
)

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt. Make sure that it has its own forms of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Ask an administrator to run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Builds the named targets in build/.
build() {
  install_packages "${build_packages[@]}"
  [[ -f build/build.ninja || -f build/Makefile ]] || cmake -S . -B build -G Ninja
  cmake --build build --parallel "$(nproc)" --target "$@"
}
