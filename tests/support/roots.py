"""Throwaway systems, for the tests of the package and the portable build."""
import pytest

from harness import ROOT, run

DISTRO = ROOT / "scripts/distro"
MAY_NOT = 77


def need_root_of(release):
    done = run(DISTRO, "--bare", release, "true", status=None, timeout=550)
    if done.returncode == MAY_NOT:
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stderr
