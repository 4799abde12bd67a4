"""How the hot loops use each object, whatever the compiler made of them."""
import pytest

from harness import build, glheap, line_of, named, record, report

# An object's pattern, stride, members and the source of its index.
LOOPS = {
    "streamed": ("stream", None, [], None),
    "points": ("stream", None, ["x", "y", "z"], None),
    "weighed": ("stride", 256, ["position", "mass"], None),
    "reserve": ("stride", 256, ["charge"], None),
    "widened": ("stride", 256, ["charge", "range.high"], None),
    "pushed": ("stride", 256, ["position", "mass"], None),
    "grid": ("stride", 8000, [], None),
    "stepped": ("stride", 41 * 8, [], None),
    "filtered": ("stride", 128, [], None),
    "table": ("random", None, [], None),
    "gathered": ("random", None, [], "indexes"),
    "picked": ("random", None, [], "picks"),
    "nodes": ("chase", None, ["next", "key"], None),
}


def costliest_loops(profile):
    """As in LOOPS, for the objects that drew enough samples; cheap accesses draw few."""
    found = {}
    for item in profile["objects"]:
        # A few samples that each fell on another instruction leave nothing worth reading.
        enough = item["samples"] >= (20 if item["name"] == "stepped" or "usage" not in item else 5)
        if item["name"] in LOOPS and item["kind"] != "stack" and enough:
            loop = item["usage"]["loops"][0]
            found[item["name"]] = (loop["pattern"], loop["stride"], loop["members"],
                                   loop["index_from"])
    return found


def check_loops(profile):
    found = costliest_loops(profile)
    assert len(found) >= 9
    assert found == {name: LOOPS[name] for name in found}


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0"), ("gcc", "-O3 -funroll-loops"), ("clang", "-O2"),
    pytest.param("gcc", "-O1 -no-pie -fno-pie", marks=pytest.mark.full),
    pytest.param("clang", "-O0", marks=pytest.mark.full),
    pytest.param("clang", "-O3", marks=pytest.mark.full)])
def test_each_shape_of_loop_is_read(compiler, flags):
    check_loops(report(record(build("advice/loops.c", *flags.split(), compiler=compiler))))


def test_usage_outlives_the_binary_and_is_shown():
    program = build("advice/loops.c")
    recording = record(program)
    program.unlink()
    profile = report(recording)
    check_loops(profile)

    usage = named(profile, "weighed")["usage"]
    loop = usage["loops"][0]
    assert usage["element_cache_lines"] == 4
    assert (loop["used_cache_lines"], loop["used_bytes"]) == (2, 32)
    assert loop["site"]["line"] == line_of("advice/loops.c", "moments")
    text = " ".join(glheap("report", "--object=weighed", recording).stdout.split())
    assert "takes 4 cache lines" in text
    assert "a stride of 256 bytes Uses position and mass together: 32 of 256 bytes" in text
