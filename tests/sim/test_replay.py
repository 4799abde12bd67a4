"""glheap replay, on traces that are short enough to simulate by hand."""
import json
from pathlib import Path

import pytest

from harness import glheap, named, need, refusal, report, run
from simulated import levels, total_levels

TINY = ["--l1=128,2,64", "--l2=256,4,64", "--l3=1K,16,64"]

# Each has the lines A B A C B, then one access across the lines C and D.
TRACES = {
    "Gleipnir": """X START 0:7 at 0
X 1 MALLOC 00000ab40 128 main_c_42 0
L 00000ab00 4 1 G NONE::main GS grid[3].y
S 00000ab40 4 1 H NONE::main H-0 main_c_42.0
M 00000ab04 4 1 G NONE::main GS grid[4].x
L 00000ab80 4 2 H libm::operator new(unsigned long) H-0 main_c_42.64
L 00000ab48 4 1 H NONE::main H-0 main_c_42.8
L 00000abbe 4 1 S NONE::main LV count
X END 7 at 9
X STATS
whatever follows
""",
    "Lackey": """==7== Lackey, an example Valgrind tool
I  0401ab70,3
 L 0000ab00,4
 S 0000ab40,4
 M 0000ab04,4
I  0401ab73,2
 L 0000ab80,4
 L 0000ab48,4
 L 0000abbe,4
==7== Exit code:       0
""",
    "Dinero": "2 401ab70\n0 ab00\n1 0xab40 a remark\n0 ab04\n0 ab80\n0 ab4b\n0 abc0\n",
    "Dinero extended":
        "i 401ab70 3\nr ab00 4\nw 0xab40 0x4\nr ab04 4\nr ab80 a\nr ab48 4\nr abbe 4\n",
}
FORMS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", " \n\t\n"),
    "no last ending": str.rstrip,
    "upper case": lambda text: text.replace("0xab", "0XAB").replace("ab", "AB"),
    "banner": lambda text: "\ufeff==12== Command: ./prog\n--12-- warning\n" + text,
}


def replay(text, *options):
    Path("given").write_bytes(text.encode())
    return json.loads(glheap("replay", "--json", *TINY, *options, "given").stdout)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", TRACES)
def test_each_format_is_recognised_however_it_was_saved(name, form):
    profile = replay(FORMS[form](TRACES[name]))
    assert profile["simulation"]["trace_format"] == name.split()[0]
    assert total_levels(profile) == [1, 1, 0, 4]
    assert sum(profile["simulation"]["total"]["writes"].values()) == 1


def test_a_gleipnir_traces_variables_are_its_objects():
    profile = replay(TRACES["Gleipnir"], "-o", "kept.glh")
    for each in (profile, report("kept.glh")):
        found = {item["name"]: (item["kind"], levels(item)) for item in each["objects"]}
        assert found == {"grid": ("global", [1, 0, 0, 1]), "main_c_42": ("heap", [0, 1, 0, 2]),
                         "count": ("stack", [0, 0, 0, 1])}
        assert named(each, "main_c_42")["bytes"] == 128
    assert "operator new(unsigned long)" in glheap("report", "--by=function", "kept.glh").stdout


def test_fetches_are_counted_apart():
    simulation = replay(TRACES["Lackey"])["simulation"]
    assert (simulation["total"]["instructions"], simulation["total"]["i1_misses"]) == (2, 1)
    reads = {line["site"]["function"]: sum(line["own"]["reads"].values())
             for line in simulation["lines"]}
    assert reads == {"0x401ab70": 2, "0x401ab73": 3}


def test_a_long_trace_is_read_from_a_pipe_or_compressed():
    need("zstd")
    text = "".join(f"r {i % 3 * 64:x} 4\r\n" for i in range(300000))
    piped = json.loads(glheap("replay", "--json", *TINY, "-", input=text).stdout)
    assert total_levels(piped) == [0, 299997, 0, 3]
    assert total_levels(replay(text)) == total_levels(piped)
    run("zstd", "given", "-o", "packed")
    assert "300,000" in glheap("replay", *TINY, "packed").stdout
    Path("cut").write_bytes(Path("packed").read_bytes()[:-9])
    assert "cut short" in refusal("replay", "cut")


