"""Each export is read by the tool that it is for, whose totals must be ours."""
import csv
import json
import os
import re
import resource
import shutil
import signal
import stat
from pathlib import Path

import pytest

from harness import (GLHEAP, RECORDINGS, build, glheap, line_of, named, need, record, refusal,
                     report, run)
from shop import HOSTILE_NAMES, SHOP, recordings_fixture  # noqa: F401 (pytest finds it here)

pytestmark = pytest.mark.sampled
FORMATS = ["callgrind", "cachegrind", "massif", "pprof", "folded", "csv"]
FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
ANNOTATORS = {"callgrind": "callgrind_annotate", "cachegrind": "cg_annotate"}
each_kind = pytest.mark.parametrize("kind", ["timer", "sim", "explained", "hostile"])


def export(form, recording, *options):
    glheap("export", f"--format={form}", recording, "-o", f"out.{form}", *options)
    return Path(f"out.{form}")


def read_with(reader, *arguments):
    need(reader)
    done = run(reader, *arguments)
    assert done.stderr == ""
    return done.stdout


def whole_cost(profile, objects=None):
    """As the integer that the exports hold."""
    scale = 1e9 if profile["source"] == "timer" else 1
    return round(scale * sum(item["cost"] for item in objects or profile["objects"]))


def number(text):
    return int(text.replace(",", "").replace(".", "0"))


def annotate(form, recording, *options):
    """Returns the reader's rows, by their names, as events by name; and its whole text."""
    threshold = "--threshold=100" if form == "callgrind" else "--threshold=0"
    text = read_with(ANNOTATORS[form], "--show-percs=no", threshold, *options,
                     export(form, recording))
    events = re.search(r"^Events shown: +(.*)", text, re.M)[1].split()
    rows = re.findall(rf"^((?: *(?:[\d,]+|\.) ){{{len(events)}}}) *(\S.*)", text, re.M)
    return {name: dict(zip(events, map(number, counts.split()))) for counts, name in rows}, text


def row_with(rows, text):
    found, = [events for name, events in rows.items() if text in name]
    return found


@each_kind
@pytest.mark.parametrize("form", ANNOTATORS)
def test_the_annotators_totals_and_functions_add_up_to_ours(recordings, form, kind):
    recording = getattr(recordings, kind)
    rows, text = annotate(form, recording, "--auto=no")
    totals = rows.pop("PROGRAM TOTALS")
    cost = next(iter(totals))
    assert totals[cost] == whole_cost(report(recording))
    # From Valgrind 3.21, cg_annotate has a group for each function.
    groups = [number(count) for count in re.findall(r"^> +([\d,]+) ", text, re.M)]
    assert sum(groups or (row[cost] for row in rows.values())) == totals[cost]


@pytest.mark.parametrize("form", ANNOTATORS)
def test_a_simulation_has_cachegrinds_events_on_the_right_lines(recordings, form):
    rows, _ = annotate(form, recordings.sim, "--auto=yes")
    totals, objects = rows["PROGRAM TOTALS"], report(recordings.sim)["objects"]
    levels = ["l1", "l2", "l3", "dram"]
    for missed, (reads, writes) in enumerate([("Dr", "Dw"), ("D1mr", "D1mw"), ("D2mr", "D2mw"),
                                              ("DLmr", "DLmw")]):
        assert totals[reads] + totals[writes] == sum(
            item["levels"].get(level, 0) for item in objects for level in levels[missed:])
    hot = row_with(rows, "@hot")
    assert (hot["Dr"], hot["Dw"]) == (30 * 20000, 0)
    assert "Ir" not in totals


def test_a_timer_recording_claims_no_cache_events(recordings):
    rows, _ = annotate("cachegrind", recordings.timer)
    assert list(rows["PROGRAM TOTALS"]) == ["Nanoseconds", "Samples"]
    assert rows["PROGRAM TOTALS"]["Samples"] == report(recordings.timer)["samples"]


def test_callgrind_has_the_costliest_objects_as_events(recordings):
    rows, _ = annotate("callgrind", recordings.sim, "--auto=no")
    assert rows["PROGRAM TOTALS"]["Obj1orders"] == named(report(recordings.sim), "orders")["cost"]


@pytest.mark.parametrize("kind", ["timer", "sim", "explained"])
def test_callgrind_gives_main_the_cost_of_what_it_calls(recordings, kind):
    recording = getattr(recordings, kind)
    rows, _ = annotate("callgrind", recording, "--auto=no", "--inclusive=yes")
    total, main, takings = (next(iter(row_with(rows, name).values()))
                            for name in ("PROGRAM TOTALS", "shop.c:main", "shop.c:takings"))
    assert total / 2 < takings <= main * 1.01 and main <= total


