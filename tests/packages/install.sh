# shellcheck shell=bash
# Installs each package from its file, outside the checkout, and adds it to DEADEYE_DRIVERS. Source it.
source "$(dirname "${BASH_SOURCE[0]}")/../../tools/lib/setup.sh"
source "$ROOT/tools/lib/packages.sh"

HERE=$ROOT/tests/packages
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
export DEADEYE_PACKAGES=$SCRATCH/packages DEADEYE_DRIVERS='' NUGET_PACKAGES=$SCRATCH/nuget
export PYTHONPATH=$SCRATCH/python
need_python "$HERE/requirements.txt"

# add_driver NAME MODES COMMAND...
add_driver() { DEADEYE_DRIVERS+="$1 $2 $(shift 2 && echo "${*@Q}")"$'\n'; }

run_pytest() { (cd "$HERE" && python -m pytest -q -p no:cacheprovider "$@"); }

# From a wheel or a URL. Its dependencies are among the requirements.
install_python() {
  pip install -q --no-deps --target "$PYTHONPATH" "$1"
  add_driver python local,grpc python "$HERE/python/driver.py"
}

install_csharp() {
  "$ROOT/tools/package" csharp >/dev/null
  need_dotnet
  need_packages mono-runtime libmono-system-core4.0-cil libmono-system-net-http4.0-cil
  cp -r "$HERE/csharp" "$SCRATCH"
  dotnet build "$SCRATCH/csharp" -v quiet -c Release -o "$SCRATCH/dotnet" --source "$DEADEYE_PACKAGES" >&2
  add_driver dotnet local,http dotnet "$SCRATCH/dotnet/Driver.dll"

  # The Unity package's own sources, in Unity's version of C# and on its runtime.
  mkdir "$SCRATCH/unity"
  tar -xf "$DEADEYE_PACKAGES"/dev.deadeye.client-*.tgz -C "$SCRATCH/unity"
  cp "$SCRATCH"/unity/package/Plugins/linux-x64/libdeadeye.so "$SCRATCH/unity"
  dotnet "$DOTNET_ROOT"/sdk/*/Roslyn/bincore/csc.dll -nologo -langversion:9 -unsafe -optimize -nostdlib \
    -r:/usr/lib/mono/4.5/{mscorlib,System,System.Core,System.Net.Http}.dll \
    -define:UNITY_5_3_OR_NEWER -out:"$SCRATCH/unity/Driver.exe" \
    "$SCRATCH"/unity/package/Runtime/*.cs "$HERE"/csharp/*.cs
  add_driver mono local,http mono "$SCRATCH/unity/Driver.exe"
}

# install_js MODES, from the tarball among the packages.
install_js() {
  need_recent_node
  cp -r "$HERE/js" "$SCRATCH"
  npm install --prefix "$SCRATCH/js" --offline --no-audit --loglevel=error "$DEADEYE_PACKAGES/deadeye-$VERSION.tgz" >&2
  add_driver js "$1" node "$SCRATCH/js/driver.mjs"
}
