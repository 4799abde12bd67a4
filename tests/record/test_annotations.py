"""glheap.h and the Fortran module."""
from pathlib import Path

import pytest

from harness import ROOT, allocated_at, build, glheap, line_of, named, record, report, run

pytestmark = pytest.mark.sampled
SOURCE = "tagging/annotated.c"


def counts(item):
    return item["allocations"], item["bytes"], item["live_bytes"]


@pytest.mark.parametrize("flags", ["-no-pie -fno-pie -O0", "-xc++"])
def test_names_pools_phases_and_pauses(flags):
    program = Path("annotated").resolve()
    run("g++" if "c++" in flags else "gcc", "-O2", "-g", "-Wall", "-Wextra", "-Werror",
        f"-I{ROOT}/include", f"-I{ROOT}/tests/programs", *flags.split(),
        ROOT / "tests/programs" / SOURCE, "-o", program)
    recording = record(program)
    profile = report(recording)
    index, cells, edges = (named(profile, name) for name in ("index", "cells", "edges"))
    assert [counts(item) for item in (index, cells, edges)] == [(2, 5100, 100), (10, 30, 0),
                                                                (1, 2000, 0)]
    assert cells["site"]["line"] == line_of(SOURCE, "cells")
    assert edges["samples"] == 0 and profile["misuse"] == {}
    shares = [item["share"] for item in (index, cells, allocated_at(profile, SOURCE, "arena"))]
    assert shares == pytest.approx([0.25, 0.5, 0.25], abs=0.15)
    assert named(report("--phase=load", recording), "index")["share"] > 0.7
    assert named(report("--phase=solve", recording), "index")["samples"] == 0


def test_wrong_calls_are_counted_and_do_no_harm():
    program = build(SOURCE)
    assert run(program, "wrongly").stdout == "dlerror: 0\n"
    profile = report(record(program, "wrongly"))
    assert profile["misuse"] == {"name": 3, "block": 4, "overlap": 1, "release": 2}
    assert counts(named(profile, "whole")) == (1, 100, 0)
    assert "glheap.h" in glheap("report", "run.glh").stdout


def test_from_fortran():
    run("gfortran", "-O2", "-g", "-Wall", "-Werror", "-c", ROOT / "include/glheap.f90")
    program = build("tagging/annotated.f90", "glheap.o")
    assert run(program).stdout.split() == ["done"]
    profile = report(record(program))
    assert counts(named(profile, "pressure")) == (1, 800, 800)
    assert counts(named(profile, "halo")) == (2, 160, 80)
    assert profile["misuse"] == {}
