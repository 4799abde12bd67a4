"""Under a service's demands the program is not harmed, and what is lost is counted."""
import os
import re
import subprocess

import pytest

from allocators import ALLOCATORS
from harness import (GLHEAP, LIBRARY, ROOT, allocated_at, build, glheap, need, preloaded, record,
                     refusal, report, run)

SOURCE = "stress/demands.c"
KILL, FAIL = 0x80000000, 0x00050000 + 38  # seccomp's actions; 38 is ENOSYS


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(SOURCE, "-ldl", name=tmp_path_factory.mktemp("demands") / "demands")


def counted(profile, mark):
    return allocated_at(profile, SOURCE, mark)["allocations"]


def lost_processes(profile):
    return {key: count for key, count in profile["lost"].items() if key.startswith("processes")}


def need_root():
    if os.geteuid():
        pytest.skip("needs root")


def test_a_fibers_stack_shrinks(program):
    profile = report(record(program, "a_fibers_stack_shrinks"))
    assert sum(item["allocations"] for item in profile["objects"]
               if item["largest_block"] == 4321) == 16


@pytest.mark.parametrize("limit", ["-v", "-d"])
def test_a_limit_on_memory_is_left_to_the_program(program, limit):
    run("bash", "-c", f"ulimit {limit} 524288; "
        f"LD_PRELOAD={LIBRARY} exec {program} threads_under_a_memory_limit")
    profile = report()
    assert counted(profile, "fill") == 330 and 500 < profile["lost"]["threads"] < 600


def test_a_limit_on_signals_is_left_to_the_program(program):
    need("unshare")
    if run("unshare", "-Ur", "true", status=None).returncode:
        pytest.skip("cannot make a user namespace")
    script = f"ulimit -i 128; LD_PRELOAD={LIBRARY} exec {program} threads_under_a_signal_limit"
    run("unshare", "-Ur", "bash", "-c", script)
    profile = report()
    assert profile["samples"] and profile["lost"]["threads"] == 201 - 128 // 8


def kibibytes(program, scenario, allocator=""):
    return [int(run(program, scenario, env={"LD_PRELOAD": f"{ours} {allocator}"}).stdout)
            for ours in ("", LIBRARY)]


def test_scattered_mappings_take_no_memory(program):
    native, profiled = kibibytes(program, "scattered_mappings")
    assert profiled - native < 8192
    assert sum(item["allocations"] for item in report()["objects"]
               if item["kind"] == "mmap") == 20000


@pytest.mark.full
def test_tiny_blocks_take_a_fifth_more_at_most(program):
    allocator = ALLOCATORS["jemalloc"]
    need(allocator)
    native, profiled = kibibytes(program, "tiny_blocks", allocator)
    assert profiled < 1.2 * native


def test_mlockall_locks_only_the_programs_memory(program):
    if run(program, "locked_memory", status=None).returncode:
        pytest.skip("may not lock memory")
    native, profiled = kibibytes(program, "locked_memory")
    assert native <= profiled < native + 2048


def test_the_peak_of_a_thread_pool(program):
    peak = report(record(program, "a_pool_holds_its_blocks_together"))["heap"]["peak_bytes"]
    assert peak == pytest.approx(32 * 56 * 16384, rel=0.02)


@pytest.mark.parametrize("threads, paths",
                         [(256, 1000), pytest.param(4500, 1, marks=pytest.mark.full)])
def test_many_threads_are_all_counted(program, threads, paths):
    profile = report(record(program, "many_threads", threads, paths, options=["--max-size=8M"]))
    assert counted(profile, "branch") == threads * paths and "blocks" not in profile["lost"]


def test_a_site_that_is_first_used_when_the_tables_are_full(program):
    profile = report(record(program, "a_late_site", options=["--max-size=1M"]))
    assert profile["lost"]["stacks"] and counted(profile, "late") == 1


def build_plugins():
    for name, flags in (("first.so", []), ("other.so", ["-DOTHER"])):
        build("stress/plugin.c", "-shared", "-fPIC", *flags, name=name)


@pytest.mark.full
def test_thousands_of_plugins(program):
    build_plugins()
    profile = report(record(program, "many_plugins"))
    assert allocated_at(profile, "stress/plugin.c", "other")["bytes"] == 999 and not profile["lost"]


def test_a_plugin_is_not_named_after_the_one_before(program):
    build_plugins()
    profile = report(record(program, "plugins_unloaded_past_dlclose"))
    assert [allocated_at(profile, "stress/plugin.c", mark)["bytes"]
            for mark in ("plugin", "other")] == [10, 20]


