# shellcheck shell=bash
# The tools that build the packages. Source it after setup.sh.

VERSION=$(sed -n 's/^project(deadeye VERSION \([^ ]*\).*/\1/p' "$ROOT/CMakeLists.txt")
export VERSION PIP_DISABLE_PIP_VERSION_CHECK=1

# Puts a Python on PATH that has a requirements file's packages.
# shellcheck disable=SC2120 # Only the tests name further requirements.
need_python() {
  need_packages python3-venv
  local venv=$CACHE/packages-venv
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install -q --no-compile -r "${1:-$ROOT/client/codegen/requirements.txt}" >&2
  PATH=$venv/bin:$PATH
}

need_dotnet() {
  need_conda dotnet-sdk=10.0.100
  export DOTNET_ROOT=${PATH%%/bin:*}/lib/dotnet
  PATH=$DOTNET_ROOT:$PATH
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
  export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
  # Else a build leaves servers running.
  export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
}

# Compiles all of the JavaScript package but its WebAssembly, into client/js/dist.
compile_js() (
  need_python
  need_recent_node
  cd "$ROOT/client/js" || return
  python -B ../codegen/for_js.py >src/api.ts
  npm ci --prefer-offline --loglevel=error >&2
  rm -rf dist
  node_modules/.bin/tsc
  cp src/deadeye.d.mts dist
)
