"""The perf_event sources: what they open, how they refuse, and what becomes of their records."""
import errno
from pathlib import Path

import pytest

from harness import (LIBRARY, allocated_at, build, glheap, line_of, named, record, refusal,
                     report)
from machines import (CORE_LOADS, intel, need_source, on_fake_kernel, record_on_fake_kernel,
                      sysfs)

SAMPLING = {"freq": 1, "sample_freq": 1000, "wakeup_events": 1, "watermark": 0, "inherit": 0,
            "enable_on_exec": 0, "exclude_guest": 0, "exclude_host": 0, "exclude_idle": 0,
            "exclude_hv": 0, "cpu": -1}


def opened(machine, *options, rules=()):
    """The sampling events, and their leaders, that a program is left running with."""
    _, attrs = record_on_fake_kernel([*rules, "type=0:2", "type=3:2", ":ring"], options, "true",
                                     env=sysfs(machine))
    return [attr for attr in attrs if attr["pid"] and not attr["inherit"] and not attr["disabled"]]


def sampling(attrs):
    found = [attr for attr in attrs if attr["sample_type"]]
    for attr in found:
        assert SAMPLING.items() <= attr.items() and attr["pinned"] != attr["grouped"]
    return found


def pick(attrs, *fields):
    return [tuple(attr[field] for field in fields) for attr in attrs]


def all_text(*arguments):
    return " ".join(glheap("report", *arguments).stdout.split())


@pytest.mark.parametrize("machine, events", [
    ("sandy-bridge", [(4, 0x1cd, 3, 0), (4, 0x2cd, 0, 0)]),
    ("skylake", [(4, 0x1cd, 3, 0), (4, 0x82d0, 0, 0)]),
    ("sapphire-rapids", [(4, 0x1cd, 3, 1), (4, 0x2cd, 0, 0)]),
    ("granite-rapids", [(4, 0x1cd, 3, 0), (4, 0x2cd, 0, 0)]),
    ("alder-lake", [(4, 0x1cd, 3, 1), (4, 0x2cd, 0, 0), (10, 0x5d0, 3, 0), (10, 0x6d0, 0, 0)]),
    ("lunar-lake", [(4, 0x1cd, 3, 0), (4, 0x2cd, 0, 0), (10, 0x5d0, 3, 0), (10, 0x6d0, 0, 0)]),
    ("arrow-lake-h", [(4, 0x1cd, 3, 0), (4, 0x2cd, 0, 0), (10, 0x5d0, 3, 0), (10, 0x6d0, 0, 0),
                      (12, 0x5d0, 3, 0), (12, 0x6d0, 0, 0)]),
    ("crestmont", [(4, 0x5d0, 3, 0), (4, 0x6d0, 0, 0)]),
])
def test_intel_loads_and_stores(machine, events):
    attrs = sampling(opened(machine, "--stores"))
    assert pick(attrs, "type", "config", "config1", "grouped") == events
    assert set(pick(attrs, "precise_ip", "exclude_kernel", "config2")) == {(2, 1, 0)}


def test_nehalem_has_loads_only():
    assert pick(sampling(opened("nehalem")), "type", "config", "config1") == [(4, 0x100b, 3)]
    done, _ = record_on_fake_kernel([":ring"], ["--source=pebs", "--stores"], "true",
                                    env=sysfs("nehalem"), status=2)
    assert "leave out --stores" in done.stderr


def test_aux_event_leads_and_only_counts():
    leader, loads = opened("sapphire-rapids")[-2:]
    assert pick([leader], "type", "config", "precise_ip", "sample_freq", "exclude_kernel",
                "grouped", "pinned") == [(4, 0x8203, 0, 0, 1, 0, 1)]
    assert loads["grouped"]


def test_threshold_replaces_the_one_in_sysfs():
    assert pick(opened("skylake", "--min-latency=64"), "config1") == [(64,)]


def test_term_is_spread_over_its_ranges():
    pmu = {**intel("event=205,umask=0x301,edge,ldlat=3"), "format/umask": "config:8-15,40-47"}
    assert pick(opened({"cpu": pmu}), "config") == [(3 << 40 | 1 << 18 | 0x1cd,)]


