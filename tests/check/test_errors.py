"""`glheap check` on programs whose errors are marked: `error: KIND OBJECT [FIELD]`."""
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from checked import check, found, only
from harness import BUILD, PROGRAMS, build, glheap, need, refusal, run

CASES = [path for path in sorted((PROGRAMS / "check").iterdir())
         if "glheap check" in path.read_text().splitlines()[0]]


def compiled(name, level="-O1"):
    flags = ["-fopenmp"] if "openmp" in name else ["-pthread"]
    return build(f"check/{name}", level, "-w", *flags)


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)
def test_each_marked_error_is_one_entry_and_there_is_no_other(case):
    lines = case.read_text().splitlines()
    marks = (re.search(r"error: ([\w-]+) (\S+)(?: (\w+))?", line) for line in lines)
    expected = [(number, *mark.groups()) for number, mark in enumerate(marks, 1) if mark]
    program = compiled(case.name, "-O0" if case.suffix == ".f90" else "-O1")
    result = check(*lines[0].split("check")[1].split(), program, status=int(bool(expected)))
    assert sorted((error["site"]["line"], *entry)
                  for error, entry in zip(result["errors"], found(result))) == expected


def test_an_error_has_its_element_count_and_the_blocks_history():
    result = check(compiled("accesses.c"))
    overflow, late = only(result, "overflow"), only(result, "use-after-free")
    assert (overflow["element"], overflow["type"]) == ("orders[100].price", "struct order[100]")
    assert (late["element"], late["access"], late["bytes"]) == ("pending->quantity", "write", 4)
    assert [late[event]["site"]["line"] for event in ("allocated", "freed")] == [32, 35]
    result = check(compiled("kinds.c"))
    overflow, leak = only(result, "overflow"), only(result, "leak")
    assert (overflow["element"], overflow["count"]) == ("before[-1].price", 500)
    assert (leak["count"], leak["bytes"]) == (3, 48)


def test_a_lost_list_is_its_head_and_what_that_leads_to():
    program = compiled("list.c")
    [leak] = check(program)["errors"]
    assert (leak["count"], leak["bytes"], leak["indirect_bytes"]) == (1, 80, 64)
    assert "16 bytes in 1 block of head are lost, and 64 more" in leak["text"]


def test_a_race_has_both_accesses():
    text = glheap("check", "--races", compiled("locks.c"), status=1).stdout
    assert re.search(r"race: two threads use accounts\[1\]\.balance.*\n"
                     r" +A write of 8 bytes by thread 1.* in main .*\n.*= 7;.*\n"
                     r" +An earlier write of 8 bytes by thread 2.* in\s+transfer", text, re.S)
    assert "accounts[0].lock is locked while accounts[1].lock is held" in text


@pytest.mark.full
@pytest.mark.parametrize("command", [
    ["sqlite3", ":memory:", "CREATE TABLE t(a); INSERT INTO t VALUES (7); SELECT * FROM t;"],
    ["lua5.4", "-e", "local t = {} for i = 1, 2000 do t[i] = tostring(i) end print(#t)"]])
def test_sound_programs_have_no_error(command):
    need(command[0])
    result = check("--", *command, status=0)
    assert (result["errors"], result["uncertain"], result["complete"]) == ([], [], True)


@pytest.mark.parametrize("how, count, processes", [("fork", 2, 2), ("exec", 2, 2)])
def test_children_are_followed_and_merged(how, count, processes):
    [error] = check(compiled("endings.c"), how)["errors"]
    assert (error["object"], error["count"], error["processes"]) == ("orders", count, processes)


@pytest.mark.full
def test_mpi_ranks_are_merged_and_the_librarys_own_reports_left_out():
    need("mpicc", "mpirun")
    run("mpicc", "-g", "-O1", PROGRAMS / "check/ranks.c", "-o", "ranks")
    result = check("--", "mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2", "./ranks")
    assert found(result) == [("overflow", "halo", None)]
    assert result["errors"][0]["processes"] == 2


def test_a_crash_gets_its_report():
    result = check(compiled("endings.c"), "abort")
    assert found(result) == [("overflow", "orders", None), ("crash", None, None)]
    assert (only(result, "crash")["site"]["function"], result["complete"]) == ("main", False)


def test_an_interrupted_program_gets_its_report():
    need("valgrind")
    with subprocess.Popen([BUILD / "glheap", "check", compiled("endings.c"), "wait"],
                          stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.SIGTERM)
        text = process.stdout.read()
    assert process.returncode == 1
    assert "orders[4]" in text and "ended by SIGTERM" in " ".join(text.split())


def test_suppressions_work_and_options_pass_through():
    program = compiled("endings.c")
    [error] = check("--valgrind=--gen-suppressions=all --num-callers=9", program)["errors"]
    Path("known.supp").write_text(error["suppression"] + "\n")
    for option in ("--suppressions=known.supp", "--valgrind=--suppressions=known.supp"):
        result = check(option, program, status=0)
        assert (result["errors"], result["suppressed"]) == ([], 1)
    assert "cannot pass '--tool=drd'" in refusal("check", "--valgrind=--tool=drd", program)
    assert "Valgrind stopped" in glheap("check", "--valgrind=--nonsense", program, status=2).stderr


def test_without_errors_the_status_is_the_programs():
    assert check("--", "sh", "-c", "exit 7", status=7)["errors"] == []


def test_without_valgrind_one_line_says_what_to_install():
    assert "install valgrind" in refusal("check", "/bin/true", env={"PATH": os.getcwd()})


def test_sarif_has_a_result_for_each_error_at_a_path_in_the_checkout():
    need("valgrind")
    Path("my shop.c").write_text((PROGRAMS / "check/accesses.c").read_text())
    program = build(Path("my shop.c").resolve(), "-O1", "-w", name="shop")
    sarif = json.loads(glheap("check", "--sarif", program, status=1).stdout)
    [only_run] = sarif["runs"]
    kinds = ("overflow", "use-after-free", "double-free")
    rules = only_run["tool"]["driver"]["rules"]
    assert (sarif["version"], len(only_run["results"])) == ("2.1.0", 3)
    for result, kind, line in zip(only_run["results"], kinds, (15, 20, 25)):
        assert result["ruleId"] == rules[result["ruleIndex"]]["id"] == kind
        assert result["locations"][0]["physicalLocation"] == {
            "artifactLocation": {"uri": "my%20shop.c", "uriBaseId": "SRCROOT"},
            "region": {"startLine": line}}
        assert result["relatedLocations"][0]["message"]["text"] == "allocated here"
