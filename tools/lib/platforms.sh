# shellcheck shell=bash
# Builds the C library for other platforms, each in build-PLATFORM. Source it after setup.sh.

need_toolchain() {
  need_packages cmake ninja-build dpkg-dev protobuf-compiler
  case $1 in
    arm) need_packages g++-aarch64-linux-gnu ;;
    windows) need_packages g++-mingw-w64-x86-64-posix ;;
    wasm)
      # Debian's Highway has no vectors of doubles for WebAssembly. Only the headers are used.
      need_conda libhwy=1.4.0
      export DEADEYE_HIGHWAY_HEADERS=${PATH%%/bin:*}/include
      need_conda emscripten=4.0.9
      ;;
    *) die "there is no platform $1; there are arm, windows and wasm" ;;
  esac
}

# build_platform PLATFORM "TARGET..." [CMAKE_FLAG...]
build_platform() (
  need_toolchain "$1"
  cmake -S "$ROOT" -B "$ROOT/build-$1" -G Ninja --log-level=WARNING -DDEADEYE_STANDALONE=ON \
    --toolchain "$ROOT/cmake/toolchains/$1.cmake" "${@:3}" \
    ${DEADEYE_HIGHWAY_HEADERS:+"-DDEADEYE_HIGHWAY_HEADERS=$DEADEYE_HIGHWAY_HEADERS"} >&2
  read -ra targets <<<"$2"
  cmake --build "$ROOT/build-$1" --target "${targets[@]}" >&2
)
