"""Each `sh` command of the manual succeeds here, or belongs to the suite that has its tools."""

import json
import re
import struct

import pytest
from manual import ROOT, blocks, run

# The start of a command, the script that runs it, and the words with which that script does so.
ELSEWHERE = {
    "tools/run": ("tests/docs/run", "DEADEYE_SERVER=tools/run"),
    "tools/test": (".ci/run", "tools/test --all"),
    "tests/bench/run": ("tools/test", "tests/*/run"),
    "tests/load/run": ("tools/test", "tests/*/run"),
    "tools/package python": ("tests/packages/run", "tools/package python"),
    "tools/package csharp": ("tests/packages/install.sh", 'tools/package" csharp'),
    "tools/package js": ("tests/ports/check", "tools/package js"),
    "tools/package windows arm": ("tests/ports/check", 'tools/package "$1" csharp'),
    "pip install .": ("tests/ports/check", "git+file://"),
    "npm install /": ("tests/packages/install.sh", "npm install"),
    "cmake --install": ("tests/install/run", "cmake --install"),
    "cpack": ("tests/install/run", "cpack --config"),
    "cmake --preset": ("docker/Dockerfile", "cmake --preset default"),
    "(cd client/web": ("docker/Dockerfile", "npm run build"),
    "docker build": ("tests/container/run", "-f docker/Dockerfile -t deadeye"),
    "docker run": ("tests/container/run", 'buildah" run'),
    "micromamba create": ("docker/Dockerfile", "micromamba create"),
    "micromamba run": ("docker/Dockerfile", "micromamba run"),
    "CHROMIUM=": ("tests/playground/run", "screenshot.js"),
    "buf build": ("tools/lint", "buf build"),
    "python3 -m venv": ("tests/examples/run", "python3 -m venv"),
    "pip install -r": ("tests/examples/run", "requirements.txt"),
    "npm run build": ("tests/examples/run", "npm run --silent build"),
    "cargo run": ("tests/examples/run", "cargo run"),
    "mvn": ("tests/examples/run", "exec:java"),
    **{
        start: ("tests/examples/run", start)
        for start in (
            "go generate",
            "go run .",
            "npm ci",
            "npm start",
            "python -m grpc_tools.protoc",
            "python turret.py",
            "godot3-server --path",
        )
    },
}

# A server's command runs until its block ends, on free ports.
SERVE = f"""
set -e
source '{ROOT}/tools/lib/setup.sh'
source "$ROOT/tools/lib/server.sh"
unset SERVER_PID
trap stop_server EXIT
deadeye-server() {{ start_server "$@"; }}
"""


def commands(block):
    return block.replace("\\\n", "").splitlines()


def is_here(block):
    return block.startswith(("deadeye", "openssl"))


@pytest.fixture
def folder(tmp_path):
    """The files that the manual names."""
    floor = struct.pack("<9f", -99, -1, -99, 0, -1, 99, 99, -1, -99)
    scene = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(floor)}],
        "buffers": [{"byteLength": len(floor)}],
    }
    chunks = struct.pack("<I4s", 1024, b"JSON") + json.dumps(scene).encode().ljust(1024)
    chunks += struct.pack("<I4s", len(floor), b"BIN") + floor
    (tmp_path / "levels").mkdir()
    for path in "arena.glb", "levels/arena.glb":
        (tmp_path / path).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)

    (tmp_path / "request.json").write_text('{"target": {"position": {"x": 40}}}')
    rows = (
        f"{n},{20 * n / 60},{10 * n / 60 - 9.81 * n * (n + 1) / 7200},0,20,10,0" for n in range(120)
    )
    (tmp_path / "shots.csv").write_text("\n".join(["tick,x,y,z,vx,vy,vz", *rows]))
    return tmp_path


@pytest.mark.parametrize(
    "block", [pytest.param(block, id=page) for page, block in blocks("sh") if is_here(block)]
)
def test_a_block_succeeds(block, folder):
    block = block.replace("localhost:50051", "localhost:${GRPC_ADDRESS##*:}")
    done = run(["bash", "-c"], SERVE + re.sub(r"--matches=\d+", "--matches=1", block), folder)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    "command", [line for _, block in blocks("sh") if not is_here(block) for line in commands(block)]
)
def test_another_suite_runs_it(command):
    owners = [owner for start, owner in ELSEWHERE.items() if command.startswith(start)]
    assert owners, "no test runs this command"
    script, words = owners[0]
    assert words in (ROOT / script).read_text()
