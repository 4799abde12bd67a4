"""glheap trace, and its agreement with sim."""
import json
import re
from pathlib import Path

import pytest

from harness import build, glheap, line_of, named, need, refusal, run
from made import Made
from simulated import CACHES, levels, need_simulator, simulate, total_levels, trace

ACCESS = re.compile(r"[LSM] [0-9a-f]{9,} \d+ \d+ [SHGM] \S+::\S+( ([LG][VS]|[HM]-\d+) \S+)?")
VARIABLES = "sim/variables.c"


def without_addresses(path):
    """The accesses, as "S 4 1 G NONE::main GV scalar"."""
    lines = [line for line in path.read_text().splitlines() if not line.startswith("X ")]
    assert all(ACCESS.fullmatch(line) for line in lines)
    return [line[0] + line[line.index(" ", 2):] for line in lines]


@pytest.mark.parametrize("compiler, level", [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O2")])
def test_each_access_names_its_variable(compiler, level):
    path = trace(build(VARIABLES, level, compiler=compiler))
    block = f"variables_c_{line_of(VARIABLES, 'block')}"
    expected = {"L 4 1 G NONE::main GV scalar", "S 4 1 G NONE::main GS grid[3].y",
                "S 8 1 G NONE::main GS tally[2]", "S 4 1 S NONE::main LS corners[1].y",
                "S 4 1 S NONE::set LS corners[2].x", "S 4 1 S NONE::set LV count",
                f"S 4 1 H NONE::set H-0 {block}.60", f"S 4 1 H NONE::set H-1 {block}.60"}
    assert expected - set(without_addresses(path)) == set()
    text = path.read_text()
    assert re.match(r"X START 0:\d+ at 0\n", text) and re.search(r"X END \d+ at \d+\n$", text)
    assert re.search(rf"X 1 CALLOC (\w+) 80 {block} 0\n.*X 1 FREE \1 {block} 0\n", text, re.S)
    assert len(re.findall(r"X FN_ENTRY \w+ NONE::set\n", text)) == 4


def test_a_trace_can_be_limited_to_a_function_and_compressed():
    need("zstd")
    run("zstd", "-d", trace(build(VARIABLES), options=["--function=set"], output="set.trace.zst"))
    lines = without_addresses(Path("set.trace"))
    assert len(lines) == 8 and all(" NONE::set" in line for line in lines)


def test_only_the_marked_region_is_traced_by_its_names():
    path = trace(build("sim/annotated.c"))
    names = [line.split()[-1].rsplit(".", 1)[0] for line in without_addresses(path)]
    assert (names.count("price_table"), names.count("cells")) == (300, 4510)
    assert re.findall(r"X MARK (\w+) at", path.read_text()) == ["first", "second"]


def test_each_process_has_a_trace_of_its_own():
    parent = trace(build("sim/processes.c")).read_text()
    (child,) = (path.read_text() for path in Path().glob("run.trace.*"))
    block = f"processes_c_{line_of('sim/processes.c', 'inherited')}"
    assert (parent.count(f"H-0 {block}."), child.count(f"H-0 {block}.")) == (3000, 500)
    assert (parent.count("X THREAD_CREATE 1:"), parent.count("X FORK")) == (3, 1)
    assert re.search(rf"S \w+ 8 2 H NONE::\S+ H-0 {block}.8\n", parent)
    assert child.count("GS after_exec[") == 77


def test_replaying_a_trace_gives_the_counts_that_sim_gave():
    program = build("sim/counts.c")
    simulated = simulate(program, status=3)
    path = trace(program, output="a-name-of-quite-another-length.trace.zst", status=3)
    replayed = json.loads(glheap("replay", "--json", *CACHES, path).stdout)
    assert total_levels(replayed) == total_levels(simulated)
    assert replayed["simulation"]["total"] == simulated["simulation"]["total"]
    medium = named(replayed, f"counts_c_{line_of('sim/counts.c', 'medium')}")
    assert levels(medium) == levels(named(simulated, "medium"))
    assert levels(named(replayed, "often")) == levels(named(simulated, "often"))


def test_a_trace_that_cannot_be_written_is_an_error():
    need_simulator()
    assert "No such file" in refusal("trace", "-o", "absent/run.trace", "--", "touch", "started")
    assert not Path("started").exists()
    assert "No space" in refusal("trace", "-o", "/dev/full", "--", "true")


def test_a_trace_does_not_replace_a_recording():
    need_simulator()
    kept = Path(Made().write("run.glh")).read_bytes()
    assert "is a recording" in refusal("trace", "-o", "run.glh", "--", "true")
    assert Path("run.glh").read_bytes() == kept


@pytest.mark.parametrize("options", [[], ["--members"]])
def test_members_come_through_a_trace_and_its_replay(options):
    path = trace(build("sim/members.c"), options=options)
    text = path.read_text()
    assert re.search(r"^X MEMBER members_c_\d+ 8 8 16 price$", text, re.M)
    assert re.search(r" HS members_c_\d+\[3\]\.price$" if options else r" H-0 members_c_\d+\.56$",
                     text, re.M)
    profile = json.loads(glheap("replay", "--json", path).stdout)
    fields = {re.sub(r"_\d+", "", item["name"]): [field["name"] for field in item["fields"]]
              for item in profile["objects"]}
    assert (fields["members_c"], fields["shelves"]) == (["price"], ["row[].quantity"])
