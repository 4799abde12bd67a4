"""What compilers and libraries make of a program's functions and types is shown in its own words."""
import re

import pytest
from harness import build, glheap, named, record, report


def functions_by_size(program):
    return {item["largest_block"]: item["stacks"][0]["frames"][0]
            for item in report(record(program))["objects"] if item["kind"] == "heap"}


@pytest.mark.parametrize("compiler, flags", [("gcc", "-O2"), ("gcc", "-O0"), ("gcc", "-g0"),
                                             ("clang", "-O2"), ("clang", "-O0")])
def test_an_openmp_region_is_named_after_its_parent(compiler, flags):
    found = functions_by_size(build("names/regions.cpp", "-fopenmp", flags, compiler=compiler))
    assert [found[size].split(" (parallel region)")[:-1] for size in (7001, 7002, 7003)] == [
        ["app::Grid::relax"], ["app::scale<7002>"], ["main"]]


@pytest.mark.parametrize("columns", ["80", "120"])
def test_a_narrow_column_keeps_the_users_part_of_a_type(columns):
    recording = record(build("names/sessions.cpp"))
    assert "shop::Session (shared)" in [item["type"] for item in report(recording)["objects"]]
    assert named(report(recording), "invoices")["short_type"] == "…<Invoice>"
    text = glheap("report", "--top=all", recording, env={"COLUMNS": columns}).stdout
    assert re.search(r"invoices .*Invoice", text) and len(re.findall(r"sessions.*Session", text)) == 2