def test_callgrind_has_the_counted_calls_and_instructions(recordings):
    rows, text = annotate("callgrind", recordings.explained, "--auto=no", "--tree=caller")
    assert re.search(r"< \S*shop.c:main \(30x\).*\n.*\* +\S*shop.c:takings", text)
    assert rows["PROGRAM TOTALS"]["Ir"] > rows["PROGRAM TOTALS"]["Dr"] > 0


@pytest.fixture
def hardware():
    samples = RECORDINGS / "skylake-sp-loads.data"
    need(samples)
    glheap("import", samples, "-o", "hardware.glh")
    return "hardware.glh"


def test_hardware_samples_are_exported_by_level(hardware):
    totals = annotate("callgrind", hardware, "--auto=no")[0]["PROGRAM TOTALS"]
    profile = report(hardware)
    loads = profile["sample_levels"]["load"]
    assert totals["Cycles"] == whole_cost(profile)
    assert totals["Loads"] == sum(loads.values())
    assert totals["PastL2"] - totals["PastL3"] == loads["l3"] > 0
    assert "no allocations" in refusal("export", "--format=massif", hardware)


@each_kind
def test_ms_print_finds_our_peak(recordings, kind):
    recording = getattr(recordings, kind)
    text = read_with("ms_print", "--threshold=0", export("massif", recording))
    peak = re.search(r"(\d+) \(peak\)", text)[1]
    sizes = dict(re.findall(r"^ *(\d+) +[\d,]+ +([\d,]+) +[\d,]+ +0 +0$", text, re.M))
    assert number(sizes[peak]) == max(map(number, sizes.values()))
    assert number(sizes[peak]) == report(recording)["heap"]["peak_bytes"]
    if kind == "hostile":
        assert "lambda_1 (" in text
    else:
        assert re.search(rf"\(2,400,000B\) \w+: orders \(shop.c:{line_of(SHOP, 'orders')}\)\n"
                         r".*\(2,400,000B\) \w+: main ", text)


def pprof(file, *options):
    need("go")
    return read_with("go", "tool", "pprof", *options, file)


@pytest.mark.full
@each_kind
def test_pprofs_total_and_labels_are_ours(recordings, kind):
    recording = getattr(recordings, kind)
    profile, file = report(recording), export("pprof", recording)
    unit = ["-unit=ns"] if kind == "timer" else []
    assert f"of {whole_cost(profile)}" in pprof(file, "-top", *unit)
    if kind == "hostile":
        assert "данные" in pprof(file, "-tags")
        return
    orders = whole_cost(profile, [named(profile, "orders")])
    site = f"site=^shop.c:{line_of(SHOP, 'orders')}$"
    for label in "object=^orders$", "type=^struct order$", site:
        text = pprof(file, "-top", "-nodefraction=0", *unit, f"-tagfocus={label}")
        assert re.search(rf"accounting for {orders}\D", text), text
    assert re.search(r" takings.*\n +main\n", pprof(file, "-traces"))


@pytest.mark.full
@pytest.mark.parametrize("options", [[], ["--delay=60s", "--min-block=1K"]])
def test_pprofs_heap_is_that_of_the_heap_command(options):
    recording = record(build("views/growth.c"), options=options)
    ours, file = json.loads(glheap("heap", "--json", recording).stdout), export("pprof", recording)
    for index, member in {"inuse_space": "live_bytes", "inuse_objects": "live_blocks",
                          "alloc_space": "bytes", "alloc_objects": "allocations"}.items():
        text = pprof(file, "-top", "-unit=B" if "space" in index else "-unit=count",
                     f"-sample_index={index}", "-tagfocus=object=^log_entry$")
        part, whole = re.search(r"accounting for (\d+)\D.* of (\d+)", text).groups()
        assert (int(part), int(whole)) == (named(ours, "log_entry")[member], ours["heap"][member])


@pytest.mark.full
def test_pprof_splits_an_object_by_level(recordings):
    dram = named(report(recordings.sim), "orders")["levels"]["dram"]
    text = pprof(export("pprof", recordings.sim), "-top", "-nodefraction=0",
                 "-tagfocus=object=^orders$", "-tagignore=level=^l[123]$")
    assert f"accounting for {250 * dram}," in text and dram > 0


@pytest.mark.full
@each_kind
def test_the_flame_graphs_total_is_ours(recordings, kind):
    need(FLAMEGRAPH)
    recording = getattr(recordings, kind)
    picture = read_with("perl", FLAMEGRAPH, export("folded", recording))
    assert f"all ({whole_cost(report(recording)):,} samples" in picture
    assert "[a_b 12]" in picture and "\\\\'" not in picture if kind == "hostile" else (
        "[orders]" in picture)


