"""The page in a browser: moving about it, and how it looks."""
import json
import re
from pathlib import Path

import pytest

from harness import ROOT, build, glheap, line_of, named, record, report
from made import Made, glh
from pages import NAMES, crowd_fixture, driver_fixture, show_fixture  # noqa: F401 (fixtures)
from shop import HOSTILE_NAMES, SHOP, recordings_fixture  # noqa: F401

pytestmark = [pytest.mark.full, pytest.mark.sampled]


def test_the_table_sorts_and_searches(show, recordings):
    page, objects = show(recordings.sim), report(recordings.sim)["objects"]
    assert page.texts(NAMES) == [item["label"] for item in objects][:50]
    assert page.rows("Objects")[0][1] == f"{100 * objects[0]['share']:.1f}%"
    assert "DRAM" in page.all(".bar")[0].get_attribute("aria-label")
    page.sort("Objects", "Blocks")
    assert page.texts(NAMES)[0] == max(objects, key=lambda item: item["allocations"])["name"]
    page.search("Objects", "SHOP.C struct")
    page.sort("Objects", "Object")
    assert page.texts(NAMES) == ["orders", "visit"]
    page.sort("Objects", "Object")
    assert page.texts(NAMES) == ["visit", "orders"]
    page.search("Objects", "zzz")
    assert page.texts(NAMES) == [] and "Nothing matches" in page.all("main")[0].text


def test_a_long_table_is_shown_in_parts_and_searched_whole(show, crowd):
    page = show(crowd)
    assert len(page.texts(NAMES)) == 50 and "more objects" in page.all("main")[0].text
    page.all(".scroll > button")[0].click()
    names = page.texts(NAMES)
    assert len(names) == 200 and page.focused == names[50]
    page = show(crowd)
    page.press("/", names[-1].split()[0])
    assert names[-1] in page.texts(NAMES)


@pytest.mark.parametrize("kind", ["timer", "sim"])
def test_an_object_shows_its_layout_source_stacks_and_map(show, recordings, kind):
    page = show(getattr(recordings, kind))
    page.click("td.code", "struct order")
    assert page.texts("#name") == ["orders"]
    layout = page.rows("Layout")
    assert [row[:2] for row in layout if len(row) > 1] == [
        ["0", "1"], ["1", "7"], ["8", "8"], ["16", "96"], ["112", "8"]]
    assert ["cache line 1, from byte 64"] in layout
    assert page.texts("[aria-label='Layout'] .hot td:nth-child(3)") == ["price"]
    hot, = [row for row in page.rows("Source") if "@hot" in "".join(row)]
    assert (hot[1], hot[3]) == (str(line_of(SHOP, "hot")), "price") and float(hot[0][:-1]) > 80
    assert page.texts("[aria-label='Allocated from'] li")[0] == (
        f"main (shop.c:{line_of(SHOP, 'orders')})")
    assert [text.split()[0] for text in page.texts("[aria-label='Accessed from'] li")[:2]] == [
        "takings", "main"]
    offsets = [point["y"] for points in page.series("Accesses by offset and time").values()
               for point in points]
    assert 1200000 < max(offsets) < 2400000 and min(offsets) < 1200000


def test_the_keyboard_alone_reaches_an_object_and_comes_back(show, recordings):
    page = show(recordings.sim)
    first, second = page.texts(NAMES)[:2]
    page.press("DOWN", "DOWN", "ENTER")
    assert page.texts("#name") == [second]
    page.press("ESCAPE")
    assert page.focused == second
    page.press("UP")
    assert page.focused == first
    page.press("ENTER", "ESCAPE", "/", "visit", "DOWN", "ENTER")
    assert page.texts("#name") == ["visit"]
    page.back()
    assert page.texts(NAMES) == ["visit"]


def test_the_flame_graph_zooms_and_ends_in_objects(show, recordings):
    page = show(recordings.sim)
    page.press(*["TAB"] * 6, "ENTER")
    assert page.texts(".tab[aria-current]") == ["Flame graph"]
    page.click(".flame button", "takings")
    assert "main" in page.texts(".flame .above") and "browse" not in page.texts(".flame button")
    page.press("ESCAPE")
    assert "browse" in page.texts(".flame button")
    page.click(".flame button", "takings")
    page.press("DOWN", "RIGHT")
    assert page.focused == "rates"
    page.press("LEFT", "ENTER")
    assert page.texts("#name") == ["orders"]


