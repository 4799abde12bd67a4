"""`glheap record`: its options, its checks, and that the program cannot tell it from a shell."""
import os
import pty
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import GLHEAP, LIBRARY, build, glheap, record, refusal, report, run

BUSY = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done"


def program_of(text, *flags):
    Path("small.c").write_text(text)
    return build(Path("small.c").resolve(), *flags)


def recordings():
    return sorted(path.name for path in Path().glob("*.glh"))


def environment_under(*options, **more):
    lines = glheap("record", *options, "--", "env", "-0", **more).stdout.split("\0")
    return dict(line.split("=", 1) for line in lines if line)


def test_input_output_and_status_are_the_programs():
    done = glheap("record", "sh", "-c", "cat; echo said >&2; exit 7", input="text\n", status=7)
    assert done.stdout == "text\n"
    assert done.stderr.startswith("said\nglheap: wrote glheap.sh.")


def test_the_default_name_has_the_programs_pid():
    pid = glheap("record", "--", "sh", "-c", "echo $$").stdout.strip()
    assert recordings() == [f"glheap.sh.{pid}.glh"]


def test_options_after_the_program_are_its_own():
    assert glheap("record", "echo", "--rate=0", "-ox", "--").stdout == "--rate=0 -ox --\n"


def test_options_win_over_variables_and_both_reach_the_library():
    seen = environment_under("--rate=100", "--leaks", "-o", "out.glh",
                             env={"GLHEAP_RATE": "nonsense", "GLHEAP_DEPTH": "4"})
    assert (seen["GLHEAP_RATE"], seen["GLHEAP_DEPTH"], seen["GLHEAP_LEAKS"]) == ("100", "4", "1")
    assert seen["GLHEAP_OUTPUT"] == str(Path("out.glh").resolve())


def test_another_preload_is_kept_after_ours():
    assert environment_under(env={"LD_PRELOAD": "libm.so.6"})["LD_PRELOAD"].endswith(
        "/libglheap.so:libm.so.6")


@pytest.mark.parametrize("arguments, variables, cause", [
    (["--rate=0", "true"], {}, "'0' for --rate: expected a rate from 1"),
    (["--max-size=1K", "true"], {}, "--max-size: expected a size from 1M"),
    (["--source=psychic", "true"], {}, "auto, pebs, ibs, timer or faults"),
    (["--fast", "true"], {}, "--fast; `glheap record --help`"),
    (["true"], {"GLHEAP_DEPTH": "deep"}, "'deep' in GLHEAP_DEPTH"),
    (["--source=pebs", "true"], {"GLHEAP_SYSFS": "/nonexistent"}, "pebs"),
    ([], {}, "no program given"),
    (["--"], {}, "no program given"),
    (["no-such-program"], {}, "not found in PATH"),
    (["./absent"], {}, "No such file"),
    (["/"], {}, "directory"),
])
def test_bad_input_is_refused_before_anything_runs(arguments, variables, cause):
    assert cause in refusal("record", *arguments, env=variables)
    assert not recordings()


@pytest.mark.parametrize("text, mode, cause", [
    (b"#!/bin/sh\n", 0o644, "not executable"),
    (b"#!/no/such/shell\n", 0o755, "its interpreter /no/such/shell"),
    (b"#!/bin/sh\r\ntrue\r\n", 0o755, "carriage return"),
])
def test_a_script_that_cannot_run_is_refused(text, mode, cause):
    Path("job").write_bytes(text)
    Path("job").chmod(mode)
    assert cause in refusal("record", "./job")


def assert_runs_unprofiled(*arguments, because):
    done = glheap("record", *arguments, status=5)
    assert len(done.stderr.splitlines()) == 1 and because in done.stderr
    assert not recordings()


def test_a_program_with_address_sanitizer_runs_unprofiled():
    program = program_of("int main(void) { return 5; }", "-fsanitize=address")
    if run(program, status=None).returncode != 5:
        pytest.skip("AddressSanitizer does not work on this kernel")
    assert_runs_unprofiled(program, because="without -fsanitize")


def test_a_set_uid_program_runs_unprofiled():
    if os.getuid() != 0 or os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("only root can make a program that is another user's")
    program = program_of("int main(void) { return 5; }")
    os.chown(program, 65534, -1)
    program.chmod(0o4755)
    assert_runs_unprofiled(program, because="set-uid")


def test_a_program_for_another_machine_is_named_as_such():
    program = program_of("int main(void) { return 5; }")
    with program.open("r+b") as file:
        file.seek(18)
        file.write((183).to_bytes(2, "little"))  # e_machine: AArch64
    assert "no program for x86_64" in glheap("record", program, status=None).stderr


@pytest.mark.parametrize("output", ["absent/run.glh", ".", "/dev/null/run.glh"])
def test_an_output_that_cannot_be_written_leaves_the_program_running(output):
    assert_runs_unprofiled("-o", output, "sh", "-c", "/bin/true; exit 5", because="cannot write")


