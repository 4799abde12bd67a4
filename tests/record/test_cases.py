"""Programs from outside the project that know their own memory profile."""
import pytest

from harness import COMPILERS, GLHEAP, SHARED, need, run

CASES = sorted(path.name for path in (SHARED / "cases").glob("*.c*")) or ["absent"]


@pytest.mark.full
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("case", CASES)
def test_case(case, compiler):
    need(SHARED / "cases" / case, compiler)
    done = run("/usr/bin/python3", SHARED / "cases/check", GLHEAP, SHARED / "cases" / case,
               env={"CC": COMPILERS[compiler][".c"], "CXX": COMPILERS[compiler][".cpp"]},
               status=None)
    if "perf_event_paranoid" in done.stdout or "seccomp" in done.stdout:
        pytest.skip(done.stdout)
    assert done.returncode == 0, done.stdout
