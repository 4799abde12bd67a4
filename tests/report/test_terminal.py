"""What the terminal shows with awkward names, and during long work."""
import re
from pathlib import Path

import pytest

from harness import PROGRAMS, build, glheap, named, record, report, run
from made import Made
from screens import on_terminal, row, screen

pytestmark = pytest.mark.sampled


@pytest.fixture(scope="module")
def long_names(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long_names")
    source = folder / f"{'a_file_with_a_long_name_' * 3}.c"
    source.write_text((PROGRAMS / "views/shop.c").read_text()
                      .replace("prices", "prices_" + "of_the_goods_" * 8))
    return record(build(source, name=folder / "shop"), options=["--source=timer"],
                  output=folder / "shop.glh")


@pytest.mark.parametrize("columns", [80, 100, 120])
def test_a_long_name_leaves_the_type_and_the_residency(long_names, columns):
    text = screen("report", long_names, columns=columns)
    assert {"Type", "In DRAM"} <= set(row(text, "Object"))
    assert "struct order" in row(text, "orders")


@pytest.mark.parametrize("character", "\u061c\u200e\u200f\u2028\u2029\u202a\u202e\u2066\u2069")
def test_a_name_cannot_reorder_or_break_a_line(character):
    recording = Made().spend(f"a{character}b", 100).write(Path("run.glh"))
    for view in ["report"], ["report", "--by=line"], ["heap"], ["export", "--format=folded"]:
        text = glheap(*view, recording).stdout
        assert "a?b" in text and character not in text
    assert named(report(recording), f"a{character}b")


@pytest.mark.parametrize("source, compiler, flags", [
    ("mangled.cpp", "gcc", "-std=c++17 -O3"), ("mangled.cpp", "clang", "-std=c++17 -g0"),
    pytest.param("mangled.cpp", "gcc", "-std=c++17 -g0 -flto", marks=pytest.mark.full),
    pytest.param("mangled.cpp", "clang", "-std=c++17 -gline-tables-only", marks=pytest.mark.full),
    ("statics.f90", "gcc", "-g0")])
def test_no_view_shows_a_mangled_name(source, compiler, flags):
    program = build(f"names/{source}", *flags.split(), compiler=compiler)
    recording = record(program, options=["--leaks", "--rate=2000"])
    views = [["report", "--top=all"], ["report", "--json"], ["heap", "--top=all"], ["annotate"],
             ["diff", recording], ["report", f"--object={report(recording)['objects'][0]['name']}"],
             *(["report", "--top=all", f"--by={by}"]
               for by in ("function", "line", "field", "type")),
             *(["export", f"--format={name}"] for name in ("csv", "folded", "callgrind", "massif"))]
    texts = [glheap(*view, recording, env={"COLUMNS": "400"}).stdout for view in views]
    mangled = r"\b_Z[A-Za-z0-9]\w+|\w+_MOD_\w+|\w+\.(?:constprop|isra|part|cold|lto_priv)\b"
    assert re.findall(mangled, run("nm", program).stdout)
    assert not set(re.findall(mangled, "\n".join(texts)))


def test_long_work_shows_progress_on_a_terminal_only():
    ranks = [Made(rank=rank).spend("table", 100).write(Path(f"{rank}.glh")) for rank in range(2)]
    slow = {"LD_PRELOAD": str(build("views/slow_disk.c", "-shared", "-fPIC"))}
    shown = on_terminal("report", *ranks, columns=80, stream="stderr", **slow)
    assert "\rmerging recording" in shown and " of 2 (" in shown and shown.endswith("\r\033[K")
    assert glheap("report", ranks[0], env=slow).stderr == ""