def test_folded_stacks_run_from_callers_to_objects(recordings):
    text = glheap("export", "--format=folded", recordings.timer).stdout
    assert re.search(r";main;takings[^;]*;\[orders\] \d+$", text, re.M)
    assert sum(int(line.split()[-1]) for line in text.splitlines()) == whole_cost(
        report(recordings.timer))


def rows_of(file):
    with open(file, newline="", encoding="utf-8") as text:
        return list(csv.DictReader(text, strict=True))


@pytest.mark.parametrize("kind", ["timer", "sim"])
def test_the_csv_has_every_object_with_its_figures(recordings, kind):
    recording = getattr(recordings, kind)
    objects, rows = report(recording)["objects"], rows_of(export("csv", recording))
    assert len(rows) == len(objects) > 1
    for row, item in zip(rows, objects):
        assert (row["name"].lstrip("'"), row["kind"]) == (item["name"], item["kind"])
        for key in "cost", "share", "samples", "allocations", "bytes", "peak_bytes", "live_bytes":
            assert float(row[key]) == pytest.approx(item[key])
        assert {key: int(row[key]) for key in item["levels"]} == item["levels"]


@pytest.mark.full
def test_names_stay_text_in_a_spreadsheet(recordings):
    need("ssconvert")
    run("ssconvert", export("csv", recordings.hostile), "computed.csv", env={"LC_ALL": "C.UTF-8"})
    shown = {row["name"].removeprefix("'") for row in rows_of("computed.csv")}
    assert {name for name in HOSTILE_NAMES if name.isprintable()} <= shown


def test_what_cannot_be_filled_is_refused_with_the_reason(recordings):
    assert "no allocations" in refusal("export", "--format=massif", recordings.replay, "-o", "out")
    glheap("record", "--source=timer", "--delay=60s", "-o", "idle.glh", "--", recordings.program)
    for form in "callgrind", "cachegrind", "folded":
        assert "no samples" in refusal("export", f"--format={form}", "idle.glh", "-o", "out")
    assert not Path("out").exists()
    assert named({"objects": rows_of(export("csv", "idle.glh"))}, "orders")["bytes"] == "2400000"


def test_a_missing_or_unknown_format_lists_the_formats(recordings):
    for options in [], ["--format=svg"]:
        assert ", ".join(FORMATS) in refusal("export", *options, recordings.timer)


def test_binary_output_is_kept_off_a_terminal(recordings):
    ours, theirs = os.openpty()
    with open(ours), open(theirs):
        done = run("sh", "-c", f'exec "$@" >{os.ttyname(theirs)}', "sh", GLHEAP, "export",
                   "--format=pprof", recordings.timer, status=2)
    assert "add -o" in done.stderr


each_writer = pytest.mark.parametrize("command", [["html"], ["export", "--format=csv"]])


@each_writer
def test_a_recording_is_never_overwritten(recordings, command):
    shutil.copy(recordings.timer, "run.glh")
    Path("link").symlink_to("run.glh")
    for source, output in [("run.glh", "./run.glh"), ("run.glh", "link"),
                           (recordings.timer, "run.glh")]:
        assert "it is a recording" in refusal(*command, source, "-o", output)
    assert Path("run.glh").read_bytes() == recordings.timer.read_bytes()


@each_writer
def test_a_failed_write_leaves_the_old_file(recordings, command):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    Path("old").write_text("precious")
    assert "too large" in refusal(*command, recordings.timer, "-o", "old", preexec_fn=limit_files)
    assert os.listdir() == ["old"] and Path("old").read_text() == "precious"
    assert "No such file" in refusal(*command, recordings.timer, "-o", "missing/out")
    assert "Is a directory" in refusal(*command, recordings.timer, "-o", ".")


@each_writer
def test_the_output_is_for_its_owner_alone(recordings, command):
    glheap(*command, recordings.timer, "-o", "out", umask=0)
    assert stat.S_IMODE(os.stat("out").st_mode) == 0o600


def test_a_pipe_is_written_to_and_not_replaced(recordings):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        glheap("export", "--format=csv", recordings.timer, "-o", "pipe")
        assert pipe.read().startswith("name,kind,")


def test_truncation_is_named_when_it_leaves_nothing_to_export(recordings):
    Path("cut.glh").write_bytes(recordings.timer.read_bytes()[:200])
    assert "truncated" in refusal("export", "--format=cachegrind", "cut.glh")
