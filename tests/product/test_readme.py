"""The README's commands work, and the manual's links lead somewhere."""
import re
from pathlib import Path

import pytest

from harness import BUILD, ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_readmes_commands():
    for entry in ROOT.iterdir():
        if not entry.name.startswith((".", "build")) and entry.suffix != ".glh":
            Path(entry.name).symlink_to(entry)
    Path("build").symlink_to(BUILD)
    blocks = re.findall(r"```sh\n(.*?)```", PAGES[0].read_text(), re.DOTALL)
    commands = [line for line in "".join(blocks).splitlines() if not line.startswith("make test")]
    outputs = {line: run("bash", "-ec", line, env={"BUILD": "build"}).stdout for line in commands}
    reports = [text for line, text in outputs.items() if re.search("make demo|glheap report", line)]
    assert len(reports) >= 2 and all("particles" in text for text in reports)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text()
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists() and (not anchor or anchor in anchors(path)), f"{target}#{anchor}"


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in PAGES[1:]) < 15000
