"""`glheap whatif`: its misses against those of the edited program, its edits and its refusals."""
import json
import re
import shlex
from pathlib import Path

import pytest

from harness import PROGRAMS, ROOT, build, glheap, line_of, need, refusal, run
from simulated import need_simulator, pin_machine, simulate, total_levels

CACHES = ["--l1=32K,8,64", "--l2=256K,8,64", "--l3=2M,16,64"]
CASES = sorted(path.name for path in (PROGRAMS / "whatif").glob("*.c*"))


@pytest.fixture(scope="module", name="machine")
def machine_fixture(tmp_path_factory):
    return pin_machine(tmp_path_factory.mktemp("cache"))


def whatif(machine, *arguments, **options):
    done = glheap("whatif", "--json", *CACHES, *arguments, env=machine, **options)
    return json.loads(done.stdout)


def misses(levels):
    counts = list(levels.values()) if isinstance(levels, dict) else levels
    return [sum(counts[level:]) for level in (1, 2, 3)]


@pytest.mark.parametrize("case", CASES)
def test_the_misses_are_those_of_the_edited_program(case, machine):
    source = PROGRAMS / "whatif" / case
    change = source.read_text().splitlines()[0].split()[-1]
    answer = whatif(machine, change, "--", build(source))
    edited = misses(total_levels(simulate(build(source, "-DEDITED"), options=CACHES)))
    [predicted] = answer["changes"]
    before = misses(answer["baseline"]["levels"])
    assert not 0.8 < edited[0] / before[0] < 1.2
    for guess, real, old in zip(misses(predicted["levels"]), edited, before):
        assert abs(guess - real) <= max(0.1 * real, 0.02 * old), (predicted, edited)
    speedup = predicted["speedup"]
    assert (predicted["change"], predicted["doubt"]) == (change, None)
    assert predicted["effect"] in (("loss", "none") if case == "no-gain.c" else ("gain",))
    assert speedup["likely"] < 1 if case == "no-gain.c" else 1 < speedup["low"] < speedup["high"]


def test_one_run_tries_every_change_beside_the_present_layout(machine):
    program = build("whatif/split.c")
    line = line_of("whatif/split.c", "particles")
    answer = whatif(machine, "--reorder=particles:id", f"--split=split.c:{line}: x, speed",
                    "--pad=particles:128+64", "--", "sh", "-c", f"cat >>seen; {program}",
                    input="once\n")
    assert Path("seen").read_text() == "once\n"
    same, split, padded = answer["changes"]
    assert same["levels"] == answer["baseline"]["levels"]
    assert (same["effect"], same["speedup"]["likely"]) == ("none", 1)
    assert split["effect"] == "gain" and padded["page_faults"] > answer["baseline"]["page_faults"]


def test_a_part_of_a_run_is_called_so_and_has_no_faults_of_old_pages(machine):
    program = build("whatif/split.c")
    answer = whatif(machine, "--skip=1M", "--limit=0.5M", "--split=particles:x,speed", program)
    assert answer["changes"][0]["verdict"].startswith("The simulated part would run")
    assert answer["baseline"]["page_faults"] == 0


def test_elements_that_a_string_instruction_fills_are_moved(machine):
    answer = whatif(machine, "--limit=1M", "--split=particles:x,y", "--",
                    build(ROOT / "examples/demo.c"))
    assert answer["changes"][0]["levels"] != answer["baseline"]["levels"]
    assert answer["changes"][0]["doubt"] is None


def test_a_change_that_was_never_tried_is_not_said_to_gain_nothing(machine):
    answer = whatif(machine, "--limit=1M", "--pad=cells:64+64", "--",
                    build(ROOT / "examples/demo.c"))
    assert "could not be tried" in answer["changes"][0]["verdict"]


def test_with_no_change_it_tries_what_a_finding_would(machine):
    program = build("whatif/split.c")
    changes = whatif(machine, "--limit=1G", "--", program)["changes"]
    assert changes[0]["change"] == "--split=particles:x,speed"
    gains = [change["speedup"]["likely"] for change in changes]
    assert len(gains) >= 2 and gains == sorted(gains, reverse=True)
    assert "No finding" in glheap("whatif", "--", "true", env=machine).stdout


