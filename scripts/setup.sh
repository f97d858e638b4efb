# shellcheck shell=bash
# What quickstart, test and lint share. They source it, and then stand in the project's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck disable=SC2034  # The scripts that source this use it.
build_packages=(g++ cmake ninja-build pkg-config
  libcli11-dev libfftw3-dev libfmt-dev libhdf5-dev libtomlplusplus-dev libxxhash-dev
  nlohmann-json3-dev zlib1g-dev)

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

# Installs those of the Debian or Ubuntu packages that are missing, as root or through sudo.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. You need the equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  local remedy="Ask an administrator to run: apt-get install ${missing[*]}"
  echo "These packages are missing: ${missing[*]}"
  if ((EUID != 0)); then
    # sudo may ask for a password only where somebody can type one.
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo true; }; }; then
      fail "installing them needs root or sudo. $remedy"
    fi
    as_root=(sudo)
  fi
  echo "Installing them with apt-get."
  "${as_root[@]}" apt-get update -qq || echo "The package lists could not all be updated; trying on."
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "apt-get could not install them. $remedy"
}

has_nvidia_gpu() {
  [[ -e /dev/nvidiactl ]] || nvidia-smi -L >/dev/null 2>&1 ||
    grep -qsx 0x10de /sys/bus/pci/devices/*/vendor
}

# build TARGET [CMAKE OPTION]...
build() {
  local target=$1 generator=()
  shift
  if [[ ! -e build/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  mkdir -p build
  flock build cmake -S . -B build "${generator[@]}" --log-level=NOTICE "$@"
  flock build cmake --build build --target "$target" --parallel "$(nproc)"

  if [[ $(build/wigner_sim info) != *"not in this build"* ]]; then
    echo "Built with CUDA."
  elif has_nvidia_gpu; then
    echo "warning: this machine has an NVIDIA GPU, but no CUDA Toolkit (12 or 13) was found, so" \
      "this build runs on the CPU only. Install the toolkit, put its nvcc on PATH, delete" \
      "build/ and run this script again." >&2
  else
    echo "Built without CUDA, since no CUDA Toolkit was found: runs use the CPU."
  fi
}