def test_the_heap_chart_reaches_the_peak(show, recordings):
    page = show(recordings.sim)
    page.click(".tab", "Heap")
    series = page.series("Heap over time")
    totals = [sum(point["y"] for point in points) for points in zip(*series.values())]
    assert max(totals) == report(recordings.sim)["heap"]["peak_bytes"]
    assert max(point["y"] for point in series["orders"]) == 2400000


def test_the_sets_add_up_to_each_objects_misses(show, recordings):
    page = show(recordings.explained)
    page.click(".tab", "Misses")
    misses = page.series("L1 misses per set")["orders"]
    levels = named(report(recordings.explained), "orders")["levels"]
    assert len(misses) == 64
    assert sum(misses) == pytest.approx(sum(levels.values()) - levels["l1"], rel=0.01)
    assert "orders" in page.series("L2 misses per set")


def test_a_stride_of_one_page_lands_in_one_set(show, recordings):
    page = show(recordings.replay)
    assert "Heap" not in page.texts(".tab")
    page.click(".tab", "Misses")
    misses, = page.series("L1 misses per set").values()
    assert misses[0] > 0 and not any(misses[1:])


def test_measured_stands_beside_simulated(show, recordings):
    assert show(recordings.timer).texts(".tab") == ["Objects", "Breakdown", "Heap", "Flame graph"]
    page = show(recordings.sim, recordings.timer)
    assert page.texts("#summary")[0].startswith("Measured by timer")
    page.click(".tab", "Measured and simulated")
    rows = page.rows("Measured beside simulated")
    compared = json.loads(glheap("compare", "--json", recordings.timer, recordings.sim).stdout)
    assert [row[0] for row in rows[:2]] == [item["name"] for item in compared["objects"][:2]]
    page.click("#sources button", "Simulated")
    page.click(".tab", "Objects")
    assert "leaves out prefetching" in page.all("main")[0].text
    page.click("td a", "orders")
    assert "modelled cycles" in page.texts("#summary")[0] and page.texts("#name") == ["orders"]


def test_the_page_opens_on_the_findings(show):
    recording = record(build(ROOT / "examples/demo.c"))
    page, findings = show(recording), report(recording)["findings"]
    assert page.texts(".finding a") == [finding["object"] for finding in findings] != []
    assert findings[0]["change"] in page.texts(".finding")[0]
    page.all(".finding a")[0].click()
    page.settle()
    assert page.texts("#name") == [findings[0]["object"]]


def test_contention_shows_both_sides(show):
    made = Made()
    for tid, access in (1, glh.WRITE), (2, glh.READ):
        made.spend("counters", 250, tid * 1000, tid=tid, cpu=tid, instruction=0x1000 + tid,
                   address=0x10000 + 8 * tid, offset=8 * tid, access=access)
    page = show(made.write(Path("shared.glh")))
    assert page.texts("td .badge") == ["false sharing"]
    page.click(NAMES, "counters")
    sides = page.rows("False sharing")[0][1:]
    assert sorted(side.split()[0] for side in sides) == ["reads", "writes"]


def test_a_recording_with_nothing_in_it_says_so(show):
    page = show(Made().write(Path("empty.glh")))
    assert page.texts(".tab") == ["Objects"] and page.texts(NAMES) == []
    assert "samples" in page.texts("[aria-label='Warnings']")[0]


def test_markup_in_names_and_source_stays_text(show, recordings):
    page = show(recordings.hostile)
    assert {name.strip() for name in HOSTILE_NAMES if name.isprintable()} <= set(page.texts(NAMES))
    page.click(NAMES, HOSTILE_NAMES[0])
    hot = page.texts(".source .hot")[0]
    assert "<!-- </script><img src=x onerror=alert(1)> &amp; \ufffd" in hot
    assert page.texts(".file h3") == ["<i>&hostile.c"]
    for tab in [None, *page.texts(".tab")]:
        if tab:
            page.click(".tab", tab)
        assert page.all("img, b, i, u, main script") == []
    assert "<u>program" in page.driver.title


