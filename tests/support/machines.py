"""Other machines, to test the hardware sources on: their sysfs, and a stand-in kernel."""
import json
import os
from pathlib import Path

import pytest

from harness import GLHEAP, build, need_perf_event, run

INTEL_FORMATS = {"format/event": "config:0-7", "format/umask": "config:8-15",
                 "format/edge": "config:18", "format/ldlat": "config1:0-15"}
CORE_LOADS = "event=0xcd,umask=0x1,ldlat=3"
AUX = {"events/mem-loads-aux": "event=0x03,umask=0x82"}
WIDE_UMASK = {"format/umask": "config:8-15,40-47"}


def intel(loads, stores=None, pmu_type=4):
    return {"type": pmu_type, "caps/max_precise": 3, **INTEL_FORMATS, "events/mem-loads": loads,
            **({"events/mem-stores": stores} if stores else {})}


def atom(pmu_type):
    return intel("event=0xd0,umask=0x5,ldlat=3", "event=0xd0,umask=0x6", pmu_type)


def amd(files):
    return {"cpu": PLAIN_PMU, "ibs_op": {"type": 11, "format/cnt_ctl": "config:19", **files}}


PLAIN_PMU = {"type": 4, "caps/max_precise": 0, "format/event": "config:0-7"}
GOLDEN_COVE = intel(CORE_LOADS, "event=0xcd,umask=0x2")
ZEN_4 = {"format/l3missonly": "config:16", "caps/zen4_ibs_extensions": 1}

MACHINES = {
    "nehalem": {"cpu": intel("event=0x0b,umask=0x10,ldlat=3")},
    "sandy-bridge": {"cpu": intel(CORE_LOADS, "event=0xcd,umask=0x2")},
    "skylake": {"cpu": intel(CORE_LOADS, "event=0xd0,umask=0x82")},
    "sapphire-rapids": {"cpu": {**GOLDEN_COVE, **AUX}},
    "granite-rapids": {"cpu": GOLDEN_COVE},
    "alder-lake": {"cpu_core": {**GOLDEN_COVE, **AUX}, "cpu_atom": atom(10)},
    "lunar-lake": {"cpu_core": {**GOLDEN_COVE, **WIDE_UMASK}, "cpu_atom": atom(10)},
    "arrow-lake-h": {"cpu_core": GOLDEN_COVE, "cpu_atom": atom(10), "cpu_lowpower": atom(12)},
    "crestmont": {"cpu": atom(4)},
    "zen-3": amd({}),
    "zen-4": amd(ZEN_4),
    "zen-5": amd({**ZEN_4, "format/swfilt": "config2:0", "format/ldlat": "config1:0-11"}),
    "guest": {"cpu": PLAIN_PMU},
    "no-pmu": {"software": {"type": 1}},
    # The kernel's software events, dressed as PEBS: page faults, and one that never fires.
    "faults-as-pebs": {"cpu": intel("event=0x2,ldlat=3", pmu_type=1)},
    "faults-behind-aux": {"cpu": {**intel("event=0x2,ldlat=3", pmu_type=1),
                                  "events/mem-loads-aux": "event=0x9"}},
    "silent-pebs": {"cpu": intel("event=0x9,ldlat=3", pmu_type=1)},
}


def sysfs(machine):
    """Writes the tree of a machine, given by name or in full, and returns the variable for it."""
    for pmu, files in (MACHINES[machine] if isinstance(machine, str) else machine).items():
        for name, content in files.items():
            path = Path("sys/bus/event_source/devices", pmu, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{content}\n")
    return {"GLHEAP_SYSFS": str(Path("sys").resolve())}


def on_fake_kernel(rules, *command, **options):
    """Runs a command under programs/sources/fake_kernel.c; returns that and the attrs it opened."""
    kernel = Path("fake_kernel").resolve()
    if not kernel.exists():
        build("sources/fake_kernel.c", "-O0", "-D_GNU_SOURCE")
        if run(kernel, os.devnull, "--", "true", status=None).returncode:
            pytest.skip("seccomp cannot pass calls to a supervisor here")
    done = run(kernel, "attrs.log", *rules, "--", *command, **options)
    return done, [json.loads(line) for line in Path("attrs.log").read_text().splitlines()]


def record_on_fake_kernel(rules, options, *command, **more):
    return on_fake_kernel(rules, GLHEAP, "record", *options, "-o", "run.glh", "--", *command,
                          **more)


def need_source(source):
    """Skips the test unless the kernel offers the source."""
    need_perf_event()
    offered_by = {"faults": "software", "pebs": "cpu*/events/mem-loads", "ibs": "ibs_op"}
    if not any(Path("/sys/bus/event_source/devices").glob(offered_by[source])):
        pytest.skip(f"this machine has no {source}")
