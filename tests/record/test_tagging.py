"""Every block is tagged with its call stack, and counted exactly."""
from pathlib import Path

import pytest

from allocators import ALLOCATORS
from harness import (LIBRARY, allocated_at, build, glheap, line_of, named, need, preloaded, record,
                     report)

PRELOADS = [pytest.param("", id="glibc")] + [
    pytest.param(str(path), id=name, marks=pytest.mark.full) for name, path in ALLOCATORS.items()]


def counts(profile, source, mark):
    item = allocated_at(profile, f"tagging/{source}", mark)
    return item["allocations"], item["bytes"], item["live_bytes"]


def build_every_way():
    return build("tagging/every_way.c", "-fno-builtin", "-D_GNU_SOURCE")


def profile_on(allocator, *command):
    if allocator:
        need(Path(allocator))
    preloaded(*command, env={"LD_PRELOAD": f"{LIBRARY} {allocator}"})
    return report()


@pytest.mark.parametrize("allocator", PRELOADS)
def test_every_way_to_allocate(allocator):
    profile = profile_on(allocator, build_every_way())
    sizes = {"tiny": 3, "small": 511, "medium": 70001, "calloc": 77, "memalign": 100, "valloc": 33,
             "aligned_alloc": 640, "posix_memalign": 55, "reallocarray": 3000}
    expected = {mark: (100, 100 * size, 10 * size) for mark, size in sizes.items()}
    expected |= {"first": (100, 2000, 0), "realloc": (100, 200000, 0), "huge": (1, 5 << 30, 0),
                 "split": (1, 40960, 6 * 4096), "replacing": (1, 4096, 4096),
                 "outgrown": (1, 4096, 0), "grown": (1, 204800, 204800)}
    assert {mark: counts(profile, "every_way.c", mark) for mark in expected} == expected
    assert allocated_at(profile, "tagging/every_way.c", "split")["kind"] == "mmap"
    assert 5 << 30 < profile["heap"]["peak_bytes"] < (5 << 30) + 1000000


@pytest.mark.parametrize("binding", ["-Wl,-z,lazy", "-Wl,-z,now"])
@pytest.mark.parametrize("allocator", PRELOADS)
def test_every_form_of_new(allocator, binding):
    plugin = build("tagging/plugin.cpp", "-shared", "-fPIC", name="plugin.so")
    profile = profile_on(allocator, build("tagging/every_new.cpp", "-std=c++17", binding), plugin)
    for form in ("plain", "array", "nothrow", "nothrow_array", "aligned", "aligned_array",
                 "aligned_nothrow", "aligned_nothrow_array"):
        assert counts(profile, "every_new.cpp", form) == (100, 6400, 0), form
    assert counts(profile, "every_new.cpp", "sized") == (100, 800, 0)
    assert counts(profile, "plugin.cpp", "first") == (7, 700, 700)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O3 -fno-omit-frame-pointer -no-pie"])
def test_stacks_through_frames_of_every_shape(compiler, flags):
    recording = record(build("tagging/callers.c", *flags.split(), compiler=compiler))
    profile = report(recording)
    for size, mark in enumerate("abcdef", 1):
        assert counts(profile, "callers.c", mark) == (1000, 1000 * size, 1000 * size)
    name = allocated_at(profile, "tagging/callers.c", "handler")["name"]
    assert "interrupted" in glheap("report", f"--object={name}", recording).stdout


@pytest.mark.parametrize("size", ["64M", "1M"])
def test_blocks_that_other_threads_free(size):
    profile = report(record(build("tagging/family.c"), "threads", options=[f"--max-size={size}"]))
    assert counts(profile, "family.c", "handed") == (200000, 200000 * 48, 40 * 48)
    peak = allocated_at(profile, "tagging/family.c", "handed")["peak_bytes"]
    assert peak == pytest.approx(200000 * 48, rel=0.02)


def test_a_child_and_its_new_image():
    profile = report(record(build("tagging/family.c"), "children"))
    assert counts(profile, "family.c", "both") == (80, 800, 800)
    assert counts(profile, "family.c", "inherited") == (1, 80, 80)
    assert counts(profile, "family.c", "replaced") == (1, 56, 56)
    for mark in ("inherited", "replaced"):
        assert allocated_at(profile, "tagging/family.c", mark)["share"] > 0.25
    assert len(profile["processes"]) == 3


def test_plugins_that_take_turns_at_one_address():
    build("tagging/plugin.cpp", "-shared", "-fPIC", name="first.so")
    build("tagging/plugin.cpp", "-shared", "-fPIC", "-DFRAME=500", name="second.so")
    profile = report(record(build("tagging/family.c"), "plugins", options=["--max-size=1M"]))
    assert profile["lost"] == {}
    assert counts(profile, "plugin.cpp", "first") == (30000, 3000000, 3000000)
    assert counts(profile, "plugin.cpp", "second") == (30000, 6000000, 6000000)


def test_new_call_sites_while_another_thread_forks():
    profile = report(record(build("tagging/family.c"), "forks"))
    line = line_of("tagging/family.c", "beside")
    assert sum(item["allocations"] for item in profile["objects"]
               if (item["site"] or {}).get("line") == line) == 100


def test_small_blocks_can_be_counted_together():
    profile = report(record(build_every_way(), options=["--min-block=60"]))
    assert named(profile, "small blocks")["bytes"] == 100 * (3 + 33 + 20 + 55)
    assert counts(profile, "every_way.c", "calloc") == (100, 7700, 770)
    tiny = line_of("tagging/every_way.c", "tiny")
    assert all((item["site"] or {}).get("line") != tiny for item in profile["objects"])


def test_a_malloc_of_the_programs_own_is_reported():
    assert preloaded(build("tagging/own_malloc.c")).stdout == "its own\n"
    assert any("malloc" in warning["text"] for warning in report()["warnings"])