@pytest.mark.parametrize("error", [errno.EOPNOTSUPP, errno.EINVAL])
def test_precision_falls_back_to_one(error):
    assert pick(opened("skylake", rules=[f"precise=2:{error}"]), "precise_ip") == [(1,)]


def test_guest_without_load_latency_uses_the_timer():
    assert not opened("skylake", rules=[f"config=0x1cd:{errno.ENXIO}"])
    assert report("run.glh")["source"] == "timer"
    assert "cannot measure the latency of loads" in all_text("run.glh")


@pytest.mark.parametrize("machine, swfilt", [("zen-3", 0), ("zen-4", 0), ("zen-5", 1)])
def test_amd_has_one_event_and_no_threshold(machine, swfilt):
    attrs = sampling(opened(machine, "--stores", "--min-latency=30"))
    assert pick(attrs, "type", "config", "config1", "config2", "exclude_kernel",
                "precise_ip") == [(11, 1 << 19, 0, swfilt, swfilt, 0)]
    assert report("run.glh")["source"] == "ibs"


@pytest.mark.parametrize("machine, source, words", [
    ("no-pmu", "pebs", "no PMU here, as in most virtual machines"),
    ("no-pmu", "ibs", "no PMU here, as in most virtual machines"),
    ("guest", "pebs", "cannot sample memory accesses, as is usual in a virtual machine"),
    ("guest", "ibs", "a virtual machine hides"),
    ("zen-5", "pebs", "use --source=ibs"),
    ("skylake", "ibs", "use --source=pebs"),
    ({"cpu": intel(CORE_LOADS + ",unheard=1")}, "pebs", "make sense of cpu/events/mem-loads"),
])
def test_refusal_by_sysfs_starts_nothing(machine, source, words):
    assert words in refusal("record", f"--source={source}", "--", "touch", "ran",
                            env=sysfs(machine))
    assert not Path("ran").exists()


@pytest.mark.parametrize("machine, answer, words", [
    ("skylake", errno.EACCES, "perf_event_paranoid"),
    ("skylake", errno.EPERM, "seccomp profile"),
    ("skylake", errno.ENOSYS, "seccomp profile"),
    ("skylake", "unmappable", "locked memory"),
    ("skylake", errno.EINVAL, "too old"),
    ("skylake", errno.E2BIG, "too old"),
    ("skylake", errno.EOPNOTSUPP, "virtual machine"),
    ("skylake", errno.ENOENT, "virtual machine"),
    ("skylake", errno.ENXIO, "virtual machine"),
    ("skylake", errno.ENODATA, "mem-loads-aux"),
    ("skylake", errno.EBUSY, "another profiler"),
    ("skylake", errno.EMFILE, "ulimit -n"),
    ("zen-3", errno.EINVAL, "Linux 6.2"),
    ("zen-3", errno.EACCES, "perf_event_paranoid"),
])
def test_refusal_by_errno(machine, answer, words):
    source = "ibs" if machine.startswith("zen") else "pebs"
    done, _ = record_on_fake_kernel([f":{answer}"], [f"--source={source}"], "true",
                                    env=sysfs(machine), status=2)
    assert words in done.stderr and len(done.stderr.splitlines()) == 1


def test_auto_says_why_it_took_the_timer():
    record_on_fake_kernel([f":{errno.EACCES}"], [], "true", env=sysfs("skylake"))
    assert report("run.glh")["source"] == "timer"
    assert "perf_event_paranoid" in all_text("run.glh")


def test_bare_preload_under_a_filter_tries_perf_only_by_name():
    command = ["env", f"LD_PRELOAD={LIBRARY}", "GLHEAP_OUTPUT=run.glh", "true"]
    assert on_fake_kernel([":ring"], *command, env=sysfs("skylake"))[1] == []
    assert "seccomp" in all_text("run.glh")
    assert on_fake_kernel([":ring"], *command, env={**sysfs("skylake"), "GLHEAP_SOURCE": "pebs"})[1]


def test_fatal_filter_kills_neither_record_nor_the_program():
    record_on_fake_kernel(["kill"], ["--rate=2000"], "true", env=sysfs("skylake"))
    assert report("run.glh")["source"] == "timer"
    done, _ = record_on_fake_kernel(["kill"], ["--source=faults"], "true", status=2)
    assert "seccomp filter" in done.stderr and "kills" in done.stderr


