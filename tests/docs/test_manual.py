"""The manual's examples give what it shows, and its links lead somewhere."""

import re
import sys

import pytest
from manual import PAGES, ROOT, blocks, run

NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")


def examples():
    for page, block in blocks("console"):
        for command, shown in re.findall(
            r"^\$ ((?:.*\n(?= {4}))*.*)\n((?:(?!\$ ).*\n)*)", block, re.M
        ):
            yield pytest.param(["bash", "-c"], command, shown, id=f"{page}: {command[:50]}")
    for page in PAGES:
        for code, shown in re.findall(
            r"```python\n([^`]*)```\s*```text\n([^`]*)```", page.read_text()
        ):
            yield pytest.param([sys.executable, "-c"], code, shown, id=f"{page.name}: Python")


def tokens(text):
    parts = NUMBER.split(" ".join(text.split()))
    return [float(part) if i % 2 else part for i, part in enumerate(parts)]


@pytest.mark.parametrize(("runner", "code", "shown"), list(examples()))
def test_example_prints_what_is_shown(runner, code, shown):
    done = run(runner, code, ROOT)
    assert shown.strip()
    assert tokens(done.stdout) == pytest.approx(tokens(shown), rel=1e-5, abs=1e-9), done.stdout


def test_the_c_example_reaches_as_far_as_the_textbook(tmp_path):
    [(_, code)] = blocks("c")
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "string", "deadeye/c"))
    (tmp_path / "a.c").write_text(f"{headers}int main(void) {{ {code} return code; }}")
    library = ROOT / "build/lib"
    command = f"cc a.c -I'{ROOT}/client/c/include' -L'{library}' -ldeadeye -Wl,-rpath,'{library}'"
    done = run(["bash", "-c"], f"{command} && ./a.out | jq .range", tmp_path)
    assert float(done.stdout) == pytest.approx(20**2 / 9.81)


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