@pytest.mark.parametrize("text, said", [
    ("0 ab00\n\n0 xyz\n", "given:3:"), ("0 ab00\r\n7 ab00\r\n", "given:2:"),
    (" L ab00,4\n L ab00,0\n", "given:2:"), (" L ab00,4\n L 1ffffffffffffffff,4\n", "64 bits"),
    ("L ab00 4 1 G NONE::f\nL ab00 4 1\n", "segment"), ("r ffffffffffffffff 8\n", "2^64"),
    ("0 ab00\n\x1b[32m0 ab00\n", "colour codes"), ("L ab00 4 1 G \t \n", "a function"),
    ("Dear reader\n", "Gleipnir, Lackey or Dinero"), ("0 ab00\n\0\1", "binary"),
    ("==1== nothing\n", "no accesses"), ("", "no accesses"), ("0 " + "0" * 2000000, "1 MiB")],
    ids=range(13))
def test_a_line_that_cannot_be_read_is_reported(text, said):
    Path("given").write_bytes(text.encode())
    assert said in refusal("replay", *TINY, "given")


def test_the_recording_does_not_replace_its_trace():
    Path("run.din").write_text("0 1000\n")
    assert "would replace" in refusal("replay", "-o", "./run.din", "run.din")
    assert Path("run.din").read_text() == "0 1000\n"


@pytest.mark.parametrize("text, expected", [
    ("m 1000 4\nr 1004 4\nc 0 0\nr 1000 4\n", [2, 0, 0, 1]),
    ("3 1000\n4 1000\n0 1004\n5 1008\n1 1000\n", [1, 0, 0, 2]),
    ("r 1000 4\nr 2000 4\nv 0 0\nr 1000 4\nr 2000 4\n", [0, 0, 0, 4]),
    # The way that an invalidation empties is filled next, in L1 and in L2.
    ("r 0 4\nr 40 4\nv 40 4\nr 80 4\nr 0 4\n", [1, 0, 0, 3]),
    ("r 0 4\nr 40 4\nr 80 4\nr c0 4\nv 7f 2\nr 100 4\nr 140 4\nr 0 4\nr 40 4\n", [0, 1, 0, 7])])
def test_dineros_other_record_types(text, expected):
    assert total_levels(replay(text)) == expected


def test_explain_refuses_an_invalidation():
    Path("given").write_text("r 0 4\nv 0 0\n")
    assert "given:2: --explain" in refusal("replay", "--explain", "given")


@pytest.mark.parametrize("lines", [
    ["S 7ff000108 8 1 S main", "S 601040 4 1 G main GV total", "L 7ff00010c 4 2 S f LS at[1].x"],
    ["S 7ff000108 8 main", "S 601040 4 main GV total", "L 7ff00010c 4 f LS 0 2 at[1].x"]])
def test_early_gleipnir_traces(lines):
    profile = replay("\n".join(["START PID 4100", *lines, "END PID 4100"]))
    assert total_levels(profile) == [1, 0, 0, 2]
    assert (named(profile, "total")["kind"], named(profile, "at")["kind"]) == ("global", "stack")


@pytest.mark.parametrize("command", ["pzstd -q", "zstd --long=31", "zstd; printf '0 0' | zstd"])
def test_every_sound_zstd_file_is_read(command):
    need("zstd", "pzstd")
    run("sh", "-c", f"({command}) > packed", input="\ufeff0 1000\n1 2040\n0 1004\n")
    profile = json.loads(glheap("replay", "--json", "packed").stdout)
    assert sum(total_levels(profile)) == 3 + (";" in command)


def test_only_the_costliest_of_many_instructions_have_rows_of_their_own():
    loads = [(0x400000 + 4 * i, 0) for i in range(12000)] + [(0x500000, 64 * i) for i in range(9)]
    profile = replay("".join(f"I  {code:x},4\n L {data:x},8\n" for code, data in loads))
    reads = {line["site"]["function"]: sum(line["own"]["reads"].values())
             for line in profile["simulation"]["lines"]}
    assert reads["0x500000"] == 9 and sum(total_levels(profile)) == len(loads)
    assert len(reads) < 10020 and reads["rest of 0x40a000-0x40afff"] > 900