def test_free_sized(program):
    allocator = build("stress/sized_allocator.c", "-shared", "-fPIC", "-fno-builtin",
                      name="sized.so")
    linked = build(SOURCE, "-ldl", "-Wl,--no-as-needed", allocator)
    item = allocated_at(report(record(linked, "sized_frees")), SOURCE, "sized")
    assert (item["allocations"], item["live_bytes"]) == (100, 0)


def test_children_that_hold_memory_and_take_no_sample(program):
    assert counted(report(record(program, "idle_children", options=["--rate=1"])), "idle") == 8


def test_a_leak_after_a_failed_exec(program):
    recording = record(program, "a_failed_exec", options=["--leaks", "--rate=1"])
    assert report(recording)["heap"]["lost_bytes"] >= 40000


@pytest.mark.parametrize("scenario, cause", [
    pytest.param("children_of_another_user", "user", marks=pytest.mark.full),
    ("children_with_no_descriptors", "descriptors"),
    ("children_with_no_environment", "environment")])
def test_children_that_cannot_be_recorded_are_counted(program, scenario, cause):
    if cause == "user":
        need_root()
    recording = record(program, scenario, options=["--leaks", "--rate=1"])
    assert sum(lost_processes(report(recording)).values()) == 2
    assert glheap("report", "--fail-on-leak", recording, status=None).returncode > 0


@pytest.mark.full
def test_a_daemon_that_outlives_the_last_recording_is_counted(program):
    need_root()
    preloaded(program, "a_daemon_of_another_user")
    assert lost_processes(report()) == {"processes.user": 1}


@pytest.mark.parametrize("length, sigbus", [(0, "default"), (0, "handled"), (0, "ignored"),
                                            (0, "blocked-by-a-handler"),
                                            (0, "blocked-without-sigsegv"), (8192, "default")])
def test_the_file_is_truncated(program, length, sigbus):
    done = preloaded(program, "the_file_is_truncated", "out.glh", length, sigbus,
                     env={"GLHEAP_OUTPUT": "out.glh"})
    assert done.stdout == "alive\n" and "was truncated" in done.stderr


def test_a_reader_without_memory_says_so(program):
    recording = record(program, "many_threads", 4, 16000)
    ends = [run("bash", "-c", f"ulimit -d {kib}; exec {GLHEAP} report {recording}", status=None)
            for kib in range(4000, 24000, 500)]
    assert all(done.returncode >= 0 for done in ends)
    assert any(done.returncode == 2 and "out of memory" in done.stderr for done in ends)


def call_numbers(names):
    lines = "".join(f"{name} __NR_{name}\n" for name in names)
    text = run("cc", "-E", "-P", "-include", "asm/unistd.h", "-", input=lines).stdout
    return dict(line.split() for line in text.splitlines() if line.strip())


def test_where_locks_fail_a_live_file_is_still_live(program):
    no_locks = [program, "filtered", call_numbers(["flock"])["flock"], str(FAIL)]
    settings = [f"LD_PRELOAD={LIBRARY}", "GLHEAP_OUTPUT=out.glh"]
    with subprocess.Popen([*no_locks, "env", *settings, "cat"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, bufsize=0) as child:
        child.stdin.write(b"\n")
        child.stdout.readline()
        assert report("out.glh")["processes"][0]["running"]
        assert "still being written" in refusal("pack", "out.glh")
        run("env", *settings, "true")
        assert report("out.glh")["processes"][0]["pid"] == child.pid
        child.kill()
    glheap("pack", "out.glh")


def calls_in(*paths):
    return {name for path in paths for name in re.findall(r"__NR_([a-z_0-9]+)", path.read_text())}


SECCOMP = ROOT / "preload/hooks/seccomp.c"
OUR_CALLS = calls_in(*[path for folder in ("preload", "sampler", "format", "base")
                       for path in (ROOT / folder).rglob("*.[ch]") if path != SECCOMP])


def test_filters_are_tried_on_every_call_that_we_make():
    given_up_under_any_filter = {"perf_event_open", "move_pages", "sched_yield", "clone",
                                 "close_range", "exit", "shmctl"}
    the_programs_own = {"execveat"}
    assert OUR_CALLS - calls_in(SECCOMP) <= given_up_under_any_filter | the_programs_own


def test_a_filter_may_forbid_any_one_of_them(program):
    harmless = {name: number for name, number in call_numbers(OUR_CALLS).items()
                if run(program, "filtered", number, KILL, status=None).returncode == 0}
    assert len(harmless) > 20
    killed = [name for name, number in harmless.items()
              if preloaded(program, "filtered", number, KILL, status=None).returncode]
    assert killed == []
