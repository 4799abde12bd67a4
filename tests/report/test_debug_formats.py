"""Debug information as distributions and build systems really leave it."""
import functools
import http.server
import os
import re
import shutil
import threading
from pathlib import Path

import pytest
from harness import PROGRAMS, build, glheap, named, need, preloaded, record, refusal, report, run
from test_debug_files import SOURCE, split, unpacked, warnings_of
from test_names import wrong_names

pytestmark = pytest.mark.sampled
COMPILERS = ["gcc", "clang"]


def table_of(profile):
    """The name, type, function and line of the large block of table.c."""
    found, = [item for item in profile["objects"] if item.get("largest_block") == 64000]
    return found["name"], found["type"], found["site"]["function"], found["site"]["line"]


TABLE = ("cells", "struct cell", "churn", 12)


def build_id(path):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", path).stdout)[1]


def table_program(*flags, compiler="gcc", name="prog"):
    return build("names/table_main.c", PROGRAMS / "names/table.c", *flags, compiler=compiler,
                 name=name)


def split_dwarf_program(compiler, version):
    for name in "table_main", "table":
        build(f"names/{name}.c", "-c", "-gsplit-dwarf", f"-gdwarf-{version}", compiler=compiler,
              name=f"{name}.o")
    run(compiler, "table_main.o", "table.o", "-o", "prog")
    return Path("prog").resolve()


def compress_with_zstd(path):
    if "zstd" not in run("objcopy", "--help").stdout:
        pytest.skip("binutils has no zstd")
    run("objcopy", "--compress-debug-sections=zstd", path)


@pytest.mark.parametrize("compiler, version, tool", [("gcc", 4, "dwp"), ("clang", 4, "llvm-dwp"),
                                                     ("clang", 5, "llvm-dwp")])
def test_dwarf_package(compiler, version, tool):
    need(tool)
    recording = unpacked(split_dwarf_program(compiler, version))
    run(tool, "table_main.dwo", "table.dwo", "-o", "package")
    for part in Path().glob("*.dwo"):
        part.unlink()
    assert re.search(r"prog needs \S*table\w*\.dwo", warnings_of(report(recording)))
    glheap("pack", recording)
    os.rename("package", "prog.dwp")
    profile = report(recording)
    assert table_of(profile) == TABLE and "prog needs" not in warnings_of(profile)


def test_dwo_files_that_moved_with_the_binary_and_are_compressed():
    recording = unpacked(split_dwarf_program("gcc", 5))
    compress_with_zstd("table.dwo")
    os.mkdir("copy")
    for name in recording, "prog", "table.dwo", "table_main.dwo":
        shutil.move(name, "copy")
    assert table_of(report("copy/run.glh")) == TABLE


@pytest.mark.parametrize("is_separate", [False, True])
def test_zstd_sections(is_separate):
    program = table_program()
    if is_separate:
        split(program, Path("prog.debug"))
        compress_with_zstd("prog.debug")
        run("objcopy", "--add-gnu-debuglink=prog.debug", program)
    else:
        compress_with_zstd(program)
    assert table_of(report(record(program))) == TABLE


def test_mini_debuginfo_adds_to_the_dynamic_symbols():
    need("xz")
    program = table_program("-rdynamic")
    run("objcopy", "--only-keep-debug", program, "full")
    run("objcopy", "-S", "--keep-symbol=churn", "full", "mini")
    run("xz", "mini")
    run("objcopy", "-S", "--add-section", ".gnu_debugdata=mini.xz", program)
    os.remove("full")
    table, = [item for item in report(record(program))["objects"] if item.get("bytes") == 64000]
    assert [frame.split()[0] for frame in table["stacks"][0]["frames"][:2]] == ["churn", "work"]


@pytest.mark.parametrize("compiler, flags", [("clang", ""), ("clang", "-fuse-ld=gold"),
                                             ("gcc", "-gz"), ("gcc", "-gdwarf-4")])
def test_discarded_code_lends_no_lines_to_live_code(compiler, flags):
    Path("prog.c").write_text("\n".join([
        "#include <stdlib.h>", "void *volatile slots[41]; volatile int sink;", "int main(void) {",
        *(f"slots[{i}] = malloc({5004 + i});" for i in range(40)),
        "}", "void unused(void) {", *(f"sink += {i};" for i in range(900)), "}"]))
    program = build(Path("prog.c").resolve(), "-fPIE", "-pie", "-ffunction-sections",
                    "-Wl,--gc-sections", *flags.split(), compiler=compiler)
    lines = {item["largest_block"] - 5000: item["site"]["line"]
             for item in report(record(program))["objects"] if item["kind"] == "heap"}
    assert all(lines[line] == line for line in range(4, 44))


def test_a_discarded_thread_local_lends_no_name_to_the_first_live_one():
    program = build("names/discarded.c", "-fdata-sections", "-ffunction-sections",
                    "-Wl,--gc-sections")
    assert named(report(record(program)), "live_counts")["bytes"] == 4096


def test_a_library_that_was_loaded_under_another_name_and_deleted():
    os.mkdir("bundle")
    build("names/table.c", "-shared", "-fPIC", name="libtable.so")
    shutil.copy("libtable.so", "bundle/unpacked-17.so")
    recording = unpacked_run(build("names/plugin_host.c"), "now", "bundle/unpacked-17.so")
    shutil.rmtree("bundle")
    assert table_of(report(recording)) == TABLE


