"""scripts/packages, with stand-ins for each system's package tools."""
import shutil
from pathlib import Path

import pytest

from harness import ROOT, run


def packages(*arguments, tools, **options):
    """Returns the run, and the calls that the stand-ins got. `tools` has their shell code."""
    Path("bin").mkdir()
    for name in ("bash", "env", "sed", "grep", "sort", "xargs", "fold", "echo"):
        Path("bin", name).symlink_to(shutil.which(name))
    for name, code in {"sudo": 'exec "$@"', **tools}.items():
        Path("bin", name).write_text(f'#!/bin/sh\necho {name} "$@" >>calls\n{code}\n')
        Path("bin", name).chmod(0o755)
    Path("calls").touch()
    done = run(ROOT / "scripts/packages", *arguments, env={"PATH": str(Path("bin").resolve())},
               **options)
    return done, Path("calls").read_text().splitlines()


def test_apt_installs_what_is_missing_and_may_remove_nothing():
    tools = {"apt-get": "", "dpkg-query": "echo installed gcc; echo config-files meson"}
    words = packages("install", "build", tools=tools)[1][-1].split()
    assert "--no-remove" in words and "meson" in words and "gcc" not in words


def test_dnf_gets_its_own_names():
    tools = {"dnf": "", "rpm": 'test "$4" = gcc'}
    words = packages("install", "build", tools=tools)[1][-1].split()
    assert "glib2-devel" in words and not {"gcc", "libglib2.0-dev", "--allowerasing"} & set(words)


def test_a_refusal_is_a_failure():
    done, _ = packages("install", "test", tools={"apt-get": "exit 100", "dpkg-query": ""}, status=1)
    assert "Nothing was removed" in done.stderr


def test_an_unknown_system_is_told_what_is_needed():
    done, calls = packages("install", "build", tools={})
    assert "libzydis-dev" in done.stderr and calls == []


@pytest.mark.parametrize("arguments", [[], ["remove", "build"], ["install", "nothing"]])
def test_bad_usage(arguments):
    assert "usage" in packages(*arguments, tools={}, status=2)[0].stderr
