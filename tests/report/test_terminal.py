"""What the terminal shows with awkward names, and during long work."""
from pathlib import Path

import pytest

from harness import PROGRAMS, build, glheap, named, record, report
from made import Made
from screens import on_terminal, row, screen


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


def test_long_work_shows_progress_on_a_terminal_only():
    ranks = [Made(rank=rank).spend("table", 100).write(Path(f"{rank}.glh")) for rank in range(2)]
    slow = {"LD_PRELOAD": str(build("views/slow_disk.c", "-shared", "-fPIC"))}
    shown = on_terminal("report", *ranks, columns=80, stream="stderr", **slow)
    assert "\rmerging recording" in shown and " of 2 (" in shown and shown.endswith("\r\033[K")
    assert glheap("report", ranks[0], env=slow).stderr == ""
