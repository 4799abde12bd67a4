"""No command destroys an input, leaves litter, or takes a damaged recording for a whole one."""
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from harness import GLHEAP, PROGRAMS, build, record, refusal, report
from made import Made, glh
from simulated import need_simulator


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize("command", ["record", "sim", "trace"])
@pytest.mark.parametrize("output, words", [
    ("prog", ["./prog"]), ("./hard-link", ["./prog"]), ("prog", ["env", "./script"]),
    ("script", ["./script"]), ("script", ["script"]), ("data", ["./prog", "./data"]),
    ("data", ["./prog", "--input=data"]), ("piped", ["./prog"])])
def test_a_launcher_spares_the_program_and_its_inputs(command, output, words):
    if command != "record":
        need_simulator()
    Path("prog").write_bytes(Path("/bin/true").read_bytes())
    Path("script").write_text("#!/bin/sh\n./prog\n")
    for name in "prog", "script":
        os.chmod(name, 0o755)
    os.link("prog", "hard-link")
    for name in "data", "piped":
        Path(name).write_text("precious")
    before = contents()
    with open("piped") as piped:
        line = refusal(command, "-o", output, "--", *words, stdin=piped,
                       env={"PATH": f"{os.getcwd()}:{os.environ['PATH']}"})
    assert "would replace it" in line and contents() == before


def test_views_spare_the_program_its_source_and_suppressions():
    source = Path("endings.c").resolve()
    source.write_text((PROGRAMS / "profile/endings.c").read_text())
    record(build(source), "leak")
    Path("known").write_text("leak:main\n")
    Path("run.din").write_text("0 1000\n")
    before = contents()
    for output in "endings", "endings.c":
        for command in ["html"], ["export", "--format=csv"]:
            assert "would replace it" in refusal(*command, "-o", output, "run.glh")
    assert "would replace it" in refusal("replay", "-o", "endings", "run.din")
    assert "would replace it" in refusal("record", "--leaks", "--suppressions=known", "-o", "known",
                                         "./endings")
    assert contents() == before


@pytest.mark.parametrize("flags", [glh.ENDED, 0, glh.ENDED | glh.PACKED])
@pytest.mark.parametrize("kept", [0.3, 0.7, 0.97])
def test_a_zeroed_tail_is_damage(flags, kept):
    path = Made(flags=flags).spend("table", 92 * 10).write("a.glh")
    whole = path.read_bytes()
    assert report(path)["samples"] == 920
    path.write_bytes(whole[:int(len(whole) * kept)].ljust(len(whole), b"\0"))
    assert "a.glh is truncated or damaged" in refusal("report", path)


def test_one_blank_slot_is_what_a_kill_can_leave():
    per_slot = (glh.SLOT_BYTES - glh.CHUNK.size) // glh.LAYOUTS[glh.SAMPLES].size
    path = Made(flags=0).spend("table", 2 * per_slot).write("a.glh")
    path.write_bytes(path.read_bytes()[:-glh.SLOT_BYTES] + bytes(glh.SLOT_BYTES))
    assert report(path)["samples"] == per_slot


def test_zeroed_names_are_damage():
    path = record(build("profile/endings.c"))
    path.write_bytes(path.read_bytes()[:-100] + bytes(100))
    assert "damaged" in refusal("report", path)


def interrupt_once(folder, files, *arguments, number=signal.SIGINT, **options):
    """Signals the command as soon as the folder holds more than so many files."""
    with subprocess.Popen([GLHEAP, *arguments], stdout=subprocess.DEVNULL, start_new_session=True,
                          **options) as command:
        while command.poll() is None and len(os.listdir(folder)) == files:
            pass
        if command.returncode is None:
            os.killpg(command.pid, number)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_pack_leaves_only_the_recording(number):
    made = Made().spend("table", 50000)
    for _ in range(2):
        made.write("a.glh")
        interrupt_once(".", 1, "pack", "a.glh", number=number)
        assert os.listdir() == ["a.glh"]
    assert report("a.glh")["samples"] == 50000


@pytest.mark.parametrize("arguments", [["doctor", "timer"], ["trace", "-o", "/dev/null", "true"]])
def test_ctrl_c_leaves_no_scratch_folder(arguments):
    os.mkdir("scratch")
    interrupt_once("scratch", 0, *arguments, env={**os.environ, "TMPDIR": "scratch"})
    assert os.listdir("scratch") == []


def test_the_limit_on_file_size_leaves_no_litter():
    Made().spend("table", 200).write("a.glh")
    line = refusal("html", "a.glh",
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert "cannot write" in line and os.listdir() == ["a.glh"]


def test_a_closed_pipe_does_not_cost_a_replay_its_recording():
    Path("run.din").write_text("".join(f"0 {64 * i:x}\n" for i in range(1000)))
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run([GLHEAP, "replay", "--json", "-o", "run.glh", "run.din"], stdout=writing)
    os.close(writing)
    assert sum(report("run.glh")["simulation"]["total"]["reads"].values()) == 1000
