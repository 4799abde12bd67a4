"""`glheap html`, read as a file and used in a browser."""
import json
import re
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, ROOT, build, glheap, line_of, named, need, record, refusal, report
from made import LOAD, Made, glh
from shop import HOSTILE_NAMES, SHOP, recordings_fixture  # noqa: F401 (pytest finds it here)

NAMES = "#objects tbody a"


def write_page(*arguments):
    glheap("html", *arguments, "-o", "page.html")
    return Path("page.html")


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text())[1])


def test_the_page_is_one_file_with_the_reports_objects(recordings):
    page = write_page(recordings.timer)
    text = page.read_text()
    assert not re.search(r"<(script|link)[^>]*(src|href)=\"(?!data:)", text)
    assert "Chart.js Contributors" in text and "MIT License" in text
    profile, = data_of(page)["profiles"]
    assert [(item["name"], pytest.approx(item["share"], abs=1e-6)) for item in profile["objects"]] \
        == [(item["name"], item["share"]) for item in report(recordings.timer)["objects"]]


def test_source_can_be_left_out(recordings):
    assert "at += orders[at].price" in write_page(recordings.timer).read_text()
    assert "at += orders[at].price" not in write_page(recordings.timer, "--no-source").read_text()


def test_moved_source_is_named_as_missing_until_it_is_found():
    source = Path(shutil.copy(PROGRAMS / SHOP, "moved.c")).resolve()
    recording = record(build(source), 2000)
    Path("elsewhere").mkdir()
    source.rename("elsewhere/moved.c")

    def file(*options):
        profile, = data_of(write_page(recording, *options))["profiles"]
        return named(profile, "orders")["detail"]["source"]["files"][0]

    assert "-I" in file()["problem"] and any(row.get("share") for row in file()["rows"])
    found = file("-I", "elsewhere")
    assert not found["problem"] and any("@hot" in row["text"] for row in found["rows"])


def test_recordings_of_two_programs_are_refused(recordings):
    assert "program" in refusal("html", recordings.timer, recordings.hostile, "-o", "page.html")
    assert not Path("page.html").exists()


def test_a_damaged_file_is_named_and_the_page_is_still_written(recordings):
    Path("bad.glh").write_text("not a recording")
    done = glheap("html", recordings.timer, "bad.glh", status=2)
    assert "bad.glh" in done.stderr
    assert named(data_of(Path("glheap.html"))["profiles"][0], "orders")


@pytest.fixture
def crowd():
    """More objects, with longer names, than a page has room for; each `<` takes six bytes."""
    made = Made(source="pebs")
    for number in range(4000):
        made.spend(f"{number} {'<' * 700}", 1 + (number < 10), source=glh.PEBS, latency=50,
                   data_source=LOAD["dram"], period=1000, block_bytes=4096)
    return made.write(Path("crowd.glh"))


def test_a_crowded_page_stays_small_and_accounts_for_the_rest(crowd):
    page = write_page(crowd)
    profile, = data_of(page)["profiles"]
    assert page.stat().st_size < 4_500_000  # half the limit, since a page can hold two profiles
    assert len(profile["objects"]) + profile["left_out"]["count"] == 4000
    listed = sum(item["share"] for item in profile["objects"])
    assert listed < 0.9 and listed + profile["left_out"]["share"] == pytest.approx(1)


@pytest.fixture(scope="module")
def driver():
    need("chromium", "chromedriver")
    pytest.importorskip("selenium")
    import browser
    with browser.start() as started:
        yield started


@pytest.fixture
def show(driver):
    from browser import Page
    pages = []

    def open_page(*recordings, **options):
        pages.append(Page(driver, write_page(*recordings), **options))
        return pages[-1]

    yield open_page
    assert pages[-1].complaints() == []


@pytest.mark.full
def test_the_table_sorts_and_searches(show, recordings):
    page, objects = show(recordings.sim), report(recordings.sim)["objects"]
    assert page.texts(NAMES) == [item["name"] for item in objects][:50]
    assert page.rows("Objects")[0][1] == f"{100 * objects[0]['share']:.1f}%"
    assert "DRAM" in page.all("#objects .bar")[0].get_attribute("aria-label")
    page.click("th button", "Allocations")
    assert page.texts(NAMES)[0] == max(objects, key=lambda item: item["allocations"])["name"]
    page.all("#search")[0].send_keys("SHOP.C struct")
    page.click("th button", "Object")
    assert page.texts(NAMES) == ["orders", "visit"]
    page.click("th button", "Object")
    assert page.texts(NAMES) == ["visit", "orders"]
    page.all("#search")[0].send_keys("zzz")
    assert page.texts(NAMES) == [] and "Nothing matches" in page.all("#objects")[0].text


@pytest.mark.full
def test_a_long_table_is_shown_in_parts_and_searched_whole(show, crowd):
    page = show(crowd)
    assert len(page.texts(NAMES)) == 50 and "more objects" in page.all("#objects")[0].text
    page.all("#objects .scroll > button")[0].click()
    names = page.texts(NAMES)
    assert len(names) == 200 and page.focused == names[50]
    page = show(crowd)
    page.press("/", names[-1].split()[0])
    assert names[-1] in page.texts(NAMES)


