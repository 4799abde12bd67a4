"""The recording's file: where it goes, who may read it, and what survives."""
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import GLHEAP, LIBRARY, allocated_at, build, glheap, need, preloaded, report, run

SOURCE = "tagging/two_phases.c"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(SOURCE, name=tmp_path_factory.mktemp("output") / "prog")


def files():
    return sorted(path.name for path in Path().iterdir())


@contextmanager
def running(program, seconds, output):
    """The program, once it has spent those seconds; it is killed at the end."""
    settings = {**os.environ, "LD_PRELOAD": str(LIBRARY), "GLHEAP_OUTPUT": output}
    with subprocess.Popen([program, seconds, "300"], env=settings, stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            yield child
        finally:
            child.kill()


def test_a_copy_of_the_library_is_enough(program):
    library = shutil.copy(LIBRARY, Path("copy.so").resolve())
    done = run("sh", "-c", f"echo $$; LD_PRELOAD={library} exec {program} 0 0")
    recording = Path(f"glheap.prog.{done.stdout.split()[0]}.glh")
    assert files() == ["copy.so", recording.name]
    assert recording.stat().st_mode & 0o777 == 0o600
    assert allocated_at(report(), SOURCE, "late")["bytes"] == 200


def test_it_holds_no_environment_or_arguments(program):
    preloaded(program, "0.1", "0secret-argument",
              env={"TOKEN": "secret-variable", "GLHEAP_OUTPUT": "out.glh"})
    assert b"secret-" not in Path("out.glh").read_bytes()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV])
def test_it_opens_while_written_and_after_a_sudden_death(program, number):
    with running(program, "1", "out.glh") as child:
        assert report("out.glh")["processes"][0]["running"]
        child.send_signal(number)
        child.wait()
    profile = report("out.glh")
    assert not profile["processes"][0]["ended"]
    assert allocated_at(profile, SOURCE, "early")["cost"] > 0.6


def test_a_living_writers_file_is_left_and_a_dead_ones_replaced(program):
    with running(program, "0", "out.glh") as first:
        preloaded(program, "0", "0", env={"GLHEAP_OUTPUT": "out.glh"})
        assert len(files()) == 2 and report("out.glh")["processes"][0]["pid"] == first.pid
    os.link("out.glh", "old")
    preloaded(program, "0", "0", env={"GLHEAP_OUTPUT": "out.glh"})
    assert report("out.glh")["processes"][0]["pid"] != first.pid
    assert report("old")["processes"][0]["pid"] == first.pid


def test_a_program_that_replaces_itself_keeps_both_recordings():
    preloaded("bash", "-c", "exec bash -c :")
    assert len(files()) == 2


@pytest.mark.parametrize("target", ["precious", "absent"])
def test_a_planted_link_is_not_followed(program, target):
    Path("precious").write_text("kept")
    Path("out.glh").symlink_to(target)
    preloaded(program, "0", "0", env={"GLHEAP_OUTPUT": "out.glh"})
    assert Path("precious").read_text() == "kept" and files() == ["out.glh", "precious"]
    assert report("out.glh")["heap"]["allocations"] >= 2


@pytest.mark.parametrize("settings, cause", [
    ({"GLHEAP_OUTPUT": "absent/out.glh"}, "No such file"),
    ({"GLHEAP_OUTPUT": "folder"}, "directory"),
    ({"GLHEAP_OUTPUT": "pipe"}, "no regular file"),
    ({"GLHEAP_OUTPUT": "x" * 5000}, "glheap: cannot write"),
    ({"GLHEAP_RATE": "fast"}, "GLHEAP_RATE is 'fast', expected a rate"),
    ({"GLHEAP_MAX_SIZE": "1K"}, "from 1M"),
    ({"GLHEAP_SOURCE": "pebs", "GLHEAP_SYSFS": "folder"}, "unprofiled"),
])
def test_the_program_runs_unprofiled_with_one_line(program, settings, cause):
    Path("folder").mkdir()
    os.mkfifo("pipe")
    done = preloaded(program, "0.02", "0", env=settings)
    assert done.stdout == "halfway\n" and files() == ["folder", "pipe"]
    assert cause in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_limit_on_file_size_is_kept_to(program):
    script = f"ulimit -f $0; LD_PRELOAD={LIBRARY} GLHEAP_OUTPUT=out.glh exec {program} 0.1 0"
    assert "ulimit -f" in run("bash", "-c", script, "10").stderr and files() == []
    assert run("bash", "-c", script, "1000").stderr == "" and report("out.glh")["samples"]


def test_a_full_disk(program):
    need("unshare")
    Path("disk").mkdir()
    mount = ["unshare", "-rm", "sh", "-ec", 'mount -t tmpfs -o size=200k none disk; "$@"', "sh"]
    if run(*mount, "true", status=None).returncode:
        pytest.skip("cannot mount a small file system")
    done = run(*mount, "sh", "-c", f"LD_PRELOAD={LIBRARY} GLHEAP_OUTPUT=disk/out.glh "
               f"{program} 0.3 0.3 20000 && {GLHEAP} report disk/out.glh")
    assert done.stdout.startswith("halfway") and "disk filled up" in done.stdout


@pytest.mark.parametrize("launcher", ["record", "preload"])
def test_children_with_no_sample_leave_nothing(program, launcher):
    command = ["bash", "-c", f"for i in {{1..40}}; do /bin/true; (:); done; {program} 0.1 0; :"]
    settings = {"GLHEAP_RATE": "50"}
    if launcher == "record":
        glheap("record", "-o", "out.glh", "--", *command, env=settings)
    else:
        preloaded(*command, env=settings)
    # A child that lives for a millisecond has a small chance of a sample.
    assert 2 <= len(files()) < 20
    assert sum(report(name)["samples"] == 0 for name in files()) <= 1


@pytest.mark.parametrize("pattern, names", [
    ("out.%r.glh", ["out.0.glh", "out.1.glh", "out.2.glh"]),
    ("out.glh", ["out.glh", "out.rank1.glh", "out.rank2.glh"]),
    ("%h-100%%-%r", [f"{os.uname().nodename}-100%-{rank}" for rank in range(3)]),
])
def test_each_slurm_rank_has_its_file(program, pattern, names):
    for rank in range(3):
        preloaded(program, "0", "0", env={"SLURM_PROCID": str(rank), "GLHEAP_OUTPUT": pattern})
    assert files() == names
    assert [report(name)["processes"][0]["rank"] for name in names] == [0, 1, 2]


@pytest.mark.full
def test_a_worker_that_drops_its_rights_still_records():
    if os.geteuid():
        pytest.skip("needs root")
    preloaded("/usr/bin/python3", "-c", "import os\n"
              "if os.fork(): os.wait()\nelse: os.setuid(65534); sum(range(20000000))")
    assert [process["samples"] > 10 for process in report()["processes"]].count(True) >= 1
    assert len(files()) == 2
