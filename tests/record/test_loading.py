"""Blocks and stacks are found however a program loads its code and gets its memory."""
import os
import shutil

import pytest
from allocators import ALLOCATORS
from harness import allocated_at, build, named, need, preloaded, record, report, run

JEMALLOC = ALLOCATORS["jemalloc"]


def library(source, name):
    return build(source, "-shared", "-fPIC", name=name)


def table_of(profile):
    found, = [item for item in profile["objects"] if item.get("largest_block") == 64000]
    return found["name"], found["type"], found["frees"]


@pytest.mark.parametrize("how", ["deep", "deep-lazy", "namespace", "namespace-lazy"])
def test_a_plugin_with_its_own_view_of_libc(how):
    plugin = library("names/table.c", "libtable.so")
    profile = report(record(build("names/plugin_host.c"), how, plugin))
    assert table_of(profile) == ("cells", "struct cell", 1)


@pytest.mark.full
def test_a_deep_bound_plugin_of_a_program_with_another_allocator():
    need(JEMALLOC)
    host = build("names/plugin_host.c", "-Wl,--no-as-needed", JEMALLOC)
    profile = report(record(host, "deep", library("names/table.c", "libtable.so")))
    assert table_of(profile) == ("cells", "struct cell", 1)


@pytest.mark.parametrize("how", ["now", "deep", "namespace"])
@pytest.mark.parametrize("path", ["libtable.so", "$ORIGIN/plugins/libtable.so"])
def test_the_loader_still_searches_the_callers_paths(how, path):
    os.mkdir("plugins")
    library("names/table.c", "plugins/libtable.so")
    host = build("names/plugin_host.c", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/plugins")
    warnings = " ".join(item["text"] for item in report(record(host, how, path))["warnings"])
    assert ("dlmopen" in warnings) == (how == "namespace")


def test_what_a_deep_bound_plugin_frees_is_no_leak():
    library("loading/frees.c", "libfrees.so")
    profile = report(record(build("loading/sends.c"), options=["--leaks"]))
    assert allocated_at(profile, "loading/sends.c", "message")["frees"] == 100
    assert profile["heap"]["lost_bytes"] == 0 and named(profile, "kept")["bytes"] == 4321


def test_the_break_and_shared_memory_are_objects_and_roots():
    source = "loading/outside_malloc.c"
    profile = report(record(build(source), options=["--leaks"]))
    for name, size, frees in ("shared", 8 << 20, 1), ("arena", 9 << 20, 0):
        item = allocated_at(profile, source, name)
        assert (item["name"], item["bytes"], item["frees"]) == (name, size, frees)
        assert item["share"] > 0.1
    assert profile["heap"]["lost_bytes"] == 0


@pytest.mark.full
def test_mimalloc_by_its_own_names():
    need(ALLOCATORS["mimalloc"])
    profile = report(record(build("loading/by_name.c", ALLOCATORS["mimalloc"])))
    for mark, size, count in [("zeroed", 8000, 1), ("aligned", 640, 1), ("in_heap", 2000, 10)]:
        item = allocated_at(profile, "loading/by_name.c", mark)
        assert item["bytes"] >= size and item["allocations"] == item["frees"] >= count


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_program_speaks_to_the_leak_scan_as_to_leaksanitizer(compiler):
    program = build("loading/lsan.c", "-O0", "-rdynamic", "-fPIE", "-pie", compiler=compiler)
    profile = report(record(program, options=["--leaks"]))
    assert (profile["heap"]["lost_bytes"], profile["heap"]["indirectly_lost_bytes"]) == (1600, 0)
    assert profile["leaks"]["suppressed_bytes"] == 100
    preloaded(program, status=3)


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-omit-frame-pointer", "-Os"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_stacks_without_unwind_tables(compiler, flags):
    program = build("loading/frames.c", "-fno-asynchronous-unwind-tables", *flags.split(),
                    compiler=compiler)
    block, = [item for item in report(record(program))["objects"] if item.get("bytes") == 5555]
    assert [frame.split()[0] for frame in block["stacks"][0]["frames"][:5]] == [
        "checked", "looping", "growing", "aligned", "main"]


@pytest.mark.parametrize("mount", ["--bind 'the image' app",
                                   "-t overlay -o lowerdir=$PWD/empty:$PWD/image none app"])
def test_binaries_in_another_mount_namespace(mount):
    need("unshare")
    for folder in "image/lib", "app", "empty":
        os.makedirs(folder)
    build("names/plugin_host.c", name="image/host")
    library("names/table.c", "image/lib/libtable.so")
    shutil.copytree("image", "the image")
    command = ["unshare", "-rm", "sh", "-c",
               f"mount {mount} && exec app/host now app/lib/libtable.so"]
    if run(*command, status=None).returncode:
        pytest.skip("such a mount namespace cannot be made here")
    assert table_of(report(record(*command))) == ("cells", "struct cell", 1)
