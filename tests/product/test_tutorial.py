"""The tutorial's commands work, and lead to what it says."""
import os
import re
from pathlib import Path

import pytest

from harness import BUILD, ROOT, named, report, run
from simulated import need_simulator

pytestmark = pytest.mark.sampled


def headings(text):
    """The findings' kinds and titles, whatever their order and the probes that were taken."""
    return sorted(re.findall(r"^\d\. ([a-z-]+: \w+ \w+ \w+)", text, re.MULTILINE))


def test_the_tutorial_finds_and_mends_the_demo():
    need_simulator()
    page = (ROOT / "docs" / "tutorial.md").read_text()
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    shown = "".join(re.findall(r"```text\n(.*?)```", page, re.DOTALL))
    Path("examples").symlink_to(ROOT / "examples")
    output = run("sh", "-ec", commands, env={"PATH": f"{BUILD}:{os.environ['PATH']}"}).stdout

    # Whether terrain is read from DRAM depends on the machine's caches.
    assert len(headings(shown)) == 4 and set(headings(output)) <= set(headings(shown))
    assert headings(output)[:2] == headings(shown)[:2]
    assert headings(shown)[2].startswith("random-access")
    assert output.count("The simulated part would run") == 2 and "struct particle_hot {" in output
    results = re.findall(r"^the dust flew .*", output, re.MULTILINE)
    assert len(results) == 2 and results[0] == results[1]
    for line in re.findall(r"Uses .* together.*", shown):
        assert line in output

    before, after = report("before.glh"), report("after.glh")
    shares = [finding["share"] for finding in before["findings"]]
    assert shares == sorted(shares, reverse=True)
    order = next(finding["order"] for finding in before["findings"] if "order" in finding)
    assert set(order[:3]) == {"x", "y", "speed"} and len(order) == 8
    assert named(after, "particles")["peak_bytes"] * 8 == named(before, "particles")["peak_bytes"]
