"""Remote memory and its causes, on a real kernel with two nodes."""
import pytest
from lab import machine

from harness import allocated_at, line_of

pytestmark = [pytest.mark.timeout(3000), pytest.mark.sampled]

PROGRAM = "lab/nodes.c"
# Four standard errors of the timer's hundred samples.
ANSWERS = {"serial": (0.2, 0.7, "first-touch"), "parallel": (0, 0.03, None),
           "shared": (0.2, 0.7, "shared"), "interleaved": (0.25, 0.75, None),
           "swapped": (0.55, 1, "migration")}


@pytest.fixture(scope="module", params=[
    ("--cpu=icelake --user", "timer"),
    *(pytest.param(case, marks=pytest.mark.full)
      for case in [("--cpu=sapphirerapids --user", "pebs"), ("--cpu=zen4", "ibs")])],
    ids=lambda case: case[1])
def boot(request):
    options, source = request.param
    with machine(f"{options} --nodes=2") as boot:
        boot.source = source
        for mode in ANSWERS:
            boot.preload(mode, boot.program(PROGRAM), mode, source=source)
        yield boot.run()


@pytest.mark.parametrize("mode", ANSWERS)
def test_share_and_cause(boot, mode):
    least, most, cause = ANSWERS[mode]
    profile = boot.report(mode)
    numa = allocated_at(profile, PROGRAM, "table")["numa"]
    assert profile["source"] == boot.source
    assert least <= numa["remote_share"] <= most, numa
    assert numa.get("cause") == cause, numa
    assert any(item["kind"] == "remote-memory" for item in profile["findings"]) == bool(cause)


def test_the_line_of_the_first_touch(boot):
    numa = allocated_at(boot.report("serial"), PROGRAM, "table")["numa"]
    assert {(pair["cpu_node"], pair["page_node"]) for pair in numa["nodes"]} == {(0, 0), (1, 0)}
    assert numa["first_touch"]["line"] == line_of(PROGRAM, "fill")
