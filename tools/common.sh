# shellcheck shell=bash disable=SC2034  # The scripts that source this file use its variables.
# What the scripts share: the packages that the project needs, and how to install and build it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

run_packages=(
  g++ cmake ninja-build pkgconf
  ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
  libboost-program-options-dev libfmt-dev libtomlplusplus-dev nlohmann-json3-dev
  libhwloc-dev libhwy-dev libopenblas-dev libjs-chart.js
  liboclgrind-dev libxxhash-dev
)
runtime_packages=(pocl-opencl-icd mesa-opencl-icd oclgrind)
test_packages=(
  "${run_packages[@]}" "${runtime_packages[@]}"
  doctest-dev python3 python3-jsonschema python3-numpy python3-selenium
  clang libomp-dev clinfo dpkg-dev file groff-base jq
  ffmpeg python3-opencv python3-pyopencl
)
# Ubuntu has Chromium only as a snap, so there the page's test uses the browser that it finds.
if grep -qsx 'ID=debian' /etc/os-release; then
  test_packages+=(chromium chromium-driver fonts-dejavu-core)
fi
# clang-tidy reads every header that the tests include.
lint_packages=("${test_packages[@]}" clang-format clang-tidy flake8 mypy shellcheck git)

say() {
  echo "${0##*/}: $*" >&2
}

# install_packages PACKAGE...
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "this is not Debian or Ubuntu, so nothing is installed; docs/install.md lists the needs"
    return
  fi
  local package missing=() as_root=()
  for package in $(printf '%s\n' "$@" | sort -u); do
    # grep reads all its input, so that dpkg-query never meets a closed pipe.
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -x installed >/dev/null || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}"
      exit 2
    fi
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  # One dead third-party source fails the update, and need not stop the install.
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# install_missing PACKAGE..., and the headers of the LLVM that Oclgrind was built with.
install_missing() {
  install_packages "$@"
  local version
  version=$(dpkg-query --show --showformat='${Depends}\n' 'liboclgrind-[0-9]*' 2>/dev/null |
    sed -nE 's/.*libllvm([0-9]+).*/\1/p' | head -n 1) || true
  [[ -z $version ]] || install_packages "llvm-$version-dev"
}

# configure PRESET FOLDER. A folder that plain cmake has set up keeps its generator.
configure() {
  local cache=$root/$2/CMakeCache.txt options=()
  if [[ -f $cache ]]; then
    options=(-G "$(sed -n 's/^CMAKE_GENERATOR:INTERNAL=//p' "$cache")")
  fi
  cmake -S "$root" --preset "$1" "${options[@]}" --log-level=WARNING >&2 </dev/null
}

# build FOLDER [OPTION]...
build() {
  cmake --build "$root/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}" \
    >&2 </dev/null
}
