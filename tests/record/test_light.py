"""--light names the same objects, and says which figures are estimates."""
import pytest

from harness import allocated_at, build, preloaded, record, refusal, report

SOURCE = "stress/small_objects.c"


@pytest.mark.sampled
def test_costs_are_those_of_the_exact_mode_and_counts_are_close():
    profile = report(record(build(SOURCE), options=["--light"]))
    hot, cold, rare, large = (allocated_at(profile, SOURCE, mark)
                              for mark in ("hot", "cold", "rare", "large"))
    assert hot["cost"] > 0.15 and cold["cost"] < hot["cost"] / 3
    assert [hot["allocations"], cold["allocations"]] == pytest.approx([400000, 400000], rel=0.1)
    assert hot["largest_block"] == 48 and hot["live_bytes"] == pytest.approx(400000 * 48, rel=0.1)
    assert cold["live_bytes"] == 0
    assert (rare["allocations"], large["allocations"]) == (20, 1000)
    assert "light" in [warning["kind"] for warning in profile["warnings"]]


@pytest.mark.parametrize("option", ["--leaks", "--min-block=1K"])
def test_an_option_that_it_rules_out_is_refused(option):
    assert "--light" in refusal("record", "--light", option, "--", "true")


def test_the_bare_preload_says_so_too():
    done = preloaded("true", env={"GLHEAP_LIGHT": "1", "GLHEAP_LEAKS": "1"})
    assert "exact counts" in done.stderr


@pytest.mark.sampled
def test_short_threads_do_not_inflate_the_estimate():
    program = build("stress/demands.c", "-ldl")
    profile = report(record(program, "many_threads", 500, 200, options=["--light"]))
    # Each thread's estimate has a deviation of about 100, so this is six of the sum's.
    assert allocated_at(profile, "stress/demands.c", "branch")["allocations"] == pytest.approx(
        500 * 200, rel=0.14)
