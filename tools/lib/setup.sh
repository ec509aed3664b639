# shellcheck shell=bash
# Shared by the scripts: says what is missing, installs it, and builds. Source it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/deadeye

say() { printf 'deadeye: %s\n' "$*" >&2; }
die() {
  say "$@"
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || die "sudo is missing; as root, run: $*"
    sudo "$@"
  fi
}

is_installed() { dpkg-query -W -f='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed; }

# Installs the Debian packages that are missing. "a|b" is the first of the two that the system has.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    say "this system has no apt-get, so these are taken as present: $*"
    return
  fi
  local wanted name names missing=() chosen=()
  for wanted in "$@"; do
    IFS='|' read -ra names <<<"$wanted"
    for name in "${names[@]}"; do is_installed "$name" && continue 2; done
    missing+=("$wanted")
  done
  ((${#missing[@]})) || return 0
  say "installing what is missing: ${missing[*]}"
  as_root apt-get -qq update
  for wanted in "${missing[@]}"; do
    IFS='|' read -ra names <<<"$wanted"
    for name in "${names[@]}"; do
      [[ $(apt-cache policy "$name") == *"Candidate: "[0-9]* ]] && break
    done
    chosen+=("$name")
  done
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=600 \
    install --no-install-recommends "${chosen[@]}" >&2
}

# Puts pinned conda-forge programs on PATH: need_conda buf=1.66.0 grpcurl=1.9.3
need_conda() {
  local prefix
  prefix=$CACHE/$(printf %s "$*" | tr -c 'A-Za-z0-9.' -)
  if [[ ! -e $prefix/.ready ]]; then
    command -v micromamba >/dev/null ||
      die "$* come from conda-forge: install micromamba (https://mamba.readthedocs.io) and run this again"
    say "installing from conda-forge: $*"
    rm -rf "$prefix"
    micromamba create -qy -p "$prefix" --override-channels -c conda-forge "$@" >&2
    touch "$prefix/.ready"
  fi
  PATH=$prefix/bin:$PATH
}

# at_least VERSION COMMAND...: whether the command runs, and reports that version or a later one.
at_least() {
  local found
  found=$("${@:2}" 2>&1 | grep -om1 '[0-9]\+\.[0-9.]\+') && printf '%s\n' "$1" "$found" | sort -CV
}

need_go() {
  at_least 1.26 go version || need_conda go-nocgo=1.26
  export CGO_ENABLED=0
}

# Debian's Node builds the playground, but is too old for the tests' own tools.
need_recent_node() {
  if ! at_least 20.19 node --version || ! command -v npm >/dev/null; then need_conda nodejs=22; fi
}

need_build_packages() {
  need_packages g++ cmake ninja-build pkg-config dpkg-dev libabsl-dev libhwy-dev libgrpc++-dev \
    libprotobuf-dev protobuf-compiler protobuf-compiler-grpc libspdlog-dev libssl-dev rapidjson-dev \
    libassimp-dev libpng-dev libtinyobjloader-dev \
    prometheus-cpp-dev libcivetweb-dev 'libcurl4-openssl-dev|libcurl4-gnutls-dev' \
    'libboost1.81-dev|libboost-dev' libnghttp2-dev zlib1g-dev
}

# Configures and builds a preset; further arguments go to CMake.
build() {
  (cd "$ROOT" && cmake --preset "$@" --log-level=WARNING && cmake --build --preset "$1") >&2
}
