"""The text of `glheap report` and `glheap annotate`, on one recording of a known program."""
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import PROGRAMS, build, glheap, line_of, named, record, refusal, report
from screens import flowed, on_terminal, row, screen, section, too_wide
from simulated import need_simulator

pytestmark = pytest.mark.sampled
SHOP = "views/shop.c"


def at(mark):
    return f"shop.c:{line_of(SHOP, mark)}"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The recording of a program whose source has since been deleted."""
    folder = tmp_path_factory.mktemp("shop")
    source = Path(shutil.copy(PROGRAMS / SHOP, folder))
    program = build(source, name=folder / "shop")
    source.unlink()
    return record(program, options=["--source=timer"], output=folder / "shop.glh")


def test_the_first_screen_is_the_answer(shop):
    text = "\n".join(screen("report", shop, columns=80).splitlines()[:24])
    orders = named(report(shop), "orders")
    time, share, margin = row(text, "orders")[:3]
    assert time == f"{orders['cost'] * 1000:.0f} ms" and share == f"{orders['share']:.1%}"
    assert re.fullmatch(r"±\d+\.\d", margin)
    assert "22.0 MiB" in row(text, "orders") and "32.0 MiB" in row(text, "prices")
    assert f"from {at('orders')}; used at {at('sum_orders')}" in text
    assert f"global {at('prices')}; used at {at('sum_prices')}" in text
    assert text.index(" orders ") < text.index(" prices ")
    assert re.search(r"timer, \d+ samples.*seconds of user CPU time", text)
    assert re.search(r"in the kernel \(\d+% of the CPU time\)", flowed(text))


def test_a_wide_terminal_has_one_line_for_each_object(shop):
    cells = row(screen("report", shop, columns=200), "orders")
    assert "struct order" in cells and at("orders") in cells
    assert cells[-1].startswith(at("sum_orders"))


@pytest.mark.parametrize("columns", [40, 60, 79, 120])
def test_every_view_fits(shop, columns):
    for view in (["report"], ["report", "--object=orders"], ["report", "--by=line"], ["heap"],
                 ["report", "--by=thread"], ["annotate", "-I", PROGRAMS / "views"], ["diff", shop]):
        assert screen(*view, shop, columns=columns)


def test_colour_and_width_follow_the_terminal(shop):
    assert "\033[" in on_terminal("report", shop, columns=70)
    assert "\033" not in on_terminal("report", shop, columns=70, TERM="dumb")
    assert "\033" not in screen("report", shop)
    plain = on_terminal("report", shop, columns=70, NO_COLOR="1")
    assert "\033" not in plain and plain.isascii()
    assert too_wide(plain, 60) and not too_wide(plain, 70)


def test_an_object_without_probes_says_so(shop):
    assert " untouched " not in screen("report", shop)
    assert "not probed" in row(screen("report", "--top=all", shop), "untouched")


def test_top_counts_what_it_leaves_out(shop):
    text = screen("report", "--top=1", shop).split("\n\n")[1]
    assert " prices " not in text and re.search(r"\(\d+ more; --top=all\)", text)


@pytest.mark.parametrize("by, first", [
    ("type", "struct order"), ("field", "order.ship.amount"), ("line", at("sum_orders")),
    ("function", "sum_orders"), ("thread", "shop"), ("FUNCTION", "sum_orders")])
def test_groupings_rank_the_costliest_first(shop, by, first):
    table = screen("report", f"--by={by}", shop).split("\n\n")[1].splitlines()
    assert "orders" in row(table[1], first)[-1]


def test_an_object_in_full(shop):
    text = screen("report", "--object=orders", shop)
    assert f"{at('orders')} in trade" in flowed(text)
    assert "ship.amount" in row(text, at("sum_orders"))[-1]
    assert re.search(rf"trade +{at('orders')}\n +main", section(text, "Allocated from"))
    assert re.search(r"sum_orders .*\n +trade .*\n +main", section(text, "Accessed from"))
    assert "Sharing" not in text


def test_the_layout_has_holes_cache_lines_and_costs(shop):
    layout = section(screen("report", "--object=orders", shop), "Layout: 88 bytes")
    parts = ["char state;", "7-byte hole", "double weights[7];", "cache line 1 boundary (64 bytes)",
             "struct address ship {", "4-byte hole", "amount;", "urgent:1;", "7-byte padding"]
    assert sorted(parts, key=layout.index) == parts
    assert row(layout, "double weights[7];")[1:] == ["8", "56"]
    amount = row(layout, "72")
    assert amount[0].endswith("amount;") and float(amount[4].rstrip("%")) > 80


def test_the_layout_of_bases_unions_and_flexible_arrays():
    run = record(build("views/shapes.cpp"), options=["--source=timer"])
    shape = section(screen("report", "--object=shapes", run), "Layout")
    # The base is opened if a sample caught its construction.
    assert re.search(r"Tagged /\* base \*/(;| \{) +0 +8\b", shape)
    assert float(row(shape, "union {")[4].rstrip("%")) > 50
    assert row(shape, "double side;")[1:] == ["8", "8", "as above"]
    path = section(screen("report", "--object=path", run), "Layout")
    assert re.search(r"points\[\]; +8 +0 +[\d.]+ ms", path)


@pytest.mark.parametrize("wanted", ["ORDERS", "orde", at("orders")])
def test_an_object_is_found_by_site_or_by_part_of_its_name(shop, wanted):
    chosen = json.loads(glheap("report", "--json", f"--object={wanted}", shop).stdout)["objects"]
    assert [item["name"] for item in chosen] == ["orders"]


@pytest.mark.parametrize("arguments, cause", [
    (["report", "--object=nothing-like-it"], "starting with orders"),
    (["report", "--object=r"], "several objects' names, among them orders"),
    (["report", "--by=colour"], "'colour' for --by"),
    (["report", "--by=line", "--object=orders"], "leave out --by"),
    (["report", "--top=0"], "'0' for --top"),
    (["report", "--loud"], "--loud"),
    (["annotate", "-I", "absent"], "no such folder"),
    (["annotate", "--prefix-map=old"], "OLD=NEW"),
    (["annotate", "--context=-1"], "0 or more"),
    (["heap", "--phase=solve"], "--from and --to"),
])
def test_bad_requests_are_refused(shop, arguments, cause):
    assert cause in refusal(*arguments, shop)


def test_a_command_with_control_characters_stays_text():
    text = screen("report", record("true", "\033]0;title\007\nnext"))
    assert text.startswith("true '?]0;title??next'\n")


def moved_source(data=None, folder="moved", modified=1):
    Path(folder).mkdir()
    source = Path(folder, "shop.c")
    source.write_bytes(data or (PROGRAMS / SHOP).read_bytes())
    os.utime(source, (modified, modified))


def test_annotate_keeps_the_figures_of_a_missing_source(shop):
    text = screen("annotate", shop)
    assert "not found; if it has moved, give -I DIR" in flowed(text)
    assert "orders.ship.amount" in row(text, str(line_of(SHOP, "sum_orders")))[-1]


def test_annotate_puts_costs_and_fields_at_their_lines(shop):
    moved_source()
    text = screen("annotate", "-I", "moved", shop, columns=120)
    assert re.search(r"\d+ ms +\d\d\.\d% +\d+ .*@sum_orders \*/\n +\^ orders.ship.amount", text)
    assert re.search(r"@sum_prices \*/\n +\^ prices", text) and "source is" not in text
    assert screen("annotate", f"--prefix-map={shop.parent}/=moved", shop, columns=120) == text


def test_annotate_wraps_a_long_line(shop):
    moved_source()
    line = (PROGRAMS / SHOP).read_text().splitlines()[line_of(SHOP, "sum_orders") - 1]
    assert flowed(line) in flowed(screen("annotate", "-I", "moved", shop, columns=60))


def test_annotate_narrows_to_one_object(shop):
    moved_source()
    text = screen("annotate", "-Imoved", "--object=orders", "-C0", shop, columns=120)
    assert "@sum_orders" in text and "prices" not in text and "USE(sum)" not in text
    assert re.search(r"@orders \*/\n +\^ orders is allocated here", text)


def test_annotate_warns_of_a_source_newer_than_the_binary(shop):
    moved_source(modified=shop.stat().st_mtime + 60)
    assert "newer than the binary" in screen("annotate", "-I", "moved", shop)


def test_annotate_keeps_the_figures_of_lines_past_the_end(shop):
    moved_source(b"int main;\n")
    text = screen("annotate", "-I", "moved", shop)
    assert "shorter than the one that was compiled" in text and "^ orders.ship.amount" in text


@pytest.mark.parametrize("change", [
    lambda data: data.replace(b"\n", b"\r\n"), lambda data: data.replace(b"\n", b"\r"),
    lambda data: b"\xef\xbb\xbf" + data.rstrip(), lambda data: data.replace(b" " * 8, b"\t"),
], ids=["crlf", "cr", "bom", "tabs"])
def test_annotate_reads_sources_as_editors_save_them(shop, change):
    moved_source(folder="clean")
    moved_source(change((PROGRAMS / SHOP).read_bytes()), folder="saved")
    clean, saved = (screen("annotate", "-C", "99", "-I", name, shop) for name in ("clean", "saved"))
    assert saved.replace("saved/", "clean/") == clean


def test_annotate_prints_foreign_bytes_as_text(shop):
    moved_source((PROGRAMS / SHOP).read_bytes().replace(b"@sum_orders", b"caf\xe9 \x1b[2J"))
    assert "/* caf\ufffd ?[2J */" in screen("annotate", "-I", "moved", shop, columns=120)


def test_objects_with_one_name_are_told_apart():
    need_simulator()
    source = "views/namesakes.c"
    glheap("sim", "-o", "run.glh", "--", build(source))
    wide, narrow = (f"scratch_row@namesakes.c:{line_of(source, mark)}"
                    for mark in ("wide", "narrow"))
    for text in (screen("report", "--by=type", "run.glh"),
                 glheap("export", "--format=folded", "run.glh").stdout):
        assert wide in text and narrow in text
    assert named(report(f"--object={narrow}", "run.glh"), "scratch_row")["type_bytes"] == 2
    assert len(report("--object=scratch_row", "run.glh")["objects"]) == 2