def test_a_finding_ends_with_a_command_that_works(machine):
    [finding] = simulate(build("whatif/transpose.c"), options=CACHES)["findings"]
    assert glheap("report", "sim.glh").stdout.count(finding["whatif"]) == 1
    words = shlex.split(finding["whatif"])
    assert words[:3] == ["glheap", "whatif", "--transpose=prices:5000x300"]
    text = glheap(*words[1:], env=machine).stdout
    assert re.search(r"before +4\.5\dM.*\n +after +56\dk", text) and "(column) * 5000" in text
    assert "compiler" in text
    assert "no object is named" in refusal("whatif", "--recording=sim.glh", "--arena=absent", "--",
                                           "touch", "ran")
    assert not Path("ran").exists()


@pytest.mark.parametrize("case, change, check", [
    ("split.c", "--split=particles:speed,x",
     "sizeof(struct particle) == 112 && offsetof(struct particle_hot, x) == 8"),
    ("global.c", "--reorder=routes:lanes,code",
     "sizeof(Route) == 128 && offsetof(Route, to) == 8 && offsetof(Route, cost) == 120")])
def test_the_edit_compiles_to_the_layout_that_was_simulated(case, change, check, machine):
    answer = whatif(machine, change, "--limit=1M", "--", build(f"whatif/{case}"))
    edit = answer["changes"][0]["edit"]
    Path("edit.c").write_text(f'#include <stddef.h>\n{edit}_Static_assert({check}, "");\n')
    run("gcc", "-c", "edit.c")
    assert re.search(r"\d+", check)[0] + " bytes, for 128 now" in edit


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_edit_keeps_each_members_exact_type(compiler, machine):
    need(compiler)
    source = PROGRAMS / "sim/declarators.c"
    run(compiler, "-O1", "-g", source, "-o", "program")
    answer = whatif(machine, "--reorder=devices:uses", "--", "./program")
    members = re.findall(r"^    (.*;)$", source.read_text().split("};")[0], re.M)
    assert sorted(re.findall(r"^    (.*;)$", answer["changes"][0]["edit"], re.M)) == sorted(members)


def test_fortran_gets_its_own_declarations(machine):
    need("gfortran")
    split, transposed = whatif(machine, "--split=DROPLETS:Height,speed",
                               "--transpose=field:2000x300", "--",
                               build("sim/cloud.f90", "-O1"))["changes"]
    assert split["effect"] == "gain" and "field(2000, 300)" in transposed["edit"]
    Path("edit.f90").write_text(f"{split['edit']}type(droplet) :: d\nprint *, sizeof(d)\nend\n")
    assert run(build(Path("edit.f90").resolve())).stdout.split() == ["104"]


@pytest.mark.parametrize("change, cause", [
    ("--split=particles:x,sped", "no member 'sped'; it has id, x, origin"),
    ("--reorder=particles:origin[3]", "members move whole"),
    ("--split=particles:id,x,origin,speed,mass,born", "would stay behind"),
    ("--pad=particles:999+64", "do not divide the 12800000 bytes"),
    ("--transpose=particles:300x300", "which are 100000 of struct particle")])
def test_an_impossible_change_ends_the_run_at_once(change, cause, machine):
    program = build("whatif/split.c")
    assert cause in refusal("whatif", change, "--", "sh", "-c", f"{program}; touch ended",
                            env=machine)
    assert not Path("ended").exists()


@pytest.mark.parametrize("change, cause", [
    ("--arena=absent", "no object is named 'absent'"), ("--arena=grid", "one block already"),
    ("--split=grid:x", "no members")])
def test_what_only_the_whole_run_shows_is_refused_after_it(change, cause, machine):
    assert cause in refusal("whatif", change, "--", build("whatif/pad.c"), env=machine)


@pytest.mark.parametrize("change", [
    "--split=a", "--split=a:", "--split=:x", "--split=a:x,,y", "--reorder=a.c:12", "--pad=a:64",
    "--pad=a:0+8", "--pad=a:8+1G", "--transpose=a:3", "--transpose=a:9999999999x9999999999",
    "--arena="])
def test_a_malformed_change_is_refused_before_the_run(change):
    need_simulator()
    assert "expected OBJECT" in refusal("whatif", change, "--", "touch", "ran")
    assert not Path("ran").exists()
