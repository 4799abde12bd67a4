"""Reading and packing recordings: bad input, later versions' additions, and released files."""
import fcntl
import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from harness import TESTS, build, glheap, named, preloaded, refusal, report
from made import Made, glh, warnings


def sound(path="a.glh", **metadata):
    return Made(**metadata).spend("first", 200).spend("second", 100).write(path)


@pytest.mark.parametrize("command", ["report", "pack"])
@pytest.mark.parametrize("content, cause", [
    (None, "No such file"), (b"", "empty"), (b"hello, world\n" * 10, "not a glheap recording"),
    (b"PERFILE2" + bytes(100), "glheap import"), (b"\x89GLHEAP\n\1\0", "truncated"),
    (b"\x89GLHEAP\n\2" + bytes(100), "newer"), (b"\x89GLHEAP\n\1" + bytes(100), "damaged")])
def test_what_is_no_recording_gets_one_line_with_the_cause(command, content, cause):
    if content is not None:
        Path("bad.glh").write_bytes(content)
    line = refusal(command, "bad.glh")
    assert "bad.glh" in line and cause in line


def test_a_folder_and_a_pipe_are_refused_without_waiting():
    os.mkfifo("pipe.glh")
    assert "regular file" in refusal("report", "pipe.glh", timeout=60)
    assert "folder" in refusal("report", ".")


def test_a_truncated_recording_shows_what_it_holds():
    path = sound()
    os.truncate(path, path.stat().st_size - 2 * glh.SLOT_BYTES + 64 + 5 * 96 + 40)
    done = glheap("report", "--json", path, status=2)
    assert len(done.stderr.splitlines()) == 1 and "a.glh is truncated" in done.stderr
    profile = json.loads(done.stdout)
    assert (named(profile, "first")["samples"], named(profile, "second")["samples"]) == (200, 5)
    assert "first" in glheap("report", path, status=2).stdout
    before = path.read_bytes()
    assert "truncated" in refusal("pack", path) and path.read_bytes() == before


def test_sizes_in_a_file_are_not_believed():
    path = sound()
    with path.open("r+b") as file:
        file.seek(24)
        file.write((1 << 40).to_bytes(8, "little"))
        file.truncate(1 << 40)
    assert "truncated" in refusal("report", path, timeout=60)


def test_later_chunk_kinds_and_trailing_fields_are_skipped_and_survive_packing():
    made = Made().spend("first", 200)
    made.append(99, b"future!!")
    made.append(glh.SAMPLES, glh.LAYOUTS[glh.SAMPLES].pack(*glh.Sample(owner=1)) + b"and more")
    assert named(report(made.write("a.glh")), "first")["samples"] == 201
    glheap("pack", "a.glh")
    assert named(report("a.glh"), "first")["samples"] == 201
    assert b"future!!" in Path("a.glh").read_bytes() and b"and more" in Path("a.glh").read_bytes()


def test_packing_shrinks_a_whole_run_and_changes_no_figure():
    files = [sound("a.glh"), sound("a.2.1.glh", flags=glh.DESCENDANT, pid=2)]
    before = report("a.glh")
    for path in files:
        path.chmod(0o600)
    old = [path.stat() for path in files]
    glheap("pack", "a.glh")
    assert report("a.glh") == before and before["samples"] == 600
    for path, status in zip(files, old):
        assert path.stat().st_size < status.st_size / 2
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert path.stat().st_mtime_ns == status.st_mtime_ns
    assert sorted(os.listdir()) == ["a.2.1.glh", "a.glh"]


def test_a_recording_with_a_live_writer_is_reported_but_not_packed():
    path = sound(flags=0)
    with path.open() as writer:
        fcntl.flock(writer, fcntl.LOCK_EX)
        assert list(warnings(report(path))) == ["being-written"]
        assert "still being written" in refusal("pack", path)
        assert os.fstat(writer.fileno()).st_ino == path.stat().st_ino


def test_nothing_is_packed_through_a_symbolic_link():
    before = sound().read_bytes()
    os.symlink("a.glh", "link.glh")
    assert "symbolic link" in refusal("pack", "link.glh")
    assert Path("link.glh").is_symlink() and Path("a.glh").read_bytes() == before


def test_a_packed_recording_keeps_its_names_without_the_program_and_when_packed_again():
    program = build("profile/uneven.c")
    preloaded(program, 3, env={"GLHEAP_OUTPUT": "a.glh"})
    before = report("a.glh")
    assert named(before, "table")["fields"][0]["name"] == "value"
    glheap("pack")
    program.unlink()
    assert report("a.glh") == before
    glheap("pack")
    assert report("a.glh") == before


def test_a_packed_recording_of_version_1_opens_whole():
    profile = report(TESTS / "recordings/v1-packed.glh")
    table = named(profile, "table")
    assert (table["type"], table["site"]["file"], table["site"]["line"]) == ("struct entry",
                                                                             "uneven.c", 23)
    assert (table["bytes"], table["fields"][0]["name"]) == (8 << 20, "value")
    assert table["lines"][0]["function"] == "look_up" and table["usage"]["loops"]
    assert (profile["samples"], table["samples"], warnings(profile)) == (228, 205, {})


def test_an_unpacked_recording_of_version_1_opens_and_packs():
    shutil.copy(TESTS / "recordings/v1-unpacked.glh", "a.glh")
    profile = report("a.glh")
    assert (profile["samples"], profile["objects"][0]["bytes"]) == (228, 8 << 20)
    glheap("pack", "a.glh")
    assert report("a.glh")["objects"] == profile["objects"]
