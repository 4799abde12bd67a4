"""What compilers and libraries make of functions and types is shown in the program's words."""
import re

import pytest
from harness import PROGRAMS, build, glheap, named, need, record, report, run

pytestmark = pytest.mark.sampled


def functions_by_size(program):
    return {stack["bytes"]: stack["frames"][0] for item in report(record(program))["objects"]
            if item["kind"] == "heap" for stack in item["stacks"]}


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
    invoices = named(report(recording), "invoices")
    assert invoices["short_type"].startswith("…<Invoice>") and invoices["allocations"] < 1100
    text = glheap("report", "--top=all", recording, env={"COLUMNS": columns}).stdout
    assert re.search(r"invoices .*Invoice", text)
    assert len(re.findall(r"±.* sessions.*Session", text)) == 2


def costliest_field(item):
    return max(item["fields"], key=lambda field: field["cost"])["name"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_fields_are_counted_from_after_an_allocators_header(compiler):
    profile = report(record(build("names/headers.cpp", compiler=compiler)))
    for name in "with_header", "aligned", "by_hand":
        assert costliest_field(named(profile, name)) == "hits", name


def rust_profile(*flags):
    need("rustc")
    run("rustc", *flags, PROGRAMS / "names/world.rs")
    return report(record("./world"))


@pytest.mark.full
@pytest.mark.parametrize("flags", ["-O", "-O -Csymbol-mangling-version=v0"])
def test_rust_has_names_types_and_fields(flags):
    profile = rust_profile("-g", *flags.split())
    found = {re.split(r"::|\.", item["name"])[-1]: item for item in profile["objects"]
             if item["kind"] == "heap" and item["bytes"] > 500000}
    assert found.keys() == {"particles", "index", "log", "ranks", "pairs", "boxed"}
    assert [found[name]["type"] for name in ("particles", "log", "ranks", "pairs")] == [
        "world::Particle", "u16", "u32", "(u64, f64)"]
    assert costliest_field(found["particles"]) == "mass"


@pytest.mark.full
@pytest.mark.parametrize("flags", ["-O", "-O -Csymbol-mangling-version=v0"])
def test_rusts_symbols_are_demangled(flags):
    ranks, = [item for item in rust_profile(*flags.split())["objects"]
              if item.get("bytes") == 1600000]
    assert any(frame.split()[0] == "world::make_ranks" for frame in ranks["stacks"][0]["frames"])