def test_a_sysroot_or_a_debug_folder_has_the_binary_and_its_debug_file(monkeypatch):
    os.mkdir("opt")
    program = table_program(name="opt/prog")
    recording, identity = unpacked(program), build_id(program)
    split(program, Path("root/usr/lib/debug/.build-id", identity[:2], f"{identity[2:]}.debug"))
    os.renames(program, f"root{program}")
    assert "Not found" in warnings_of(report(recording))
    assert "needs a folder" in refusal("report", "--sysroot=absent", recording)
    assert table_of(report("--sysroot=root", recording)) == TABLE
    with monkeypatch.context() as patch:
        patch.setenv("GLHEAP_DEBUG_PATH", "root:root/usr/lib/debug")
        assert table_of(report(recording)) == TABLE
    glheap("pack", "--sysroot=root", recording)
    assert table_of(report(recording)) == TABLE


def unpacked_run(*command):
    preloaded(*command, env={"GLHEAP_OUTPUT": "run.glh"})
    return Path("run.glh")


def dwz(common, *programs, options=()):
    need("dwz")
    run("dwz", *options, "-m", Path(common).resolve(), *programs)


def test_dwz_file_is_used_only_if_it_is_of_the_build(monkeypatch):
    program = table_program()
    dwz("common", program, table_program("-O1", name="twin"))
    recording = unpacked(program)
    os.mkdir("store")
    shutil.move("common", "store")
    dwz("common", build(SOURCE), build(SOURCE, "-O1", name="other"))
    profile = report(recording)
    assert f"prog needs {Path('common').resolve()}" in warnings_of(profile)
    assert table_of(profile)[0].startswith(("cells", "churn")) and table_of(profile)[2] == "churn"
    monkeypatch.setenv("GLHEAP_DEBUG_PATH", "store")
    assert table_of(report(recording)) == TABLE


def test_a_dwarf_5_supplement_gives_lines_and_no_false_types():
    program = table_program()
    dwz("common", program, table_program("-O1", name="twin"), options=["--dwarf-5"])
    profile = report(record(program))
    assert table_of(profile)[1:] == ("unknown", "churn", 12) and "--dwarf-5" in warnings_of(profile)


def test_a_debug_file_that_is_installed_after_packing_gives_its_names(monkeypatch):
    library = build("names/table.c", "-shared", "-fPIC", name="libtable.so")
    split(library, Path("store/any-name"))
    program = build(SOURCE, "-Wl,--no-as-needed,-u,work", library, "-include",
                    PROGRAMS / "names/calls_work.h")
    recording = record(program)
    assert table_of(report(recording)) != TABLE
    program.unlink()
    monkeypatch.setenv("GLHEAP_DEBUG_PATH", "store")
    for _ in "with the files", "from the recording alone":
        profile = report(recording)
        assert table_of(profile) == TABLE and wrong_names(profile, "destinations.c") == {}
        assert not re.search("libtable|receivers", warnings_of(profile))
        glheap("pack", recording)
        shutil.rmtree("store", ignore_errors=True)
        library.unlink(missing_ok=True)


def test_a_build_that_is_restored_after_packing_gives_its_names():
    program = table_program()
    recording = unpacked(program)
    os.mkdir("old")
    shutil.move(program, "old")
    table_program("-O1")
    assert "Rebuilt" in glheap("pack", recording).stderr
    assert "Rebuilt" in warnings_of(report(recording))
    os.rename("old/prog", program)
    profile = report(recording)
    assert table_of(profile) == TABLE and "Rebuilt" not in warnings_of(profile)


@pytest.fixture
def debuginfod(monkeypatch):
    """A server on the loopback interface. Returns a function that names a build's file on it."""
    if "libdebuginfod.so.1" not in run("/sbin/ldconfig", "-p").stdout:
        pytest.skip("libdebuginfod is absent")
    root = Path("served").resolve()
    server = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(
        http.server.SimpleHTTPRequestHandler, directory=root))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(Path("cache").resolve()))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def place_of(binary, kind):
        folder = root / "buildid" / build_id(binary)
        folder.mkdir(parents=True, exist_ok=True)
        return folder / kind

    place_of.stop = lambda: (server.shutdown(), server.server_close())
    yield place_of
    place_of.stop()


def test_debuginfod_gives_the_debug_file_its_dwz_file_and_the_binary(debuginfod):
    program = table_program()
    dwz("common", program, table_program("-O1", name="twin"))
    os.rename("common", debuginfod("common", "debuginfo"))
    split(program, debuginfod(program, "debuginfo"))
    recording = unpacked(program)
    assert table_of(report(recording)) == TABLE
    os.rename(program, debuginfod(program, "executable"))
    profile = report(recording)
    assert table_of(profile) == TABLE and "Not found" not in warnings_of(profile)


def test_debuginfod_is_not_believed_if_it_sends_another_build(debuginfod):
    program = table_program()
    split(table_program("-O1", name="other"), debuginfod(program, "debuginfo"))
    run("strip", program)
    assert "stripped" in warnings_of(report(unpacked(program)))


def test_a_debuginfod_server_that_is_down_is_named_as_the_cause(debuginfod):
    debuginfod.stop()
    text = warnings_of(report(unpacked(table_program("-s"))))
    assert "DEBUGINFOD_URLS: Connection refused" in text
