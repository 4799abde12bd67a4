"""How the hot loops use each object, whatever the compiler made of them."""
import pytest

from harness import allocated_at, build, glheap, line_of, named, record, report

pytestmark = pytest.mark.sampled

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
ENOUGH_SAMPLES, ENOUGH_SHARE = 30, 0.007


def loops_objects(profile):
    return {item["name"]: item for item in profile["objects"]
            if item["name"] in LOOPS and item["kind"] != "stack"}


def record_for(program, seconds):
    return record(program, options=["--rate=2000"],
                  env={f"SECONDS_{name}": str(time) for name, time in seconds.items()})


def record_enough(program):
    """Cheap accesses draw few samples, and fewer on a faster machine or in a larger cache."""
    seconds = dict.fromkeys(LOOPS, 0.12)
    for _ in range(5):
        recording = record_for(program, seconds)
        profile = report(recording)
        found = loops_objects(profile)
        short = [name for name in LOOPS if name not in found
                 or found[name]["samples"] < ENOUGH_SAMPLES or found[name]["share"] < ENOUGH_SHARE]
        # The code alone may not show where the indexes come from.
        if not allocated_at(profile, "advice/loops.c", "indexes")["samples"]:
            short.append("gathered")
        if not short:
            return recording
        seconds.update({name: 4 * seconds[name] for name in short})
    pytest.fail(f"too few samples of {short}")


def check_loops(profile):
    costliest = {name: item["usage"]["loops"][0] for name, item in loops_objects(profile).items()}
    assert {name: (loop["pattern"], loop["stride"], loop["members"], loop["index_from"])
            for name, loop in costliest.items()} == LOOPS


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0"), ("gcc", "-O3 -funroll-loops"), ("clang", "-O2"),
    pytest.param("gcc", "-O1 -no-pie -fno-pie", marks=pytest.mark.full),
    pytest.param("clang", "-O0", marks=pytest.mark.full),
    pytest.param("clang", "-O3", marks=pytest.mark.full)])
def test_each_shape_of_loop_is_read(compiler, flags):
    check_loops(report(record_enough(build("advice/loops.c", *flags.split(), compiler=compiler))))


def test_a_small_cost_that_is_spread_over_an_unrolled_loop_is_read():
    seconds = {**dict.fromkeys(LOOPS, 0), "table": 3, "gathered": 0.04}
    recording = record_for(build("advice/loops.c", "-O3", "-funroll-loops"), seconds)
    gathered = named(report(recording), "gathered")
    assert gathered["share"] < 0.03 and gathered["usage"]["loops"][0]["pattern"] == "random"


def test_usage_outlives_the_binary_and_is_shown():
    program = build("advice/loops.c")
    recording = record_enough(program)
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