@pytest.mark.full
@pytest.mark.parametrize("kind", ["timer", "sim"])
def test_an_object_shows_its_layout_source_stacks_and_map(show, recordings, kind):
    page = show(getattr(recordings, kind))
    page.click("#objects td.code", "struct order")
    assert page.texts("#name") == ["orders"]
    layout = page.rows("Layout")
    assert [row[:2] for row in layout if len(row) > 1] == [
        ["0", "1"], ["1", "7"], ["8", "8"], ["16", "96"], ["112", "8"]]
    assert ["cache line 1, from byte 64"] in layout
    assert page.texts(".layout .hot td:nth-child(3)") == ["price"]
    hot, = [row for row in page.rows("Source") if "@hot" in "".join(row)]
    assert (hot[1], hot[3]) == (str(line_of(SHOP, "hot")), "price") and float(hot[0][:-1]) > 80
    assert page.texts("[aria-label='Allocated from'] li")[0] == (
        f"main shop.c:{line_of(SHOP, 'orders')}")
    assert [text.split()[0] for text in page.texts("[aria-label='Accessed from'] li")[:2]] == [
        "takings", "main"]
    offsets = [point["y"] for points in page.series("Accesses by offset and time").values()
               for point in points]
    assert 1200000 < max(offsets) < 2400000 and min(offsets) < 1200000


@pytest.mark.full
def test_the_keyboard_alone_reaches_an_object_and_comes_back(show, recordings):
    page = show(recordings.sim)
    first, second = page.texts(NAMES)[:2]
    page.press("DOWN", "DOWN", "ENTER")
    assert page.texts("#name") == [second]
    page.press("ESCAPE")
    assert page.focused == second
    page.press("UP")
    assert page.focused == first
    page.press("ENTER", "/", "visit", "DOWN", "ENTER")
    assert page.texts("#name") == ["visit"]
    page.driver.back()
    page.settle()
    assert page.texts(NAMES) == ["visit"]


@pytest.mark.full
def test_the_flame_graph_zooms_and_ends_in_objects(show, recordings):
    page = show(recordings.sim)
    page.press("TAB", "TAB", "TAB", "TAB", "ENTER")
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


@pytest.mark.full
def test_the_heap_chart_reaches_the_peak(show, recordings):
    page = show(recordings.sim)
    page.click(".tab", "Heap")
    series = page.series("Heap over time")
    totals = [sum(point["y"] for point in points) for points in zip(*series.values())]
    assert max(totals) == report(recordings.sim)["heap"]["peak_bytes"]
    assert max(point["y"] for point in series["orders"]) == 2400000


@pytest.mark.full
def test_the_sets_add_up_to_each_objects_misses(show, recordings):
    page = show(recordings.explained)
    page.click(".tab", "Cache sets")
    misses = page.series("L1 misses per set")["orders"]
    levels = named(report(recordings.explained), "orders")["levels"]
    assert len(misses) == 64
    assert sum(misses) == pytest.approx(sum(levels.values()) - levels["l1"], rel=0.01)
    assert "orders" in page.series("L2 misses per set")


@pytest.mark.full
def test_a_stride_of_one_page_lands_in_one_set(show, recordings):
    page = show(recordings.replay)
    assert "Heap" not in page.texts(".tab")
    page.click(".tab", "Cache sets")
    misses, = page.series("L1 misses per set").values()
    assert misses[0] > 0 and not any(misses[1:])


@pytest.mark.full
def test_measured_stands_beside_simulated(show, recordings):
    assert show(recordings.timer).texts(".tab") == ["Objects", "Heap", "Flame graph"]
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


@pytest.mark.full
def test_the_page_opens_on_the_findings(show):
    recording = record(build(ROOT / "examples/demo.c"))
    page, findings = show(recording), report(recording)["findings"]
    assert page.texts(".finding a") == [finding["object"] for finding in findings] != []
    assert findings[0]["change"] in page.texts(".finding")[0]
    page.all(".finding a")[0].click()
    page.settle()
    assert page.texts("#name") == [findings[0]["object"]]


@pytest.mark.full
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


@pytest.mark.full
def test_a_recording_with_nothing_in_it_says_so(show):
    page = show(Made().write(Path("empty.glh")))
    assert page.texts(".tab") == ["Objects"] and page.texts(NAMES) == []
    assert "samples" in page.texts("[aria-label='Warnings']")[0]


@pytest.mark.full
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


@pytest.mark.full
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_text_is_legible_in_either_theme_and_the_button_changes_it(show, recordings, theme):
    page = show(recordings.timer, theme=theme)

    def shade(selector, part):
        return luminance(page.all(selector)[0].value_of_css_property(part))

    background = shade(".card", "background-color")
    assert (background > 0.5) == (theme == "light")
    for selector in "h2", NAMES, "th", ".dim":
        darker, lighter = sorted([shade(selector, "color"), background])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5
    page.click("#theme", "Dark" if theme == "light" else "Light")
    assert (shade(".card", "background-color") > 0.5) == (theme == "dark")


@pytest.mark.full
def test_no_view_is_wider_than_a_phone(show, recordings):
    page = show(recordings.timer, recordings.explained, width=390)
    for selector, text in [(NAMES, "orders"), *((".tab", tab) for tab in page.texts(".tab"))]:
        page.click(selector, text)
        assert page.script("return document.documentElement.scrollWidth") <= 390, text
