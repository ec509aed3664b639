"""The manual's commands and code give what it shows, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN_PAGES = [
    "README.md",
    "docs/tutorial.md",
    "docs/conventions.md",
    "docs/launch-modes.md",
    "docs/weapons.md",
]
NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")


def examples():
    for page in RUN_PAGES:
        text = (ROOT / page).read_text()
        for block in re.findall(r"```console\n(.*?)```", text, re.S):
            for command, shown in re.findall(
                r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M
            ):
                yield pytest.param(["bash", "-c"], command, shown, id=f"{page}: {command[:50]}")
        for code, shown in re.findall(r"```python\n(.*?)```\s*```text\n(.*?)```", text, re.S):
            yield pytest.param([sys.executable, "-c"], code, shown, id=f"{page}: Python")


def tokens(text):
    parts = NUMBER.split(" ".join(text.split()))
    return [float(part) if i % 2 else part for i, part in enumerate(parts)]


@pytest.mark.parametrize(("runner", "code", "shown"), list(examples()))
def test_example_prints_what_is_shown(runner, code, shown):
    code = code.replace("127.0.0.1:8080", os.environ["HTTP_ADDRESS"])
    code = code.replace("127.0.0.1:50051", os.environ["GRPC_ADDRESS"])
    done = subprocess.run(
        [*runner, code],
        cwd=ROOT,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=60,
    )
    assert shown.strip()
    assert tokens(done.stdout) == pytest.approx(tokens(shown), rel=1e-5, abs=1e-9), done.stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
