# shellcheck shell=bash
# One build under ASan and UBSan, which the tests and the fuzzers share. Source it.
source "$(dirname "${BASH_SOURCE[0]}")/../../tools/lib/setup.sh"

SANITIZED=$ROOT/build-sanitized
export UBSAN_OPTIONS=print_stacktrace=1

# Builds everything in the given folders of tests/.
build_sanitized() {
  local folder targets=()
  local flags="-gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all"
  flags+=" -fsanitize-ignorelist=$ROOT/tests/sanitizers/ignored.txt -D_GLIBCXX_ASSERTIONS"
  for folder in "$@"; do targets+=("tests/$folder/all"); done
  need_build_packages
  need_packages libgtest-dev libgmock-dev clang-19 libclang-rt-19-dev llvm-19 jq
  cmake -S "$ROOT" -B "$SANITIZED" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS="$flags" \
    -DDEADEYE_TESTS=ON -DDEADEYE_FUZZERS=ON -DDEADEYE_C_LIBRARY=OFF >&2
  cmake --build "$SANITIZED" --target "${targets[@]}" >&2
}