def luminance(colour):
    linear = [(int(part) / 255) ** 2.2 for part in re.findall(r"\d+", colour)[:3]]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_text_is_legible_in_either_theme_and_the_button_changes_it(show, recordings, theme):
    page = show(recordings.timer, theme=theme)
    if not page.is_chromium and page.texts("#theme") == [theme.title()]:
        page.click("#theme", theme.title())

    def shade(selector, part):
        return luminance(page.all(selector)[0].value_of_css_property(part))

    background = shade(".card", "background-color")
    assert (background > 0.5) == (theme == "light")
    for selector in "h2", NAMES, "th", ".dim":
        darker, lighter = sorted([shade(selector, "color"), background])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5
    page.click("#theme", "Dark" if theme == "light" else "Light")
    assert (shade(".card", "background-color") > 0.5) == (theme == "dark")


def test_no_view_is_wider_than_a_phone(show, recordings):
    page = show(recordings.timer, recordings.explained, width=390)
    for selector, text in [(NAMES, "orders"), *((".tab", tab) for tab in page.texts(".tab"))]:
        page.click(selector, text)
        assert page.script("return document.documentElement.scrollWidth") <= page.script(
            "return innerWidth"), text


def test_a_narrow_window_keeps_what_tells_rows_apart(show):
    names = [f"{'simulation::detail::' * 4}{end}" for end in ("x", "y")]
    page = show(Made().spend(names[0], 60).spend(names[1], 50).write(Path("run.glh")), width=390)
    for link, name in zip(page.all(NAMES), names, strict=True):
        assert link.text.replace("\n", "") == name
        assert link.rect["x"] + link.rect["width"] <= page.script("return innerWidth")


def test_every_table_can_be_searched_and_objects_by_their_members(show, recordings):
    page = show(recordings.timer, recordings.explained)
    page.search("Objects", "quantity")
    assert page.texts(NAMES) == ["orders"]
    page.click(NAMES, "orders")
    page.press("/", "addr")
    assert [row["Member"] for row in page.table("Layout")] == ["address"]
    for tab in [None, *page.texts(".tab")]:
        if tab:
            page.click(".tab", tab)
        assert len(page.all("table:not(.source)")) == len(page.all("input[type=search]"))


@pytest.mark.parametrize("way", ["back", "escape", "reload"])
def test_a_table_keeps_its_search_sort_and_place(show, way):
    made = Made()
    for number in range(300):
        made.spend(f"block {number}", 1).add(glh.HEAP, 1, 0, 1000, 300 * 4096)
    page = show(made.write(Path("run.glh")), address="#measured/heap")
    card = "Objects on the heap"
    page.search(card, "1")
    page.sort(card, "Object")
    page.sort(card, "Object")
    page.all(".scroll > button")[0].click()
    link = page.all("tbody a")[90]
    page.script("arguments[0].scrollIntoView({block: 'center'})", link)
    before = page.rows(card), page.script("return scrollY")
    assert before[0][0][0] == "block 291" and before[1] > 1000
    if way == "reload":
        page.reload()
    else:
        link.click()
        page.settle()
        assert page.texts("#name") == [before[0][90][0]]
        page.back() if way == "back" else page.press("ESCAPE")
    assert (page.rows(card), page.script("return scrollY")) == before


def test_the_flame_graph_keeps_its_zoom(show, recordings):
    page = show(recordings.sim, address="#simulated/flame")
    page.click(".flame button", "takings")
    zoomed = page.texts(".flame button")
    for come_back in page.back, lambda: page.press("ESCAPE"):
        page.click(".flame button", "orders")
        come_back()
        assert page.texts(".flame button") == zoomed
    page.reload()
    assert page.texts(".flame button") == zoomed and "browse" not in zoomed


@pytest.mark.parametrize("address", ["#measured/objects/999", "#measured/objects/x", "#simulated",
                                     "#measured/leaks", "#nonsense"])
def test_a_bookmark_to_nothing_says_so(show, recordings, address):
    page = show(recordings.timer, address=address)
    assert page.texts("h2") == ["Nothing here"] and address in page.texts("main")[0]
    page.click("main a", "Show the objects")
    assert "orders" in page.texts(NAMES)
