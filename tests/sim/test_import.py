"""glheap import, on real recordings, on what perf writes here, and on files made to measure."""
import os
import re
from pathlib import Path

import pytest

import perf_data as perf
from harness import GLHEAP, RECORDINGS, build, glheap, named, need, refusal, report, run
from machines import need_source

HEAP = 0x5000_0000


def imported(content):
    Path("perf.data").write_bytes(content)
    glheap("import", "perf.data", "-o", "run.glh")
    return report("run.glh")


def refused(content):
    Path("perf.data").write_bytes(content)
    line = refusal("import", "perf.data", "-o", "run.glh")
    assert not Path("run.glh").exists()
    return line


def present(counts):
    return {level: count for level, count in counts.items() if count}


def samples_by_name(profile):
    return present({item["name"]: item["samples"] for item in profile["objects"]})


def heap_run(**form):
    data = perf.PerfData(**form)
    data.map(HEAP, 1 << 20, "[heap]")
    data.sample(HEAP + 8, perf.LOAD_DRAM, count=30)
    data.sample(HEAP + 16, perf.STORE_L1, event=2, count=20)
    data.sample(0, perf.NO_ACCESS, count=5)
    return data


def check_heap_run(profile):
    assert samples_by_name(profile) == {"[heap]": 50}
    assert present(profile["sample_levels"]["load"]) == {"dram": 30}
    assert present(profile["sample_levels"]["store"]) == {"l1": 20}
    assert named(profile, "[heap]")["cost"] == 30 * 10 * 100


@pytest.mark.parametrize("name, loads, stores", [
    ("cometlake-c2c", {"l1": 2380, "lfb": 3070, "l2": 125, "l3": 3769, "dram": 501, "unknown": 18},
     {"l1": 12047, "missed_l1": 43}),
    ("skylake-sp-loads", {"l1": 4, "lfb": 5, "l2": 1, "l3": 4}, {}),
])
def test_levels_of_real_recordings(name, loads, stores):
    need(RECORDINGS)
    profile = imported((RECORDINGS / f"{name}.data").read_bytes())
    assert profile["source"] == "pebs"
    assert present(profile["sample_levels"]["load"]) == loads
    assert present(profile["sample_levels"].get("store", {})) == stores


@pytest.mark.parametrize("name", ["lost-samples", "pipe-throttled", "zstd2"])
def test_real_recordings_of_other_events_are_refused(name):
    need(RECORDINGS)
    assert re.search(r"no memory samples, and [1-9]\d* of other kinds",
                     refused((RECORDINGS / f"{name}.data").read_bytes()))


@pytest.mark.parametrize("mode", ["as_file", "as_pipe"])
@pytest.mark.parametrize("compression", [None, 81, 83])
def test_modes(mode, compression):
    check_heap_run(imported(getattr(heap_run(), mode)(compression)))


@pytest.mark.parametrize("form", [
    {"attr_size": 64}, {"attr_size": 80}, {"attr_size": 200},
    {"fields": perf.USUAL & ~(perf.ID | perf.PERIOD | perf.TIME) | perf.IDENTIFIER},
    {"fields": perf.USUAL & ~perf.WEIGHT | perf.WEIGHT_STRUCT | perf.STREAM_ID | perf.READ
     | perf.CALLCHAIN | perf.RAW | perf.BRANCHES | perf.REGISTERS | perf.STACK}])
def test_layouts(form):
    check_heap_run(imported(heap_run(**form).as_file()))


def test_standard_input():
    Path("piped").write_bytes(heap_run().as_pipe())
    run("sh", "-c", 'cat piped | "$0" import - -o run.glh', GLHEAP)
    check_heap_run(report("run.glh"))


def test_records_are_taken_in_the_order_of_time():
    data = heap_run()
    data.records.reverse()
    check_heap_run(imported(data.as_file()))


def test_amd_samples_and_losses():
    data = heap_run()
    data.texts[perf.PROCESSOR] = "AuthenticAMD,26,68,0"
    data.add(2, perf.words(1, 12))
    data.add(5, perf.words(0, 1, 1))
    profile = imported(data.as_file())
    assert profile["source"] == "ibs"
    assert (profile["lost"]["samples"], profile["lost"]["throttled"]) == (12, 1)


def test_e_core_stores_that_the_kernel_calls_loads_are_stores():
    data = perf.PerfData(config=0x6d0)
    data.sample(HEAP, perf.LOAD_L1, count=7)
    levels = imported(data.as_file())["sample_levels"]
    assert (present(levels["load"]), present(levels["store"])) == ({}, {"l1": 7})


def test_each_process_has_its_own_addresses():
    data = perf.PerfData()
    data.map(HEAP, 4096, "/data/first")
    data.fork(2, 1)
    data.fork(3, 1)
    data.map(HEAP, 4096, "/data/second", pid=2)
    data.exec(3, "other")
    for pid, count in {1: 1, 2: 2, 3: 4}.items():
        data.sample(HEAP, pid=pid, count=count)
    data.fork(4, 1)
    data.sample(HEAP, pid=4, count=8)
    found = samples_by_name(imported(data.as_file()))
    assert (found.pop("first"), found.pop("second"), list(found.values())) == (9, 2, [4])


