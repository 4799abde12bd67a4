"""Builds, profiles and reports on test programs. Every test runs in an empty folder of its own.

A test decides whether to skip before it runs glheap, and never from what glheap says.
"""
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
BUILD = Path(os.environ.get("BUILD", ROOT / "build")).resolve()
GLHEAP = BUILD / "glheap"
LIBRARY = BUILD / "libglheap.so"
PROGRAMS = TESTS / "programs"
RECORDINGS = ROOT.parent / "shared/recordings"  # perf.data files by others, which we do not ship

COMPILERS = {
    "gcc": {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"},
    "clang": {".c": "clang", ".cpp": "clang++", ".f90": "gfortran"},
}


def need(*things):
    """Skips the test unless each command (a str) or file (a Path) is there."""
    for thing in things:
        if not (thing.exists() if isinstance(thing, Path) else shutil.which(thing)):
            pytest.skip(f"{thing} is absent")


@functools.cache
def allows_perf_event():
    with tempfile.TemporaryDirectory() as folder:
        probe = build("sources/open_event.c", name=Path(folder, "probe"))
        return run(probe, status=None).returncode == 0


def need_perf_event():
    if not allows_perf_event():
        pytest.skip("perf_event is not allowed")


def insist(condition, message):
    """An assertion that no choice of samples excuses, so a sampled test gets no second run."""
    if not condition:
        pytest.fail(message)


def run(*command, status=0, env=None, timeout=300, **options):
    """Runs a command with `env` added, and checks its exit status unless that is None."""
    done = subprocess.run([str(word) for word in command], env={**os.environ, **(env or {})},
                          capture_output=True, text=True, errors="replace", timeout=timeout,
                          **options)
    insist(status in (None, done.returncode), f"{command} exited {done.returncode}: {done.stderr}")
    return done


def glheap(*arguments, **options):
    return run(GLHEAP, *arguments, **options)


def refusal(*arguments, **options):
    """Runs glheap, checks that it fails with one line, and returns the line."""
    done = glheap(*arguments, status=None, **options)
    insist(done.returncode > 0 and len(done.stderr.splitlines()) == 1, str(done))
    return done.stderr


def build(source, *flags, compiler="gcc", name=None):
    """Compiles a file of programs/, or any path, with -O2 -g and then `flags`."""
    source = PROGRAMS / source
    command = COMPILERS[compiler][source.suffix]
    need(command)
    program = Path(name or source.stem).resolve()
    run(command, "-O2", "-g", "-pthread", f"-I{PROGRAMS}", f"-I{ROOT / 'include'}", source, *flags,
        "-o", program)
    return program


def record(*command, options=(), output="run.glh", **more):
    """Records a command and returns the recording's path."""
    glheap("record", *options, "-o", output, "--", *command, **more)
    return Path(output).resolve()


def preloaded(*command, env=None, **options):
    """Runs a command under the bare preload."""
    return run(*command, env={"LD_PRELOAD": str(LIBRARY), **(env or {})}, **options)


def report(*arguments):
    return json.loads(glheap("report", "--json", *arguments).stdout)


def without_pointers(objects):
    """The local that points to a block has its name and line, and now and then gets a sample."""
    return [item for item in objects if item.get("kind") != "stack"] or objects


def named(profile, name):
    """The one object with this name."""
    found = without_pointers([item for item in profile["objects"] if item["name"] == name])
    assert len(found) == 1, f"{name} among {[item['name'] for item in profile['objects']][:30]}"
    return found[0]


def line_of(source, mark):
    """The number of the line of a program that has @mark in a comment."""
    lines = (PROGRAMS / source).read_text().splitlines()
    mark_pattern = rf'(?<!")@{mark}\b'
    return next(number for number, text in enumerate(lines, 1) if re.search(mark_pattern, text))


def allocated_at(profile, source, mark):
    """The one object that was allocated on the line marked @mark."""
    place = (Path(source).name, line_of(source, mark))
    sites = [(item, item.get("site") or {}) for item in profile["objects"]]
    found = without_pointers([item for item, site in sites
                              if (Path(site.get("file") or "").name, site.get("line")) == place])
    assert len(found) == 1, f"{len(found)} objects at @{mark}"
    return found[0]
