"""The report of leaks: its text, suppressions, and --fail-on-leak."""
import re
from pathlib import Path

import pytest
from harness import build, glheap, line_of, record, refusal, report
from made import Made, warnings

COLUMNS = "owner kind holder bytes blocks"
DONE, NO_ROOM = 2, 10


def leaky(source, *options, **more):
    return record(build(f"leaks/{source}"), options=["--leaks", *options], **more)


def saved(text, name="leaks.supp"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return f"--suppressions={name}"


def suppressed(recording, text):
    return report(saved(text), recording)["leaks"]["suppressed_bytes"]


def made(rows, state=DONE):
    recording = Made(leaks_scanned=1, **{"leaks.state": state})
    recording.table("leaks", COLUMNS, 3, [(recording.block(name), *rest) for name, *rest in rows])
    return recording.write("made.glh")


def test_the_text_names_each_site_and_its_stack():
    said = glheap("record", "--leaks", "-o", "run.glh", "--", build("leaks/shapes.c")).stderr
    large = f"shapes.c:{line_of('leaks/shapes.c', 'large')}"
    assert f"1,060,028 bytes in 35 blocks leaked, most through {large}" in said
    text = glheap("report", "run.glh").stdout.split("Leaks at exit")[1]
    assert re.search(r"\n  lost +1,059,272 +15\n  indirectly lost +756 +20\n", text)
    assert re.search(rf"{large} +1.00 MiB", text) and re.search(rf"lose_plain +{large}\n", text)
    place = f"--object=shapes.c:{line_of('leaks/shapes.c', 'list')}"
    assert "24 bytes in 1 block lost, which holds 716 B more" in glheap(
        "report", place, "run.glh").stdout


def test_the_gate_fails_on_a_lost_block_alone():
    assert "leaked" in glheap("report", "--fail-on-leak", leaky("shapes.c"), status=1).stderr
    glheap("report", "--json", "--fail-on-leak", "run.glh", status=1)
    glheap("report", "run.glh")
    glheap("report", "--fail-on-leak", saved("leak:shapes.c\n"), "run.glh")
    assert "Leaks at exit: none" in glheap("report", "--fail-on-leak", leaky("clean.c")).stdout
    assert "possibly" in glheap("report", "--fail-on-leak", made([("a", 2, 0, 8, 1)])).stderr
    glheap("report", "--fail-on-leak", made([("empty", 0, 0, 0, 1)]), status=1)


def test_a_scan_that_is_partial_or_of_a_later_version_gives_no_verdict():
    for state, cause in [(NO_ROOM, "--max-size"), (999, "newer")]:
        recording = made([("kept", 3, 0, 8, 1), ("odd", 77, 0, 8, 1)], state)
        assert cause in refusal("report", "--fail-on-leak", recording)
        assert cause in warnings(report(recording))["leak-scan"]


def test_a_name_stays_text():
    done = glheap("report", "--fail-on-leak", made([("a\x1b[2J\nb", 0, 0, 8, 1)]), status=1)
    assert "\x1b" not in done.stdout + done.stderr and len(done.stderr.splitlines()) == 1


def test_patterns_match_as_leaksanitizers_do():
    recording, everything = leaky("shapes.c"), 1059272 + 756 + 270
    cases = {"lose_ring": 80, "se_rin": 80, "^lose_ring$": 80, "^se_ring": 0, "lose_rin$": 0,
             "lo*ring": 80, "lose_?ing": 0, "LOSE_RING": 0, "keep_middles": 490, "main": everything,
             "leaks/shapes.c": everything, "libc.so": everything, "*": everything,
             "^malloc$": 300 + 512 + 740 + 5000}
    assert {pattern: suppressed(recording, f"leak:{pattern}\n") for pattern in cases} == cases


def test_a_cxx_function_may_be_written_with_its_parameters():
    recording = leaky("objects.cpp")
    for pattern, size in [("shop::Basket::forget(int)", 288), ("^shop::Basket::", 288),
                          ("Basket::forg(", 0)]:
        assert suppressed(recording, f"leak:{pattern}") == size, pattern


def test_what_a_suppressed_block_holds_goes_with_it():
    profile = report(saved("leak:^malloc$\nleak:absent\n"), leaky("shapes.c"))
    assert profile["heap"]["indirectly_lost_bytes"] == 40  # the ring's; the list's texts are gone
    assert [rule["blocks"] for rule in profile["leaks"]["suppressions"]] == [26, 0]
    text = glheap("report", "--suppressions=leaks.supp", "run.glh").stdout
    assert "1 of 2 suppressions matched no leak" in text


def test_suppressions_come_from_the_recording_the_options_and_the_variable():
    recording = leaky("shapes.c", saved("leak:lose_ring\n", "first"))
    Path("first").unlink()
    assert report(recording)["leaks"]["suppressed_bytes"] == 80
    both = [saved("leak:lose_list\n", "second"), saved("leak:keep_middles\n", "third")]
    assert report(*both, recording)["leaks"]["suppressed_bytes"] == 80 + 740 + 490
    text = glheap("report", recording, env={"GLHEAP_SUPPRESSIONS": "second"}).stdout
    assert re.search(r"suppressed +820 ", text)
    assert "--leaks" in refusal("record", both[0], "--", "true")


def test_files_as_people_save_them():
    recording = leaky("shapes.c")
    for text in [b"# Known\r\n\r\nleak:lose_ring\r\nleak:lose_list\r\n",
                 b"\xef\xbb\xbfleak:lose_ring\rleak:lose_list",
                 b"  LEAK : lose_ring \t\n\t# caf\xe9\n\n\nLeak:lose_list\nleak:lose_list\n"]:
        assert suppressed(recording, text) == 820


@pytest.mark.parametrize("text, cause", [
    ("# fine\r\nlose_ring\r\n", "leaks.supp:2: cannot use 'lose_ring': expected leak:PATTERN"),
    ("race:lose_ring", "expected leak:PATTERN"), ("leak:\n", "missing"),
    ("leak:lose_ring # known", "line of its own"), ("{\n name\n Memcheck:Leak\n}", "Valgrind"),
    ("leak:lose_ring".encode("utf-16"), "UTF-16"), ("#\n" * (1 << 20), "1 MiB")],
    ids=lambda value: str(value)[:12])
def test_a_bad_file_is_refused_before_the_program_runs(text, cause):
    assert cause in refusal("record", "--leaks", saved(text), "--", "touch", "ran")
    assert not Path("ran").exists()
    assert "No such file" in refusal("report", "--suppressions=absent", made([]))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_functions_match_as_leaksanitizer_spells_them(compiler):
    program = build("leaks/spellings.cpp", "-O0", compiler=compiler)
    recording = record(program, options=["--leaks"])
    program.unlink()
    cases = {"codec::v2::load_tables": 100, "Index<unsigned long>::grow": 200, "^__strdup$": 12,
             "banner[abi:cxx11]": 400, "(anonymous namespace)::fill(int*)": 800,
             "__interceptor_strdup": 12, "Index<long>::grow": 0}
    assert {pattern: suppressed(recording, f"leak:{pattern}\n") for pattern in cases} == cases


def test_the_first_of_many_patterns_that_matches_is_credited():
    patterns = [f"lose_*{i}" for i in range(40000)] + ["^l*s*_ring$", "lose_ring", "^lose_ring$"]
    profile = report(saved("".join(f"leak:{pattern}\n" for pattern in patterns)), leaky("shapes.c"))
    assert {rule["pattern"]: rule["bytes"] for rule in profile["leaks"]["suppressions"]
            if rule["bytes"]} == {"^l*s*_ring$": 80}
