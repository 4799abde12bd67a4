"""Recordings that the tests of the page and of the exports share. Each is made once."""
import functools
import os
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, build, glheap, need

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
