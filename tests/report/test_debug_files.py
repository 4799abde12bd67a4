"""Debug information that is elsewhere, absent, stale or damaged."""
import os
import random
import re
import shutil
import struct
from pathlib import Path

import pytest
from harness import build, glheap, named, need, preloaded, record, report, run
from made import glh
from test_names import wrong_names

pytestmark = pytest.mark.sampled
SOURCE = "names/destinations.c"


def unpacked(program):
    preloaded(program, env={"GLHEAP_OUTPUT": "run.glh"})
    return Path("run.glh")


def warnings_of(profile):
    return " ".join(warning["text"] for warning in profile["warnings"])


def split(program, debug_file):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug_file)
    run("strip", program)


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_debug_link_is_followed_only_to_the_same_build(build_id):
    flags = f"-Wl,--build-id={build_id}"
    program, debug_file = build(SOURCE, flags), Path(".debug/receivers.debug")
    split(program, debug_file)
    run("objcopy", f"--add-gnu-debuglink={debug_file}", program)
    recording = unpacked(program)
    assert wrong_names(report(recording), "destinations.c") == {}
    split(build(SOURCE, flags, "-O1", name="other"), debug_file)
    assert "no debug information" in warnings_of(report(recording))


def test_build_id_folder_and_dwz(monkeypatch):
    need("dwz")
    program, twin = build(SOURCE), build(SOURCE, "-O1", name="twin")
    run("dwz", "-m", Path("common.debug").resolve(), program, twin)
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)[1]
    split(program, Path("store/.build-id", build_id[:2], f"{build_id[2:]}.debug"))
    recording = unpacked(program)
    assert "stripped" in warnings_of(report(recording))
    monkeypatch.setenv("GLHEAP_DEBUG_PATH", "nowhere:store")
    assert wrong_names(report(recording), "destinations.c") == {}


@pytest.mark.parametrize("flags", ["-g0 -O0", "-g1", "-s", "-s -O0"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_without_types_shared_wrappers_are_seen_through(compiler, flags):
    profile = report(record(build("names/stripped.c", *flags.split(), compiler=compiler)))
    names = {item["bytes"]: item["name"] for item in profile["objects"] if item["kind"] == "heap"}
    assert {1000, 3000, 14000} <= names.keys()
    if "-s" in flags:
        assert re.fullmatch(r"stripped\+0x\w+", names[1000])
        assert "Build it with -g" in warnings_of(profile)
    else:
        assert names[1000].startswith(("small", "main"))
        assert names[14000].startswith(("kept", "keep"))


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_rebuilt_binary_is_not_believed(build_id):
    recording = unpacked(build(SOURCE, f"-Wl,--build-id={build_id}"))
    build(SOURCE, "-O1", f"-Wl,--build-id={build_id}")
    profile = report(recording)
    assert "Rebuilt since the run" in warnings_of(profile)
    assert not any(item["site"] and item["site"]["line"] for item in profile["objects"])


def test_missing_binary_is_named_and_a_copy_beside_the_recording_serves():
    program = build(SOURCE)
    recording = unpacked(program)
    os.mkdir("elsewhere")
    shutil.move(program, "elsewhere")
    assert f"Not found, so shown by offset only: {program}" in warnings_of(report(recording))
    assert wrong_names(report(shutil.move(recording, "elsewhere")), "destinations.c") == {}


def test_packed_recording_needs_no_binary():
    program = build("names/uses.c")
    recording = unpacked(program)
    views = [["--json"], ["--by=field"], ["--object=untyped"], ["--from=0.2s", "--to=0.5s"]]
    before = [glheap("report", *view, recording).stdout for view in views]
    glheap("pack", recording)
    build(SOURCE, name=program.name)
    assert [glheap("report", *view, recording).stdout for view in views] == before
    assert named(report(recording), "untyped")["type"] == "struct account"


def test_damaged_packed_names_are_read_again_from_the_binary():
    recording = glh.Recording.read(record(build(SOURCE)))
    recording.chunks = [chunk._replace(payload=chunk.payload[:100] + chunk.payload[100:][::-1])
                        if chunk.kind == glh.NAMES else chunk for chunk in recording.chunks]
    profile = report(recording.write("damaged.glh"))
    assert "damaged" in warnings_of(profile)
    assert wrong_names(profile, "destinations.c") == {}


def debug_sections(data):
    """The offset and size of each of an ELF file's DWARF sections."""
    table, = struct.unpack_from("<Q", data, 0x28)
    count, names = struct.unpack_from("<HH", data, 0x3c)
    headers = [struct.unpack_from("<I20xQQ", data, table + 64 * i) for i in range(count)]
    return [(offset, size) for name, offset, size in headers
            if data.startswith(b".debug_", headers[names][1] + name)]


@pytest.mark.parametrize("source, compiler", [(SOURCE, "clang"), ("names/owners.cpp", "gcc")])
def test_damaged_dwarf_loses_only_detail(source, compiler):
    program = build(source, compiler=compiler)
    recording, intact, chance = unpacked(program), program.read_bytes(), random.Random(1)
    allocations = sum(item["allocations"] for item in report(recording)["objects"])
    for offset, size in debug_sections(intact) * 3:
        data = bytearray(intact)
        for _ in range(chance.choice([1, 10, 100])):
            data[offset + chance.randrange(size)] = chance.randrange(256)
        program.write_bytes(data)
        assert sum(item["allocations"] for item in report(recording)["objects"]) == allocations


def test_a_stripped_program_whose_work_is_in_a_library_gets_no_warning():
    library = build("sources/chase.c", "-shared", "-fPIC", "-Dmain=work", name="libwork.so")
    Path("front.c").write_text("int work(int, char **);\n"
                               "int main(int argc, char **argv) { return work(argc, argv); }\n")
    profile = report(record(build(Path("front.c").resolve(), "-s", library), 0.8,
                            options=["--source=timer"]))
    assert profile["samples"] >= 100 and "stripped" not in warnings_of(profile)
