"""Writes pages, and shows them in each browser."""
import json
import re
from pathlib import Path

import pytest

from harness import glheap, need
from made import LOAD, Made, glh

NAMES = "[aria-label='Objects'] tbody a"


def write_page(*arguments):
    glheap("html", *arguments, "-o", "page.html")
    return Path("page.html")


def reports_in(page):
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text())[1])
    return [profile["report"] for profile in data["profiles"]]


@pytest.fixture(name="crowd")
def crowd_fixture():
    """More objects, with longer names, than a page has room for; each `<` takes six bytes."""
    made = Made(source="pebs")
    for number in range(4000):
        made.spend(f"{number} {'<' * 100}", 1 + (number < 10), source=glh.PEBS, latency=50,
                   data_source=LOAD["dram"], period=1000, block_bytes=4096)
    return made.write(Path("crowd.glh"))


@pytest.fixture(name="driver", scope="module", params=["chromium", "firefox"])
def driver_fixture(request):
    pytest.importorskip("selenium")
    import browser
    need(*browser.PROGRAMS[request.param])
    with browser.start(request.param) as started:
        yield started


@pytest.fixture(name="show")
def show_fixture(driver):
    from browser import Page
    pages = []

    def open_page(*recordings, **options):
        pages.append(Page(driver, write_page(*recordings), **options))
        return pages[-1]

    yield open_page
    complaints = pages[-1].complaints()
    assert not complaints, complaints
