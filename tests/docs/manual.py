"""Finds the manual's code, and runs it beside the suite's own server."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        (page.name, block)
        for page in PAGES
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
    ]


def run(runner, code, folder, timeout=120):
    code = code.replace("127.0.0.1:8080", os.environ["HTTP_ADDRESS"])
    code = code.replace("127.0.0.1:50051", os.environ["GRPC_ADDRESS"])
    return subprocess.run(
        [*runner, code],
        cwd=folder,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=timeout,
    )
