"""Runs each cmocka program in unit/."""
import pytest

from harness import BUILD, TESTS, run


@pytest.mark.parametrize("name", sorted(path.stem for path in (TESTS / "unit").rglob("test_*.c")))
def test_unit(name):
    assert "PASSED" in run(BUILD / "tests" / name).stderr
