"""Puts the generated stubs and the C library in the wheel.

DEADEYE_LIBRARY names a library that is already built, with its NOTICES.txt beside it.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SUFFIXES = (".so", ".dll", ".dylib")


def build_library(root: str, folder: Path) -> Path:
    protoc = f"-DDEADEYE_PROTOC={sys.executable};-m;grpc_tools.protoc"
    configure = ["-S", root, "-B", str(folder), "-G", "Ninja", "-DDEADEYE_STANDALONE=ON", protoc]
    subprocess.run(["cmake", *configure], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "deadeye_c"], check=True)
    return next(path for path in folder.glob("lib/*deadeye.*") if path.suffix in SUFFIXES)


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise ValueError("Deadeye's stubs are generated into a wheel: install without -e")
        self._scratch = tempfile.TemporaryDirectory()
        scratch = Path(self._scratch.name)
        generator = Path(self.root, "client/codegen/for_python.py")
        subprocess.run([sys.executable, "-B", generator, scratch], check=True)
        given = os.environ.get("DEADEYE_LIBRARY")
        library = Path(given) if given else build_library(self.root, scratch / "build")
        build_data["force_include"] = {
            str(scratch / "deadeye"): "deadeye",
            str(library): "deadeye/libdeadeye" + library.suffix,
            str(library.with_name("NOTICES.txt")): "deadeye/NOTICES.txt",
        }
        # The library is loaded by ctypes, so one wheel serves every Python.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
