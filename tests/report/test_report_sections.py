"""The sections of the report that need hardware, ranks or threads, on recordings made to order."""
import json

from harness import glheap, named
from made import HITM, LOAD, SECOND, STORE, TLB_MISS, Made, glh, simulated
from screens import flowed, row, screen, section


def hardware(name, dram_loads=60):
    made = Made(source="pebs", **{"counter.cycles": 12_300_000_000, "counter.l2_misses": "no event",
                                  "counter.l3_misses": "no event", "lost.samples": 7})
    for count, source, latency in ((20, LOAD["l1"], 5), (10, LOAD["l3"] | HITM, 50),
                                   (dram_loads, LOAD["dram"] | TLB_MISS, 300),
                                   (10, LOAD["remote"], 500)):
        made.spend("table", count, source=glh.PEBS, period=1000, data_source=source,
                   latency=latency)
    made.spend("log", 40, source=glh.PEBS, period=1000, data_source=STORE["missed_l1"],
               access=glh.WRITE)
    return made.write(name)


def test_hardware_levels_by_object_and_by_line():
    text = screen("report", hardware("run.glh"), columns=80)
    tables = [part for part in text.split("\n\n") if part.startswith("Sampled loads")]
    heads = "Object Loads L1 LFB L2 L3 DRAM Remote TLB HITM Mean p95".split()
    assert row(tables[0], "Object") == heads
    figures = "100 20 - - 10 60 10 60 10 236".split()
    assert row(tables[0], "table")[1:-1] == figures
    assert 450 <= int(row(tables[0], "table")[-1]) <= 550
    assert row(tables[1], "Line") and row(tables[1], "236")[1:-1] == figures
    assert row(section(text, "Sampled stores"), "log")[1:3] == ["40", "100"]


def test_totals_losses_and_missing_counters():
    text = flowed(screen("report", hardware("run.glh")))
    assert "Totals 12.3G cycles" in text
    assert "lacks 7 of its samples lost by the kernel or to a full disk" in text
    assert "No totals of l2 misses, l3 misses: no event" in text and text.count("no event") == 1


def test_diff_estimates_misses_from_hardware_samples():
    done = glheap("diff", "--json", hardware("old.glh"), hardware("new.glh", dram_loads=260))
    table = named(json.loads(done.stdout), "table")
    assert (table["l1_misses"]["old"], table["l1_misses"]["new"]) == (80_000, 280_000)
    assert table["dram_accesses"]["change"] == 200_000 and table["dram_accesses"]["changed"]


def test_a_rise_within_the_noise_passes_the_gate_and_says_so():
    old, new = (Made().spend("table", count).write(f"{count}.glh") for count in (100, 110))
    done = glheap("diff", "--fail-above=5", old, new)
    assert "(+10.0%) is above the limit of 5% but within sampling noise" in done.stderr
    assert "~+40.0 ms" in done.stdout


def test_simulated_figures_never_pass_as_measured():
    text = screen("report", simulated({"grid": (900, 60, 30, 10, 5)}).write("run.glh"), columns=120)
    assert "simulated, not measured" in text and "Margin" not in text
    assert row(section(text, "Simulated accesses"), "grid")[1:] == \
        ["1000", "0", "900", "60", "30", "10", "5", "10.0%"]


def test_residency_is_labelled_as_an_estimate():
    made = Made().spend("far", 90, residency=2).spend("far", 30, residency=1).spend("near", 50)
    text = screen("report", made.write("run.glh"))
    assert "75%" in row(text, "far") and "not probed" in row(text, "near")
    assert "estimate of residency" in flowed(text)


def test_imbalance_between_ranks():
    files = [Made(run_id=rank + 1, rank=rank).spend("halo", count).write(f"{rank}.glh")
             for rank, count in enumerate([100, 100, 400, 200])]
    text = screen("report", *files)
    assert "4 ranks" in text
    assert row(section(text, "Imbalance"), "halo")[1:6] == \
        ["2.00x", "800 ms", "1.60 s", "rank 2", "400 ms"]


def test_phases_are_shown_apart():
    made = Made()
    made.spend("input", 100, phase=made.string("load"))
    made.spend("matrix", 300, start_ns=SECOND, phase=made.string("solve"))
    file = made.write("run.glh")
    assert row(section(screen("report", file), "Phases"), "solve")[:2] == ["1.20 s", "75.0%"]
    apart = screen("report", file, "--phase")
    assert row(section(apart, "Phase load: 25.0%"), "input")[:2] == ["400 ms", "100%"]
    assert "input" not in section(apart, "Phase solve")
    assert "in phase solve" in screen("report", "--phase=solve", file)


def two_writers(second_address):
    made = Made()
    for tid, address in ((1, 0x10000), (2, second_address)):
        made.add(glh.THREADS, tid, 0, f"worker{tid}".encode())
        made.spend("counts", 200, start_ns=tid, tid=tid, cpu=tid, address=address,
                   offset=address - 0x10000, block_bytes=4096, access=glh.WRITE)
    return screen("report", made.write("run.glh"))


def test_sharing_names_both_sides():
    sharing = section(two_writers(0x10008), "Sharing between threads")
    assert "counts: false sharing" in sharing
    assert "0" in row(sharing, "worker1 (1)") and "8" in row(sharing, "worker2 (2)")
    assert "counts: true sharing" in two_writers(0x10000)
    assert "Sharing between threads: not seen" in two_writers(0x10040)


def test_names_from_the_program_stay_text():
    text = screen("report", Made().spend(b"\x1b[31m%s%n\xff\n" + b"x" * 500, 200).write("run.glh"))
    assert "?[31m%s%n\ufffd?x" in text and "\033" not in text
