"""Makes the Unity package's tarball. Usage: pack.py VERSION NATIVES FOLDER"""

import hashlib
import io
import json
import sys
import tarfile
from pathlib import Path, PurePosixPath

HERE = Path(__file__).parent
NAME = "dev.deadeye.client"
# By .NET's runtime id: the editor's system, and the player's.
PLATFORMS = {"linux-x64": ("Linux", "Linux64"), "win-x64": ("Windows", "Win64")}
PLUGIN = """PluginImporter:
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: x86_64
        OS: {}
  - first:
      Standalone: {}
    second:
      enabled: 1
      settings:
        CPU: x86_64
"""


def main() -> None:
    version, natives, folder = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    manifest = {
        "name": NAME,
        "version": version,
        "displayName": "Deadeye",
        "description": "Tells a game where to aim, in process or on a server.",
        "unity": "2021.3",
    }
    files = {
        "package.json": json.dumps(manifest, indent=2).encode(),
        "Third Party Notices.md": (natives / "NOTICES.txt").read_bytes(),
    }
    for pattern in "Runtime/*.cs", "Generated/*.cs", "unity/*.asmdef":
        files |= {f"Runtime/{path.name}": path.read_bytes() for path in HERE.parent.glob(pattern)}
    importers = {}
    for runtime, platforms in PLATFORMS.items():
        for library in natives.glob(f"runtimes/{runtime}/native/*"):
            name = f"Plugins/{runtime}/{library.name}"
            files[name] = library.read_bytes()
            importers[name] = PLUGIN.format(*platforms)
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents} - {"."}
    importers |= dict.fromkeys(folders, "folderAsset: yes\n")
    # Unity skips any file of a tarball that has no .meta. An id must not change between versions.
    for name in [*files, *sorted(folders)]:
        guid = hashlib.sha256(f"{NAME}/{name}".encode()).hexdigest()[:32]
        meta = f"fileFormatVersion: 2\nguid: {guid}\n{importers.get(name, '')}"
        files[name + ".meta"] = meta.encode()
    with tarfile.open(folder / f"{NAME}-{version}.tgz", "w:gz") as archive:
        for name, content in sorted(files.items()):
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    main()
