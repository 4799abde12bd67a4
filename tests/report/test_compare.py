"""`glheap compare`: the figures from known recordings, and the reasons from real runs."""
import json
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from harness import GLHEAP, build, glheap, named, need, refusal, report
from made import Made, glh, simulated

CACHES = ["--l1=32K,8,64", "--l2=256K,8,64", "--l3=2M,16,64"]


def compared(*arguments, **options):
    return json.loads(glheap("compare", "--json", *arguments, **options).stdout)


def pair(made, counts):
    return made.write("measured.glh"), simulated(counts).write("simulated.glh")


def test_shares_ranks_and_agreement_are_among_data_alone():
    made = Made().spend("a", 600).spend("b", 300).spend("only measured", 100)
    made.samples([glh.Sample(target=glh.NOWHERE, recovery=glh.NO_ACCESS)] * 1000)
    files = pair(made, {"a": (400, 0, 0, 0, 0), "b": (590, 0, 0, 0, 0),
                        "only simulated": (10, 0, 0, 0, 0)})
    result = compared(*files)
    assert result == compared(*reversed(files))
    assert (result["agreement"], result["measured"]["coverage"]) == (approx(0.7), approx(0.5))
    assert result["sampling_ceiling"] == approx(0.986, abs=0.001)
    assert [(row["name"], row["measured"]["rank"], row["simulated"]["rank"], row["reason"])
            for row in result["objects"]] == [
        ("a", 1, 2, "displaced"), ("b", 2, 1, "hits"), ("only measured", 3, None, "unmatched"),
        ("only simulated", None, 3, None)]
    a = named(result, "a")
    assert (a["measured"]["share"], a["measured"]["data_share"]) == (approx(0.3), approx(0.6))
    assert (a["measured"]["data_margin"], a["simulated"]["levels"]["l1"]) == (approx(0.0303, 0.01),
                                                                              400)
    text = " ".join(glheap("compare", *files).stdout.split())
    assert "70% of the cost" in text and "b: 30.0% measured, 59.0% simulated L1 hits" in text


def test_a_difference_within_the_sampling_error_gets_no_reason():
    counts = {"a": (50, 0, 0, 0, 0), "b": (50, 0, 0, 0, 0)}
    few = compared(*pair(Made().spend("a", 12).spend("b", 8), counts))
    many = compared(*pair(Made().spend("a", 1200).spend("b", 800), counts))
    assert named(few, "b")["reason"] is None and named(many, "b")["reason"] == "hits"


@pytest.mark.parametrize("fields, tlb_misses, reason", [
    ({}, 50, "tlb"), ({"access": glh.WRITE | 4}, 0, "atomics"),
    ({"access": glh.WRITE | 8}, 0, "page-faults"), ({"residency": 2}, 0, "cache-size")])
def test_why_an_object_costs_more_than_simulated(fields, tlb_misses, reason):
    files = pair(Made().spend("a", 900, **fields).spend("b", 100),
                 {"a": (100, 0, 0, 0, tlb_misses), "b": (900, 0, 0, 0, 0)})
    assert named(compared(*files), "a")["reason"] == reason


def test_a_measurement_without_samples_has_no_agreement():
    files = pair(Made(), {"a": (1, 0, 0, 0, 0)})
    assert compared(*files)["agreement"] is None
    assert "no samples" in glheap("compare", *files).stdout


def test_what_cannot_be_compared_is_refused():
    measured, model = pair(Made().spend("a", 1), {"a": (1, 0, 0, 0, 0)})
    assert "both recordings are measured" in refusal("compare", measured, Made(3).write("b.glh"))
    assert "simulated" in refusal("compare", model, simulated({}, run_id=4).write("c.glh"))
    assert "different programs" in refusal("compare", Made(program="/bin/x").write("x.glh"), model)
    assert "absent.glh" in refusal("compare", measured, "absent.glh")
    assert "two recordings" in refusal("compare", measured)
    assert "--l1" in refusal("compare", "--l1=32K,8,64", measured, model)
    assert "--rate" in refusal("compare", "--rate=fast", "--", "touch", "ran")
    assert not Path("ran").exists()


def test_an_impossible_cache_is_refused_before_the_program_runs():
    need("valgrind")
    assert "l1" in refusal("compare", "--l1=1000,7,60", "--", "touch", "ran").lower()
    assert not Path("ran").exists()


@pytest.mark.full
def test_both_runs_get_the_input_of_a_file_and_a_used_pipe_is_refused():
    need("valgrind")
    Path("input").write_text("text\n")
    command = ["-o", "both", "--", "tee", "-a", "seen"]
    with open("input") as file:
        assert "objects" in compared(*command, stdin=file)
    assert Path("seen").read_text() == "text\n" * 2
    assert Path("both.measured.glh").exists() and Path("both.simulated.glh").exists()
    with open("input") as file, subprocess.Popen(
            [GLHEAP, "compare", *command], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as piped:
        assert b"piped input" in piped.communicate(file.read().encode())[1]
    assert piped.returncode == 2


@pytest.mark.full
def test_real_runs_match_by_site_and_get_their_reasons():
    need("valgrind")
    result = compared("--source=timer", "--no-timing", *CACHES, "--", build("profile/disagree.c"))
    stream, counters = named(result, "stream"), named(result, "counters")
    assert stream["measured"]["site"] == stream["simulated"]["site"]
    assert stream["simulated"]["levels"]["dram"] > 0 and stream["measured"]["samples"] > 0
    assert (stream["reason"], counters["reason"]) == ("prefetched", "contention")
    pattern = named(report(*Path().glob("*.measured.glh")), "stream")["usage"]["loops"][0]["text"]
    assert f"Its pattern is {pattern.split('.')[0].lower()}," in stream["explanation"]
