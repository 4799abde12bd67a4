"""The test suite cannot hide a failure behind a skip or a hang."""
import shutil
import sys
from pathlib import Path

import pytest

from harness import ROOT, TESTS, run


def output_of_suite(text, *options):
    shutil.copy(TESTS / "conftest.py", ".")
    Path("test_inner.py").write_text(f"import os, pytest, signal, subprocess\n{text}\n")
    done = run("sh", "-c", '"$@" & wait $!', "sh", sys.executable, "-m", "pytest", "-c",
               ROOT / "setup.cfg", *options, "test_inner.py", status=None,
               env={"PYTHONPATH": str(TESTS / "support")})
    assert (done.returncode == 0) == (" 0 failed" in done.stdout)
    return done.stdout


def last_line_of_suite(text, *options):
    return output_of_suite(text, *options).splitlines()[-1]


def test_only_a_listed_skip_passes_in_ci():
    tests = ("def test_a(): pytest.skip('clang is absent')\n"
             "def test_b(): pytest.skip('/a/shared/recordings is absent')")
    assert last_line_of_suite(tests) == "0 passed, 0 failed, 2 skipped"
    assert last_line_of_suite(tests, "--strict-skips") == "0 passed, 1 failed, 1 skipped"
    module = "pytest.importorskip('no_such_module')"
    assert last_line_of_suite(module, "--strict-skips") == "0 passed, 1 failed, 0 skipped"


def test_a_test_that_waits_for_a_child_ends_at_its_limit():
    test = "def test_a():\n    with subprocess.Popen(['sleep', '900']): signal.pause()"
    assert last_line_of_suite(test, "--timeout=1") == "0 passed, 1 failed, 0 skipped"


def test_a_background_job_passes_no_ignored_signal_on():
    test = ("@pytest.mark.parametrize('name', ['INT', 'QUIT'])\n"
            "def test_a(name): assert os.system(f'ulimit -c 0; kill -{name} $$')")
    assert last_line_of_suite(test) == "2 passed, 0 failed, 0 skipped"


@pytest.mark.parametrize("mark, check, failing_runs, options, passes", [
    ("sampled", "assert fine", [1], [], True),
    ("sampled", "assert fine", [1, 3], [], False),
    ("sampled", "assert fine", [1], ["--one-draw"], False),
    ("sampled", "harness.run('true' if fine else 'false')", [1], [], False),
    ("full", "assert fine", [1], [], False)])
def test_only_one_unlucky_draw_is_outvoted_and_it_is_shown(mark, check, failing_runs, options,
                                                           passes):
    test = (f"import harness\n@pytest.mark.{mark}\ndef test_a():\n"
            f"    with open('{Path.cwd()}/runs', 'a') as runs:\n"
            "        runs.write('x')\n"
            f"        fine = runs.tell() not in {failing_runs}\n"
            f"    {check}")
    output = output_of_suite(test, *options)
    assert ("FAILED ONCE" in output, "1 passed, 0 failed" in output) == (passes, passes)
