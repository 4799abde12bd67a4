"""Each case of each cmocka program in unit/."""
import re
import tempfile

import pytest

from harness import BUILD, RECORDINGS, TESTS, run


def outcomes(program):
    """Its cases, and last the program itself, which a crash leaves with cases unreported."""
    settings = {"CMOCKA_MESSAGE_OUTPUT": "STDOUT"}
    if RECORDINGS.is_dir():
        settings["RECORDINGS"] = str(RECORDINGS)
    with tempfile.TemporaryDirectory() as folder:
        done = run(BUILD / "tests" / program, env=settings, cwd=folder, status=None)
    cases = dict(map(reversed, re.findall(r"^\[ +(OK|SKIPPED|FAILED) +\] (\w+)$", done.stdout,
                                          re.MULTILINE)))
    cases["exit"] = "OK" if cases and done.returncode == 0 else "FAILED"
    return [pytest.param(outcome, done.stderr, id=f"{program}-{name}")
            for name, outcome in cases.items()]


@pytest.mark.parametrize("outcome, errors", [
    case for path in sorted((TESTS / "unit").rglob("test_*.c")) for case in outcomes(path.stem)])
def test_unit(outcome, errors):
    if outcome == "SKIPPED":
        pytest.skip("the case found that it cannot run here")
    assert outcome == "OK", errors
