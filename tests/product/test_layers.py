"""scripts/lint holds the includes to the layers."""
import shutil
from pathlib import Path

import pytest

from harness import ROOT, run


def check(files):
    for name, headers in files.items():
        for path in map(Path, (name, *headers)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        Path(name).write_text("".join(f'#include "{header}"\n' for header in headers))
    return run(ROOT / "scripts/layers.py", ".", status=None)


def test_includes_of_lower_layers_pass():
    done = check({"cli/main.c": ["report/views/text/text.h", "sampler/check.h"],
                  "preload/x86_64/rules.c": ["preload/unwind/rules.h", "preload/core/state.h"],
                  "report/views/text/heap.c": ["report/read/cursor.h", "util/error.h"]})
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("file, header", [
    ("format/writer.c", "util/error.h"),
    ("import/output.c", "report/read/cursor.h"),
    ("preload/core/file.c", "preload/process.h"),
    ("preload/thread.c", "sampler/perf/ring.h"),
    ("report/trace/trace.c", "sim/count/rows.h"),
    ("report/views/json/json.c", "report/views/text/text.h"),
    ("report/new/thing.c", "report/read/cursor.h"),
    ("sampler/code.c", "sampler/x86_64/rewind.h"),
])
def test_an_include_against_the_layers_is_refused(file, header):
    done = check({file: [header]})
    assert done.returncode == 1 and done.stdout.startswith(f"{file}: includes {header}")


def test_a_cycle_is_refused_but_not_a_private_header():
    assert check({"util/a.c": ["util/a_private.h"], "util/a_private.h": ["util/a.h"]}).stdout == ""
    done = check({"util/b.c": ["util/c.h"], "util/c.c": ["util/b.h"]})
    assert done.returncode == 1 and "cycle" in done.stdout and "util/b -> util/c" in done.stdout


@pytest.mark.full
def test_lint_fails_on_a_wrong_include():
    shutil.copytree(ROOT / "scripts", "scripts")
    check({"util/error.h": [], "format/writer.c": []})
    run("scripts/lint", "util/error.h")
    check({"format/writer.c": ["util/error.h"]})
    assert "format/writer.c: includes" in run("scripts/lint", "util/error.h", status=1).stdout