def test_anonymous_mappings_that_the_kernel_joined_stay_apart():
    data = perf.PerfData()
    data.map(0x7000_0000, 0x1000, "//anon")
    data.map(0x6fff_0000, 0x11000, "//anon")
    data.sample(0x7000_0008)
    data.sample(0x6fff_0008, count=2)
    assert samples_by_name(imported(data.as_file())) == {
        "[anonymous 0x70000000]": 1, "[anonymous 0x6fff0000]": 2}


def symbol(program, name):
    return int(re.search(rf"(\S+) \w {name}\b", run("nm", program).stdout)[1], 16)


def run_of_program(program, bias=0x5555_0000_0000):
    """Two samples of main calling touch on `reserve`. Only the code and the bss are mapped."""
    headers = run("readelf", "-lnW", program).stdout
    offset, address, size = (int(number, 16) for number in re.search(
        r"LOAD +(\S+) (\S+) \S+ (\S+) \S+ R E", headers).groups())
    reserve = symbol(program, "reserve")
    data = perf.PerfData(perf.USUAL | perf.CALLCHAIN)
    data.map(bias + address, -(-size // 4096) * 4096, program, offset=offset, code=True)
    data.map(bias + reserve + 4096 & -4096, 1 << 20, "//anon")
    data.sample(bias + reserve + 10000, ip=bias + symbol(program, "touch"),
                callers=[bias + symbol(program, "main") + 1], count=2)
    data.build_ids[program] = bytes.fromhex(re.search(r"Build ID: (\w+)", headers)[1])
    return data


def test_globals_are_named_only_from_the_binary_that_ran():
    program = build("sources/faults.c", "-pie", "-fPIE", "-Wl,--build-id")
    content = run_of_program(program).as_file()
    assert samples_by_name(imported(content)) == {"reserve": 2}
    glheap("export", "--format=folded", "run.glh", "-o", "stacks")
    assert Path("stacks").read_text().startswith("main;touch;")
    build("sources/faults.c", "-pie", "-fPIE", "-Wl,--build-id", "-O1")
    assert [name[:10] for name in samples_by_name(imported(content))] == ["[anonymous"]


def test_binary_without_a_recorded_build_id_must_be_older_than_the_run():
    program = build("sources/faults.c", "-no-pie", "-Wl,--build-id")
    data = run_of_program(program, bias=0)
    data.build_ids.clear()
    assert samples_by_name(imported(data.as_file())) == {"reserve": 2}
    os.utime(program, (2**32, 2**32))
    assert "reserve" not in samples_by_name(imported(data.as_file()))


@pytest.mark.full
@pytest.mark.parametrize("how", ["-o perf.data", "-g -z -o perf.data", "-o - >perf.data"])
def test_what_perf_writes_here(how):
    need("perf")
    need_source("faults")
    program = build("sources/faults.c")
    run("sh", "-c", f'perf record -N -d -e page-faults:u -c 50 {how} -- "$0"', program)
    profile = imported(Path("perf.data").read_bytes())
    assert profile["source"] == "faults"
    shares = [item["share"] for item in profile["objects"][:3]]
    assert shares == pytest.approx([0.5, 0.3, 0.2], abs=0.01)
    assert profile["objects"][2]["name"] == "reserve"


def damaged_files():
    whole, piped = heap_run().as_file(), heap_run().as_pipe()
    arm, short, stray = heap_run(), heap_run(), heap_run()
    arm.texts[perf.ARCHITECTURE] = "aarch64"
    short.records.append(perf.framed(9, bytes(8)))
    stray.sample(HEAP, event=9)
    yield b"", "empty"
    yield b"not perf's at all\n", "not a perf.data"
    yield whole[:8][::-1] + whole[8:], "big-endian"
    yield whole[:50], "truncated"
    yield whole[:len(whole) // 2], "truncated"
    yield whole[:-1], "truncated"
    yield piped[:-4], "truncated"
    yield whole[:48] + bytes(8) + whole[56:], "unfinished"
    yield piped + bytes(8), "no size"
    yield piped + perf.framed(81, b"no zstd!"), "decompress"
    yield short.as_file(), "shorter than its event says"
    yield stray.as_file(), "none of its events"
    yield arm.as_file(), "aarch64"


def test_damaged_and_foreign_files_are_refused_with_the_cause():
    for content, cause in damaged_files():
        assert cause in refused(content)


def test_wrong_arguments_lose_nothing():
    assert "No such file" in refusal("import", "absent.data")
    assert "folder" in refusal("import", ".")
    content = heap_run().as_file()
    Path("perf.data").write_bytes(content)
    assert "would replace it" in refusal("import", "perf.data", "-o", "perf.data")
    assert "one file" in refusal("import", "perf.data", "run.glh")
    assert Path("perf.data").read_bytes() == content
    glheap("import")
    check_heap_run(report())
    assert "glheap report" in refusal("import", next(Path().glob("*.glh")))
