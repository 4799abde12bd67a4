"""The tarball, in a root that holds glibc 2.28 and nothing else of what glheap needs."""
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, PROGRAMS, ROOT, allocated_at, build, need, run
from shop import SHOP

pytestmark = [pytest.mark.full, pytest.mark.timeout(1800)]

CONDA = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "glheap/portable/conda")
HOME = "/opt/any folder"
# These call functions of a later glibc, or run a shell.
NOT_FOR_THAT_ROOT = {"daemonise", "own-altstack", "single-threaded", "spawn-family"}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    need("micromamba", "apt-get", "unshare")
    if run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("may not make a root here")
    made = run("make", "-C", ROOT, f"BUILD={BUILD}", "portable", timeout=1700,
               env={"MAKEFLAGS": ""})
    root = tmp_path_factory.mktemp("root")
    for folder in ("proc", "dev", "sys", "tmp", HOME[1:]):
        (root / folder).mkdir(parents=True)
    run("tar", "-xf", re.search("^wrote (.*)", made.stdout, re.M)[1], "--strip-components=1",
        "-C", root / HOME[1:])
    sysroot, = CONDA.glob("*/sysroot")
    shutil.copytree(sysroot / "lib64", root / "lib64", symlinks=True)
    assert (root / "lib64/libc-2.28.so").exists()
    return root


def build_for(root, source):
    """With the C++ runtime beside it, as a program from conda has."""
    compiler, = CONDA.glob("bin/*-g++" if source.endswith(".cpp") else "bin/*-gnu-gcc")
    name = Path(source).stem
    for library in ("libstdc++.so.6", "libgcc_s.so.1"):
        shutil.copy(CONDA / "lib" / library, root / "tmp")
    run(compiler, "-O2", "-g", "-pthread", f"-I{PROGRAMS}", PROGRAMS / source, "-ldl", "-lrt",
        "-Wl,-rpath,$ORIGIN", "-o", root / "tmp" / name)
    return f"/tmp/{name}"


def inside(root, *command, **options):
    script = """for folder in proc dev sys; do mount --rbind /$folder "$0/$folder"; done
        exec unshare --root="$0" --wd=/tmp "$@" """
    return run("unshare", "-rm", "sh", "-ec", script, root, *command, **options)


def glheap_inside(root, *arguments, **options):
    return inside(root, f"{HOME}/bin/glheap", *arguments, **options)


def report_inside(root):
    return json.loads(glheap_inside(root, "report", "--json", "run.glh").stdout)


@pytest.mark.parametrize("command, rounds", [("record", 800), ("sim", 2)])
def test_it_profiles(root, command, rounds):
    glheap_inside(root, command, "-o", "run.glh", "--", build_for(root, SHOP), rounds)
    profile = report_inside(root)
    assert allocated_at(profile, SHOP, "orders")["share"] > 0.05 and profile["lost"] == {}
    glheap_inside(root, "html", "run.glh", "-o", "page.html")
    assert "orders" in (root / "tmp/page.html").read_text()


@pytest.mark.parametrize("source", sorted(
    path.name for path in (PROGRAMS / "unchanged").glob("[a-z]*.c*")
    if path.stem not in NOT_FOR_THAT_ROOT))
def test_programs_are_unchanged(root, source):
    program = build_for(root, f"unchanged/{source}")
    native = inside(root, program, status=None)
    profiled = glheap_inside(root, "record", "-o", "run.glh", "--", program, status=None)
    assert native.stdout and "unprofiled" not in profiled.stderr
    assert (profiled.returncode, profiled.stdout) == (native.returncode, native.stdout)


def test_on_this_system_it_adds_only_itself_and_parts_of_glibc_to_a_program(root):
    def libraries(*prefix):
        maps = run(*prefix, "cat", "/proc/self/maps").stdout
        return set(re.findall(r"[^/\s]*\.so\S*$", maps, re.M))

    glheap = root / HOME[1:] / "bin/glheap"
    added = libraries(glheap, "record", "--") - libraries()
    assert added == {"libglheap.so", "libpthread.so.0", "libdl.so.2"}
    assert "LD_LIBRARY_PATH" not in run(glheap, "record", "--", "env").stdout
    run(glheap, "record", "-o", "run.glh", "--", build(SHOP), 800)
    profile = json.loads(run(glheap, "report", "--json", "run.glh").stdout)
    assert allocated_at(profile, SHOP, "orders")["share"] > 0.05
