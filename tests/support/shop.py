"""Recordings that the tests of the page and of the exports share. Each is made once."""
import functools
import os
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, build, glheap, need
from made import LOAD, STORE, Made, glh

SHOP = "page/shop.c"
HOSTILE = "page/hostile.c"
GEOMETRY = ["--l1=32K,8,64", "--l2=256K,8,64", "--l3=1M,16,64"]
HOSTILE_NAMES = [
    "</script><script>document.title='broken'</script>", "<!--<script>", "<b>bold</b> &amp; \"x\"",
    "=1+1", "@SUM(1,1)", "-2+3", " +4", "1e5", "a;b 12", "x\\');alert(1);//", "(7)", "lambda#1",
    "two\nlines\nsummary: 9", os.fsdecode(b"latin \xe9 \xff"), "данные",
]


class Recordings:
    def __init__(self, folder):
        self.folder = folder

    @functools.cached_property
    def program(self):
        return build(SHOP, name=self.folder / "shop")

    def make(self, name, command, *arguments):
        if command == "sim":
            need("valgrind")
            arguments = (*GEOMETRY, *arguments)
        glheap(command, "-o", self.folder / name, *arguments)
        return self.folder / name

    @functools.cached_property
    def timer(self):
        return self.make("timer.glh", "record", "--source=timer", "--", self.program, 4000)

    @functools.cached_property
    def sim(self):
        return self.make("sim.glh", "sim", "--", self.program, 30)

    @functools.cached_property
    def explained(self):
        return self.make("explained.glh", "sim", "--explain", "--calls", "--", self.program, 30)

    @functools.cached_property
    def columns(self):
        program = build("page/columns.c", name=self.folder / "columns")
        return self.make("columns.glh", "sim", "--explain", "--", program)

    @functools.cached_property
    def stacks_program(self):
        return build("page/stacks.c", "-fno-optimize-sibling-calls", name=self.folder / "stacks")

    @functools.cached_property
    def stacks(self):
        return self.make("stacks.glh", "sim", "--", self.stacks_program)

    @functools.cached_property
    def leaky(self):
        return self.make("leaky.glh", "record", "--leaks", "--", self.stacks_program)

    @functools.cached_property
    def hardware(self):
        """`far` is loaded from DRAM, `near` from L1 with a slow tail, and `log` is only stored."""
        made = Made(source="pebs")
        for name, count, source, latency in [
                ("far", 100, LOAD["dram"], 300), ("near", 360, LOAD["l1"], 5),
                ("near", 40, LOAD["dram"], 500), ("log", 50, STORE["missed_l1"], 0)]:
            made.spend(name, count, source=glh.PEBS, data_source=source, latency=latency,
                       period=1000, access=0)
        return made.write(self.folder / "hardware.glh")

    @functools.cached_property
    def replay(self):
        trace = self.folder / "trace.din"
        trace.write_text("".join(f"0 {4096 * step:x}\n" for step in range(1000)))
        return self.make("replay.glh", "replay", *GEOMETRY, trace)

    @functools.cached_property
    def hostile(self):
        source = Path(shutil.copy(PROGRAMS / HOSTILE, self.folder / "<i>&hostile.c"))
        source.write_bytes(source.read_bytes().replace(b"&amp;", b"&amp; \xff"))
        program = build(source, name=self.folder / "<u>program")
        return self.make("hostile.glh", "sim", "--", program, *HOSTILE_NAMES)


@functools.cache
def recordings_in(folder):
    folder.mkdir()
    return Recordings(folder)


@pytest.fixture(name="recordings")
def recordings_fixture(tmp_path_factory):
    return recordings_in(tmp_path_factory.getbasetemp() / "shop")