def test_a_fatal_signal_is_passed_on_and_the_recording_kept():
    done = glheap("record", "-o", "run.glh", "sh", "-c", "kill -SEGV $$", status=-signal.SIGSEGV)
    assert "signal 11" in done.stderr
    assert "objects" in report("run.glh")


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP", "USR1"])
def test_a_signal_to_the_launcher_reaches_the_program(name):
    number = signal.Signals["SIG" + name]
    program = program_of(f"""#include <signal.h>
        #include <unistd.h>
        static void leave(int number) {{ _exit(number); }}
        int main(void) {{ signal({number.value}, leave); alarm(60);
            write(1, "", 1); pause(); }}""", "-w")
    with subprocess.Popen([GLHEAP, "record", program], stdout=subprocess.PIPE) as launcher:
        launcher.stdout.read(1)
        launcher.send_signal(number)
        assert launcher.wait() == number.value
    assert recordings()


def test_a_signal_to_the_group_reaches_the_program_once():
    program = program_of("""#include <signal.h>
        #include <unistd.h>
        static volatile int count;
        static void tally(int number) { count++; }
        int main(void) { signal(SIGRTMIN, tally); alarm(60); write(1, "", 1);
            while (!count) usleep(1000);
            usleep(300000); return 10 + count; }""", "-w")
    with subprocess.Popen([GLHEAP, "record", program], stdout=subprocess.PIPE,
                          start_new_session=True) as launcher:
        launcher.stdout.read(1)
        os.killpg(launcher.pid, signal.SIGRTMIN)
        assert launcher.wait() == 11


def test_killing_the_launcher_kills_the_program():
    with subprocess.Popen([GLHEAP, "record", "sh", "-c", "echo; exec sleep 100"],
                          stdout=subprocess.PIPE) as launcher:
        launcher.stdout.read(1)
        launcher.kill()
        assert launcher.communicate(timeout=30)[0] == b""


def test_ctrl_c_reaches_the_program_once():
    program = program_of("""#include <signal.h>
        #include <unistd.h>
        static volatile int count;
        static void tally(int number) { count++; }
        int main(void) { signal(SIGINT, tally); alarm(60); write(1, "", 1);
            while (!count) usleep(1000);
            usleep(300000); return 10 + count; }""", "-w")
    launcher, terminal = pty.fork()
    if not launcher:
        os.execv(GLHEAP, [GLHEAP, "record", program])
    os.read(terminal, 1)
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(launcher, 0)[1]) == 11
    os.close(terminal)


def test_the_program_inherits_signal_settings_and_descriptors_unchanged():
    def set_up():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    # Through libc, since /proc shows the sampling signal too.
    show_signals = ("from signal import *; print(pthread_sigmask(SIG_BLOCK, []),"
                    "[number for number in valid_signals() if getsignal(number) == SIG_IGN])")
    for command in (["/usr/bin/python3", "-c", show_signals], ["ls", "/proc/self/fd"]):
        native = run(*command, preexec_fn=set_up).stdout
        assert glheap("record", *command, preexec_fn=set_up).stdout == native


def test_descendants_are_found_and_packed_and_other_runs_left_alone():
    record("true", output="run.other.glh")
    other = Path("run.other.glh").stat().st_ino
    done = glheap("record", "-o", "run.glh", "sh", "-c", f"sh -c '{BUSY}' & ({BUSY}); wait")
    # The first child has a second file if it is sampled between its fork and its exec.
    assert re.search("wrote run.glh and [23] more", done.stderr)
    assert all(Path(name).stat().st_size < 1 << 20 for name in recordings())
    assert Path("run.other.glh").stat().st_ino == other


def test_a_folder_with_a_percent_sign_or_wildcards_is_no_pattern(monkeypatch):
    folder = Path("100%p [a]*").resolve()
    folder.mkdir()
    monkeypatch.chdir(folder)
    done = glheap("record", "-o", "run.%p.glh", "sh", "-c", "cd /; echo $$")
    assert recordings() == [f"run.{done.stdout.strip()}.glh"]
    assert f"glheap report {recordings()[0]}" in done.stderr


@pytest.mark.parametrize("folder", ["moved", "with space", "with:colon"])
def test_a_moved_build_uses_its_own_library(folder):
    Path(folder).mkdir()
    shutil.copy(GLHEAP, folder)
    assert "libglheap.so" in run(f"{folder}/glheap", "record", "true", status=2).stderr
    shutil.copy(LIBRARY, folder)
    done = run(f"{folder}/glheap", "record", "-o", "run.glh", "cat", "/proc/self/maps")
    assert str(Path(folder, "libglheap.so").resolve()) in done.stdout
    assert recordings() == ["run.glh"]
