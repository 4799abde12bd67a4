"""The page in a browser shows all that the report does."""
import re
from pathlib import Path

import pytest

from harness import ROOT, TESTS, build, glheap, record, report
from made import Made
from pages import NAMES, driver_fixture, show_fixture  # noqa: F401 (pytest finds them here)
from screens import screen
from shop import recordings_fixture  # noqa: F401
from simulated import need_simulator

pytestmark = [pytest.mark.full, pytest.mark.sampled]

# Sizes, times, percentages with a decimal, and rounded or exact counts.
FIGURE = r"(?<![\w.,:])(?:[\d.]+ (?:[KMG]iB|B|ms|s)|\d+\.\d%|[\d.]+[kMG]|\d+(?:,\d{3})+)(?!\w)"


def all_text(page):
    """With every table at its full length."""
    page.script("for (let more; more = document.querySelector('.scroll > button:not([hidden])');)"
                " more.click()")
    return " ".join(page.texts("#summary, td, dd, p, summary")) + " "


def figures_in(text):
    # The strips' captions are read off the page's charts.
    return set(re.findall(FIGURE, re.sub(r".*(more;|more\)|\|$|has the most).*", "", text,
                                         flags=re.MULTILINE)))


@pytest.mark.parametrize("kind, name", [("timer", "orders"), ("explained", "orders"),
                                        ("hardware", "near"), ("leaky", "head->next")])
def test_every_figure_of_the_report_is_on_the_page(show, recordings, kind, name):
    recording = getattr(recordings, kind)
    page = show(recording)
    shown = ""
    for tab in reversed(page.texts(".tab")):
        page.click(".tab", tab)
        shown += all_text(page)
        for grouping in page.texts("main .switch button"):
            page.click("main .switch button", grouping)
            shown += all_text(page)
    page.click(NAMES, name)
    shown += all_text(page)
    for view in [], ["--by=field"], ["--by=function"], [f"--object={name}"]:
        printed = figures_in(screen("report", *view, recording, columns=200))
        assert printed and {figure for figure in printed if figure not in shown} == set()


def test_numbers_are_written_as_on_the_terminal(show, recordings):
    page = show(recordings.hardware)
    cases = re.findall(r'{glh_(\w+), (\S+), "(.*?)"}', (TESTS / "unit/figures.h").read_text())
    written = [page.script(f"return {function}({value})") for function, value, _ in cases]
    assert cases and written == [text for *_, text in cases]


def test_loads_have_latencies_that_sort_and_stores_stand_apart(show, recordings):
    page = show(recordings.hardware, address="#measured/levels")
    assert [(row["Object"], row["L1"], row["DRAM"]) for row in page.table("Loads by object")] == [
        ("far", "", "100%"), ("near", "90.0%", "10.0%")]
    assert [(row["Object"], row["missed L1"]) for row in page.table("Stores by object")] == [
        ("log", "100%")]
    page.sort("Latency by object", "p95")
    assert page.table("Latency by object") == [
        {"Object": "near", "Mean": "55", "p95": "500", "L1": "5", "DRAM": "500"},
        {"Object": "far", "Mean": "300", "p95": "300", "L1": "", "DRAM": "300"}]
    page.sort("Latency by object", "Mean")
    assert page.rows("Latency by object")[0][0] == "far"


def test_remote_memory_is_shown_by_object_and_by_node(show):
    made = Made()
    for page_node, count in (1, 100), (2, 300):
        made.spend("table", count, cpu_node=1, page_node=page_node, address=1 << 32)
    page = show(made.write("run.glh"))
    assert page.rows("NUMA")[0][:2] == ["table", "75.0%"]
    page.click(NAMES, "table")
    assert page.rows("NUMA") == [["0", "1", "75.0%", "300"], ["0", "0", "25.0%", "100"]]


def test_a_pool_shows_its_types_and_a_name_how_sure_it_is(show):
    need_simulator()
    glheap("sim", "-o", "run.glh", "--", build("names/containers.c"))
    pool = next(item for item in report("run.glh")["objects"] if item.get("types"))
    page = show(Path("run.glh").resolve(), address=f"#simulated/objects/{pool['index']}")
    assert [row[0] for row in page.rows("Types in the pool")] == [
        kind["name"] for kind in pool["types"]]
    assert any(pool["naming"]["reason"] in text for text in page.texts("p"))


def test_a_finding_ends_with_the_command_that_tests_it(show):
    recording = record(build(ROOT / "examples/hot-fields/before.c"), options=["--rate=1000"])
    command = report(recording)["findings"][0]["whatif"]
    assert "whatif --split" in command and command in show(recording).texts(".finding code")


def test_leaks_have_a_total_and_indirect_ones_are_marked(show, recordings):
    page = show(recordings.leaky, address="#measured/leaks")
    assert page.texts(".stake") == ["5.00 MiB leaked in 6 blocks."]
    link, head = page.table("Blocks left at exit")[:2]
    assert (link["Lost"], link["Indirectly lost"], head["Lost"]) == ("", "5.00 MiB", "16 B")
    assert page.table("Leaked from")[0]["Which hold"] == "5.00 MiB"
    page.click("td a", link["Object"])
    assert "Indirectly lost" in page.texts("dt")


def test_a_clean_scan_says_so(show):
    page = show(record(build("leaks/clean.c"), options=["--leaks"]), address="#measured/leaks")
    assert page.texts(".stake") == ["Scanned, and no block is lost."]


def test_conflicts_are_named_though_the_sets_look_even(show, recordings):
    page = show(recordings.columns, address="#simulated/misses")
    causes, sets = page.table("Why objects miss")[0], page.table("L1 misses per set")[0]
    assert (causes["Object"], causes["Cold"], causes["Conflict"]) == ("matrix", "12.5%", "87.5%")
    assert (sets["In its worst set"], sets["Conflict misses"]) == ("1.6%", "87.5%")
    assert page.rows("Which object evicts which")[0][:3] == ["matrix", "matrix", "L1"]


def test_stacks_are_ranked_by_the_tab_and_titled_by_what_differs(show, recordings):
    buffer = max(report(recordings.stacks)["objects"], key=lambda item: item["bytes_at_peak"])
    for tab, first in ("objects", "first"), ("heap", "hoard"):
        page = show(recordings.stacks, address=f"#simulated/{tab}/{buffer['index']}")
        titles = page.texts("[aria-label='Allocated from'] summary")
        assert titles[0].startswith(first) and len(set(titles)) == len(titles) >= 5
