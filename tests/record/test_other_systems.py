"""What differs between systems: the kernel, the libraries and the compiler."""
import re
from pathlib import Path

from harness import GLHEAP, LIBRARY, allocated_at, build, glheap, need, report, run

CHASE = "sources/chase.c"


def test_the_library_needs_only_glibc():
    needed = re.findall(r"NEEDED.*\[(.*?)\.so", run("readelf", "-d", LIBRARY).stdout)
    assert [name for name in needed if not re.match("lib(c|dl|pthread)$|ld-", name)] == []


def test_without_the_decoder_the_program_runs_and_its_heap_is_recorded():
    library = Path("libglheap.so").resolve()
    library.write_bytes(LIBRARY.read_bytes().replace(b"libZydis.so.4", b"libGone__.so4"))
    done = run(build(CHASE), 0.3, env={"LD_PRELOAD": str(library)})
    assert done.stderr == ""
    profile = report()
    table = allocated_at(profile, CHASE, "table")
    assert (table["allocations"], table["samples"]) == (1, 0) and profile["samples"] > 20
    assert any("libZydis" in warning["text"] for warning in profile["warnings"])


def test_on_a_kernel_without_newer_calls():
    run(build("sources/old_kernel.c"), GLHEAP, "record", "--source=timer", "-o", "run.glh", "--",
        build(CHASE), 0.5)
    profile = report("run.glh")
    assert allocated_at(profile, CHASE, "table")["share"] > 0.8 and profile["lost"] == {}


def test_a_full_disk_on_such_a_kernel_kills_nobody():
    need("unshare")
    Path("disk").mkdir()
    program = build("tagging/two_phases.c")
    done = run("unshare", "-rm", "sh", "-ec", 'mount -t tmpfs -o size=200k none disk; "$@"', "sh",
               build("sources/old_kernel.c"), "sh", "-c",
               f"LD_PRELOAD={LIBRARY} GLHEAP_OUTPUT=disk/out.glh {program} 0.3 0.3 20000 && "
               f"{GLHEAP} report disk/out.glh")
    assert done.stdout.startswith("halfway") and "disk filled up" in done.stdout


def test_a_cxx_compile_gives_the_same_object():
    need("g++")
    Path("work.cpp").write_text("#include <map>\n#include <sstream>\n#include <string>\n"
                                "template class std::map<std::string, std::stringstream *>;\n")
    run("g++", "-O2", "-c", "work.cpp", "-o", "native.o")
    glheap("record", "-o", "run.glh", "--", "g++", "-O2", "-c", "work.cpp", "-o", "profiled.o")
    assert Path("profiled.o").read_bytes() == Path("native.o").read_bytes()
    profile = report("run.glh")
    assert profile["samples"] > 20 and profile["heap"]["allocations"] > 20000
