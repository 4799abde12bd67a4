"""`glheap diff`, across a rebuild in another folder in which every line has moved."""
import json
import os
import re
from pathlib import Path

import pytest
from harness import BUILD, PROGRAMS, ROOT, build, glheap, named, need, record, refusal, run
from screens import row, screen
from simulated import need_simulator

SMALL_CACHES = ["--l1=32K,8,64", "--l2=256K,8,64", "--l3=1M,16,64"]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    built = []
    for version in (1, 2):
        source = tmp_path_factory.mktemp("version") / "versions.c"
        source.write_text("\n" * version + (PROGRAMS / "views/versions.c").read_text())
        built.append(build(source, f"-DVERSION={version}", name=source.with_suffix("")))
    return built


@pytest.fixture(scope="module")
def sampled(programs):
    def measure(program, name):
        return record(program, "0.4", options=["--source=timer"], output=program.parent / name)

    return measure(programs[0], "old.glh"), measure(programs[1], "new.glh"), \
        measure(programs[0], "again.glh")


def simulate(program, name, *caches):
    need_simulator()
    glheap("sim", *caches, "-o", program.parent / name, "--", program)
    return program.parent / name


@pytest.fixture(scope="module")
def simulated(programs):
    return [simulate(program, "sim.glh", *SMALL_CACHES) for program in programs]


def diff(*arguments, **options):
    return json.loads(glheap("diff", "--json", *arguments, **options).stdout)


def test_objects_are_matched_though_their_lines_moved(sampled):
    changes = diff(*sampled[:2])
    spare = named(changes, "spare")
    assert spare["new_site"]["line"] == spare["old_site"]["line"] + 1
    assert (spare["peak_bytes"]["old"], spare["peak_bytes"]["new"]) == (1000, 2000)
    nameless = {(item["in"], item["peak_bytes"]["old"], item["peak_bytes"]["new"])
                for item in changes["objects"] if 0 < item["peak_bytes"]["new"] < 50}
    assert nameless == {("both", 11, 11), ("new", 0, 22), ("both", 33, 33)}
    assert changes["total"]["allocations"]["change"] == 1


def test_a_change_is_told_from_noise(sampled):
    changes = diff(*sampled[:2])
    assert changes["objects"][0]["name"] == "grid" and changes["objects"][0]["cost"]["changed"]
    assert named(changes, "grid")["cost"]["change"] == pytest.approx(0.8, abs=0.35)
    assert not named(changes, "steady")["cost"]["changed"]
    text = screen("diff", *sampled[:2])
    assert row(text, "grid")[4].startswith("+") and "+1000 B" in row(text, "spare")
    assert " steady " not in text


def test_the_gate_fails_on_a_rise_and_names_the_object(sampled):
    old, new, _ = sampled
    assert re.search(r"failed.*limit of 20%.*rise is in grid \(versions.c:\d+, \+",
                     glheap("diff", "--fail-above=20", old, new, status=1).stderr)
    assert diff("--fail-above=20%", old, new, status=1)["gate"]["responsible"][0] == "grid"
    assert diff("--fail-above=400", old, new)["gate"]["verdict"] == "passed"
    assert diff("--fail-above=0", new, old)["gate"]["verdict"] == "passed"


def test_noise_alone_does_not_fail_the_gate(sampled):
    old, _, again = sampled
    verdicts = {diff("--fail-above=0", *pair)["gate"]["verdict"]
                for pair in ((old, again), (again, old))}
    assert "failed" not in verdicts


def test_a_simulation_is_gated_exactly(simulated):
    changes = diff(*simulated)
    grid, cost = named(changes, "grid"), changes["total"]["cost"]
    assert grid["l1_misses"]["change"] == pytest.approx(100000, rel=0.02)
    assert grid["dram_accesses"]["change"] == pytest.approx(87500, rel=0.05)
    assert cost["noise"] == 0
    rise = 100 * cost["change"] / cost["old"]
    glheap("diff", f"--fail-above={rise - 0.01}", *simulated, status=1)
    glheap("diff", f"--fail-above={rise + 0.01}", *simulated, status=0)
    assert "No object changed" in screen("diff", simulated[0], simulated[0])


def test_other_sources_and_geometries_are_refused(programs, sampled, simulated):
    assert "glheap compare" in refusal("diff", sampled[0], simulated[0])
    other = simulate(programs[0], "other.glh", "--l1=64K,8,64", *SMALL_CACHES[1:])
    assert re.search("geometries differ.*glheap compare", refusal("diff", other, simulated[0]))


def test_errors_exit_2(sampled):
    old, new, _ = sampled
    Path("cut.glh").write_bytes(new.read_bytes()[:new.stat().st_size // 2])
    for arguments, cause in (([old], "two recordings"), ([old, "absent.glh"], "absent.glh"),
                             (["--fail-above=much", old, new], "'much' for --fail-above"),
                             (["--fail-above=-1", old, new], "'-1' for --fail-above"),
                             (["--fail-above=500", old, "cut.glh"], "truncated")):
        errors = glheap("diff", *arguments, status=2).stderr
        assert cause in errors and len(errors.splitlines()) == 1


@pytest.mark.full
def test_the_job_in_the_docs_passes_a_comment_and_fails_a_regression(simulated):
    need("git", "make")
    Path("cache-gate").write_text(re.search(r"```sh\n(.*?)```", (ROOT / "docs/ci.md").read_text(),
                                            re.DOTALL)[1])
    Path("Makefile").write_text(f"CFLAGS = -O2 -g -I{PROGRAMS}\n")
    source = (PROGRAMS / "views/versions.c").read_text()
    Path("prog.c").write_text(source)
    run("git", "init")
    run("git", "add", ".")
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "base")
    for first_line, status in (("/* Nothing. */", 0), ("#define VERSION 2", 1)):
        Path("prog.c").write_text(f"{first_line}\n{source}")
        run("sh", "cache-gate", "HEAD", env={"PATH": f"{BUILD}:{os.environ['PATH']}"},
            status=status)
        run("git", "worktree", "remove", "--force", "base")