def served(item):
    return {level: count for level, count in item["levels"].items() if count}


@pytest.mark.parametrize("machine, source", [("sapphire-rapids", "pebs"), ("zen-5", "ibs")])
def test_records_in_the_ring_reach_the_report(machine, source):
    program = "sources/ring_feeder.c"
    record_on_fake_kernel(["type=0:2", "type=3:2", ":ring"], [], build(program, "-D_GNU_SOURCE"),
                          source, env=sysfs(machine))
    profile = report("run.glh")
    near, far = (allocated_at(profile, program, mark) for mark in ("near", "far"))
    assert profile["source"] == source
    assert served(near) == {"l1": 300, "l2": 50}
    assert served(far) == {"dram": 190, "remote": 10}
    assert served(named(profile, "counters"))["l3"] == 40
    assert served(allocated_at(profile, program, "freed")) == {"lfb": 20}
    assert served(allocated_at(profile, program, "successor")) == {"l1": 30}
    assert far["share"] / near["share"] == pytest.approx(
        (190 * 300 + 10 * 600) * 100 / ((300 * 5 + 50 * 14) * 1000), rel=1e-3)
    assert (far["tlb_misses"], named(profile, "counters")["hitm"]) == (190, 40)
    assert near["latency"] == {"mean": pytest.approx((300 * 5 + 50 * 14) / 350), "p95": 14,
                               "by_level": {"l1": 5, "l2": 14}}
    loads = profile["sample_levels"]["load"]
    # IBS follows every operation, in the kernel too; all that a load event gives is a load.
    assert (loads["l1"], loads["l2"], loads["unknown"]) == {"pebs": (336, 53, 9),
                                                            "ibs": (336, 50, 0)}[source]
    assert profile["sample_levels"]["store"]["l1"] == 25
    assert (profile["lost"]["samples"], profile["lost"]["throttled"]) == (21, 1)


def test_ibs_threshold_is_applied_by_the_sampler():
    record_on_fake_kernel(["type=0:2", "type=3:2", ":ring"], ["--min-latency=100"],
                          build("sources/ring_feeder.c", "-D_GNU_SOURCE"), "ibs",
                          env=sysfs("zen-5"))
    loads = report("run.glh")["sample_levels"]["load"]
    assert served({"levels": loads}) == {"l3": 40, "dram": 190, "remote": 10}


@pytest.mark.parametrize("source, machine", [
    ("faults", "no-pmu"), ("pebs", "faults-as-pebs"), ("auto", "faults-behind-aux")])
def test_page_faults_through_the_real_kernel(source, machine):
    need_source("faults")
    program = "sources/faults.c"
    profile = report(record(build(program), options=[f"--source={source}", "--rate=4000"],
                            env=sysfs(machine)))
    assert profile["source"] == ("faults" if source == "faults" else "pebs")
    objects = [allocated_at(profile, program, "block"), allocated_at(profile, program, "mapping"),
               named(profile, "reserve")]
    assert [item["share"] for item in objects] == pytest.approx([0.5, 0.3, 0.2], abs=0.06)
    assert f"faults.c:{line_of(program, 'touch')}" in all_text("run.glh")


def test_auto_leaves_hardware_that_gives_nothing():
    need_source("faults")
    profile = report(record(build("sources/chase.c"), 1.8, env=sysfs("silent-pebs")))
    assert profile["source"] == "timer"
    assert 0.3 < allocated_at(profile, "sources/chase.c", "table")["cost"] < 1.4
    assert "pebs opened, but gave no usable sample" in all_text("run.glh")


def test_program_that_confines_itself_opens_no_more_events():
    need_source("faults")
    program = build("sources/confined.c")
    profile = report(record(program, env=sysfs("faults-as-pebs")))
    assert profile["source"] == "timer" and "confined itself" in all_text("run.glh")
    assert allocated_at(profile, "sources/confined.c", "counter")["samples"] > 10
    assert report(record(program, options=["--source=faults"]))["lost"] == {"threads": 1}


@pytest.mark.parametrize("source", ["pebs", "ibs"])
def test_real_hardware(source):
    need_source(source)
    assert glheap("doctor", source).stdout.split()[:2] == [source, "works"]
