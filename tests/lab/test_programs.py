"""Under PEBS and IBS a program behaves as it does alone, and a real one gets a report."""
from pathlib import Path

import pytest
from lab import machine

from harness import PROGRAMS, ROOT, need

pytestmark = pytest.mark.timeout(3000)

EVERY = sorted(path.name for path in (PROGRAMS / "unchanged").glob("[a-z]*.c*"))
DELIVERY = ["rapid-polls.c", "full-signal-queue.c", "descriptor-race.c"]


def differences(options, sources):
    with machine(options) as boot:
        names = [Path(source).stem for source in sources]
        for name, source in zip(names, sources):
            program = boot.program(f"unchanged/{source}", "-ldl")
            boot.add(f"{name}-native", "env", "-C", "/run/home", program)
            boot.preload(name, program, source=boot.source, rate=1000,
                         output=f"/tmp/{name}.%p.glh")
        boot.add("kept", "sh", "-c", "cp /tmp/rapid-polls.*.glh kept.glh")
        profile = boot.run().report("kept")
        assert profile["source"] == boot.source and profile["samples"]
        outcomes = {name: (boot.outcome(f"{name}-native"), boot.outcome(name)) for name in names}
    return {name: pair for name, pair in outcomes.items() if pair[0] != pair[1] or not pair[0][1]}


def test_samples_disturb_no_call_signal_or_descriptor():
    assert not differences("--cpu=sapphirerapids --user", DELIVERY)


@pytest.mark.full
@pytest.mark.parametrize("options", ["--cpu=icelake --user", "--cpu=zen4"])
def test_every_unchanged_program(options):
    assert not differences(options, EVERY)


@pytest.mark.full
def test_sqlite_under_the_bare_preload():
    need("sqlite3")
    with machine("--cpu=icelake") as boot:
        orders = (ROOT / "bench/workloads/orders.sql").read_text()
        (boot.folder / "orders.sql").write_text(orders.replace("i<180000", "i<9000"))
        boot.preload("sqlite", "sqlite3", stdin="orders.sql")
        profile = boot.run().report("sqlite")
    heap = [item for item in profile["objects"] if item["kind"] == "heap"]
    assert profile["source"] == "pebs" and sum(item["share"] for item in heap) > 0.2
    assert "sqlite3" in heap[0]["name"] and heap[0]["levels"]["l1"] > 0
    assert sum(item["levels"]["l2"] + item["levels"]["l3"] for item in heap) > 0
