"""`sim --timing`, and the simulation of a part of a run."""
import re
from pathlib import Path

import pytest
from pytest import approx

from harness import build, glheap, named, refusal, report
from simulated import accesses, levels, need_simulator, pin_machine, simulate

CACHES = ["--l1=32K,8,64", "--l2=256K,8,64", "--l3=1M,16,64"]
VISITS = 4 << 16


@pytest.fixture(scope="module", name="machine")
def machine_fixture(tmp_path_factory):
    return pin_machine(tmp_path_factory.mktemp("cache"))


def test_equal_misses_cost_what_their_order_and_dependences_allow(machine):
    program = build("sim/stalls.c")
    plain = simulate(program, options=[*CACHES, "--phase=loops"])
    timed = simulate(program, options=[*CACHES, "--phase=loops", "--timing"], env=machine)
    cycles = {}
    for name in ("chased", "gathered", "streamed", "stored"):
        assert levels(named(timed, name)) == levels(named(plain, name))
        assert accesses(named(plain, name)) == VISITS
        assert named(plain, name)["cost"] / VISITS == approx(250, rel=0.05)
        cycles[name] = named(timed, name)["cost"] / VISITS
    assert cycles == {"chased": approx(300, rel=0.1), "gathered": approx(22, rel=0.3),
                      "streamed": approx(8, abs=4), "stored": approx(22, rel=0.3)}
    assert timed["simulation"]["timing"]["chase.random.dram"] == 300
    assert plain["simulation"]["timing"] is None
    assert timed["simulation"]["total"]["cycles"] == sum(row["cost"] for row in timed["objects"])


def test_instructions_that_wait_for_a_miss_limit_how_many_overlap(machine):
    simulate(build("sim/stalls.c"), "strides", options=[*CACHES, "--timing"], env=machine)
    bare, crowded = (sum(row["cost"] for row in report(f"--phase={name}", "sim.glh")["objects"])
                     / VISITS for name in ("bare", "crowded"))
    # A miss takes 300 cycles. The prefetcher is 4 lines ahead, and the scheduler holds 2 more.
    assert (bare, crowded) == (approx(16, rel=0.15), approx((300 + 32) / 6, rel=0.15))


def test_a_walk_of_the_page_table_lengthens_a_chase(machine):
    program = build("sim/stalls.c")
    near, far = (named(simulate(program, env=machine, options=[
        *CACHES, "--phase=loops", "--timing", f"--tlb={entries},4,4K"]), "chased")["cost"]
        for entries in (8192, 16))
    assert (far - near) / VISITS == approx(30, rel=0.25)


def test_small_pages_scatter_a_conflict_in_l2_and_huge_ones_do_not(machine):
    program = build("sim/stalls.c")
    small, huge = (named(simulate(program, "column", env=machine, options=[
        *CACHES, "--phase=column", "--timing", f"--tlb=64,64,{page}"]), "column")
        for page in ("4K", "2M"))
    assert levels(small) == levels(huge) and levels(small)[3] > 0.99 * VISITS
    assert small["cost"] / VISITS < 15 and huge["cost"] / VISITS == approx(30, rel=0.15)


def test_instructions_that_touch_no_memory_take_their_time(machine):
    timed = simulate(build("sim/stalls.c"), options=["--phase=sums", "--timing"], env=machine)
    assert named(timed, "no memory access")["cost"] / (100 << 16) == approx(3 + 13, rel=0.1)


def test_a_line_that_two_threads_write_is_dear(machine):
    timed = simulate(build("sim/stalls.c"), "threads", options=["--timing"], env=machine)
    assert named(timed, "together")["cost"] > 2 * named(timed, "apart")["cost"]


def test_the_machine_is_measured_once_unless_it_was_far_busier_then():
    env = {"XDG_CACHE_HOME": str(Path("cache").resolve())}
    first, second = (simulate("true", options=["--timing"], env=env)["simulation"]["timing"]
                     for _ in range(2))
    assert first == second
    assert 2 <= first["hit"] < first["chase.random.l2"] < first["chase.random.dram"] / 2
    stored = Path("cache/glheap/latencies")
    stored.write_text(re.sub(r"(?m)^(load|mhz)=.*", r"\1=999999", stored.read_text()))
    assert simulate("true", options=["--timing"], env=env)["simulation"]["timing"]["mhz"] < 999999
    stored.write_text("damaged")
    assert simulate("true", options=["--timing"], env=env)["simulation"]["timing"]["mhz"] > 0


def test_a_limit_ends_a_program_that_never_would():
    need_simulator()
    glheap("sim", "--skip=1M", "--limit=0.5M", "-o", "run.glh", "--", "sh", "-c",
           "while :; do :; done", timeout=60)
    assert sum(map(accesses, report("run.glh")["objects"])) == approx(500000, abs=1000)
    assert "--limit" in glheap("report", "run.glh").stdout


def test_skipping_counts_within_the_phase():
    part = simulate(build("sim/stalls.c"), options=["--phase=loops", f"--skip={VISITS * 3 // 2}"])
    assert accesses(named(part, "chased")) == 0
    assert accesses(named(part, "gathered")) == approx(VISITS / 2, abs=2000)


@pytest.mark.parametrize("option", ["--limit=0", "--limit=soon", "--skip=-1", "--skip=5Mx"])
def test_a_bad_count_is_refused(option):
    assert "count of accesses" in refusal("sim", option, "--", "touch", "ran")
    assert not Path("ran").exists()
