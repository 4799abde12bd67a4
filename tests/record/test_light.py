"""--light names the same objects, and says which figures are estimates."""
import pytest

from harness import allocated_at, build, preloaded, record, refusal, report

SOURCE = "stress/small_objects.c"


@pytest.mark.sampled
@pytest.mark.parametrize("arguments, status", [([], 0), (["killed"], -9)], ids=["exit", "kill"])
def test_costs_and_counts_are_those_of_the_exact_mode(arguments, status):
    profile = report(record(build(SOURCE), *arguments, options=["--light"], status=status))
    hot, cold, rare, large = (allocated_at(profile, SOURCE, mark)
                              for mark in ("hot", "cold", "rare", "large"))
    assert hot["cost"] > 0.15 and cold["cost"] < hot["cost"] / 3
    assert [hot["allocations"], cold["allocations"]] == [400000, 400000]
    assert hot["largest_block"] == 48 and hot["live_bytes"] == 400000 * 48
    assert cold["live_bytes"] == 0
    assert (rare["allocations"], large["allocations"]) == (20, 1000)
    assert profile["heap"]["peak_bytes"] == pytest.approx(400000 * 48 + 1000 * 600, rel=0.01)
    assert "light" in [warning["kind"] for warning in profile["warnings"]]


@pytest.mark.parametrize("option", ["--leaks", "--min-block=1K"])
def test_an_option_that_it_rules_out_is_refused(option):
    assert "--light" in refusal("record", "--light", option, "--", "true")


def test_the_bare_preload_says_so_too():
    done = preloaded("true", env={"GLHEAP_LIGHT": "1", "GLHEAP_LEAKS": "1"})
    assert "exact counts" in done.stderr


def test_the_batches_of_threads_that_have_ended_are_counted():
    program = build("stress/demands.c", "-ldl")
    profile = report(record(program, "many_threads", 500, 200, options=["--light"]))
    assert allocated_at(profile, "stress/demands.c", "branch")["allocations"] == 500 * 200
